#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a guest without a PMU, the subcommands that measure say so once.
# machines: no-pmu
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

FACT='this virtual machine has no hardware counters'

says_it_once() {
	check_eq "$(grep -c "$FACT" <<<"$said")" 1
	never_says 'cannot count it'
}

test_what_needs_counters_fails_with_the_reason() {
	local who words

	for who in env as_tester; do
		for words in 'stat -e cycles:u' 'stat -M ipc' topdown cpi 'profile -e cycles' 'profile -M ipc'; do
			# shellcheck disable=SC2086
			exits 1 "$who" nhm-uncore $words -- true
			says_it_once
		done
	done
}

test_one_note_has_all_that_is_left_out() {
	exits 0 nhm-uncore stat -- true
	says_it_once
	says "note: cycles, instructions, ipc, .* are left out: $FACT"
}

test_a_profile_has_time_and_page_faults() {
	exits 0 as_tester nhm-uncore profile -- phases -l 200,0,0 50
	says_it_once
	says '^ +TIME +PAGE-FAULTS +CPU TIME \(ms\) +FUNCTION'
	says '^ *(9[0-9]|100)\.[0-9]% .* wait_for_memory'
}

run_tests "$@"
