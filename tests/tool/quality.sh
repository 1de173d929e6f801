#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Scaling, and what is called exact.
# machines: nehalem power7 power10

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

CPUS=/sys/devices/system/cpu

# Eighteen events that keep the uncore's counters busy.
crowd() {
	printf ',nhm_uncore/event=%s/' {0x60,0x61,0x62,0x63,0x64,0x65},umask={1,2,4}
}

# Twenty events take turns, so some short intervals have no count.
x86_test_a_prometheus_counter_keeps_up_under_multiplexing() {
	emu rate 0 0x2c 1 1000000
	nhm-uncore stat -e "qmc_normal_reads_ch0,qmc_normal_reads_ch1$(crowd)" -f prometheus -o out \
		-I 10 -n 200
	check_range "$(awk '/event_total.*ch0.*socket="0"/ { print int($2) }' out)" 1900000 2100000
}

x86_test_offline_time_is_not_scaled_up() {
	local start=${EPOCHREALTIME/./} counted

	exits 0 nhm-uncore stat -f csv -e l3_miss_any,l3_misses -- bash -c "emu uncore 1 9 1 1000; sleep 1
		echo 0 | tee $CPUS/cpu[23]/online; echo \${EPOCHREALTIME/./} >gone; sleep 9"
	check_eq "$(record l3_miss_any 1), $(record l3_misses 1)" '1000 partial, 1000 partial'
	counted=$(awk -F, '$3 == 1 && $4 == "l3_miss_any" { printf "%d", $1 * $8 * 1e6 }' <<<"$said")
	check_range "$counted" 1000000 $(($(<gone) - start))
}

# An event a microsecond, until a moment that depends on how fast the kernel takes CPUs offline,
# and again from within half a second of their return.
x86_test_multiplexed_time_before_going_offline_is() {
	local start=${EPOCHREALTIME/./}

	emu rate 1 0x09 1 1000000
	exits 0 nhm-uncore stat -f csv -e "l3_miss_any$(crowd)" -- bash -c "sleep 4
		echo 0 | tee $CPUS/cpu[23]/online; echo \${EPOCHREALTIME/./} >gone
		sleep 3; echo 1 | tee $CPUS/cpu[23]/online; sleep 3"
	check_range "$(column value l3_miss_any 1)" 6450000 $(($(<gone) - start + 3200000))
}

# CPU 0 works, and only CPU 1 shares its counters. One share for both would give a third too much.
test_each_cpu_is_scaled_by_its_own_share() {
	per_thousand_cycles 0x10e:1000
	perf stat -C 1 -e r1,r8,r3,r4,r5,r6,r7 -o /dev/null -- sleep 100 &
	sleep 2
	exits 0 nhm-uncore stat -f csv -C 0,1 -e "r10e,cpu/event=$CYCLES/D" -- taskset -c 0 spin 200
	near "$(column value r10e)" "$(column value "cpu/event=$CYCLES/D")" 5
	check_eq "$(column quality r10e)" partial
}

test_a_negative_sum_is_not_held_at_zero() {
	nhm-uncore define below 'r10e - r1c2'
	exits 0 nhm-uncore stat -f csv -e below -- emu core 0x10e 100 0x1c2 900
	check_eq "$(record below)" '-800 exact'
	exits 0 nhm-uncore stat -f csv -e '{r10e,r1c2,derived/add0=1,sub1=1,name=sum/}' -- \
		emu core 0x10e 100 0x1c2 900
	check_eq "$(record sum)" '-800 exact'
}

x86_test_an_estimate_is_not_called_exact() {
	local numbered name

	numbered=derived/$(<"$PMU_DIR/derived/events/td_be_bound")/
	nhm-uncore define twice '2 * td_fe_bound'
	exits 0 nhm-uncore stat -f csv -e "td_fe_bound,td_retiring,twice,$numbered" -- true
	for name in td_fe_bound twice "$numbered"; do
		check_eq "$(column quality "$name")" estimate
	done
	check_eq "$(column quality td_retiring)" exact
	says '^Nehalem has no true TopDown'
}

test_a_command_that_the_kernel_stops_counting() {
	install -m 4755 "$(command -v spin)" /tmp/setuid
	exits 0 as_tester nhm-uncore stat -f csv -e instructions:u -- /tmp/setuid 1
	check_eq "$(record instructions:u)" ' missing'
	says 'set-user-ID'
	exits 0 as_tester nhm-uncore stat -f csv -e instructions:u -- env /tmp/setuid 1
	check_eq "$(column quality instructions:u)" partial
	exits 0 as_tester nhm-uncore stat -f csv -e instructions:u -- sh -c '/tmp/setuid 400; :'
	check_eq "$(column quality instructions:u)" partial
	exits 0 as_tester nhm-uncore stat -f csv -e instructions:u -- sh -c \
		'spin 100; for i in {1..20}; do env true; done'
	check_eq "$(column quality instructions:u)" exact
}

test_groups_and_modifiers() {
	[[ $MACHINE != power7 ]] || skip 'POWER7 counts in one set of modes at a time'
	exits 0 nhm-uncore stat -f csv -e '{r10e,r1c2}:u,r10e:k,sched:sched_process_exec' -- \
		emu core 0x10e 5 0x10e 70 kernel
	check_eq "$(record r10e), $(record r10e:k)" '5 exact, 70 exact'
	check_eq "$(record sched:sched_process_exec)" '1 exact'
	exits 0 nhm-uncore stat -f csv -e 'sched:sched_process_*' -- sh -c '/bin/true; :'
	check_eq "$(record sched:sched_process_fork), $(record sched:sched_process_exec)" '1 exact, 2 exact'
	exits 1 nhm-uncore stat -e '{r1,r8,r3,r4,r5}' -- true
	says 'r5: it does not fit in its group'
	exits 0 nhm-uncore stat -f csv -e '{r1,r8,r3,r4,r5}:W,r6:D' -- spin 50
	check_eq "$(column quality r5) $(column quality r6:D)" 'partial exact'
}

# Before Linux 6.2, as on the POWER machines, a task's software events have another clock.
test_a_pinned_event_stays_exact_over_switches_and_forks() {
	local events command

	for events in r6:D r6:D,task-clock:D '{r1,r8,r3,r4,r5}:W,r6:D'; do
		for command in 'spin 30' '/bin/true; /bin/true; :' 'sleep 0.001; spin 5; sleep 0.01; :'; do
			for _ in {1..5}; do
				exits 0 nhm-uncore stat -f csv -e "$events" -- sh -c "$command"
				never_says 'other pinned events'
				check_eq "$(column quality r6:D)" exact
			done
		done
	done
}

test_an_event_in_several_groups() {
	exits 0 nhm-uncore stat -f csv -e '{r10e,r1c2},{r10e,r1},r10e' -- emu core 0x10e 5
	check_eq "$(record 'r10e#2'), $(record 'r10e#3')" '5 exact, 5 exact'
	exits 0 nhm-uncore stat -f csv -e 'r10e#2' -- emu core 0x10e 5
	check_eq "$(record 'r10e#2')" '5 exact'
	exits 2 nhm-uncore stat -e '{r10e,r1},{r10e,r10e}' -- true
	says 'listed twice'

	[[ $MACHINE != power7 ]] || return 0
	exits 0 nhm-uncore stat -f csv -e '{r10e,r1c2}:u,{r10e,r1c2}:k' -- emu core 0x10e 5 0x10e 70 kernel
	check_eq "$(record r10e), $(record 'r10e#2')" '5 exact, 70 exact'
}

run_tests "$@"
