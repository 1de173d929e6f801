#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A cgroup's metrics on CPUs whose counters differ from Nehalem's: two types of core, slots, or none.
# machines: cloud
# more-machines: sapphirerapids alderlake zen4 no-pmu
# packages: libmicrohttpd12t64
# build-packages: libmicrohttpd-dev

# shellcheck source=tests/service/lib.sh
. /tests/service/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

WORK_MS=100

# of_web EVENT: its counter on $page.
of_web() {
	sed -n "s/^nhm_uncore_event_total{event=\"$1\",.*cgroup:web\"} //p" <<<"$page"
}

# work_with OPTION...: the cgroup runs on the first CPU and on the last. Sets $page.
work_with() {
	local cpu

	make_cgroups web
	start --events task-clock --cgroups web --interval 200 "$@"
	await 'nhm_uncore_collector_up{target="cgroup:web"}' 1
	(
		echo $BASHPID >$ROOT/web/cgroup.procs
		for cpu in 0 $(($(nproc) - 1)); do
			taskset -c $cpu spin $WORK_MS
		done
	)
	sleep 0.5
	page=$(scrape)
	echo "$page"
}

test_the_defaults_that_work_are_counted() {
	work_with
	check_range "$(of_web task-clock)" 200000000 1000000000
	check_fully_counted
	[[ $MACHINE == no-pmu ]] || check_range "$(of_web ipc_den)" 200000000 1000000000
}

# check_retiring METRICS: with the topdown-* events the share is a gauge, which only a busy cgroup has.
check_retiring() {
	local share

	[[ $MACHINE != no-pmu ]] || skip 'there are no counters'
	shape_the_rest 40 10 25 25 10
	work_with --cgroup-metrics "$1"
	share="$(of_web td_retiring_share_num) / $(of_web td_retiring_share_den)"
	if [[ $share == ' / ' ]]; then
		(echo $BASHPID >$ROOT/web/cgroup.procs && exec taskset -c 1 spin 10000) &
		sleep 0.4
		page=$(scrape)
		share=$(value_of 'nhm_uncore_metric{event="td_retiring_share",unit="%",target="cgroup:web"}')
	fi
	check_about "$(awk "BEGIN { printf \"%.0f\", $share }")" 39 41
}

test_topdown_has_its_shares() {
	check_retiring topdown
}

test_and_so_it_has_beside_the_second_level() {
	check_retiring topdown,topdown_level2
}

run_tests "$@"
