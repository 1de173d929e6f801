#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The other subcommands on POWER, and counting beside others' pinned events.
# machines: power7 power8 power9 power10
# files: tests/released/0.2.0/examples

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/power.sh
. /tests/lib/power.sh

LSU=${P}_stall_lsu TOP=stalled
[[ $P != p10 ]] || LSU=p10_exec_lsu TOP=execution

test_what_works() {
	exits 0 nhm-uncore status
	says '^Works +stat cpi top'
	says "^CPU +${MACHINE^^}.* \(PVR 0x00[0-9a-f]{6}\)"
	never_says Warning
	exits 0 nhm-uncore status cpi
	exits 1 nhm-uncore mem -- true
	says 'nest_mcs.*hv_24x7'
	exits 1 nhm-uncore topdown -- true
	says "'nhm-uncore cpi' divides up"

	nhm-uncore unload
	exits 0 nhm-uncore list --names
	shows "$LSU"
	check_eq "$(grep -cE '^p[0-9]+_' <<<"$said")" $((2 * ${#NODES[@]} - 1))
	never_says nhm_uncore/
}

test_events_by_name() {
	local node=${LSU}_dcache

	[[ $P != p10 ]] || node=p10_exec_load_memory
	exits 0 nhm-uncore stat -f csv -e "${EVENT[$node]}" -- emu core "${CODE[$node]}" 77
	check_eq "$(record "${EVENT[$node]}")" '77 exact'
}

# hold [MODIFIERS]: someone else keeps a metric on counter 2 open on every CPU.
hold() {
	nhm-uncore define theirs "$LSU"
	nhm-uncore stat -a -e "derived/theirs/${1-}" -I 100 -o held &
	wait_for test -s held
}

test_a_taken_counter_costs_only_its_own_events() {
	hold
	steady_stack
	exits 0 nhm-uncore cpi -- spin 300
	says 'cannot be counted now: a pinned event or an open kernel metric has'
	says '^cycles +~2\.500'
	says "^\|-$TOP +~[0-9]"
	says 'load and store +n/a'
	exits 0 nhm-uncore status
	says 'pinned core counter 2 on 4 of 4 CPUs'
	never_says 'counter [134]'
	exits 1 nhm-uncore status cpi
}

test_other_modifiers() {
	local rule='POWER7 counts all events with the same modifiers' work=(emu core 0x4001c 9)

	hold u
	exits 0 nhm-uncore stat -f csv -e r4001c:u -- "${work[@]}"
	check_eq "$(record r4001c:u)" '9 exact'
	exits 0 nhm-uncore stat -f csv -e r4001c -- "${work[@]}"
	if [[ $P != p7 ]]; then
		check_eq "$(record r4001c)" '9 exact'
		return
	fi
	check_eq "$(record r4001c)" ' missing'
	says "r4001c cannot be counted now.*$rule"
	nhm-uncore define mine p7_stall
	exits 1 nhm-uncore stat -e derived/mine/ -- true
	says "in use.*$rule"
	exits 0 nhm-uncore status
	says "^Warning: .*$rule"
	never_says 'core counter'
}

test_the_example_file_of_power7() {
	[[ $P == p7 ]] || return 0
	nhm-uncore define --file /source/tests/released/0.2.0/examples/power7-cpi-stack.ini >defined
	check_eq "$(sort defined)" "$(printf 'derived/%s/\n' "${NODES[@]}" | sort)"
	exits 0 perf stat -x, -e derived/p7_stall_fxu_other/ emu core 0x20014 50 0x40014 8
	says '^42,cycles,'
	steady_stack
	exits 0 nhm-uncore cpi -f csv -- spin 200
	near "$(column value p7_stall_other_part)" "$((RATE[p7_stall_other] * 25))e-10"
}

run_tests "$@"
