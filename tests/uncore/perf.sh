#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Counting with stock perf.
#
# machines: nehalem
# smoke: yes

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

# Runs perf stat over 1,000 memory reads on socket 0 and 234 on socket 1.
# perf 5.10 starts the command before it enables the counters, hence the sleep.
stat_reads() {
	perf stat -x, -o counts "$@" \
		sh -c 'sleep 0.1; emu uncore 0 0x2c 1 1000; emu uncore 1 0x2c 4 234'
	cat counts
}

test_all_sockets_add_up() {
	check_match "$(stat_reads -a -e nhm_uncore/qmc_normal_reads_any/)" '^1234,events,.*,100.00'
}

test_per_socket_with_raw_terms() {
	local counts

	counts=$(stat_reads -a --per-socket -e nhm_uncore/event=0x2c,umask=0x07/)
	check_match "$counts" '^S0,[0-9]+,1000,'
	check_match "$counts" '^S1,[0-9]+,234,'
}

test_a_command_never_multiplies_a_socket() {
	# perf turns this into system-wide counting, because the PMU has a cpumask.
	check_match "$(stat_reads -e nhm_uncore/qmc_normal_reads_any/)" '^1234,'
}

test_another_cpu_of_the_socket() {
	check_match "$(stat_reads -C 3 -e nhm_uncore/qmc_normal_reads_any/)" '^234,'
}

test_a_bare_name_is_not_added_to_intel_uncore() {
	modprobe intel_uncore
	stat_reads -a -e qmc_normal_reads_any >all
	check_match "$(<all)" '^1234,'
	check_fails grep -q '^2468,' all
}

test_list_shows_the_names() {
	check_match "$(perf list pmu 2>&1)" 'nhm_uncore/l3_miss_any/'
}

test_a_socket_is_counted_once_however_many_cpus_are_named() {
	local options

	for options in '-C 0-3' '-C 1'; do
		# shellcheck disable=SC2086
		perf stat $options -x, -o counts -e nhm_uncore/l3_miss_any/,nhm_uncore/event=9,umask=3/ \
			-e derived_socket/l3_misses/ sh -c 'sleep 0.1; emu uncore 0 0x09 1 1000'
		check_eq "$(grep -cE '(^|,)1000,.*,100.00,' counts)" 3
	done
	check_match "$(stat_reads -C 0-3 --per-socket -e nhm_uncore/event=0x2c,umask=7/)" '^S0,2,1000,'
}

run_tests "$@"
