#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Running processes, threads, cgroups and CPUs; delays and repeats.
# machines: nehalem power7 power10

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

start_workers() {
	rm -f work out
	"${as[@]}" workers "$@" >work &
	worker=$!
	wait_for test -s work
}

has_begun() {
	[[ -s out ]] && return
	[[ -d /proc/$1 ]] || fail "$(<notes)"
	false
}

# watch_workers OPTION...: sets them off once counting has begun. It ends when they do.
watch_workers() {
	local watcher

	"${as[@]}" nhm-uncore stat -f csv -I 500 "$@" >out 2>notes &
	watcher=$!
	PATIENCE=60 wait_for has_begun "$watcher"
	kill -USR1 "$worker"
	wait "$watcher" || fail "$(<notes)"
	said=$(<out)
}

is_slow() {
	! on_x86 || [[ $KERNEL == debug ]]
}

# all_were_counted [WHERE]. A slow machine cannot always be sure of that, and says so.
all_were_counted() {
	if is_slow && [[ $(column quality r10e "$@") == partial ]]; then
		check_range "$(column value r10e "$@")" $(($(tail -n 1 work) * 9 / 10)) "$(tail -n 1 work)"
	elif [[ ${EXITS_MAY_SHOW:-} == 1 && $(<notes) == *'some CPU time went uncounted'* ]]; then
		check_eq "$(record r10e "$@")" "$(tail -n 1 work) partial"
	else
		check_eq "$(record r10e "$@")$(<notes)" "$(tail -n 1 work) exact"
	fi
}

as=()

test_a_process_of_2000_threads() {
	! on_preempt_rt || skip 'this kernel waits for RCU as each event is closed'
	start_workers 2000 5 400
	watch_workers -e r10e -p "$worker"
	check_about "$(tail -n 1 work)" 2010000 2100000
	all_were_counted "pid:$worker"
}

# A thread that is missed, or counted twice, changes the total by 1,000.
test_threads_that_come_and_go() {
	local pace

	for pace in '1 3' '1 300' '3 1000' '7 1000'; do
		# shellcheck disable=SC2086
		start_workers 100 $pace
		watch_workers -e '{r10e,r1c2},r1a2' -p "$worker"
		# With a thread each millisecond, their exits take about a quarter of all the time.
		EXITS_MAY_SHOW=$((${pace% *} == 1)) all_were_counted
	done
}

test_a_thread_that_exits_while_its_group_is_opened() {
	# shellcheck disable=SC2016
	exits 0 vanish sh -c 'exec nhm-uncore stat -f csv -e "{r10e,r1c2}" -p $PPID -- true'
	check_eq "$(record r10e)" '0 exact'
}

test_each_thread() {
	local threads

	start_workers 2
	threads=(/proc/"$worker"/task/*)
	threads=("${threads[@]##*/}")
	watch_workers -e r10e -p "$worker" --per-thread
	# The five that it starts later count with the thread that started them.
	check_eq "$(record r10e "tid:$worker")" '5000 exact'
	check_eq "$(column value r10e | sort | xargs)" '1000 1000 5000'

	start_workers 2
	threads=(/proc/"$worker"/task/*)
	[[ ${threads[2]##*/} != "$worker" ]] || threads[2]=${threads[0]}
	exits 1 nhm-uncore stat -e r10e -p "${threads[2]##*/}"
	says "is a thread of process $worker"
	watch_workers -e r10e -t "$worker,${threads[2]##*/}"
	check_eq "$(record r10e "tid:${threads[2]##*/}")" '1000 exact'
	check_eq "$(record r10e "tid:$worker")" '0 exact'
}

test_a_user_watches_only_their_own() {
	as=(setpriv --reuid=tester --regid=tester --clear-groups)
	emu set cycles_hz 0
	start_workers 3
	watch_workers -e r10e:u -p "$worker"
	check_eq "$(record r10e:u)" '8000 exact'
	exits 1 as_tester nhm-uncore stat -e r10e:u -p 1
	says 'belongs to someone else'
}

# in_cgroup NAME COMMAND, for sh -c.
in_cgroup() {
	echo "sh -c 'echo \$\$ >$CGROUPS/$1/cgroup.procs; $2'"
}

test_cgroups() {
	local work

	make_cgroups a/inner b idle
	emu set cycles_hz 0
	work="$(in_cgroup a/inner "emu core $CYCLES 1000 $INSTRUCTIONS 500 0x10e 800 0x2c2 800 0x1a2 700")
		$(in_cgroup b "taskset -c 3 emu core $CYCLES 1000 $INSTRUCTIONS 2000 0x10e 3000 0x2c2 3000")
		emu core $CYCLES 99999"
	exits 0 nhm-uncore stat -f csv -M ipc -G a,/b,$CGROUPS/idle -- sh -c "$work"
	check_eq "$(record ipc cgroup:a)" '0.5 exact'
	check_eq "$(record ipc cgroup:/b)" '2 exact'
	check_eq "$(record ipc cgroup:$CGROUPS/idle)" ' missing'

	if on_x86; then
		exits 0 nhm-uncore topdown -G a,b -- sh -c "$work"
		says '^Largest part of cgroup:a: back-end bound\. '
		says '^Largest part of cgroup:b: retiring\. '
	fi
	exits 0 nhm-uncore stat -f csv -e r10e -G b -C 0-2 -- sh -c "$work"
	check_eq "$(record r10e)" '0 exact'
	exits 1 nhm-uncore cpi -G absent -- true
	says "no cgroup 'absent' under $CGROUPS"
}

