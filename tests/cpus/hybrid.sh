#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One name across both types of core. CPUs 0 and 1 are performance cores.
# machines: alderlake
# watchdog: 1

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

use_core gracemont
SMALL=$(burst 2) SMALL_1=("${LEVEL_1[@]}") SMALL_2=("${LEVEL_2[@]}") SMALL_EVENTS=("${EVENTS[@]}")
use_core alderlake
BOTH="$(burst 0); $SMALL"

# Of 6,000 and 5,000 slots.
WHOLE=(retiring:35.4545 bad_spec:7.7273 fe_bound:22.2727 be_bound:34.5455)

test_perf_counts_a_task_on_both() {
	nhm-uncore load
	emu set cycles_hz 0
	exits 0 perf stat -x, -e derived/td_slots/,derived/td_retiring/,derived/td_bad_spec/ -- \
		sh -c "$BOTH"
	says '^11000,slots,derived/td_slots/,[0-9]+,100\.00,'
	says '^3900,slots,derived/td_retiring/,[0-9]+,100\.00,'
	says '^850,slots,derived/td_bad_spec/,[0-9]+,100\.00,'
}

has_all_trees() {
	has_shares 0.001 exact '' "${WHOLE[@]}"
	has_shares 0.001 exact cpu_core "${LEVEL_1[@]}"
	has_shares 0.001 exact cpu_atom "${SMALL_1[@]}"
}

# Time on the other type is not multiplexing, and is not scaled up.
test_topdown_gives_the_whole_and_each_type() {
	emu set cycles_hz 0
	exits 0 as_tester nhm-uncore topdown -f csv -- sh -c "$BOTH"
	has_all_trees
	exits 0 nhm-uncore topdown -f csv -a -- sh -c "$BOTH"
	has_all_trees
	exits 0 nhm-uncore topdown -f csv -I 10 -D 10 -- sh -c "sleep 0.1; $BOTH"
	has_all_trees
	sh -c "sleep 1; $BOTH" &
	exits 0 nhm-uncore topdown -f csv -p $!
	has_all_trees

	exits 0 nhm-uncore topdown -- sh -c "$BOTH"
	check_eq "$(grep -E '^(cpu_|retiring)' <<<"$said" | xargs)" \
		'retiring 35.5% cpu_atom retiring 30.0% cpu_core retiring 40.0%'
	says '^Largest part of cpu_atom: back-end bound'
}

# B moves on to a small core, and does more work there.
test_compare_adds_up_the_types() {
	emu set cycles_hz 0
	exits 0 as_tester nhm-uncore compare -r 2 --warmup 0 --run "sh -c '$(burst 0)'" \
		--run "sh -c '$BOTH'"
	shows 'td_retiring 2400 3900 slots +62.50% 0.00% beyond the spread'
	says '83.3% more issue slots. The part that grew most is back-end bound'
	never_says 'n/a'
}

test_an_interval_on_one_type_alone() {
	emu set cycles_hz 0
	exits 0 taskset -c 0 nhm-uncore stat -f csv -M td_retiring -I 1000 -- \
		sh -c "sleep 1.2; $(burst 0); sleep 1.5"
	check_eq "$(awk -F, '$4 == "td_retiring" { print $5, $7 }' <<<"$said" | xargs)" \
		'0 exact 2400 exact 0 exact 2400 exact'
}

test_cpus_of_one_type() {
	emu set cycles_hz 0
	exits 0 nhm-uncore topdown -f csv -C 2 -- sh -c "$BOTH"
	has_shares 0.001 exact '' "${SMALL_1[@]}"
	never_says 'cpu_core|left out'
	exits 0 nhm-uncore topdown -f csv -a --per-cpu -- sh -c "$BOTH"
	within 0.001 "$(column value td_retiring_share cpu:0)" 40 'CPU 0'
	within 0.001 "$(column value td_retiring_share cpu:2)" 30 'CPU 2'
	exits 1 nhm-uncore stat -C 0 -e cpu_atom/event=0xc2/ -- true
	says 'none of these CPUs can count it'
}

