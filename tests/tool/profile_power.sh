#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# nhm-uncore profile on POWER, where a change of an event's period adds to its count, and the
# kernel guesses at callers.
# machines: power10
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

test_what_never_happens_is_zero() {
	local target

	for target in '' -a; do
		exits 0 nhm-uncore profile -f csv $target -- phases 300
		check_eq "$(column value task_dram_bytes | sort -u)" 0
		never_says 'cannot count'
	done
}

test_a_function_has_its_reads_and_its_callers() {
	emu function "$PHASES" wait_for_memory 0x400fe 20000000
	exits 0 nhm-uncore profile -f csv -- phases -l 400,100,100 1500
	said='' near "$(column value task_dram_bytes function:wait_for_memory)" \
		$(($(true_cycles wait_for_memory) * 128 / 50)) 5
	exits 0 nhm-uncore profile -f folded -- phases 300
	says ';alternate;wait_for_memory [1-9]'
}

test_the_kernels_guesses_at_callers_add_no_frame() {
	exits 0 nhm-uncore profile -f folded -- dd if=/dev/zero of=/dev/null bs=1M count=40 status=none
	says '^dd;.*;ksys_read;vfs_read;read_zero[; ]'
	never_says '\[kernel\]\+0x'
	never_says ';(read|vfs_read|read_zero);\1[; ]'
}

run_tests "$@"
