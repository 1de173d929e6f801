#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stock perf over the kernel's own drivers, on the emulated PMUs.
#
# machines: nehalem
# modules: none
# smoke: yes

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

test_stat_counts_the_uncore() {
	modprobe intel_uncore
	perf stat -a -x, -o counts -e uncore/qhl_request_local_reads/ \
		sh -c 'sleep 0.1; emu uncore 0 0x20 0x10 1000; emu uncore 1 0x20 0x10 234'
	check_match "$(<counts)" '^1234,'
}

test_stat_counts_the_core_for_an_ordinary_user() {
	as_tester perf stat -x, -o counts -e r10e:u emu core 0x10e 4321 0x10e 50 kernel
	check_match "$(<counts)" '^4321,'
}

test_record_samples_cycles() {
	perf record -q -N -e cycles:u -c 1000000 -o data bash -c 'for ((i = 0; i < 2000; i++)); do :; done'
	check_match "$(perf report -i data --stdio --sort comm)" '100.00% +bash'
}

run_tests "$@"
