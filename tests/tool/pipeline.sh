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

run_tests "$@"
