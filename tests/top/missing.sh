#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where an event is missing, that column of top is, and the rest works.
#
# machines: nehalem

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

# About 1: another emulated CPU's turn can fall between the reads of cycles and instructions.
IPC='~?(0\.9|1\.0)[0-9]'

test_nehalem_has_no_register_for_the_remote_share() {
	start_reader 0 both -l 3000 -r 1000
	exits 0 nhm-uncore top -n 1 -I 500 -f table
	says 'no REMOTE column: the core cannot count that beside the DRAM bytes'
	shows 'PID NAME DRAM MB/s SHARE IPC CPU TOPDOWN'
	# One burst of the fifty can fall between the reads of the sockets and of the cores.
	says "^ *$reader +both +2[56]\.[0-9] +(98|100)% "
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
	start_reader 1 busy -b 2000
	exits 0 nhm-uncore top -n 1 -I 100 -f table --metric-file none.ini
	says 'no DRAM column: this machine cannot count task_dram_bytes'
	check_match "$(grep -A 1 'PID  *NAME  *IPC  *CPU  *TOPDOWN' <<<"$said")" "$reader +busy +$IPC +(19|2[0-3])%"
	never_says unaccounted
}

test_a_register_that_others_have_pinned_leaves_the_bytes_missing() {
	nhm-uncore stat -a -I 10 -o other.csv -f csv -e cpu/event=0xb7,umask=1,offcore_rsp=0x101/D &
	wait_for test -s other.csv
	start_reader 0 hidden -l 4000
	exits 0 nhm-uncore top -n 1 -I 500 -f table
	says 'others have pinned the counters for DRAM on 4 of 4 CPUs'
	says "^ *$reader +hidden +n/a +n/a +$IPC "
	says '^ *\(unaccounted\) +~2[56]\.[0-9] +~100%'
}

run_tests "$@"
