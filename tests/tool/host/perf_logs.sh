# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The logs of perf stat, as people have them.

# shellcheck source=tests/tool/host/logs.sh
. "${BASH_SOURCE[0]%/*}/logs.sh"

# total EVENT VALUE...: the start of its row among the totals in $said.
total() {
	awk '{ $1 = $1; print "^" $0 " " }' <<<"$said" | grep -F -- "^$* " >/dev/null ||
		fail "no row starts with '$*' in:"$'\n'"$said"
}

totals_of() {
	reports "$1"
	sed -n '/^ *Totals/,$p' <<<"$said"
}

# check_kept KERNEL-MACHINE
check_kept() {
	local log

	awk '/^==> .* <==$/ { file = $2; next } file { print >file }' "$TOP/tests/tool/host/perf/$1.logs"
	for log in default.*; do
		check_default "$log"
	done
	check_intervals intervals.csv
	for log in append.* repeat.txt; do
		reports "$log"
		says 'runs: 3'
	done
	reports cgroups.txt
	says 'cgroup:db'
	for log in topdown*.* metric-only.* sockets.*; do
		case $1/$log in
		*/*'*'*) ;;
		5.10*) reports "$log"; says 'Instructions per cycle: 1\.500' ;;
		6.12-alderlake/metric-only.txt | 6.12-alderlake/metric-only.csv)
			exits 1 nhm-uncore report "$log"
			says 'perf wrote 8 names for [0-9]+ values: use -j'
			;;
		6.12-alderlake/topdown-all.* | 7.3-alderlake/topdown-all.*)
			reports "$log"
			says "socket 0 core:[23], cpu_atom is tma_backend_bound: ~?4[01]"
			;;
		*) has_topdown "$log" ;;
		esac
	done
	rm ./*.*
}

test_of_perf_5_10() {
	check_kept 5.10-sapphirerapids
}

test_of_perf_6_1() {
	check_kept 6.1-sapphirerapids
	check_kept 6.1-alderlake
}

test_of_perf_6_12() {
	check_kept 6.12-sapphirerapids
	check_kept 6.12-alderlake
}

test_of_perf_7_3() {
	check_kept 7.3-sapphirerapids
	check_kept 7.3-alderlake
}

test_csv() {
	cat >log <<-'EOF'
		# started on Sat Jan  3 10:00:00 2026

		0.53,msec,task-clock,5.00%,532917,100.00,0.004,CPUs utilized
		<not supported>,,cycles,0.00%,0,100.00,,
		75,,cpu/event=2,umask=1/,0.77%,532917,50.00,127.726,K/sec
		,,,,,1.50,stalled cycles per insn
		9,,branch-misses,0.00%,532917,100.00,2.25,of all branches
		9,,branch-misses,0.00%,532917,100.00,31.5,%  tma_retiring
		7,,faults,123,0.00%,532917,100.00,,
	EOF
	reports log
	shows 'Started Sat Jan 3 10:00:00 2026'
	total task-clock 0.5300 msec 0.02650 msec exact
	total CPUs utilized 0.004000
	total cycles n/a
	shows 'cycles: perf does not support it on that machine.'
	total cpu/event=2,umask=1/ '~75'
	total stalled cycles per insn '~1.500'
	total branch-misses of all branches 2.3%
	total 'branch-misses #2' 9
	total tma_retiring 31.5%
	shows cgroup:123
	never_says K/sec
}

test_json() {
	cat >log <<-'EOF'
		{"interval" : 1.000000000, "socket" : "S1", "aggregate-number" : 2, "counter-value" : "5.000000", "unit" : "", "event" : "hits", "event-runtime" : 9, "pcnt-running" : 100.00, "metric-value" : 0.000000, "metric-unit" : "GHz"}
		{"interval" : 1.000000000, "thread" : "sh-7", "counter-value" : "<not counted>", "unit" : "", "event" : "cs", "event-runtime" : 0, "pcnt-running" : 100.00}
		{"interval" : 2.000000000, "socket" : "S1", "aggregate-number" : 2, "counter-value" : "6.000000", "unit" : "", "event" : "hits", "event-runtime" : 9, "pcnt-running" : 100.00, "metric-value" : -nan, "metric-unit" : "GHz"}
		{"interval" : 2.000000000, "cpu" : "3", "counter-value" : "6.000000", "unit" : "", "event" : "cs", "cgroup" : "a", "pcnt-running" : 40.00, "metric-value" : "1.25", "metric-unit" : "things"}
	EOF
	reports log
	total hits 11
	shows 'tid:7 (sh)'
	total cs n/a
	shows cpu:3\ cgroup:a
	total cs '~6'
	total things '~1.250'
	never_says GHz

	# perf's totals have no time, and come last.
	sed -i '1s/"interval" : [0-9.]*, //' log
	refused "2: an earlier record of 'hits' has no time"
}

plain_log() {
	cat <<-'EOF'

		 Performance counter stats for './app "a b"':

		          1,200.50 msec task-clock                #    0.600 CPUs utilized
		     6,000,000,000      cycles:u                  #    4.998 GHz                      (50.00%)
		     9,000,000,000      instructions:u            #    1.50  insn per cycle
		                                                  #    0.20  stalled cycles per insn  (75.00%)
		   <not supported>      branches
		               123      faults

		       2.000000000 seconds time elapsed

		       1.000000000 seconds user
		       0.200000000 seconds sys

		Some events weren't counted. Try disabling the NMI watchdog:
			echo 0 > /proc/sys/kernel/nmi_watchdog
	EOF
}

test_plain_text_in_any_locale() {
	local edit want

	want=$(totals_of <(plain_log))
	reports <(plain_log)
	shows 'Measured ./app &#34;a b&#34;'
	total task-clock 1,201 msec exact
	total instructions:u '~9,000,000,000'
	total faults 123 exact
	total duration_time 2,000,000,000 ns
	for edit in 's/([0-9]),/\1/g' '/^ +[0-9#]/y/,./.,/' "s/([0-9]),/\\1'/g" 's/$/\r/' 's/ +$//' \
		's/([0-9]),/\1\xe2\x80\xaf/g; s/([0-9])\./\1,/g' 's/([0-9]),/\1 /g' 's/,000,000,/,00,00,00,/' \
		'1s/^/output\nof the command, 1, 2\n/'; do
		check_eq "$(totals_of <(plain_log | sed -E "$edit"))" "$want"
	done
	plain_log | sed 's/123 /1x3 /' >log
	refused "9: not a line of 'perf stat'"
}

# Its heading says that a command ran to its end, so the totals count and not the rates.
test_a_job_in_plain_text() {
	plain_log >before
	plain_log | sed 's/123 /246 /; s/2.000000000 sec/4.000000000 sec/' >after
	exits 3 nhm-uncore compare before after --fail-above faults=5
	exits 3 nhm-uncore compare before after --fail-above duration_time=5
}

test_appended_runs() {
	local log

	printf '# started on Mon Jan  5 10:00:0%s 2026\n\n%s,,faults,20000000,100.00,,\n' \
		0 1000 1 1002 2 998 >to_a_file
	printf 'perf version 6.1\n%s,,faults,%s,100.00,,\n' 1000 201 1002 202 998 203 >to_stderr
	printf '# started on today\n1.000000000,400,,faults,9,100.00,,\n2.000000000,%s,,faults,9,100.00,,\n' \
		600 602 598 >with_intervals
	for log in to_a_file to_stderr with_intervals; do
		reports $log
		shows 'faults: 1,000 (mean of 3 runs)'
		total faults 1,000 2
	done
	says 'the intervals are those of the first run'
	sed -E 's/^([0-9]+),/\10,/' to_a_file >worse
	exits 3 nhm-uncore compare to_a_file worse --fail-above faults=5

	{ plain_log; plain_log | sed s/app/other/; } >log
	refused "19: this run is not of './app"
}

test_a_banner() {
	printf '%s\n' 'perf version 6.1' 5000,,faults,20000000,100.00,, >log
	reports log
	total faults 5,000
	says "what stands above perf's output is left out"
	echo '50x0,,cs,20000000,100.00,,' >>log
	refused "3: not a line of 'perf stat -x'"
}

test_hybrid_metrics_are_paired_by_type() {
	printf '%s\n' 1000000,,cpu_atom/cycles/,2000000,2.00,, 4000000,,cpu_core/cycles/,98000000,98.00,, \
		'1000000,,cpu_atom/instructions/,2000000,2.00,1.00,insn per cycle' \
		'12000000,,cpu_core/instructions/,98000000,98.00,3.00,insn per cycle' >before
	tac before >after
	exits 0 nhm-uncore compare before after --fail-below 'insn per cycle=5'
	reports before
	shows 'Instructions per cycle on cpu_core: ~3'
}

test_a_ratio_of_sums() {
	cat >log <<-'EOF'
		1.000000000,1000000,,cycles,1000000000,100.00,,
		1.000000000,500000,,instructions,1000000000,100.00,0.50,insn per cycle
		1.000000000,,,,,,10.0,%  mine
		2.000000000,99000000,,cycles,1000000000,100.00,,
		2.000000000,198000000,,instructions,1000000000,100.00,2.00,insn per cycle
		2.000000000,,,,,,20.0,%  mine
	EOF
	reports log
	total insn per cycle 1.985
	total mine '~19.9%'
}

# perf has no count for an interval that a task slept through, nor for one without a counter.
test_a_sleeping_task() {
	printf '%s,msec,task-clock,%s\n' '1.000000000,<not counted>' 0,100.00,, \
		2.000000000,600.00 '9,100.00,0.600,CPUs utilized' '3.000000000,<not counted>' 0,100.00,, >slept
	exits 0 nhm-uncore report slept
	says '"states":"aea","values":\[0,600,0\]'
	says '"values":\[0,0.6,0\]'
	reports slept
	total task-clock '~600'
	total CPUs utilized 0.2000
	exits 0 nhm-uncore report <(sed '3s/100.00/0.00/' slept)
	says '"states":"-e-"'
	exits 0 nhm-uncore report <(sed '2d; s/msec,task-clock/,hits/' slept)
	says 'Nothing was counted'
}

test_places() {
	local line

	for line in 'CPU3|cpu:3' 'S1,4|socket 1' 'S1-D0-C2,2|socket 1 core:2' 'S1-D1,2|socket 1 die:1' \
		'S-1,4|socket 0' 'S-1-D-1-C2,2|socket 0 core:2' 'N1,8|node:1' 'a,b-77|tid:77 (a,b)' \
		'S1-77|tid:77 (S1)' 'S-1|tid:1 (S)' '#x-77|tid:77 (#x)'; do
		printf "%s${line%|*},%s,,hits,1000,100.00,,\n" '  1.000000000,' 5 '  2.000000000,' 6 >log
		reports log
		shows "hits on ${line#*|}: 11"
		printf "%s${line%|*},12,,hits,1000,100.00,,\n" '   summary,' >>log
		reports log
		shows "hits on ${line#*|}: 12"
	done
	for line in 'S-1        4|socket 0' '   Web Content-77  |tid:77 (Web Content)' 'CPU3 |cpu:3'; do
		printf " Performance counter stats for 'x':\n%s           1,234      hits\n" "${line%|*}" >log
		reports log
		shows "hits on ${line#*|}: 1,234"
	done
}

test_decimal_commas() {
	local line

	for line in '0,53,msec,task-clock,532917,100,00,,' '5000,,faults,20000000,100,00,,' \
		'5000,,faults,1,25%,20000000,100,00,,' '1.000000000,9,,instructions,2000,100,00,1,insn per cycle' \
		'{"counter-value" : "5,000000", "event" : "cs", "pcnt-running" : 100,00}' \
		$'GHz,insn per cycle,\n2,1,'; do
		echo "$line" >log
		refused '.: perf wrote decimal commas.*LC_ALL=C'
	done

	# With another separator, only the metrics lose their decimals.
	printf '%s\n' '0,53;msec;task-clock;532917;100,00;0;CPUs utilized' '100;;cycles;532917;100,00;;' \
		'199;;instructions;532917;100,00;1;insn per cycle' >log
	reports log
	total task-clock 0.5300
	total insn per cycle 1.990
	total CPUs utilized n/a
	says 'cut it off at the decimal comma'
}

test_saved_by_a_spreadsheet() {
	local edit want

	printf '%s\n' 1.000000000,202476,,cycles,1000000000,100.00,, \
		'1.000000000,101238,,instructions,1000000000,100.00,0.50,insn per cycle' \
		2.000000000,1000,,cycles,1000000000,100.00,, \
		'2.000000000,2000,,instructions,1000000000,100.00,2.00,insn per cycle' >clean
	want=$(totals_of clean)
	# shellcheck disable=SC2016
	for edit in 's/,/\t/g' 's/,/;/g; s/\./,/g' 's/[^,]*/"&"/g' 's/,*$//' 's/$/,,/' '1s/^/```\n/; $s/$/\n```/' \
		's/\.0+,/,/g' 's/,1000000000,/,1E+09,/'; do
		check_eq "$(totals_of <(sed -E "$edit" clean))" "$want"
	done
	reports <(echo 2.02476E+05,,hits,1000,100.00,,)
	total hits '~202,476'
	reports <(printf '%s\n' 'TIME,GHz,insn per cycle,,' 1.000000000,2.5,1.25,,)
	total insn per cycle 1.250

	# A first line that is damaged is no banner.
	sed '1s/202476/#N\/A/' clean >log
	refused '1: not a log from '
}

test_another_tools_file() {
	printf '%s\n' id,name,team,age,score 1,alice,sales,30,55.50 >log
	refused '1: not a log from '
	printf '%s\n' 1,alice,sales,30,55.5 >log
	refused '1: not a log from '
	printf '%s\n' command,mean,stddev,median,user,system,min,max 'true,1.0,0.1,1,1,1,1,1' >log
	refused '1: this is a file of hyperfine'
	printf '%s\n' "# Samples: 4K of event 'cycles'" '  50.00%  app  [.] main' >log
	refused "1: this is the output of 'perf report'"
	printf '%s\n' '  1,000 total' >log
	refused '1: not a log from '
	printf 'PERFILE2\0' >log
	refused "1: this is a file of 'perf record'"
	exits 1 nhm-uncore report <(yes) -o page.html
	says ':1: not a log from '
}

run_tests "$@"