test_cgroups_by_pattern() {
	make_cgroups jobs/{1..40} 'jobs/[12]' 'a\x2db.service'
	ulimit -S -n 32
	exits 0 nhm-uncore stat -f csv -e r10e -G 'jobs/*,a\x2d*' -- \
		sh -c "$(in_cgroup jobs/17 'emu core 0x10e 5'); ulimit -n >limit"
	check_eq "$(record r10e cgroup:jobs/17)" '5 exact'
	check_eq "$(column target r10e | wc -l)" 42
	# The first record also has the CPU's model, in which POWER has a comma.
	check_eq "$(column name r10e | tail -n +2 | xargs)" a-b.service
	check_eq "$(<limit)" 32
	exits 0 nhm-uncore stat -f csv -e r10e -G 'jobs/[12]' -- true
	check_eq "$(column target r10e)" 'cgroup:jobs/[12]'
}

test_a_cgroup_on_a_cpu_that_left() {
	local online=/sys/devices/system/cpu/cpu3/online

	make_cgroups a
	exits 0 nhm-uncore stat -f csv -e r10e -G a -- sh -c "$(in_cgroup a 'emu core 0x10e 5')
		echo 0 >$online; echo 1 >$online; $(in_cgroup a 'taskset -c 3 emu core 0x10e 7')"
	[[ $(record r10e) == '12 exact' ]] || check_eq "$(record r10e)" '5 partial'
}

# A mean of the CPUs' ratios would be 2.
test_cpus_and_ratios_of_sums() {
	local work="taskset -c 0 emu core $CYCLES 1000 $INSTRUCTIONS 3000
		taskset -c 1 emu core $CYCLES 9000 $INSTRUCTIONS 9000
		taskset -c 3 emu core $CYCLES 100 $INSTRUCTIONS 50"

	emu set cycles_hz 0
	exits 0 nhm-uncore stat -f csv -M ipc -a -- sh -c "$work"
	check_eq "$(column value ipc | xargs)" '1.2 0.5'
	exits 0 nhm-uncore stat -f csv -M ipc --per-cpu -- sh -c "$work"
	check_eq "$(record ipc cpu:0), $(record ipc cpu:2)" '3 exact,  missing'
	exits 0 nhm-uncore stat -f csv -M ipc --per-core -- sh -c "$work"
	check_eq "$(awk -F, '$9 ~ /^core:/ { print $5 }' <<<"$said" | xargs)" '3 1 0.5'
	exits 1 nhm-uncore stat -e cycles -C 4 -- true
	says 'CPU 4 is offline or absent'
	on_x86 || return 0
	exits 0 nhm-uncore stat -f csv -e instructions,l3_miss_any -C 3 -- sh -c "$work
		emu uncore 1 9 1 7"
	check_eq "$(column value instructions) $(column value l3_miss_any)" '50 7'
}

test_delay() {
	exits 0 nhm-uncore stat -f csv -e r10e -D 500 -- sh -c 'emu core 0x10e 1; sleep 1; emu core 0x10e 20'
	check_eq "$(record r10e)" '20 exact'
	on_x86 || return 0
	exits 0 nhm-uncore stat -f csv -e r10e,l3_miss_any -D 500 -- sh -c \
		'emu core 0x10e 1; emu uncore 0 9 1 1; sleep 1; emu core 0x10e 20; emu uncore 0 9 1 30'
	check_eq "$(record r10e), $(record l3_miss_any 0)" '20 exact, 30 exact'
	exits 3 nhm-uncore stat -f csv -e r10e,l3_miss_any -D 5000 -- sh -c 'exit 3'
	check_eq "$(record r10e), $(record l3_miss_any 0)" ' missing,  missing'
}

# While a task sleeps, only its first counter is read.
test_intervals_of_a_task_that_sleeps() {
	local event

	exits 0 nhm-uncore stat -f csv -e r1,r8,r3 -I 400 -- sh -c \
		'sleep 0.9; emu core 1 5 8 5 3 5; sleep 0.8; emu core 1 7 8 7 3 7'
	for event in r1 r8 r3; do
		check_eq "$(awk -F, -v name=$event '$4 == name { print $5, $7 }' <<<"$said" | xargs)" \
			'0 exact 0 exact 5 exact 0 exact 7 exact 12 exact'
	done
}

# The runs' ratios are 1, 0.5 and 1/3, whose mean is 0.61.
test_repeat() {
	local work="echo >>runs; emu core $INSTRUCTIONS 1000 $CYCLES \$((1000 * \$(wc -l <runs)))"

	emu set cycles_hz 0
	exits 0 nhm-uncore stat -f csv -r 3 -e cycles -M ipc -- sh -c "$work"
	check_eq "$(record cycles) $(column runs cycles) $(column stddev cycles)" '2000 exact 3 1000'
	check_eq "$(record ipc)" '0.5 exact'
	near "$(column stddev ipc)" 0.3469
}

test_every_subcommand_takes_the_options() {
	local name

	make_cgroups a
	sleep 100 &
	for name in topdown cpi 'stat -M summary'; do
		on_x86 || [[ $name != topdown ]] || continue
		# shellcheck disable=SC2086
		{
			exits 0 nhm-uncore $name -f csv -p $! -I 10 -n 1
			says ",interval,,.*,pid:$!,"
			exits 0 nhm-uncore $name -f json -G a -r 2 -D 1 -- sleep 0.02
			says '"target": "cgroup:a",.*"runs": '
			exits 0 nhm-uncore $name -f prometheus -C 1 --per-cpu -- true
			says '_den",socket="0",target="cpu:1"\} '
		}
	done
	on_x86 || return 0
	exits 0 nhm-uncore mem -C 2 -r 2 -- true
	says 'READ_STDDEV'
	never_says '^ +total +0'
	exits 1 nhm-uncore mem -p $!
	says 'whole socket, which cannot be told apart by process'
	exits 1 nhm-uncore stat -e l3_miss_any -G a
	says 'by cgroup'
}

run_tests "$@"
