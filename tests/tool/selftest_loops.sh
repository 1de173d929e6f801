#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# selftest on CPUs without Nehalem's uncore, as root and as a user.
# machines: sapphirerapids no-pmu
# more-machines: alderlake cloud zen4 neoverse neoverse-n1 power10
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/tool/selftest.bash
. /tests/tool/selftest.bash

test_a_sound_machine_passes() {
	local tally rows

	if [[ $MACHINE == no-pmu ]]; then
		exits 1 nhm-uncore selftest
		says '^skip .*all loops +this virtual machine has no hardware counters'
		says '^skip .*stream: mem +this is a virtual machine'
		shows '0 passed, 0 failed, 2 skipped'
		return
	fi
	case $MACHINE in
	sapphirerapids) tally='19 passed, 0 failed, 0 skipped' rows=7 ;;
	alderlake) tally='27 passed, 0 failed, 0 skipped' rows=11 ;;
	cloud) tally='14 passed, 0 failed, 1 skipped' rows=4 ;;
	zen4) tally='14 passed, 0 failed, 0 skipped' rows=4 ;;
	neoverse) tally='12 passed, 0 failed, 0 skipped' rows=4 ;;
	neoverse-n1) tally='5 passed, 0 failed, 1 skipped' rows=0 ;;
	power10) tally='8 passed, 0 failed, 1 skipped' rows=0 ;;
	esac
	[[ $tally == *' 1 skipped' ]] || use_controllers
	use_sound_loops
	nhm-uncore load
	exits 0 nhm-uncore selftest
	echo "$said"
	shows "$tally"
	says '^No real machine has confirmed the bounds'
	never_says 'Nehalem|Designated'
	check_eq "$(grep -cE $'^[^\t]+ threads=1[^\t]*\tselftest [a-z]+, [^\t]+\t[^\t]+=[0-9]+\t[*][0-9]' \
		<<<"$said" || true)" $rows
}

test_a_user_needs_no_module_and_sees_a_filtered_event() {
	[[ $MACHINE != no-pmu ]] || return 0
	use_sound_loops
	exits 0 as_tester nhm-uncore selftest branches
	says '^pass +CPU [0-9] +branches: branch-misses'
	never_says 'additions|skip '
	emu filter "$MISSES"
	exits 1 as_tester nhm-uncore selftest branches
	says '^FAIL +CPU [0-9] +branches: branch-misses +0.00 for each'

	[[ $MACHINE == sapphirerapids ]] || return 0
	use_controllers
	exits 0 as_tester nhm-uncore selftest stream
	says '^skip .*stream: mem .*permission denied'
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	exits 1 as_tester nhm-uncore selftest chase
	says '^skip .*all loops .*permission denied'
}

run_tests "$@"
