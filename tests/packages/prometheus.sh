# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the file "server": Debian's Prometheus scrapes the service, and runs the installed dashboard's
# queries and alert rules.

SHARE=/usr/share/nhm-uncore
TEXTFILE=/var/lib/prometheus/node-exporter/nhm-uncore.prom
SETTINGS=('METRICS=ipc,mem_read_latency' 'EVENTS=mem_read_bytes,mem_write_bytes,mem_bytes')
DOCKER_ID=9e107d9d372bb6826bd81d3542a419d6e4d909c290d0fb1ca068ffaddf22cbd0
PODS=300 BUSY=257 NEXT=30
BUSY_POD=ns$((BUSY % 7))/job-$BUSY NEXT_POD=ns$((NEXT % 7))/job-$NEXT

# shellcheck source=tests/top/kubelet.sh
. /tests/top/kubelet.sh

# ask PATH [NAME=VALUE]: Prometheus' API.
ask() {
	curl -sS --fail-with-body --max-time 60 -G "http://127.0.0.1:9090/api/v1/$1" \
		${2:+--data-urlencode "$2"}
}

# await_result QUERY: until it gives a series.
await_result() {
	local try answer

	for ((try = 0; try < 40; try++)); do
		answer=$(ask query "query=$1" 2>&1) || true
		[[ $answer != *'"metric"'* ]] || return 0
		sleep 10
	done
	fail "no result for $1: $answer"
}

# ranking QUERY LABEL...: those labels and the value of each series, from the highest.
ranking() {
	ask query "query=sort_desc($1)" |
		jq -r '.data.result[] | [.metric[$ARGS.positional[]], .value[1]] | join(" ")' --args "${@:2}"
}

# An alert is pending from when its condition holds.
await_alert() {
	await_result "ALERTS{alertname=\"NhmUncore$1\"}"
	echo "NhmUncore$1" >>/tmp/alerts
}

start_prometheus() {
	cat >/etc/prometheus/prometheus.yml <<-EOF
		global: { scrape_interval: 10s, evaluation_interval: 10s }
		rule_files: [$SHARE/alerts.yml]
		scrape_configs:
		  - { job_name: nhm-uncore, static_configs: [targets: ['127.0.0.1:$PORT']] }
		  - { job_name: node, static_configs: [targets: ['127.0.0.1:9100']] }
	EOF
	echo 'ARGS=--web.listen-address=127.0.0.1:9090' >/etc/default/prometheus
	echo 'ARGS="--web.listen-address=127.0.0.1:9100 --web.disable-exporter-metrics' \
		'--collector.disable-defaults --collector.textfile"' \
		>/etc/default/prometheus-node-exporter
	systemctl start prometheus
}

# traffic SOCKET LINES-PER-SECOND: reads of 70 clocks each, and half as many writes.
traffic() {
	/emu rate "$1" 0x2c 1 "$2"
	/emu rate "$1" 0x2a 1 $(($2 * 70))
	/emu rate "$1" 0x2f 1 $(($2 / 2))
}

# panel TITLE: its queries, with Grafana's variables filled in.
panel() {
	# shellcheck disable=SC2016
	jq -r --arg title "$1" '.panels[] | select(.title | test($title)) | .targets[].expr' \
		$SHARE/dashboard.json | sed 's/$instance/.*/g; s/$__rate_interval/1m/g'
}

# check_panel TITLE LOW HIGH: every series of its first query is within those.
check_panel() {
	local answer

	answer=$(ask query "query=$(panel "$1" | sed -n 1p)")
	jq -e "[.data.result[].value[1] | tonumber] | length > 0 and min >= $2 and max <= $3" \
		<<<"$answer" >/dev/null || fail "$1 is not from $2 to $3: $answer"
}

# Docker's folders belong to another user, as they do with user namespaces.
make_node() {
	local folder=/var/lib/docker/containers/$DOCKER_ID

	make_pods $PODS
	chmod 750 /var/log/pods /var/log/containers
	mkdir -p /sys/fs/cgroup/docker/$DOCKER_ID $folder
	echo '{"Name": "/web"}' >$folder/config.v2.json
	chown -R 100000:100000 /var/lib/docker
	chmod -R go= /var/lib/docker
}

