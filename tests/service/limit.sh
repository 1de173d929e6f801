#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# More cgroups than the exporter's page takes. unit/exporter checks the ranking in less time.
# machines: icelake
# packages: libmicrohttpd12t64
# build-packages: libmicrohttpd-dev
# timeout: 1200

# shellcheck source=tests/service/lib.sh
. /tests/service/lib.sh

PAGE=/run/nhm-uncore-collector/metrics.prom

on_page() {
	PATIENCE=300 wait_for grep -qsxF "$1" $PAGE
}

test_the_busy_one_takes_the_place_of_an_idle_one() {
	make_cgroups pods/{1..10000}
	nhm-uncore-exporter collect --events r2c2 --cgroups 'pods/*' --cgroup-events r2c2 --interval 4000 &
	on_page "$(uops pods/10000) 0"
	make_cgroups pods/{idle,busy}
	on_page 'nhm_uncore_collector_cgroups_left_out 2'
	check_fails grep -q pods/busy $PAGE
	run_in pods/busy 700
	on_page "$(uops pods/busy) 700"
	check_eq "$(grep -c '^nhm_uncore_collector_up{target="cgroup:' $PAGE)" 10000
}

run_tests "$@"
