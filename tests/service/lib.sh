# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the tests of nhm-uncore-exporter, in a guest.

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

PORT=9739
ROOT=/sys/fs/cgroup
# shellcheck disable=SC2034
READ_BYTES='nhm_uncore_event_total{event="mem_read_bytes",socket="1",unit="Bytes"}'
# shellcheck disable=SC2034
SOCKETS_UP='nhm_uncore_collector_up{target="sockets"}'

use_loopback() {
	[[ -e /proc/net/tcp ]] || skip 'this kernel has no TCP'
	ip link set lo up
}

# request TEXT: print the whole answer to it.
request() (
	trap '' PIPE
	exec 3<>/dev/tcp/127.0.0.1/$PORT
	printf '%b' "$1" >&3 || true
	cat <&3 || true
)

# status_of TEXT: the status code of the answer.
status_of() {
	local answer

	answer=$(request "$1" 2>/dev/null)
	echo "${answer:9:3}"
}

scrape() {
	local answer

	answer=$(request 'GET /metrics HTTP/1.0\r\n\r\n' 2>/dev/null) || true
	echo "${answer#*$'\r\n\r\n'}"
}

# await SERIES [VALUE]: until a scrape has it, or with the value "gone" lacks it. Sets $page.
await() {
	local try

	for ((try = 0; try < 60; try++)); do
		page=$'\n'$(scrape)$'\n'
		if [[ ${2-} == gone ]]; then
			[[ $page == *$'\n'"$1 "* || $page != *nhm_uncore_module_loaded* ]] || return 0
		else
			[[ $page != *$'\n'"$1 ${2:+$2$'\n'}"* ]] || return 0
		fi
		sleep 0.5
	done
	fail "never '$*'; the last page was:$page"
}

# value_of SERIES: on $page.
value_of() {
	local rest=${page#*$'\n'"$1 "}

	echo "${rest%%$'\n'*}"
}

# status_field PID FIELD
status_field() {
	awk -v field="$2:" '$1 == field { print $2 }' "/proc/$1/status"
}

# start OPTION...: both processes, by hand. Sets $collector and $listener.
# shellcheck disable=SC2034
start() {
	use_loopback
	nhm-uncore-exporter collect "$@" &
	collector=$!
	nhm-uncore-exporter serve &
	listener=$!
	await "$SOCKETS_UP" 1
}

check_fully_counted() {
	check_empty "$(grep '^nhm_uncore_counted_ratio.* 0' <<<"$page" || true)"
}

# make_cgroups PATH...
make_cgroups() {
	echo +pids >$ROOT/cgroup.subtree_control
	mkdir -p "${@/#/$ROOT/}"
}

# uops CGROUP: the series of the event that run_in makes.
uops() {
	echo "nhm_uncore_event_total{event=\"r2c2\",target=\"cgroup:$1\"}"
}

# run_in CGROUP UOPS [CPU]
run_in() (
	taskset -pc "${3:-3}" $BASHPID >/dev/null
	echo $BASHPID >"$ROOT/$1/cgroup.procs"
	exec emu core 0x2c2 "$2"
)