# Each container of the busy pod reads less than the runner-up.
read_in_pods() {
	local n

	for ((n = 1; n <= PODS; n++)); do
		(in_container $n app /emu dram load 0 1000)
	done
	await_result 'nhm_uncore_event_total{event="task_dram_bytes", target="cgroup:kubepods.slice"}'
	(in_container $BUSY app /emu dram load 0 3000000)
	(in_container $BUSY log /emu dram load 1 2000000)
	(in_container $NEXT app /emu dram load 0 4000000)
	(echo 0 >/sys/fs/cgroup/docker/$DOCKER_ID/cgroup.procs && exec /emu dram load 0 1000000)
	await_result 'nhm_uncore_event_total{event="task_dram_bytes", target=~"cgroup:docker/.+"} > 0'
}

check_names() {
	local pods

	pods=$(ranking 'nhm_uncore_event_total{event="task_dram_bytes"}
		* on (instance, target) group_left (namespace, pod)
		nhm_uncore_cgroup_info{pod!="", container=""}' namespace pod)
	check_eq "$(head -n 2 <<<"$pods" | xargs)" \
		"${BUSY_POD/\// } $((5001000 * 64)) ${NEXT_POD/\// } $((4001000 * 64))"
	check_eq "$(grep -cx 'ns[0-6] job-[0-9]* 64000' <<<"$pods")" $((PODS - 2))
	ok "of $PODS pods, a query puts the busy one first by name, with its exact bytes"

	check_match "$(ranking "$(panel 'DRAM by pod')" namespace pod | sed -n 1p)" "^${BUSY_POD/\// } "
	check_eq "$(ranking "$(panel 'DRAM by container')" name | cut -d' ' -f1 | sed -n 1,4p | xargs)" \
		"$NEXT_POD/app $BUSY_POD/app $BUSY_POD/log web"
	check_match "$(ranking "$(panel 'DRAM by cgroup')" name | sed -n 1p)" '^kubepods.slice '
	check_match "$(ranking nhm_uncore_cgroup_info systemd_unit)" '^work.service 1$'
	ok "the sandbox reads the files of kubelet and Docker, and the dashboard has their names"
}

# An emulated Prometheus is slow with so many series.
remove_bystanders() {
	local n pod folders=()

	for ((n = 1; n <= PODS; n++)); do
		pod_path $n
		((n == BUSY || n == NEXT)) || folders+=("/sys/fs/cgroup/$pod"{/*/,})
	done
	rmdir "${folders[@]}"
	await_result 'count(nhm_uncore_cgroup_info{pod!="", container=""}) == 2'
}

check_dashboard() {
	local queries query

	await_result 'count_over_time(nhm_uncore_event_total{event="task_dram_bytes"}[5m]) > 7'
	mapfile -t queries < <(panel .)
	check_eq ${#queries[@]} "$(grep -c '"expr"' $SHARE/dashboard.json)"
	for query in "${queries[@]}"; do
		await_result "$query"
	done
	query=$(jq -r '.templating.list[] | select(.name == "instance").query' $SHARE/dashboard.json)
	[[ $query =~ ^label_values\((.*),\ (.*)\)$ ]]
	check_match "$(ask "label/${BASH_REMATCH[2]}/values" "match[]=${BASH_REMATCH[1]}")" ":$PORT"

	# A scrape can be an interval behind, which is 2.5% of the 50 s between the first and last.
	check_panel '^Memory bandwidth$' 1.24e9 1.32e9
	check_panel '^Instructions per cycle$' 0.49 0.51
	check_panel '^Instructions per cycle by cgroup$' 0.49 0.51
	check_panel '^CPUs in use' 0 0.5
	check_match "$(ranking "$(panel '^CPUs in use')" name)" '^work.service (0\.0*[1-9]|[1-9])'
	check_panel "^Share of the memory's peak" 49 51
	check_eq "$(ranking "$(panel "^Share of the memory's peak")" peak | cut -d' ' -f1 | xargs)" \
		'measured measured'
	check_panel '^Time near the peak' 0 0
	ok "each of the dashboard's ${#queries[@]} queries has data"
}

check_no_alert() {
	check_eq "$(ask alerts | jq -c .data.alerts)" '[]'
}

# The alert is about the last five minutes, so the traffic must be high for longer than it was low.
check_saturation() {
	check_no_alert
	traffic 0 36000000
	await_alert MemorySaturated
	check_match "$(ask alerts | jq -r '.data.alerts[].annotations | .summary + ": " + .description')" \
		"socket 0 .* for [0-9]+% of the time: Of all in CGROUPS, $BUSY_POD reads the most .*MB/s"
	traffic 0 20000000
	ok "the alert on saturation names the busy pod"
}

check_offline_cpus() {
	local online=(/sys/devices/system/cpu/cpu{1,2,3}/online)
	local others='ALERTS{alertname!="NhmUncoreMemorySaturated"}'

	await "$SOCKETS_UP" 1
	echo 0 | tee "${online[@]}" >/dev/null
	sleep 150
	await_result 'nhm_uncore_collector_up{target="cgroups"} == 1'
	check_empty "$(ranking "last_over_time(${others}[1m])" alertname)"
	echo 1 | tee "${online[@]}" >/dev/null
	await 'nhm_uncore_counted_ratio{event="mem_bytes",socket="1",unit="Bytes"}' 1
	ok "a CPU and a socket that stay offline raise no alert"
}

check_alerts() {
	local crowd

	traffic 1 1000000
	mkdir /sys/fs/cgroup/system.slice/work$'\xff'
	await_alert MemoryTrafficLopsided
	await_alert CgroupsLeftOut
	crowd=$(printf ',nhm_uncore/event=0x09,umask=%d/' {1..12})
	configure "EVENTS=${crowd#,}"
	await_alert CountsIncomplete
	configure "${SETTINGS[@]}"
	await "$SOCKETS_UP" 1
	nhm-uncore unload
	await_alert ModuleGone
	await_alert NotCounting
	nhm-uncore load

	systemctl start prometheus-node-exporter
	configure TEXTFILE=$TEXTFILE
	await_result 'nhm_uncore_event_total{job="node", event="mem_bytes"} > 0'
	await_alert ExporterDown
	ok "with TEXTFILE, node_exporter serves the counts and the service does not listen"

	kill -STOP "$(property "$COLLECTOR" MainPID)"
	await_alert PageStale
	kill -CONT "$(property "$COLLECTOR" MainPID)"
	check_eq "$(sort /tmp/alerts)" "$(sed -n 's/.*- alert: //p' $SHARE/alerts.yml | sort)"
	ok "no alert on a sound machine, and each of the $(wc -l </tmp/alerts) for its fault"
}

check_prometheus() {
	traffic 0 40000000
	traffic 1 40000000
	nhm-uncore mem --measure-peak &>/tmp/log || fail "$(</tmp/log)"
	traffic 0 20000000
	traffic 1 20000000
	/emu core-rate 0xc0 500000000
	make_node
	configure "${SETTINGS[@]}" "CGROUPS='system.slice/work*,kubepods*/**,docker/*'"
	systemd-run --quiet --unit work bash -c 'for i in {1..600}; do /emu dram load 0 1000; sleep 3; done'
	start_prometheus
	await 'nhm_uncore_collector_up{target="cgroup:system.slice/work.service"}' 1
	await "$SOCKETS_UP" 1
	check_empty "$(scrape | promtool check metrics 2>&1)"
	ok "promtool check metrics is clean"

	read_in_pods
	check_names
	remove_bystanders
	check_dashboard
	check_saturation
	systemctl stop work
	configure "${SETTINGS[@]}" "CGROUPS='system.slice/work*'"
	check_offline_cpus
	check_alerts
	systemctl stop prometheus prometheus-node-exporter
}
