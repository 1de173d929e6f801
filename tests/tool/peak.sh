#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The peak of each socket's memory: measuring it under a ceiling, keeping it, and shares of it.
# machines: sapphirerapids
# more-machines: nehalem zen4 neoverse
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

TOOL=/usr/bin/nhm-uncore
FILE=/var/lib/nhm-uncore/peak

# The guest's /var outlives a case.
start() {
	trap 'rm -rf "${FILE%/*}"' EXIT
	mkdir -p /var/lib
	[[ $MACHINE != nehalem ]] || modprobe nhm_uncore
	use_controllers
}

# Socket 0 carries 12,800 MB/s of reads, and any other 6,400. No one CPU reaches the first.
use_ceiling() {
	emu set dram_ceiling 100000000
	emu set dram_ceiling 200000000 0
	emu function $TOOL loop_read load 150000000
	emu function $TOOL loop_update store 75000000 writeback 75000000
}

# reads MB/s [WRITTEN MB/s]: what 'phases -l 200,0,0' does from now on.
reads() {
	emu function "$PHASES" wait_for_memory load $(($1 * 15625)) writeback $((${2:-0} * 15625))
}

kept() {
	awk -v socket="$1" -v field="$2" '$1 == "socket" && $2 == socket { print $field }' $FILE
}

check_measured_shares() {
	reads 6400
	exits 0 nhm-uncore mem -f csv -- taskset -c 0 phases -l 200,0,0 150
	near "$(column value mem_peak_share 0)" 50 12
	check_eq "$(column label mem_peak_share 0)" 'of the measured peak'
	near "$(column value mem_peak_bandwidth 0)" "$(kept 0 4)"
	((SOCKETS == 1)) || near "$(column value mem_peak_bandwidth 1)" "$(kept 1 4)"

	# A third of writes takes 7/6 of the time of reads.
	reads 4000 2000
	exits 0 nhm-uncore stat -f csv -M mem_peak_bandwidth -- taskset -c 0 phases -l 200,0,0 50
	near "$(column value mem_peak_bandwidth 0)" $((12800 * 6 / 7)) 3
}

check_the_file_is_distrusted() {
	local edit

	cp $FILE good
	for edit in '1s/CPUs 0/CPUs 1/' '2s/memory /&1/' '3s/reads [0-9]*/reads 0/' '3s/ mix.*//' d; do
		sed "$edit" good >$FILE
		exits 0 nhm-uncore mem -- true
		never_says 'PEAK%'
		case $edit in
		[12]*) says 'stored peak is for other CPUs or memory.*--measure-peak' ;;
		*) says "$FILE cannot be read.*--measure-peak" ;;
		esac
	done
}

test_a_measured_peak_is_the_ceiling() {
	start
	use_ceiling
	umask 077
	exits 0 nhm-uncore mem --measure-peak
	check_match "$(head -n 1 <<<"$said")" '^This loads all CPUs'
	says "^socket 0: $(kept 0 4) MB/s of reads, or $(kept 0 6) MB/s of an even mix"
	# Reading the counters takes one of the two CPUs from the streams for a moment.
	near "$(kept 0 4)" 12800 3
	near "$(kept 0 6)" 10240 3
	((SOCKETS == 1)) || near "$(kept 1 4)" 6400 3
	as_tester test -r $FILE
	check_measured_shares

	exits 0 nhm-uncore mem --peak 5000 -f csv -- true
	check_eq "$(column value mem_peak_bandwidth 0)" 5000
	check_the_file_is_distrusted
}

