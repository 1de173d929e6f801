#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The CPI stacks of POWER, as a whole.
# machines: power7 power8 power9 power10

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/power.sh
. /tests/lib/power.sh

# The events beside cycles and instructions, and those on the busiest counter, which is the
# least number of groups.
case $MACHINE in
power7) NR_EVENTS=22 LEAST_GROUPS=10 ;;
power8) NR_EVENTS=44 LEAST_GROUPS=19 ;;
power9) NR_EVENTS=72 LEAST_GROUPS=20 ;;
power10) NR_EVENTS=59 LEAST_GROUPS=16 ;;
esac

parts() {
	local node

	for node in "${NODES[@]:1}"; do
		echo "${node}_part $((RATE[$node] * 1000000000 / RATE[${P}_instructions]))e-9"
	done
}

test_the_whole_tree() {
	steady_stack
	exits 0 nhm-uncore cpi -f csv -- spin 200
	parts | agree
	check_eq "$(column parent "${P}_remainder_part")" "${P}_cycles_part"

	exits 0 as_tester nhm-uncore cpi -- spin 200
	says '^cycles +~2\.500 +~100\.0%'
	says '^Largest part: (stalled|execution), mostly load and store\. '
	check_eq "$(grep -cE '~[0-9]\.[0-9]{3} +~[0-9.]+% ' <<<"$said")" $((${#NODES[@]} - 1))
}

test_a_sum_that_cannot_be_pinned_is_worked_out() {
	local node=${P}_stall_other

	[[ $P != p10 ]] || node=p10_exec_other
	emu set cycles_hz 0
	exits 0 nhm-uncore stat -f csv -M "$node" -- spin 200
	check_eq "$(record "$node")" '0 partial'
	emu set cycles_hz 1000000000
	# Under multiplexing each term is scaled by its time, so the sum needs some size.
	emu core-rate "${CODE[${node%_other}]}" 800000000
	emu core-rate "${CODE[${node%_other}_lsu]}" 300000000
	exits 0 nhm-uncore stat -f csv -M "$node" -e task-clock -- spin 400
	near "$(column value "$node")" $(($(column value task-clock) / 2)) 1
}

test_a_negative_remainder_is_shown() {
	local top=${P}_stall

	[[ $P != p10 ]] || top=p10_exec
	emu core-rate "${CODE[$top]}" 1250000000
	exits 0 nhm-uncore cpi -- spin 200
	says '^`-remainder +~-0\.250 +~-25\.0%'
	says 'overlap'
}

# Each event is open once, and each group has two more.
test_the_least_groups_each_with_cycles_and_instructions() {
	local format files

	for format in table prometheus; do
		# shellcheck disable=SC2016
		exits 0 nhm-uncore cpi -f $format -o out -C 1 -- sh -c 'ls -l /proc/$PPID/fd'
		files=$(grep -c perf_event <<<"$said")
		check_eq "$format $files" "$format $((NR_EVENTS + 2 * LEAST_GROUPS))"
	done
}

# The first groups see a quarter of the instructions that the others do, but the same stalls.
test_a_share_is_of_its_own_groups_cycles() {
	local steady

	steady_stack
	exits 0 nhm-uncore cpi -- spin 200
	steady=$said
	emu core-rate 0x500fa 100000000
	exits 0 nhm-uncore cpi -- sh -c 'spin 20; emu core-rate 0x500fa 400000000; spin 100'
	[[ $(grep -oE '~[0-9.]+ ' <<<"$said") != "$(grep -oE '~[0-9.]+ ' <<<"$steady")" ]]
	check_eq "$(grep -oE '~[0-9.]+%' <<<"$said")" "$(grep -oE '~[0-9.]+%' <<<"$steady")"
}

test_targets() {
	local target

	steady_stack
	make_cgroups a
	taskset -c 1 spin 100000 &
	echo $! >"$CGROUPS"/a/cgroup.procs
	# One group runs on while its first counts are read, which a small difference magnifies.
	for target in "-p $!" '-G a -D 10'; do
		# shellcheck disable=SC2086
		exits 0 nhm-uncore cpi -f csv $target -- sleep 0.15
		parts | grep -vE 'other|remainder|_(l2|cr|plain|l2l3|distant|expansion)_part' | agree
	done
	for target in "-t $! --per-thread" '-C 1 --per-core -r 2'; do
		# shellcheck disable=SC2086
		exits 0 nhm-uncore cpi -f csv $target -- sleep 0.15
		parts | agree
	done
}

run_tests "$@"
