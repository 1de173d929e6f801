#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# topdown and cpi on Nehalem.
# machines: nehalem
# watchdog: 1

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

# 10,000 cycles: 40,000 slots, of which 16,000 retire and 2,000 are wasted; 3,000 stall.
WORK=(emu core 0x3c 10000 0xc0 8000 0x10e 18000 0x2c2 16000 0x1a2 3000)

shows_topdown() {
	shows 'retiring 40.0%'
	shows 'bad speculation ~5.0% estimate'
	shows 'front-end bound ~25.0% estimate'
	shows 'back-end bound ~30.0% estimate'
}

test_topdown() {
	emu set cycles_hz 0
	exits 0 nhm-uncore topdown -- "${WORK[@]}"
	shows_topdown
	exits 0 nhm-uncore topdown -a -- "${WORK[@]}"
	shows_topdown
	exits 5 nhm-uncore topdown -- sh -c "${WORK[*]} & ${WORK[*]}; wait; exit 5"
	shows_topdown
	never_says 'User space'
}

test_topdown_without_rights() {
	emu set cycles_hz 0
	exits 0 as_tester nhm-uncore topdown -- "${WORK[@]}" 0x2c2 9999 kernel
	shows_topdown
	says '^User space only'
	exits 1 as_tester nhm-uncore topdown -a -- true
	says 'permission denied'
}

test_nothing_counted_is_missing() {
	emu set cycles_hz 0
	exits 0 nhm-uncore topdown -- true
	shows 'retiring n/a'
	never_says '%'
}

# The same work at a steady rate, as a burst would fall to one of the two groups.
test_cpi_stack() {
	per_thousand_cycles 0xc0:500 0x10e:1800 0x2c2:1600 0x1a2:300 \
		0x2a2:120 0x8a2:80 0x4a2:50 0x10a2:10
	exits 0 as_tester nhm-uncore cpi -- sh -c "$BUSY"
	says '^cycles +~2\.000 +~100\.0% +counted [3-6][0-9]%'
	says '^\|-retiring +~0\.800 +~40\.0% +counted'
	says '^\|-bad speculation +~0\.100 +~5\.0% +estimate, counted'
	says '^\|-front-end bound +~0\.500 +~25\.0% +estimate'
	says '^`-back-end bound +~0\.600 +~30\.0% +estimate'
	says '^  \|-load buffer +~0\.240 +~12\.0% +counted'
	says '^  \|-store buffer +~0\.160 +~8\.0%'
	says '^  \|-reservation station +~0\.100 +~5\.0%'
	says '^  \|-reorder buffer +~0\.020 +~1\.0%'
	says '^  `-other +~0\.080 +~4\.0%'

	per_thousand_cycles 0x4a2:150
	exits 0 nhm-uncore cpi -a -- sh -c "$BUSY"
	says '^  `-other +~-0\.120 +~-6\.0%'
	says 'overlap'
}

# B stalls for another 10,000 cycles. The counts are the same in each run, so two rounds show it.
test_compare_commands() {
	emu set cycles_hz 0
	exits 3 as_tester nhm-uncore compare -r 2 --warmup 0 --fail-above cycles=5 --run "${WORK[*]}" \
		--run "${WORK[*]} 0x3c 10000 0x1a2 10000"
	says "100.0% more issue slots. The part that grew most is back-end bound, by 100.0% of A's"
	says '^cycles +10000 +20000 .* beyond the spread'
	shows 'instructions 8000 8000 +0.00% 0.00% within the spread'
	shows 'td_retiring 16000 16000 slots +0.00% 0.00% within the spread'
	shows 'td_be_bound ~12000 ~52000 slots +333.33% 0.00% beyond the spread'
	shows 'td_retiring_share 40 20 % -50.00% 0.00% beyond the spread'
}

# Six events for four counters. Each is a burst, which multiplexing would miss.
test_compare_gives_groups_runs_of_their_own() {
	local work='emu core 0x110 1 0x210 2 0x410 3 0x810 4 0x1010 5 0x2010 6'

	emu set cycles_hz 0
	exits 0 nhm-uncore compare -r 2 --warmup 0 -e 'r110,r210,r410,{r810,r1010},r2010' \
		--run "$work" --run "$work 0x2010 6"
	says 'each round has 2 passes'
	check_eq "$(awk '/^r/ { print $2, $3 }' <<<"$said" | xargs)" '1 1 2 2 3 3 4 4 5 5 6 12'
}

run_tests "$@"
