#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# TopDown of one task on a core of two threads.
# machines: skylake-smt
# watchdog: 0 1

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

# shares RETIRING BAD FRONT BACK
shares() {
	local part

	for part in retiring bad_spec fe_bound be_bound; do
		near "$(column value "td_${part}_share")" "$1" 3
		[[ $(column quality "td_${part}_share") != exact ]] || fail "exact: $said"
		shift
	done
}

test_sibling_idle() {
	per_thousand_cycles 0x13c:40 0x23c:40 0x2c2:2000 0x10e:2200 0x10d:50 0x19c:400
	exits 0 as_tester nhm-uncore topdown -f csv -- spin 600
	shares 50 10 10 30
}

# The emulator's rates are given, so the sibling's work is stated as well as done.
test_sibling_busy() {
	local siblings

	siblings=$(</sys/devices/system/cpu/cpu0/topology/thread_siblings_list)
	per_thousand_cycles 0x13c:40 0x23c:0 0x2c2:1000 0x10e:1100 0x10d:25 0x19c:200
	taskset -c "${siblings#*[-,]}" spin 100000 &
	exits 0 nhm-uncore topdown -f csv -- taskset -c 0 spin 200
	kill $!
	shares 50 10 10 30
}

test_the_kernels_sums_give_one_task_the_whole_core() {
	emu set cycles_hz 0
	# The sibling must be idle: done with the start of this case, and not running the command.
	sleep 1
	exits 0 taskset -c 0 nhm-uncore stat -f csv -e td_slots -- emu core 0x3c 1000
	check_eq "$(record td_slots)" '4000 estimate'
	exits 0 nhm-uncore stat -f csv -e td_slots -a -- emu core 0x3c 1000
	check_eq "$(record td_slots)" '4000 exact'
}

test_one_core_has_lost_its_second_thread() {
	emu set cycles_hz 0
	echo 0 >/sys/devices/system/cpu/cpu1/online
	exits 0 nhm-uncore stat -f csv -M td_slots -a -- taskset -c 0 emu core 0x3c 1000 0x13c 40 0x23c 40
	check_eq "$(record td_slots)" '4000 exact'
}

test_smt_is_switched_on_meanwhile() {
	local control=/sys/devices/system/cpu/smt/control

	emu set cycles_hz 0
	echo off >$control
	exits 0 nhm-uncore stat -f csv -M td_slots -- sh -c "echo on >$control; emu core 0x3c 1000"
	check_eq "$(record td_slots)" ' missing'
	says 'depends on SMT'

	# The intervals of whole CPUs get the other formula.
	echo off >$control
	exits 0 nhm-uncore stat -f csv -M td_slots -e r2c2 -a -I 300 -- sh -c \
		"emu core 0x2c2 5; echo on >$control; sleep 1; emu core 0x3c 1000 0x2c2 70"
	says ',interval,0,td_slots,4000,slots,exact,'
	check_eq "$(record td_slots), $(record r2c2)" ' missing, 75 partial'
}

run_tests "$@"
