#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where an event is missing, that column of top is, and the rest works.
#
# machines: nehalem

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

# The emulator's cycles run on while another CPU has its turn, which can fall between the reads of
# two counters. So they are stopped, and the readers make all that there are.
[[ ${1-} == --list ]] || emu set cycles_hz 0

test_nehalem_has_no_register_for_the_remote_share() {
	# Its bursts stay clear of the interval's ends, where cores and sockets are read a moment apart.
	(sleep 0.4 && exec taskset -c 0 reader both -l 6000 -r 2000 -p 5000 -n 50) &
	reader=$!
	exits 0 nhm-uncore top -n 1 -f table
	says 'no REMOTE column: the core cannot count that beside the DRAM bytes'
	shows 'PID NAME DRAM MB/s SHARE IPC CPU TOPDOWN'
	says "^ *$reader +both +25\.[56] +100% "
	exits 1 nhm-uncore top --sort remote
}

test_without_the_module_there_are_no_sockets() {
	rmmod nhm_uncore
	start_reader 0 alone -l 4000
	exits 0 nhm-uncore top -n 1 -I 500 -f table
	says 'no bandwidth of sockets'
	never_says '^Socket'
	says "^ *$reader +alone +2[56]\.[0-9] +100% "
	shows '(unaccounted) 0.0 0%'
}

test_without_an_event_for_dram_rows_go_by_cpu_time() {
	printf '%s\n' '[task_dram_bytes]' 'expr = no_such_pmu/reads/' >none.ini
	start_reader 1 busy -k memory -b 2000
	exits 0 nhm-uncore top -n 1 -I 100 -f table --metric-file none.ini
	says 'no DRAM column: this machine cannot count task_dram_bytes'
	check_match "$(grep -A 1 'PID  *NAME  *IPC  *CPU  *TOPDOWN' <<<"$said")" "$reader +busy +~?0\.40 +(19|2[0-3])%"
	never_says unaccounted
}

test_a_register_that_others_have_pinned_leaves_the_bytes_missing() {
	nhm-uncore stat -a -I 10 -o other.csv -f csv -e cpu/event=0xb7,umask=1,offcore_rsp=0x101/D &
	wait_for test -s other.csv
	start_reader 0 hidden -k memory -l 4000
	exits 0 nhm-uncore top -n 1 -I 500 -f table
	says 'others have pinned the counters for DRAM on 4 of 4 CPUs'
	says "^ *$reader +hidden +n/a +n/a +~?0\.40 "
	says '^ *\(unaccounted\) +~2[56]\.[0-9] +~100%'
}

run_tests "$@"
