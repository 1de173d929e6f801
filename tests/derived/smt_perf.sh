#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# TopDown with SMT, as stock perf shows it. CPUs 0 and 1 are one core.
#
# machines: smt skylake-smt

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

FIVE=derived/td_slots/,derived/td_retiring/,derived/td_bad_spec/,derived/td_fe_bound/
FIVE+=,derived/td_be_bound/
BURST='emu core 0x3c 1000 0x10e 1800 0x2c2 1600 0x19c 800 0x10d 50 0x1a2 300'
TRUTH='4000 1600 400 800 1200'
[[ $MACHINE != smt ]] || TRUTH='4000 1600 200 1000 1200'

# field N: of each line of perf's CSV file, on one line.
field() {
	grep derived/ counts | cut -d, -f"$1" | xargs
}

test_all_cpus_are_exact() {
	local cpu

	emu set cycles_hz 0
	for cpu in 0 1; do
		# shellcheck disable=SC2086
		perf stat -a -x, -o counts -e $FIVE taskset -c $cpu $BURST
		check_eq "$(field 1)" "$TRUTH"
		check_eq "$(field 5)" '100.00 100.00 100.00 100.00 100.00'
	done
}

test_each_interval_of_a_core_is_exact() {
	emu set cycles_hz 0
	taskset -c 2 perf stat -C 0,1 -I 400 -x, -o counts -e derived/td_be_bound/,derived/td_fe_bound/ \
		sh -c "sleep 0.1; taskset -c 0 $BURST; sleep 0.5; taskset -c 1 $BURST; sleep 0.5"
	check_eq "$(grep td_be_bound counts | cut -d, -f2 | grep -vx 0 | xargs)" '1200 1200'
	check_eq "$(cut -d, -f6 counts | grep '^[0-9]' | sort -u)" 100.00
}

test_a_core_that_has_lost_its_second_thread_is_exact() {
	emu set cycles_hz 0
	echo 0 >/sys/devices/system/cpu/cpu1/online
	# shellcheck disable=SC2086
	perf stat -a -x, -o counts -e $FIVE taskset -c 0 $BURST
	check_eq "$(field 1)" "$TRUTH"
}

# steady TARGET...: with the shares of a burst at a steady rate, on CPU 0.
steady() {
	local rate

	for rate in 0x10e:1800 0x2c2:1600 0x19c:800 0x10d:50 0x1a2:300; do
		emu core-rate "${rate%:*}" "${rate#*:}000000"
	done
	taskset -c 2 perf stat "$@" -x, -o counts -e $FIVE taskset -c 0 spin 200
}

# The kernel has work of its own for the sibling now and then. A run with much of it is repeated.
check_right() {
	local values shares truth i

	for i in 1 2 3; do
		steady "$@"
		field 5 | grep -qvE '^((99|100)\.[0-9]+ ?)+$' || break
	done
	cat counts
	read -ra values <<<"$(field 1)"
	read -ra shares <<<"$(field 5)"
	read -ra truth <<<"$TRUTH"
	for i in "${!truth[@]}"; do
		check_about $((values[i] * 1600 / values[1])) $((truth[i] * 99 / 100)) $((truth[i] * 101 / 100))
		check_about "${shares[i]%.*}" 99 100
	done
}

test_a_task_and_a_thread_are_right_beside_an_idle_sibling() {
	check_right
	check_right -C 0
}

test_a_task_does_not_run_beside_a_busy_sibling() {
	taskset -c 1 spin 100000 &
	steady
	check_range "$(field 5 | cut -d. -f1)" 0 10
	check_match "$(grep td_retiring counts)" ',100.00,'
}

run_tests "$@"
