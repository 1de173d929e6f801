#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# LIKWID programs and reads the registers itself, with its own event table and
# formula. On the same traffic it must find as many bytes as mem_bytes does.
#
# machines: nehalem
# packages: likwid lua5.3

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

# Reads, then whole-line writes, on each channel; then partial writes, which neither counts.
cat >/tmp/traffic <<-'END'
	for umask in 1 2 4; do
		emu uncore 0 0x2c $umask $((3000000 * umask))
		emu uncore 0 0x2f $umask $((1000000 * umask))
		emu uncore 1 0x2c $umask $((500000 * umask))
		emu uncore 1 0x2f $umask $((250000 * umask))
	done
	emu uncore 0 0x2f 0x08 9000000
END

# They take turns, as LIKWID resets every counter.
test_memory_bytes_agree() {
	local report theirs ours

	report=$(likwid-perfctr -M 0 -O -C S0:0@S1:0 -g MEM sh /tmp/traffic)
	echo "$report"
	theirs=$(awk -F, '$1 == "Memory data volume [GBytes]" {
		printf "%.0f %.0f", $2 * 1e9, $3 * 1e9 }' <<<"$report")
	ours=$(perf stat -a --per-socket -x, -e derived_socket/mem_bytes/ sh /tmp/traffic 2>&1 |
		awk -F, '{ printf "%.0f\n", $3 }' | xargs)
	check_eq "$ours" "$theirs"
	check_eq "$ours" "$((64 * 28000000)) $((64 * 5250000))"
}

run_tests "$@"
