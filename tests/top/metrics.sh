#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# task_dram_bytes and its parts, through the kernel's driver for each kind of core.
#
# machines: nehalem westmere cascadelake-ap icelake sapphirerapids zen2 zen6
# modules: none

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

need_driver() {
	[[ $MACHINE == zen* || -e $PMU_DIR/cpu/format/offcore_rsp ]] ||
		skip_as_too_old 'this kernel does not know this CPU'
}

test_a_command_has_its_own_reads_and_no_writebacks() {
	local metric

	need_driver
	start_reader 0 other -l 1000 -r 1000
	for metric in task_dram_bytes:85376 task_local_dram_bytes:83200 task_remote_dram_bytes:2176; do
		said=$(nhm-uncore stat -f csv -M "${metric%:*}" -- taskset -c 0 \
			emu dram load 0 1000 prefetch 0 300 store 1 30 load 1 4 writeback 0 50000 2>&1)
		check_eq "${metric%:*}:$(column value "${metric%:*}")" "$metric"
	done
}

test_top_shows_them() {
	local quality=exact

	need_driver
	# Busy, as the turn of another emulated CPU can fall between the reads of two counters.
	start_reader 0 hog -l 50000 -p 2000 -b 1000
	sleep 0.05
	said=$(nhm-uncore top -n 1 -I 200 2>&1)
	check_eq "$(first_row)" "pid:$reader"
	near "$(column value task_dram_bandwidth "pid:$reader")" 1600 2
	near "$(column value ipc "pid:$reader")" 1 2

	# These have too few counters for all columns at once.
	[[ $MACHINE == @(nehalem|westmere|zen6) ]] && quality=partial
	check_eq "$(column quality ipc "pid:$reader")" "$quality"
}

run_tests "$@"
