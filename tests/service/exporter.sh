#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The exporter's two processes, started by hand. packages/server has them under systemd.
# machines: nehalem
# packages: libmicrohttpd12t64
# build-packages: libmicrohttpd-dev

# shellcheck source=tests/service/lib.sh
. /tests/service/lib.sh

test_defaults_and_unloading() {
	start
	emu uncore 1 0x2c 1 1000
	await "$READ_BYTES" 64000
	check_match "$page" '^nhm_uncore_event_total\{event="ipc_den",socket="0"\} [1-9]'
	check_eq "$(status_field $listener CapPrm)" 0000000000000000
	check_match "$(</proc/net/tcp)" ' 0100007F:260B 00000000:0000 0A '

	nhm-uncore unload
	await nhm_uncore_module_loaded 0
	await 'nhm_uncore_event_total{event="ipc_den",socket="0"}'
	await "$READ_BYTES" gone
	nhm-uncore load
	await "$READ_BYTES" 64000
	emu uncore 1 0x2c 1 5
	await "$READ_BYTES" 64320

	kill $collector
	wait $collector
	check_eq "$(status_of 'GET /metrics HTTP/1.0\r\n\r\n')" 503
}

# A label set for each series, without those that only the service has.
series_of() {
	sed -n '/^nhm_uncore_\(collector\|module\|cgroup\)/d; /^# [HT]/{/collector\|module\|cgroup_info/!p}; /^nhm/s/ [^ ]*$//p' |
		sort -u
}

test_the_series_are_those_of_stat() {
	local events=mem_bytes,task-clock metrics=ipc,mem_bandwidth

	mkdir /sys/fs/cgroup/web
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	nhm-uncore stat -a -e $events -M $metrics -f prometheus -I 100 -n 1 -o sockets.prom
	nhm-uncore stat -G web -e task-clock -M ipc -f prometheus -I 100 -n 1 -o web.prom
	start --events $events --metrics $metrics --cgroups web --cgroup-events task-clock --cgroup-metrics ipc
	check_eq "$(series_of <<<"$page")" "$(cat sockets.prom web.prom | series_of)"
}

test_a_sum_that_falls_is_held_and_marked() {
	local total='nhm_uncore_event_total{event="gap",socket="0",unit="events"}'
	local ratio='nhm_uncore_counted_ratio{event="gap",socket="0",unit="events"}'

	printf '[gap]\nexpr = r2c2 - r10e\n' >gap.ini
	start --metric-file gap.ini --metrics gap
	taskset -c 0 emu core 0x2c2 1000
	await "$total" 1000
	taskset -c 0 emu core 0x10e 250
	await "$ratio" 0.75
	await "$total" 1000
	taskset -c 0 emu core 0x2c2 300
	await "$total" 1050
	await "$ratio" 1
}

# keep_peak MB/s: as if it had been measured, which tool/peak tests.
keep_peak() {
	mkdir -p /var/lib/nhm-uncore
	{
		awk -F '\t*: ' '{ cpu[$1] = $2 } END {
			printf "machine GenuineIntel-6-1A-%X, %s, CPUs 0-3\n", cpu["stepping"], cpu["model name"]
		}' /proc/cpuinfo
		sed -n 's/^MemTotal: */memory /p' /proc/meminfo
		printf "socket %d reads $1 mix $1 MB/s\n" 0 1
	} >/tmp/peak
	mv /tmp/peak /var/lib/nhm-uncore/
}

# 64 MB/s is a million lines a second.
test_the_share_of_the_peak_and_the_time_near_it() {
	local share='nhm_uncore_metric{event="mem_peak_share",socket="1",unit="%"}'
	local measured='nhm_uncore_metric{event="mem_peak_measured",socket="1"}'
	local near='nhm_uncore_event_total{event="mem_near_peak_share_num",socket="1"}'
	local time='nhm_uncore_event_total{event="mem_near_peak_share_den",socket="1"}'

	emu rate 1 0x2c 1 905000
	start --peak 64
	await "$measured" 0
	check_match "$(value_of "$share")" '^90\.'
	check_eq "$(awk "BEGIN { print $(value_of "$near") / $(value_of "$time") }")" 100
	check_eq "$(value_of "${near/\"1\"/\"0\"}")" 0
	kill $collector
	wait $collector

	nhm-uncore-exporter collect 2>log &
	await "$SOCKETS_UP" 1
	check_empty "$(grep peak <<<"$page" || true)"
	check_match "$(<log)" 'mem --measure-peak'
	keep_peak 128
	await "$measured" 1
	rm -r /var/lib/nhm-uncore
	check_match "$(value_of "$share")" '^45\.'
	check_eq "$(value_of "$near")" 0
}

# Each sends the start of a request, and stays.
hold_connections() {
	local i fd

	for ((i = 0; i < $1; i++)); do
		exec {fd}<>/dev/tcp/127.0.0.1/$PORT
		printf 'GET /metrics HTTP/1.1\r\nX: %15000s' '' >&$fd
	done
}

test_slow_oversized_and_concurrent_requests() {
	local memory files

	start --events mem_read_bytes
	check_eq "$(status_of 'GET / HTTP/1.0\r\n\r\n')" 404
	check_eq "$(status_of 'POST /metrics HTTP/1.0\r\nContent-Length: 9999999999\r\n\r\n')" 405
	check_eq "$(status_of "GET /metrics HTTP/1.0\r\nX: $(printf %17000s x)\r\n\r\n")" 431

	hold_connections 130
	memory=$(status_field $listener RssAnon)
	hold_connections 200
	emu uncore 1 0x2c 1 10
	await "$READ_BYTES" 640
	check_range "$(status_field $listener RssAnon)" 0 $((memory + 1024))
	sleep 12
	files=("/proc/$listener/fd"/*)
	check_range ${#files[@]} 4 10

	kill -STOP $collector
	date -s "@$((EPOCHSECONDS - 3600))" >/dev/null
	sleep 32
	check_eq "$(status_of 'GET /metrics HTTP/1.0\r\n\r\n')" 503
	date -s "@$((EPOCHSECONDS + 3600))" >/dev/null
	kill -CONT $collector
	await "$READ_BYTES" 640
}

# refused STATUS MESSAGE ARGUMENT...
refused() {
	local said status=0

	said=$(nhm-uncore-exporter "${@:3}" 2>&1) || status=$?
	check_eq $status "$1"
	check_match "$said" "$2"
}

test_textfile_and_mistakes() {
	refused 2 'the interval is a number' collect --interval 1s
	refused 2 'the peak is a number' collect --peak fast
	refused 2 'expected an address' serve --listen 9739
	refused 1 'cannot write /none/x.prom' collect --textfile /none/x.prom

	nhm-uncore-exporter collect --events mem_byts --textfile /tmp/x.prom 2>/tmp/log &
	sleep 3
	PATIENCE=30 wait_for test -s /tmp/log
	refused 1 'another collector' collect
	check_match "$(</tmp/log)" "did you mean.*mem_bytes"
	check_match "$(</tmp/x.prom)" '^nhm_uncore_collector_up\{target="sockets"\} 0$'
	kill -HUP $!
	wait $!
	check_fails test -e /tmp/x.prom
}

run_tests "$@"
