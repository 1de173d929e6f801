#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# why with programs that do not hold still.
# machines: sapphirerapids
# modules: none

# shellcheck source=tests/cpus/why.bash
. /tests/cpus/why.bash

# The shell that starts it only waits, and later windows have to find its child.
test_the_command_runs_once_and_keeps_its_status() {
	use_phases
	exits 3 nhm-uncore why --window 40 -- sh -c 'echo >>runs; phases 2200; exit 3'
	finds_the_memory_bound_function
	check_eq "$(wc -l <runs)" 1
}

# The first phase is over before its functions are known, and the second is the larger.
test_a_change_of_phase() {
	use_phases
	exits 0 nhm-uncore why --window 40 -- sh -c 'phases -l 200,0,0 700; phases -l 0,200,0 1700'
	path_is 'bad speculation:45' mispredicts:40.5
	# The function's rates go on during the interrupts that it takes, which get up to 5%.
	blames mispredict 90 100
	says '^It changed phase, and this one had [678][0-9]% .* (DRAM|memory bound) was flagged'
}

test_a_short_command_gets_what_there_is() {
	use_phases
	exits 0 nhm-uncore why -- phases -l 200,0,0 60
	says '^back-end bound '
	says '^It ended after 0\.[01][0-9] s, too short to go deeper'
	never_says '^FUNCTION'
	exits 0 nhm-uncore why -- true
	says 'too short to tell anything'
}

test_a_command_that_mostly_waits() {
	use_phases
	exits 0 nhm-uncore why -- sh -c 'phases 30; sleep 1'
	says '^It was off the CPU for 9[0-9]% of the time'
	sleep 600 &
	exits 0 nhm-uncore why -p $!
	kill $!
	says '^It was off the CPU for 100% of the time'
	never_says 'PATH|FUNCTION'
}

test_a_healthy_program_gets_its_hot_functions() {
	use_phases
	shape "$PHASES" compute 65 10 10 15 5
	# The first window includes the program's start, which takes about a millisecond.
	exits 0 nhm-uncore why --window 80 -- phases -l 0,0,200 900
	says '^Nothing is flagged: retiring ~?6[3-5]\.'
	says '^FUNCTION +TIME'
	blames compute 90 100
}

test_bad_input_and_an_early_end() {
	use_phases
	exits 1 nhm-uncore why -p 999999
	says 999999
	printf '[a]\nexpr = cycles\nsample = 1 +\n' >bad.ini
	exits 1 nhm-uncore why --metric-file bad.ini -- touch ran
	says '^nhm-uncore: bad.ini:3:'
	check_fails test -e ran
	echo kept >answer
	exits 127 nhm-uncore why -o answer -- ./absent
	check_eq "$(<answer)" kept
	sleep 600 &
	exits 0 timeout --preserve-status -s INT 0.6 nhm-uncore why -p $!
	kill $!
	says 'interrupted too soon'
}

run_tests "$@"
