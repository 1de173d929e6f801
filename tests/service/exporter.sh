#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The exporter's two processes, started by hand. packages/server has them under systemd.
# machines: nehalem
# packages: libmicrohttpd12t64
# build-packages: libmicrohttpd-dev

# shellcheck source=tests/service/lib.sh
. /tests/service/lib.sh

start() {
	use_loopback
	nhm-uncore-exporter collect "$@" &
	collector=$!
	nhm-uncore-exporter serve &
	listener=$!
	await "$SOCKETS_UP" 1
}

# run_in CGROUP INSTRUCTIONS
run_in() (
	taskset -pc 3 $BASHPID >/dev/null
	echo $BASHPID >"/sys/fs/cgroup/$1/cgroup.procs"
	exec emu core 0x2c2 "$2"
)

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
	await "$READ_BYTES" 0
	emu uncore 1 0x2c 1 5
	await "$READ_BYTES" 320

	kill $collector
	wait $collector
	check_eq "$(status_of 'GET /metrics HTTP/1.0\r\n\r\n')" 503
}

test_cgroups_and_sockets_come_and_go() {
	local web='nhm_uncore_event_total{event="r2c2",target="cgroup:pods/web"}'
	local odd='nhm_uncore_event_total{event="r2c2",target="cgroup:pods/a\\x2d\"b"}'

	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir -p /sys/fs/cgroup/pods/{web,com\,ma}
	echo 0 | tee /sys/devices/system/cpu/cpu{2,3}/online >/dev/null
	start --events mem_read_bytes --cgroups 'pods/*, /sys/fs/cgroup/pods/web/' --cgroup-events r2c2
	await "$web" 0
	await nhm_uncore_collector_cgroups_left_out 1
	echo 1 | tee /sys/devices/system/cpu/cpu{2,3}/online >/dev/null
	await "$READ_BYTES" 0
	await "$web" 0

	run_in pods/web 700
	mkdir '/sys/fs/cgroup/pods/a\x2d"b'
	await "$odd" 0
	run_in 'pods/a\x2d"b' 30
	await "$odd" 30
	await "$web" 700
	check_eq "$(grep . <<<"$page" | sed '/^#/!s/ [^ ]*$//' | sort | uniq -d)" ''

	rmdir /sys/fs/cgroup/pods/web
	mkdir /sys/fs/cgroup/pods/web
	await "$web" 0
	rmdir /sys/fs/cgroup/pods/web
	await "$web" gone
	echo 0 | tee /sys/devices/system/cpu/cpu{2,3}/online >/dev/null
	await 'nhm_uncore_counted_ratio{event="mem_read_bytes",socket="1",unit="Bytes"}' 0
	sleep 3
	await "$odd" 30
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
	sleep 32
	check_eq "$(status_of 'GET /metrics HTTP/1.0\r\n\r\n')" 503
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
	refused 2 'expected an address' serve --listen 9739
	refused 1 'cannot write /none/x.prom' collect --textfile /none/x.prom

	nhm-uncore-exporter collect --events mem_byts --textfile /tmp/x.prom 2>/tmp/log &
	sleep 3
	PATIENCE=30 wait_for test -s /tmp/log
	refused 1 'another collector' collect
	check_match "$(</tmp/log)" "did you mean.*mem_bytes"
	check_match "$(</tmp/x.prom)" '^nhm_uncore_collector_up\{target="sockets"\} 0$'
	kill $!
	wait $!
	check_fails test -e /tmp/x.prom
}

run_tests "$@"
