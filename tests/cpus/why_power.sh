#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# why follows POWER's CPI stack.
# machines: power10
# modules: none

# shellcheck source=tests/cpus/why.bash
. /tests/cpus/why.bash

# Only one function has the wait for memory, which is five levels down the stack.
test_the_cpi_stack_of_power() {
	local node rates=()

	# shellcheck source=tests/lib/power.sh
	. /tests/lib/power.sh
	emu core-rate "${CODE[p10_instructions]}" 400000000 "${CODE[p10_dispatch]}" 300000000 \
		"${CODE[p10_issue]}" 300000000 "${CODE[p10_exec]}" 300000000
	for node in p10_instructions:400 p10_exec:900 p10_exec_lsu:800 p10_exec_load:700 \
		p10_exec_load_l3miss:660 p10_exec_load_memory:600; do
		rates+=("${CODE[${node%:*}]}" "${node#*:}000000")
	done
	emu function "$PHASES" wait_for_memory "${rates[@]}"
	# User space alone: the function's rates go on during the interrupts that it takes.
	exits 0 as_tester nhm-uncore why --window 100 -- phases 6000
	path_is execution:50 'load and store:26.7' load:23.3 'L3 miss:22' 'local memory:20'
	blames wait_for_memory 97 100
}

run_tests "$@"
