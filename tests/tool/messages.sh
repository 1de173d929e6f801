#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a newcomer is told fits the machine, as root and as a user, with and without the module.
# machines: sapphirerapids zen4 no-pmu cloud neoverse power10

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

test_a_healthy_machine_has_no_problem() {
	exits 0 nhm-uncore status
	says '^Works +stat .*top profile'
	if [[ $MACHINE == no-pmu ]]; then
		says '^Not here .* why'
	else
		says '^Works .* why'
	fi
	says '^Not here .*sampling'
	never_says '^(Problem|Does not)'

	nhm-uncore unload
	exits 0 nhm-uncore status
	says '^Module +not loaded; here only'
	shows 'Nothing stands in the way.'
	[[ $MACHINE != cloud && $MACHINE != no-pmu ]] || says '^CPU .*in a virtual machine'
	[[ $MACHINE != no-pmu ]] || says '^Counters +this virtual machine has no hardware counters'
}

test_a_user_has_one_problem() {
	nhm-uncore unload
	exits 1 as_tester nhm-uncore status
	check_eq "$(grep -c '^Problem' <<<"$said")" 1
	says '^Problem: kernel.perf_event_paranoid is 2'
	says '^Does not +top '
	exits 1 as_tester nhm-uncore stat -a -e cs -- true
	says 'permission denied.*sysctl kernel.perf_event_paranoid'
	exits 1 as_tester nhm-uncore stat -a -- true
	says 'permission denied'
	check_eq "$(wc -l <<<"$said")" 1
}

test_an_installed_module_that_cannot_load_is_a_warning() {
	nhm-uncore unload
	mkdir -p empty /var/lib/dkms/nhm-uncore
	trap 'rmdir /var/lib/dkms/nhm-uncore' EXIT
	exits 0 unshare -m sh -c 'mount --bind empty /lib/modules && nhm-uncore status'
	says '^Warning: The module is not built for this kernel'
}

test_mem_names_what_this_machine_lacks() {
	local who option

	[[ $MACHINE != power10 ]] || skip 'its PMUs are not emulated'
	nhm-uncore unload
	for who in env as_tester; do
		for option in --no-channels --measure-peak; do
			exits 1 "$who" nhm-uncore mem $option
			case $MACHINE in
			sapphirerapids) says intel_uncore ;;
			zen4) says amd_uncore ;;
			neoverse) says 'virtual machine has none.*arm_cmn' ;;
			*) says 'this is a virtual machine, and only its host' ;;
			esac
			[[ $MACHINE != cloud && $MACHINE != no-pmu ]] || never_says 'driver|load'
			[[ $MACHINE != no-pmu ]] || never_says task_dram
			never_says 'nhm_uncore|This loads'
		done
	done
}

test_list_has_what_can_be_counted() {
	nhm-uncore unload
	exits 0 nhm-uncore list --names
	shows page-faults
	shows fault_rate
	never_says 'nhm_uncore|note:'
	if [[ $MACHINE == no-pmu ]]; then
		never_says '^(cycles|ipc|td_.*|.*tlb.*)$'
	else
		shows cycles
		shows ipc
	fi
	[[ $MACHINE != power10 ]] || never_says '^stall'
}

test_the_cpus_own_events_are_listed_and_count() {
	local name

	[[ $MACHINE != no-pmu ]] || skip 'there are none'
	nhm-uncore list --names tlb >names
	name=$(grep -m1 -iE '^(dtlb_load_misses\.|ls_l1_d_tlb_miss\.|pm_dtlb_miss|.*/l1d_tlb_refill/)' names) ||
		skip "this perf and libpfm4 are older than the CPU"
	exits 0 nhm-uncore stat -f csv -e "$name" -- true
	check_eq "$(column quality "$name")" exact
}

x86_test_libpfm_serves_without_perf() {
	[[ $MACHINE == sapphirerapids ]] || return 0
	echo 'exit 1' >perf
	chmod +x perf
	PATH=$PWD:$PATH exits 0 nhm-uncore list dtlb_load_misses.stlb_hit
	shows DTLB_LOAD_MISSES.STLB_HIT
	shows config=0x2012
}

test_stat_alone_gives_the_summary() {
	local who

	for who in env as_tester; do
		exits 0 "$who" nhm-uncore stat -f csv -- spin 20
		check_match "$(record duration_time) $(record task-clock)" '^[0-9]{8} exact [0-9]{8} exact$'
		check_match "$(record fault_rate)" '^[1-9]'
		[[ $MACHINE == no-pmu ]] ||
			check_match "$(column value cycles) $(column value instructions)" '^[1-9].* [0-9]'
	done
	exits 0 nhm-uncore stat -f csv -a -- true
	check_match "$(column value duration_time)" '^[1-9]'
	never_says task-clock
}

run_tests "$@"
