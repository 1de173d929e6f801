#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What nhm-uncore profile can be pointed at, and how it marks what went wrong.
# machines: sapphirerapids
# more-machines: nehalem alderlake zen4 neoverse
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

# in_background US,US,US: phases, until the case ends.
in_background() {
	phases -l "$1" 100000 &
	sleep 0.05
}

test_the_default_table_has_the_cpus_metrics() {
	use_phases
	allow_many_samples
	exits 0 as_tester nhm-uncore profile -F 4000 -- phases -l 200,0,0 400
	says '^ +TIME +RETIRING +BAD SPECULATION +FRONT-END +BACK-END .* IPC .*FUNCTION +OBJECT$'
	says ' ~?8[0-9]\.[0-9]% \+-[0-4]\.[0-9] .* wait_for_memory +phases$'
	says '^User space only'
	never_says 'left out'
	! on_x86 || says ' DRAM \(kB\) '
}

x86_test_a_short_run_has_its_reads_from_dram() {
	use_phases
	exits 0 as_tester nhm-uncore profile -f csv -- sh -c 'exec phases -l 700,100,200 400'
	said='' near "$(column value task_dram_bytes function:wait_for_memory)" \
		"$(true_bytes wait_for_memory)" 10
}

test_a_cgroup_has_only_its_own_functions() {
	use_phases
	make_cgroups web/inner
	in_background 200,0,0
	echo $! >$CGROUPS/web/inner/cgroup.procs
	taskset -pc 0 $! >/dev/null
	exits 0 nhm-uncore profile -f csv -M ipc -F 1000 -G web,web/inner -- taskset -c 1 phases -l 0,0,200 300
	near "$(column value cpu-clock function:wait_for_memory)" 300000000 15
	never_says function:compute
}

test_the_machine_has_running_and_new_programs() {
	use_phases
	in_background 200,0,0
	taskset -pc 0 $! >/dev/null
	exits 0 nhm-uncore profile -f csv -M ipc -F 1000 -a -- taskset -c 1 phases -l 0,0,200 200
	near "$(column value ipc function:compute)" "$((70 * SLOT_WIDTH))e-2" 25
	check_eq "$(column name cpu-clock function:wait_for_memory)" "$PHASES"
	exits 0 nhm-uncore profile -f csv -e cycles -F 1000 -C 1 -- taskset -c 1 phases -l 0,0,200 50
	says function:compute
	never_says function:wait_for_memory
}

test_one_thread_is_sampled_alone() {
	local tids

	phases -l 0,200,0 -t 2 100000 &
	sleep 0.05
	tids=(/proc/$!/task/*)
	exits 0 nhm-uncore profile -f csv -e task-clock -F 1000 -t "${tids[1]##*/}" -- sleep 0.1
	# The run outlasts its sleep, by 20 ms at times. Both threads would give twice the time.
	near "$(column value task-clock function:mispredict)" \
		"$(column time task-clock | awk 'NR == 1 { printf "%d", $1 * 1e9 }')" 10
}

test_throttled_samples_are_marked() {
	echo 1000 >/proc/sys/kernel/perf_event_max_sample_rate
	exits 0 nhm-uncore profile -f csv -e cycles -c 50021 -- taskset -c 0 phases 100
	says 'The kernel throttled sampling [0-9]+ times'
	check_eq "$(column quality cycles | head -1)" partial
}

test_a_program_that_gains_rights_is_marked() {
	install -m 4755 "$PHASES" /usr/local/bin/privileged
	trap 'rm /usr/local/bin/privileged' EXIT
	exits 0 as_tester nhm-uncore profile -f csv -e page-faults -- sh -c 'phases 10; privileged 10'
	says "'privileged' has no samples"
	check_eq "$(column quality page-faults | head -1)" partial
	exits 0 nhm-uncore profile -f csv -e page-faults -a -- setpriv --reuid=tester privileged 10
	never_says 'no samples'
	says function:compute
}

test_a_cpu_that_goes_offline_is_marked() {
	exits 0 nhm-uncore profile -f csv -e page-faults -a -- sh -c 'echo 0 >/sys/devices/system/cpu/cpu1/online'
	check_match "$(column reason page-faults | head -1)" 'a CPU went offline'
}

test_what_cannot_be_sampled_is_refused() {
	exits 1 as_tester nhm-uncore profile -p 1
	says 'task 1 belongs to someone else'
	exits 1 as_tester nhm-uncore profile -a -- true
	says 'permission denied'
	check_eq "$(wc -l <<<"$said")" 1
	[[ $MACHINE == sapphirerapids ]] || return 0
	exits 1 nhm-uncore profile -e msr/tsc/ -- true
	says 'it can be counted, but not sampled'
	use_controllers
	exits 1 nhm-uncore profile -M mem_read_bytes -- true
	says 'it counts a whole socket, and so belongs to no function'
}

run_tests "$@"
