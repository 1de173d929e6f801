#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# why with other targets, and with other events than the shipped ones.
# machines: cloud
# more-machines: sapphirerapids
# modules: none

# shellcheck source=tests/cpus/why.bash
. /tests/cpus/why.bash

test_a_running_service_with_the_default_windows() {
	use_phases
	phases 60000 &
	exits 0 nhm-uncore why -p $!
	kill $!
	finds_the_memory_bound_function
}

test_a_cgroup_gives_records() {
	use_phases
	make_cgroups busy idle
	(echo 0 >"$CGROUPS/busy/cgroup.procs" && exec phases 60000) &
	exits 0 nhm-uncore why --window 100 -G idle,busy -f csv
	kill $!
	near "$(column value td_dram_bound_share)" 23.3 10
	check_eq "$(column parent td_dram_bound_share)" td_memory_bound_share
	near "$(column value part_share function:wait_for_memory)" 100 3
	# On four counters, its samples take turns with its own counts.
	never_says 'another program'
}

test_the_whole_machine() {
	use_phases
	phases -l 200,0,0 60000 &
	exits 0 nhm-uncore why --window 40 -a -f json
	kill $!
	says '"td_dram_bound_share"'
	says '"function:wait_for_memory"'
}

# As under make: no process lives for a whole window.
test_a_command_of_short_lived_processes() {
	use_phases
	# shellcheck disable=SC2016
	exits 0 nhm-uncore why --window 100 -- sh -c 'for i in $(seq 60); do phases -l 200,0,0 70; done'
	says 'DRAM +~?[56][0-9]\.'
	blames wait_for_memory 97 100
}

test_a_part_of_the_users_is_followed() {
	use_phases
	emu function "$PHASES" compute 0x1d3 150000000
	cat >deeper.ini <<-EOF
		[far_share]
		expr = 100 * r1d3 / td_cycles
		unit = %
		threshold = far_share > 2
		parent = td_dram_bound_share
		label = far away
	EOF
	exits 0 nhm-uncore why --window 40 --metric-file deeper.ini -- phases 1800
	says 'far away +~?[45]\.[0-9]%'
	blames compute 97 100
}

test_filtered_events_are_named_and_blame_nobody() {
	use_phases
	emu filter 0x20d1
	exits 0 nhm-uncore why --window 40 -- phases 1800
	says "may be innocent: the part's event gave too few samples"
	emu filter 0x2c2
	exits 0 nhm-uncore why --window 40 -- phases 100
	says '^Level 1 could not be counted: .*hypervisor filters'
}

run_tests "$@"
