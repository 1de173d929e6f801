#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# topdown --level 3: the parts or the evidence, and the flagged path.
# machines: sapphirerapids zen4 neoverse
# more-machines: alderlake cloud
# modules: none

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

# level3 CPU [OPTION]...: of the memory-bound function alone.
level3() {
	exits 0 as_tester taskset -c "$1" nhm-uncore topdown --level 3 "${@:2}" -- phases -l 200,0,0 300
}

on_intel() {
	local own=''

	[[ $MACHINE != alderlake ]] || own=cpu_core
	level3 0 -f csv
	has_shares 2 'exact|estimate|partial' "$own" l1_bound:4 l2_bound:3 l3_bound:3 dram_bound:70 \
		store_bound:2 divider:0
	level3 0
	says 'DRAM +~?(69|70|68)\.[0-9]% +<=='
	check_eq "$(grep -cE '% +<==' <<<"$said")" 3
	says "^Flagged${own:+ for $own}: back-end bound > memory bound > DRAM\. Loads wait for DRAM"
	never_says 'EVIDENCE|thresholds for (this CPU|cpu_core)'
	[[ $own ]] || return 0
	level3 3
	says '^Flagged for cpu_atom: back-end bound > resource bound > memory scheduler\. '
	says "^The thresholds for cpu_atom are this project's"
}

# Its 0.48 instructions in a cycle make 20 lines in 1,000 cycles 41.7 in 1,000 instructions.
on_zen4() {
	level3 0
	says '^Flagged: back-end bound > memory bound\. '
	says '^fills from DRAM +~?4[0-2]\.[0-9]+ +memory bound'
	says "^The vendor defines no level 3"
	says "^The thresholds for this CPU are this project's"
}

on_neoverse() {
	level3 0
	says '^Flagged: back-end bound\. '
	says '^last-level read misses +~?3[0-2]\.[0-9]+ +back-end bound'
	says "^The thresholds for this CPU are this project's"
	exits 1 nhm-uncore topdown --level 2 -- true
	says "'--level 3' gives the evidence"
}

test_the_flagged_path_is_marked() {
	use_phases
	case $MACHINE in
	zen4 | neoverse) "on_$MACHINE" ;;
	*) on_intel ;;
	esac
}

# The largest part is not the flagged one, and a child is no part of the path without its parent.
test_a_part_below_its_threshold_ends_the_path() {
	shape_the_rest 60 10 12 18 15
	emu core-rate 0x9000947 500000000
	exits 0 taskset -c 0 nhm-uncore topdown --level 3 -- spin 100
	never_says '% +<==|^Flagged'
	shape_the_rest 60 5 5 30 15
	exits 0 taskset -c 0 nhm-uncore topdown --level 3 -- spin 100
	says '^Flagged: back-end bound > core bound\. '
}

[[ $MACHINE == sapphirerapids ]] || unset -f test_a_part_below_its_threshold_ends_the_path
run_tests "$@"