test_a_peak_that_cannot_be_right_is_not_kept() {
	start
	exits 1 nhm-uncore mem --measure-peak
	says 'socket 0 streamed [1-9][0-9]* MB/s, but its controllers counted 0'
	((SOCKETS == 1)) || {
		exits 1 taskset -c 0,1 nhm-uncore mem --measure-peak
		says 'on 0 of the 2 CPUs of socket 1'
		never_says 'This loads'
	}
	echo +cpu >$CGROUPS/cgroup.subtree_control
	mkdir $CGROUPS/limited
	echo 5000 20000 >$CGROUPS/limited/cpu.max
	exits 1 sh -c "echo 0 >$CGROUPS/limited/cgroup.procs; nhm-uncore mem --measure-peak"
	says 'the streams got [0-9]+% of the CPU time of socket 0'
	echo +memory >$CGROUPS/cgroup.subtree_control
	mkdir -p $CGROUPS/small/inner
	echo 40M >$CGROUPS/small/memory.max
	exits 1 sh -c "echo 0 >$CGROUPS/small/inner/cgroup.procs; nhm-uncore mem --measure-peak"
	says 'more than half of the available memory'
	exits 1 as_tester nhm-uncore mem --measure-peak
	says 'permission denied'
	never_says 'This loads'
	check_fails test -e $FILE
}

test_a_burst_shows_in_the_time_near_the_peak() {
	local burst=(taskset -c 0 sh -c 'sleep 0.6; phases -l 200,0,0 400; sleep 1')

	start
	reads 9000
	exits 0 nhm-uncore mem --peak 10000 -- "${burst[@]}"
	# Grace's traffic is an estimate.
	[[ $MACHINE != neoverse ]] || said=${said//\~/}
	says '^socket 0: 1[78]\..% of the given peak of 10000 MB/s; at 80% or more for (1[4-9]|20)% of'
	[[ $MACHINE == neoverse ]] || says '^  busiest of its [0-9] channels: '
	never_says 'measure-peak|too low'

	nhm-uncore mem --peak 10000 -I 50 -f csv -o log.csv -- "${burst[@]}"
	said=$(<log.csv)
	check_about "$(column value mem_near_peak_share 0 | cut -d. -f1)" 16 20
	grep -v mem_near_peak_share log.csv >shares.csv
	for log in log.csv shares.csv; do
		said=$(nhm-uncore report -o /dev/stdout $log | sed 's/<[^>]*>//g')
		[[ $MACHINE != neoverse ]] || said=${said//\~/}
		says 'on socket 0 was at 1[78][.0-9]* ?% of the given peak. It was at 80% or more for (1[6-9]|20)'
	done
}

test_without_a_peak_none_is_guessed() {
	start
	exits 0 nhm-uncore mem -- true
	says "peak is not known: run 'nhm-uncore mem --measure-peak' as root, or give --peak"
	never_says 'PEAK%'
	[[ $MACHINE == nehalem ]] || never_says 'REMOTE%|LLC_MISS%|n/a'
	exits 1 as_tester nhm-uncore mem -- true
	never_says peak
	exits 0 nhm-uncore mem -f csv -o log.csv -- true
	never_says peak
	check_empty "$(grep peak log.csv || true)"
	exits 0 nhm-uncore report -o /dev/stdout log.csv
	says 'mem --measure-peak'
	check_fails test -e $FILE
}

test_other_outputs_and_mistakes() {
	local bad

	start
	reads 9000
	exits 0 nhm-uncore mem --peak 4000 -r 2 -- taskset -c 0 phases -l 200,0,0 100
	says 'that peak is too low'
	nhm-uncore mem --peak 4000 -f prometheus -I 50 -o page -- taskset -c 0 phases -l 200,0,0 200
	check_match "$(<page)" '^nhm_uncore_event_total\{event="mem_near_peak_share_num",socket="0"\} (1[5-9]|2[0-5])'
	TERM=xterm exits 0 script -qec 'nhm-uncore mem --peak 4000 -I 50 -n 1' /dev/null
	says 'SHARE +of the given peak'
	for bad in 0 -5 nan inf 1e9 10GB ''; do
		exits 2 nhm-uncore mem --peak "$bad"
		says 'the peak is a number of MB/s'
	done
	for bad in '-- true' '-f csv' '--peak 5' '-C 0'; do
		# shellcheck disable=SC2086
		exits 2 nhm-uncore mem --measure-peak $bad
	done
}

run_tests "$@"
