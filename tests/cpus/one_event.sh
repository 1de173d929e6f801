#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A metric that is one event can be sampled, and counted by an ordinary user.
#
# machines: sapphirerapids alderlake

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

on_hybrid() {
	[[ $MACHINE == alderlake ]]
}

test_perf_record_samples_it() {
	! on_hybrid || skip 'it has a list for each type of core'
	nhm-uncore load
	perf record -q -o data -c 100 -e derived/td_memory_bound/ emu core 0x10a4 1000
	check_eq "$(perf script -i data -F comm | xargs)" 'emu emu emu emu emu emu emu emu emu emu'
	check_fails perf record -q -o data -c 100 -e derived/td_fe_bound/ true
}

test_an_ordinary_user_counts_it() {
	! on_hybrid || skip 'it has a list for each type of core'
	nhm-uncore load
	exits 0 as_tester perf stat -x, -e derived/td_memory_bound/ sh -c 'emu core 0x10a4 900 & wait'
	says '^900,slots,derived/td_memory_bound/u?,[0-9]+,100.00,'
	said=$(as_tester perf stat -x, -e derived/td_fe_bound/ true 2>&1) || true
	never_says '^[0-9]+,slots'
}

# Root's counts through the pool, which a context switch does not reprogram.
test_root_still_counts_a_sum() {
	nhm-uncore load
	taskset -c 0 perf stat -o counts -e derived/td_retiring/ \
		taskset -c 0 sh -c 'sleep 0.1; emu set select_writes 0; sleep 0.1; emu get select_writes >writes'
	check_eq "$(<writes)" 0
}

test_a_list_for_each_type_of_core_is_refused_with_the_reason() {
	on_hybrid || skip 'one type of core'
	nhm-uncore load
	echo 'module nhm_uncore +p' >/proc/dynamic_debug/control
	check_fails perf record -q -o data -c 100 -e derived/td_retiring/ true
	check_range "$(klog_count 'refused: the metric is another event on each type of core')" 1 100
}

run_tests "$@"
