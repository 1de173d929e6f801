#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# why finds the memory-bound one of three functions that alternate every 200 us.
# machines: sapphirerapids alderlake zen4 neoverse cloud nehalem
# modules: none

# shellcheck source=tests/cpus/why.bash
. /tests/cpus/why.bash

# To plan a window takes the emulator up to 0.2 s, and twice that on the program's own CPU.
test_a_command_is_followed_to_its_function() {
	use_phases
	exits 0 as_tester nhm-uncore why --window 50 -- taskset -c 0 phases 2500
	finds_the_memory_bound_function
	says '^Also flagged: bad speculation ~?1[5-7]\.'
	says '^phases\.c:[0-9]+ .* wait_for_memory'
}

test_an_efficiency_core_has_its_own_tree() {
	use_phases
	exits 0 nhm-uncore why --window 50 -- taskset -c 3 phases 2500
	says '^PATH ON cpu_atom'
	path_is 'back-end bound:43.3' 'resource bound:33.3' 'memory scheduler:21.3'
	blames wait_for_memory 97 100
	says "^The thresholds for cpu_atom are this project's"
}

[[ $MACHINE == alderlake ]] || unset -f test_an_efficiency_core_has_its_own_tree
run_tests "$@"
