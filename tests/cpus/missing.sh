#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Memory controllers that are absent, offline or late, and names that the user has taken.
# machines: cascadelake-ap

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

READS=derived_socket/mem_read_bytes/

# Socket 0 is CPUs 0 to 3, and socket 1 the rest. Each has two dies.
start() {
	use_driver skx "$@"
	add uncore_imc_0 0 0x304 1
	add uncore_imc_1 2 0x304 10
	add uncore_imc_0 4 0x304 100
	nhm-uncore load
}

measure_with_perf() {
	said=$(perf stat -a --per-socket -x, -e $READS -- sh -c "$WORK" 2>&1) || true
}

test_a_socket_that_lacks_a_channel() {
	start absent=1
	measure_with_perf
	check_eq "$(perf_count $READS 0) $(perf_count $READS 1)" '704 6400'
	exits 0 nhm-uncore mem -f csv -- sh -c "$WORK"
	check_eq "$(record mem_read_bytes 0), $(record mem_read_bytes 1)" '704 exact, 6400 exact'
}

test_a_cpumask_that_hides_it() {
	start absent=1 shared_mask=1
	measure_with_perf
	never_says '^S1,[0-9]+,[0-9]'
	exits 0 nhm-uncore mem -f csv -- sh -c "$WORK"
	check_eq "$(record mem_read_bytes 0), $(record mem_read_bytes 1)" '704 exact,  missing'
}

test_a_die_that_is_offline() {
	start
	echo 0 | tee /sys/devices/system/cpu/cpu[23]/online
	exits 0 nhm-uncore mem -f csv -- sh -c "$WORK"
	check_eq "$(record mem_read_bytes 0), $(record mem_read_bytes 1)" '64 partial, 6400 exact'
}

test_a_die_that_is_offline_in_every_socket() {
	start
	echo 0 | tee /sys/devices/system/cpu/cpu[2367]/online
	exits 0 nhm-uncore mem -f csv -- sh -c "$WORK"
	check_eq "$(record mem_read_bytes 0), $(record mem_read_bytes 1)" '64 partial, 6400 partial'
}

test_offline_cpus_that_leave_each_die_one() {
	start
	echo 0 | tee /sys/devices/system/cpu/cpu[1357]/online
	exits 0 nhm-uncore mem -f csv -- sh -c "$WORK"
	check_eq "$(record mem_read_bytes 0), $(record mem_read_bytes 1)" '704 exact, 6400 exact'
}

test_a_die_that_goes_is_not_replaced_by_the_other() {
	start
	exits 0 nhm-uncore mem -I 100 -f csv -- \
		sh -c "echo 0 | tee /sys/devices/system/cpu/cpu[23]/online; sleep 1; $WORK"
	check_eq "$(record mem_read_bytes 0)" '64 partial'
}

test_a_pmu_that_comes_later() {
	start count=1
	echo 6 >/sys/module/fake_memory/parameters/count
	measure_with_perf
	never_says '^S[01],[0-9]+,[0-9]'
	nhm-uncore define --shipped
	measure_with_perf
	check_eq "$(perf_count $READS 0)" 704

	rmmod fake_memory
	nhm-uncore define --shipped
	check_fails test -e "$PMU_DIR/derived_socket/events/mem_read_bytes"
	exits 1 nhm-uncore mem -- true
	says 'takes the driver intel_uncore'
}

test_a_pmu_that_comes_while_define_waits_for_its_lock() {
	local lock

	start count=1
	mkdir -p /run/nhm-uncore
	exec {lock}>/run/nhm-uncore/.lock
	flock $lock
	nhm-uncore define --shipped {lock}>&- &
	sleep 1
	echo 6 >/sys/module/fake_memory/parameters/count
	exec {lock}>&-
	wait $!
	measure_with_perf
	check_eq "$(perf_count $READS 0)" 704
}

test_nothing_is_defined_without_the_lock() {
	mkdir -p /run/nhm-uncore/.lock
	exits 1 nhm-uncore define m cs
	says 'cannot lock /run/nhm-uncore/.lock: Is a directory'
	check_fails test -e "$PMU_DIR/derived/events/m"
}

test_a_name_that_is_built_in_on_another_cpu() {
	echo 'cpi_cycles 1 events 1:1:0x2' >"$PMU_DIR/derived/define"
	exits 0 nhm-uncore define --dry-run --replace cpi_cycles cs
	exits 0 nhm-uncore list cpi_cycles
	never_says 'CPI stack'
}

test_the_users_name_wins() {
	start
	exits 0 nhm-uncore define --unit Bytes mem_read_bytes '128 * uncore_imc_1/event=4,umask=3/'
	nhm-uncore load
	measure_with_perf
	check_eq "$(perf_count $READS 0)" 1280
	exits 0 nhm-uncore undefine mem_read_bytes
	measure_with_perf
	check_eq "$(perf_count $READS 0)" 704
	exits 1 nhm-uncore undefine mem_read_bytes
	says 'it is shipped'
}

run_tests "$@"
