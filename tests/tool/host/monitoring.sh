# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The alerts and the dashboard's joins, over made-up series. tests/packages has the real ones.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

# series NAME LABELS VALUES
series() {
	jq -n --arg series "nhm_uncore_$1{job=\"j\",instance=\"node\",$2}" --arg values "$3" \
		'{ $series, $values }'
}

# cgroup PATH BYTES-PER-SECOND [NAMES]
cgroup() {
	series event_total "event=\"task_dram_bytes\",unit=\"Bytes\",target=\"cgroup:$1\"" "0+$(($2 * 60))x60"
	series collector_up "target=\"cgroup:$1\"" 1+0x60
	[[ ! ${3-} ]] || series cgroup_info "target=\"cgroup:$1\",$3" 1+0x60
}

# The cgroup of the pod "bare" is not counted, and "late" gets its name after ten minutes.
node() {
	cgroup kubepods 1400
	cgroup kubepods/a 600 'namespace="shop",pod="cart"'
	cgroup kubepods/a/1 400 'namespace="shop",pod="cart",container="app"'
	cgroup kubepods/a/2 200 'namespace="shop",pod="cart",container="log"'
	cgroup kubepods/b/1 450 'namespace="shop",pod="bare",container="app"'
	cgroup kubepods/b/2 250 'namespace="shop",pod="bare",container="log"'
	cgroup kubepods/c 100
	series cgroup_info 'target="cgroup:kubepods/c",pod="0f3a9c1e"' '1+0x9 stale'
	series cgroup_info 'target="cgroup:kubepods/c",namespace="shop",pod="late"' '_x10 1+0x50'
	cgroup docker/1 50 'container="web"'
	cgroup system.slice/db.service 20 'systemd_unit="db.service"'
}

# near_peak SOCKET PERCENT
near_peak() {
	series event_total "event=\"mem_near_peak_share_num\",socket=\"$1\"" "0+$(($2 * 60))x60"
	series event_total "event=\"mem_near_peak_share_den\",socket=\"$1\"" 0+60x60
}

# check_series TESTS: promtool runs that JSON over the series on standard input.
check_series() {
	jq -s --arg rules "$TOP/monitoring/alerts.yml" --argjson tests "$1" \
		'{ rule_files: [$rules], tests: [{ interval: "1m", input_series: . } + $tests] }' >test.yml
	promtool test rules test.yml
}

# check_query QUERY MINUTE LABEL [NAME=VALUE]...: the results, added up by that label.
check_query() {
	check_series "$(jq -n --arg expr "round(sum by ($3) ($1))" --arg at "$2m" --arg by "$3" '
		{ promql_expr_test: [{ $expr, eval_time: $at, exp_samples: [$ARGS.positional[] |
			split("=") | { labels: "{\($by)=\"\(.[0])\"}", value: (.[1] | tonumber) }] }] }' \
		--args "${@:4}")"
}

panel() {
	# shellcheck disable=SC2016
	jq -r --arg title "$1" '.panels[] | select(.title == $title).targets[0].expr' \
		"$TOP/monitoring/dashboard.json" | sed 's/$instance/.*/g; s/$__rate_interval/4m/g'
}

test_the_dashboard_counts_each_byte_once() {
	slow promtool
	node >made
	check_query "$(panel 'Reads from DRAM by pod')" 8 pod cart=600 bare=700 0f3a9c1e=100 <made
	check_query "$(panel 'Reads from DRAM by pod')" 10 pod cart=600 bare=700 late=100 <made
	check_query "$(panel 'Reads from DRAM by container')" 8 name shop/cart/{app=400,log=200} \
		shop/bare/{app=450,log=250} web=50 <made
	check_query "$(panel 'Reads from DRAM by cgroup')" 8 name kubepods=1400 0f3a9c1e=100 \
		shop/cart{=600,/app=400,/log=200} shop/bare/{app=450,log=250} web=50 db.service=20 <made
	check_query name:nhm_uncore_dram_read_bytes:rate5m 20 name shop/{cart=600,bare=700,late=100} \
		web=50 db.service=20 <made
}

test_the_recipe_ranks_the_pods() {
	slow promtool
	# shellcheck disable=SC2016
	node | check_query "$(sed -n '/^```promql/,/^```$/{/^```/!p}' "$TOP/docs/recipes.md")" 8 pod \
		cart=600 0f3a9c1e=100
}

# check_saturated READER: the alert fires for socket 1 alone, with that in its description.
check_saturated() {
	{ cat && near_peak 0 40 && near_peak 1 75; } | check_series "$(jq -n --arg reader "$1" '
		{ alert_rule_test: [{ eval_time: "20m", alertname: "NhmUncoreMemorySaturated", exp_alerts: [{
			exp_labels: { job: "j", instance: "node", socket: "1", severity: "warning" },
			exp_annotations: {
				summary: "The memory of socket 1 of node is at 80% of its peak or more for 75% of the time",
				description: "\($reader)\u0027nhm-uncore top --pods\u0027 says who reads from this socket."
			}
		}] }] }')"
}

test_the_alert_on_saturation_names_the_reader() {
	slow promtool
	node | check_saturated 'Of all in CGROUPS, shop/bare reads the most on this machine: 700B/s. '
	check_saturated '' </dev/null
}

test_a_socket_that_goes_offline_is_not_lopsided() {
	slow promtool
	{
		series event_total 'event="mem_bytes",socket="0"' 0+120000000000x60
		series event_total 'event="mem_bytes",socket="1"' '0+60000000x9 stale'
	} >made
	check_query ALERTS 8 alertname NhmUncoreMemoryTrafficLopsided=1 <made
	check_query ALERTS 11 alertname <made
}

run_tests "$@"
