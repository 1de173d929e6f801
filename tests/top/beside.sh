#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Other measurements beside a running top, whose events on each CPU go before those of a task.
#
# machines: nehalem

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

test_a_command_gets_the_counters_that_top_has_not_pinned() {
	local work='for i in 1 2 3 4 5; do emu core 0x10e 100 0x1c2 20 0x1a2 3; emu dram load 0 10; sleep 0.05; done'
	local event

	start_top -f csv
	exits 0 nhm-uncore stat -f csv -e r10e,r1c2,r1a2 -- sh -c "$work"
	for event in r10e:500 r1c2:100 r1a2:15; do
		check_eq "$(record "${event%:*}")" "${event#*:} exact"
	done
	exits 0 nhm-uncore stat -f csv -M task_dram_bytes -- sh -c "$work"
	check_eq "$(record task_dram_bytes)" '3200 exact'
	stop_top
	check_eq "$(column quality task_dram_bytes | sort -u | xargs)" 'estimate exact'
	check_eq "$(column value task_dram_bytes "pid:$$")" 6400
}

test_mem_has_every_column() {
	emu rate 0 0x2c 1 1000000
	emu rate 0 0x20 0x10 3000000
	emu rate 0 0x20 0x04 1000000
	emu rate 0 0x08 1 9000000
	emu rate 0 0x09 1 1000000
	start_top -f csv
	exits 0 nhm-uncore mem -f csv -- sleep 0.5
	near "$(column value mem_read_bandwidth 0)" 64 2
	near "$(column value mem_remote_read_share 0)" 25 2
	near "$(column value l3_miss_ratio 0)" 10 2
}

run_tests "$@"
