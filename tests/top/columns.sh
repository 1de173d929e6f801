#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top's columns on a core with two off-core registers, and its options.
#
# machines: westmere

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

# Both share a CPU, so that any mixing of their counts shows.
start_unlike_pair() {
	emu set cycles_hz 0
	start_reader 1 stream -k memory -l 75000 -r 25000 -p 5000
	stream=$reader
	start_reader 1 crunch -k compute -l 1000 -p 5000
	sleep 0.1
}

check_unlike_pair() {
	exits 0 nhm-uncore top -n 1 -f table
	says "^ *$stream +stream +~1[23][0-9]{2}\.[0-9] +~99% +~25% +~0\.40 +[0-9]+% +~(6[89]|7[0-9]|8[0-2])% back-end bound"
	says "^ *$reader +crunch +~1[23]\.[0-9] +~1% +~0% +~2\.50 +[0-9]+% +~(6[3-9]|7[0-7])% retiring"
}

test_each_process_has_its_own_remote_share_ipc_and_topdown() {
	start_unlike_pair
	check_unlike_pair
	says '^Socket 0 +9[5-8][0-9]\.[0-9] MB/s read +24[0-9]\.[0-9] MB/s written$'
	says '^Socket 1 +3[12][0-9]\.[0-9] MB/s read +0\.0 MB/s written$'
	says "hits in the other socket's cache count"
}

test_dram_bytes_keep_their_counters_beside_the_watchdog_and_other_events() {
	echo 1 >/proc/sys/kernel/nmi_watchdog
	start_unlike_pair
	check_unlike_pair

	nhm-uncore stat -a -o /dev/null -e r101,r102,r103,r104,r105 &
	said=$(nhm-uncore top -n 1 2>/dev/null)
	check_eq "$(column counted task_dram_bytes "pid:$stream")" 1.0000
	near "$(column value task_dram_bandwidth "pid:$stream")" 1280 2
	check_eq "$(record ipc "pid:$stream")" '0.4 partial'
}

test_any_column_sorts() {
	local key

	start_unlike_pair
	for key in dram:stream SHARE:stream remote:stream ipc:crunch name:crunch pid:stream topdown:stream; do
		exits 0 nhm-uncore top -n 1 -I 100 -f table --sort "${key%:*}"
		check_eq "$key $(grep -m 1 -oE 'stream|crunch' <<<"$said")" "$key ${key#*:}"
	done
	exits 0 nhm-uncore top -n 1 -I 100 -f table --reverse
	check_eq "$(grep -m 1 -oE 'stream|crunch' <<<"$said")" crunch
}

test_the_report_of_its_log_leads_with_the_culprit() {
	start_unlike_pair
	nhm-uncore top -n 2 -I 200 --sort name -o top.csv 2>/dev/null
	nhm-uncore report top.csv -o top.html
	said=$(grep -E '<h1>|"finding"' top.html)
	says "^<h1>pid:$stream \(stream\) read the most from DRAM: ~[45][0-9]{2}\.?[0-9]* MB</h1>"
	says "The largest part of pid:$stream \(stream\) is back-end bound"
}

test_names_stay_text() {
	start_reader 0 $'=\e[2J",\t\xff\n1' -l 1000
	sleep 0.1
	exits 0 nhm-uncore top -n 1 -I 50 -f table
	says '^ *[0-9]+ +=\?\[2J",\?\?\?1 '
	exits 0 nhm-uncore top -n 1 -I 50 -f csv
	says $',"\'=\\?\\[2J"",\t\\?\\?1",'
	exits 0 nhm-uncore top -n 1 -I 50 -f json
	says '"name": "=\?\[2J\\",\\t\?\?1",'
}

test_idle_processes_take_no_descriptors_and_no_rows() {
	local before n

	start_top -f csv
	before=("/proc/$top/fd"/*)
	for ((n = 0; n < 30; n++)); do
		tail -f --sleep-interval=1000 /dev/null &
	done
	sleep 1
	check_eq "$(find "/proc/$top/fd" -lname '*perf_event*' | wc -l)" \
		"$(find "${before[@]}" -lname '*perf_event*' | wc -l)"
	stop_top
	says ',tail,'
	exits 0 nhm-uncore top -n 1 -I 50
	never_says ',tail,'
}

test_mistakes_are_refused() {
	exits 2 nhm-uncore top --sort size
	says "no column 'size'"
	exits 2 nhm-uncore top -f prometheus
	exits 2 nhm-uncore top -I 0
	exits 2 nhm-uncore top extra
	exits 1 nhm-uncore top --cgroups --sort pid
	says "'pid' is not shown"
	exits 1 nhm-uncore top -o /missing/log
	exits 1 nhm-uncore top -n 1 -I 50 -o /dev/full
	says 'cannot write to /dev/full'
	exits 1 as_tester nhm-uncore top
	says 'top watches every CPU: permission denied'
	exits 141 bash -o pipefail -c 'nhm-uncore top -I 10 | head -n 1'
}

run_tests "$@"
