#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The exporter on 64 CPUs.
# machines: many-cpus
# packages: libmicrohttpd12t64
# build-packages: libmicrohttpd-dev
# timeout: 1200

# shellcheck source=tests/service/lib.sh
. /tests/service/lib.sh

# Each CPU works for a cgroup of its own, and for one that all share.
test_the_counts_of_all_cpus_are_exact() {
	local cpu shared=0 all=0

	check_eq "$(nproc)" 64
	make_cgroups pods/{shared,{0..63}}
	start --events r2c2 --cgroups 'pods/**' --cgroup-events r2c2 --interval 5000
	await "$(uops pods)" 0
	for cpu in {0..63}; do
		run_in "pods/$cpu" $((1000 + cpu)) "$cpu"
		run_in pods/shared $((7 * cpu + 1)) "$cpu"
		((shared += 7 * cpu + 1, all += 1000 + 8 * cpu + 1))
	done
	await "$(uops pods)" $all
	check_eq "$(value_of "$(uops pods/shared)")" $shared
	for cpu in {0..63}; do
		check_eq "$(value_of "$(uops "pods/$cpu")")" $((1000 + cpu))
	done
	check_eq $(($(value_of 'nhm_uncore_event_total{event="r2c2",socket="0"}') +
		$(value_of 'nhm_uncore_event_total{event="r2c2",socket="1"}'))) $all
	check_fully_counted
}

run_tests "$@"