test_level_2_takes_turns_on_each_type() {
	per_thousand_cycles "${EVENTS[@]}" "${SMALL_EVENTS[@]}"
	exits 0 as_tester nhm-uncore topdown --level 2 -f csv -- \
		sh -c 'taskset -c 0 spin 100; taskset -c 2 spin 300'
	has_shares 0.6 estimate cpu_core "${LEVEL_1[@]}" "${LEVEL_2[@]}"
	has_shares 0.6 partial cpu_atom "${SMALL_1[@]}" "${SMALL_2[@]}"
	# The types divide the back end in different ways.
	never_says ',td_(core|memory|resource)_bound_share'
	says ',td_fetch_latency_share'

	exits 0 nhm-uncore stat -f csv -M cpu_atom/td_slots/,topdown_level2 -- \
		taskset -c 0 sh -c 'spin 600; taskset -c 2 spin 300'
	# Scaled up, it would be three times this.
	near "$(column value cpu_atom/td_slots/)" 1500000000 10
}

test_generic_events_add_up() {
	emu set cycles_hz 0
	exits 0 nhm-uncore stat -f csv -e '{cycles,instructions}' -M ipc -- \
		sh -c 'taskset -c 0 emu core 0x3c 100 0xc0 300; taskset -c 3 emu core 0x3c 100 0xc0 100'
	check_eq "$(record cycles), $(record instructions)" '200 exact, 400 exact'
	within 0 "$(column value ipc)" 2 ipc
}

test_a_users_metric_with_a_formula_for_each_type() {
	printf '[mine]\npmu = %s\nexpr = %s\n' cpu_core '2 * r2c2' cpu_atom '3 * rc2' >mine.ini
	exits 0 nhm-uncore define --file mine.ini
	emu set cycles_hz 0
	exits 0 perf stat -x, -e derived/mine/ -- sh -c "$BOTH"
	check_eq "$(perf_count derived/mine/)" 9300
	exits 0 nhm-uncore stat -f csv -M mine,cpu_atom/mine/ -- sh -c "$BOTH"
	check_eq "$(record mine), $(record cpu_atom/mine/)" '9300 exact, 4500 exact'
	nhm-uncore undefine mine
	exits 1 nhm-uncore stat -M mine -- true

	printf '[half]\npmu = cpu_core\nexpr = r2c2\n' >half.ini
	exits 1 nhm-uncore stat --metric-file half.ini -M half -- true
	says 'no formula for cpu_atom/half/'
}

test_a_ratio_with_a_formula_for_each_type() {
	printf '[part]\npmu = %s\nexpr = %s\n' cpu_core 'r2c2 / r3c' cpu_atom 'rc2 / r3c' >both.ini
	emu set cycles_hz 0
	exits 0 nhm-uncore stat -f csv --metric-file both.ini -M part -- sh -c "$BOTH"
	check_eq "$(record cpu_core/part/), $(record cpu_atom/part/)" '2.4 exact, 1.5 exact'
	head -n 3 both.ini >one.ini
	exits 0 nhm-uncore stat -f csv --metric-file one.ini -M part -- sh -c "$BOTH"
	says 'cpu_atom/part/ is left out'
	never_says ',part,'
}

test_a_tasks_reads_from_dram_add_up() {
	local work='taskset -c 0 emu dram load 0 1000 store 0 30 writeback 0 50000
		taskset -c 2 emu dram load 0 200 store 0 4'

	exits 0 nhm-uncore stat -f csv -M task_dram -- sh -c "$work"
	check_eq "$(record task_dram_bytes)" '78976 estimate'
	check_eq "$(record cpu_atom/task_dram_bytes/)" '13056 estimate'
	# Reports rank tasks by the count that has this role.
	check_eq "$(grep ',count,.*,task-read,' <<<"$said" | cut -d, -f4)" task_dram_bytes
	nhm-uncore load
	exits 0 perf stat -x, -e derived/task_dram_bytes/ -- sh -c "$work"
	check_eq "$(perf_count derived/task_dram_bytes/)" 78976
}

# Each task has the formulas of the type that it runs on.
test_top_follows_tasks_on_both() {
	local big small

	per_thousand_cycles "${EVENTS[@]}" "${SMALL_EVENTS[@]}"
	taskset -c 1 reader big -l 50000 -p 2000 &
	big=pid:$!
	taskset -c 2 reader small -l 25000 -p 2000 &
	small=pid:$!
	sleep 0.05
	exits 0 nhm-uncore top -n 1 -I 400
	never_says 'no (DRAM|IPC|TOPDOWN) column'
	# Half of the lines are prefetches, which these cores do not count.
	near "$(column value task_dram_bandwidth "$big")" 800 2
	near "$(column value task_dram_bandwidth "$small")" 400 2
	within 0.6 "$(column value td_retiring_share "$big")" 40 'the performance core'
	within 0.6 "$(column value td_retiring_share "$small")" 30 'the efficiency core'
}

run_tests "$@"
