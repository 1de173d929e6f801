#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# selftest on Nehalem, with a sound uncore and with a faulty one.
# machines: nehalem

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/tool/selftest.bash
. /tests/tool/selftest.bash

DESIGNATED=$PMU_DIR/nhm_uncore/designated_cpu

test_sound_machine_passes() {
	use_sound_loops
	emu set copy_traffic 1
	emu set clock_hz 2660000000 1
	echo 3 >"$DESIGNATED"
	exits 0 nhm-uncore selftest
	says 'model 0x1a'
	says '^pass +socket 0 +clock +(199[0-9]|200[0-9]) MHz'
	says '^pass +socket 1 +clock +26[56][0-9] MHz'
	shows 'pass socket 1 memory copied 33554432 bytes: 33554432 read, 33554432 written, 100% on this socket'
	says '^pass +socket 1 +interrupt core 1 CPU 3 idle +6[01] delivered of about 60, 0 recovered'
	says '^pass +CPU 0 +agreement: the module'
	shows '26 passed, 0 failed, 0 skipped'
	check_eq "$(<"$DESIGNATED")" 0,3
}

test_faulty_machine_fails() {
	emu set copy_traffic 1 0
	emu set clock_hz 133000000 0
	emu set pmi_wakes 0 0
	emu set drop_pmis 1000000 1
	exits 1 nhm-uncore selftest uncore
	says '^FAIL +socket 0 +clock +133 MHz'
	says '^pass +socket 0 +memory'
	says '^pass +socket 0 +interrupt core 0 CPU 0 busy'
	says '^FAIL +socket 0 +interrupt core 0 CPU 0 idle'
	says '^pass +socket 1 +clock'
	says '^FAIL +socket 1 +memory .* 0 read, 0 written'
	says '^FAIL +socket 1 +interrupt core 0 CPU 2 busy +0 delivered'
	says '^FAIL +socket 1 +interrupt core 1 CPU 3 busy +no routing bit'
	check_eq "$(<"$DESIGNATED")" 0,2
}

test_interrupt_restores_designated_cpus() {
	local status=0

	emu set copy_traffic 1
	nhm-uncore selftest uncore >out &
	until [[ $(<"$DESIGNATED") == 1* ]]; do
		kill -0 $!
		sleep 0.02
	done
	kill -INT $!
	wait $! || status=$?
	check_eq "$status" 1
	check_match "$(<out)" '0 failed, 0 skipped; interrupted$'
	check_eq "$(<"$DESIGNATED")" 0,2
}

test_the_uncore_is_skipped_without_the_module() {
	nhm-uncore unload
	exits 1 nhm-uncore selftest uncore
	says '^skip +machine +uncore +nhm_uncore is not loaded'
	shows 'Nothing could be checked.'
}

run_tests "$@"
