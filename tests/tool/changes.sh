#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The machine changes under a measurement, or others use its counters.
# machines: nehalem

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

CPUS=/sys/devices/system/cpu

in_cgroup() {
	sh -c 'echo 0 >"$0/cgroup.procs" && exec "$@"' "$CGROUPS/$1" "${@:2}"
}

# intervals FILE SOCKET: the values and qualities of its intervals, other than an exact 0.
intervals() {
	awk -F, -v socket="$2" '$2 == "interval" && $3 == socket && $5 $7 != "0exact" { print $5, $7 }' \
		"$1" | xargs
}

test_counting_goes_on_after_a_suspend() {
	nhm-uncore stat -a -I 500 -f csv -e r10e -o log &
	sleep 1.1
	echo deep >/sys/power/mem_sleep
	taskset -c 1 sh -c 'echo mem >/sys/power/state'
	sleep 1.5
	taskset -c 0 emu core 0x10e 1000
	sleep 1
	kill $! && wait $!
	check_match "$(intervals log 0)" '^((0 partial|missing) )+1000 exact$'
	said=$(<log)
	check_eq "$(record r10e 0)" '1000 partial'
	says 'the machine was suspended'
}

test_a_cpu_and_a_socket_come_online() {
	echo 0 | tee $CPUS/cpu[123]/online >/dev/null
	exits 0 nhm-uncore stat -a -I 400 -f csv -o log -e r10e -- sh -c "
		echo 1 | tee $CPUS/cpu[123]/online; sleep 1
		taskset -c 1 emu core 0x10e 1000; taskset -c 3 emu core 0x10e 7"
	check_match "$(intervals log 0)" '^(0 partial )+1000 exact$'
	check_match "$(intervals log 1)" '(partial|missing) 7 exact$'
	said=$(<log)
	check_eq "$(record r10e 0), $(record r10e 1)" '1000 partial, 7 partial'
}

test_a_cpu_is_online_only_between_two_looks() {
	echo 0 >$CPUS/cpu1/online
	exits 0 nhm-uncore stat -a -f csv -e r10e -- sh -c \
		"echo 1 >$CPUS/cpu1/online; taskset -c 1 emu core 0x10e 1000; echo 0 >$CPUS/cpu1/online"
	check_eq "$(record r10e 0)" '0 partial'
}

# As restarting a service does.
test_a_cgroup_is_made_again() {
	make_cgroups web
	nhm-uncore stat -e r2c2 -G web -I 500 -n 6 -f csv -o log &
	sleep 0.7
	in_cgroup web emu core 0x2c2 7
	rmdir "$CGROUPS/web"
	mkdir "$CGROUPS/web"
	sleep 1.2
	in_cgroup web emu core 0x2c2 1000
	wait $!
	check_match "$(intervals log '')" '^7 (exact|partial).* 1000 exact$'
	said=$(<log)
	check_eq "$(record r2c2)" '1007 partial'
	says 'the cgroup was removed or created anew'
}

test_the_command_is_in_the_cgroup_that_it_measures() {
	make_cgroups own
	for _ in 1 2 3; do
		exits 0 in_cgroup own taskset -c 0 nhm-uncore stat -f csv -e r2c2 -G own -- \
			sh -c 'sleep 0.1; emu core 0x2c2 8000'
		check_eq "$(record r2c2)" '8000 exact'
	done
}

test_a_child_runs_a_set_user_id_program() {
	install -m 4755 "$(command -v spin)" /tmp/setuid
	exits 0 as_tester nhm-uncore stat -D 1 -f csv -e instructions:u -- \
		sh -c 'sleep 0.1; /tmp/setuid 100; :'
	check_eq "$(column quality instructions:u)" partial
	says 'set-user-ID'
}

# The kernel would leave the first four on the counters.
test_a_quiet_service_gives_every_event_a_turn() {
	local events=(r10e r1c2 r2c2 r1a2 r2a2 r4a2 r8a2 r10a2 r20a2) name target

	make_cgroups quiet
	per_thousand_cycles 0x10e:500 0x20a2:500
	for target in '-G quiet' -p; do
		sh -c "echo 0 >$CGROUPS/quiet/cgroup.procs; exec bursts 3000" &
		sleep 0.3
		# shellcheck disable=SC2086
		exits 0 nhm-uncore stat -f csv -e "$(IFS=,; echo "${events[*]}")" ${target/%-p/-p $!} -- sleep 2
		kill $!
		echo "$said"
		for name in "${events[@]}"; do
			check_match "$(column counted "$name")" '^0\.[1-9]'
		done
		near "$(column value r20a2)" "$(column value r10e)" 10
		says 'more events than counters'
	done
}

test_a_cgroup_that_runs_as_counting_starts() {
	make_cgroups busy
	per_thousand_cycles 0x10e:500 0x20a2:500
	taskset -c 1 sh -c "echo 0 >$CGROUPS/busy/cgroup.procs; exec spin 5000" &
	sleep 0.2
	exits 0 taskset -c 0 nhm-uncore stat -f csv -e r10e,r1c2,r2c2,r1a2,r2a2,r4a2,r8a2,r20a2 \
		-G busy -- sleep 0.3
	kill $!
	check_match "$(column counted r10e)" '^0\.[3-6]'
	near "$(column value r20a2)" "$(column value r10e)" 10
}

# Its unpinned events on each CPU come before any of a task's.
test_beside_top() {
	per_thousand_cycles 0x10e:500 0x20a2:500
	nhm-uncore top -f csv -o /dev/null 2>/dev/null &
	sleep 1
	exits 0 nhm-uncore stat -f csv -e '{r1c2,r2c2}' -- emu core 0x1c2 70
	check_eq "$(record r1c2)" '70 exact'
	exits 0 nhm-uncore stat -f csv -e '{r10e,r1a2},{r2a2,r4a2},{r8a2,r20a2}' -- spin 400
	near "$(column value r20a2)" "$(column value r10e)" 10
	kill $!
}

test_a_child_loses_a_pinned_counter() {
	perf stat -C 1 -e '{r1,r8,r3,r4}:D' -o /dev/null -- sleep 100 &
	sleep 2
	exits 0 taskset -c 0 nhm-uncore stat -f csv -e r10e:D -- \
		sh -c 'emu core 0x10e 5; taskset -c 1 emu core 0x10e 1000; :'
	check_eq "$(record r10e:D)" '5 partial'
	says 'other pinned events held its counter'
	exits 0 nhm-uncore stat -C 1 -e r10e -- true
	says '^r10e: .*another program held counters'
	kill $!
}

# The kernel may start the times of a cgroup's events only when it switches to that cgroup.
test_the_command_may_itself_be_in_the_cgroup() {
	local pause

	emu set cycles_hz 0
	make_cgroups own
	for pause in 0 0 0.1; do
		# shellcheck disable=SC2016
		exits 0 taskset -c 0 sh -c 'echo 0 >"$0/cgroup.procs" && exec "$@"' "$CGROUPS/own" \
			nhm-uncore stat -f csv -e instructions -G own -- sh -c "sleep $pause; emu core 0xc0 8000"
		check_eq "$(record instructions)" '8000 exact'
	done
}

run_tests "$@"
