#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# mem and stat over known traffic.
# machines: nehalem

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

# A million lines are 64 MB.
BURST='emu uncore 1 0x2c 1 1000000; emu uncore 1 0x2c 4 2000000; emu uncore 0 0x2f 2 500000
	emu uncore 1 0x20 0x10 300; emu uncore 1 0x20 0x04 100
	emu uncore 1 0x08 1 900; emu uncore 1 0x09 1 100'

# cells TIME SOCKET COLUMN...: from mem's plain table in $said.
cells() {
	awk -v time="$1" -v socket="$2" -v names="${*:3}" '
		$1 == "TIME" { for (i = 1; i <= NF; i++) column[$i] = i }
		$1 ~ "^" time && $2 == socket {
			n = split(names, name)
			for (i = 1; i <= n; i++) printf "%s%s", $column[name[i]], i < n ? " " : "\n"
		}' <<<"$said"
}

steady_traffic() {
	emu rate 1 0x2c 1 1000000
	emu rate 1 0x2c 2 2000000
	emu rate 1 0x2f 4 500000
	emu rate 1 0x20 0x10 300000
	emu rate 1 0x20 0x04 100000
	emu rate 1 0x08 1 900000
	emu rate 1 0x09 1 100000
}

test_totals_are_exact() {
	exits 0 nhm-uncore mem --no-channels -- sh -c "$BURST"
	check_eq "$(cells total 0 READ_MB WRITE_MB REMOTE% LLC_MISS%)" '0.0 32.0 n/a n/a'
	check_eq "$(cells total 1 READ_MB WRITE_MB REMOTE% LLC_MISS%)" '192.0 0.0 25.0 10.0'
	exits 3 nhm-uncore mem -- sh -c "$BURST; exit 3"
	check_eq "$(cells total 1 READ_MB WRITE_MB)" '192.0 0.0'
	never_says $'\033'
}

test_rates_and_channels() {
	local pair

	steady_traffic
	exits 0 nhm-uncore mem -I 500 -n 2
	for pair in READ_MB/s=192 WRITE_MB/s=32 CH0_READ=64 CH1_READ=128 CH2_WRITE=32 \
		REMOTE%=~25 LLC_MISS%=~10; do
		near "$(cells 1.0 1 "${pair%=*}")" "${pair#*=}"
	done
	near "$(cells total 1 READ_MB)" 192
	check_eq "$(cells total 1 CH2_READ CH0_WRITE CH1_WRITE)" '0.0 0.0 0.0'
	says '^~ '
	says '^mem_remote_read_share.*: more events than counters'
	check_eq "$(awk '!/^[~n]|: / { print length }' <<<"$said" | sort -u | wc -l)" 1
}

test_what_was_not_counted_is_missing() {
	local msr

	steady_traffic
	for msr in 0x3c{0..7}; do
		emu poke 0 "$msr" 0x400101
	done
	exits 0 nhm-uncore mem -I 300 -n 1
	check_eq "$(cells total 0 READ_MB/s WRITE_MB CH0_READ REMOTE%)" 'n/a n/a n/a n/a'
	says '^n/a '
	exits 0 nhm-uncore stat -f csv -e l3_miss_any -- true
	says ',total,0,l3_miss_any,,events,missing,0.0000,'
	exits 0 nhm-uncore stat -f json -e l3_miss_any -- true
	says '"socket": 0,.*"value": null,.*"quality": "missing"'
	exits 0 nhm-uncore stat -f prometheus -e l3_miss_any -- true
	never_says '_total.*socket="0"'
	shows 'nhm_uncore_counted_ratio{event="l3_miss_any",socket="0",unit="events"} 0'
}

# As on a CPU without this uncore, where the two metrics would be the user's own.
test_metrics_stand_in_for_the_uncore() {
	mkdir pmus
	ln -s /sys/devices/derived_socket pmus
	exits 0 unshare -m sh -c "mount --bind pmus $PMU_DIR; nhm-uncore mem -- sh -c '$BURST'"
	check_eq "$(cells total 1 READ_MB WRITE_MB)" '192.0 0.0'
	never_says 'REMOTE%'
}

test_interrupt_prints_totals() {
	nhm-uncore mem -I 100 >out &
	wait_for test -s out
	emu uncore 0 0x2c 1 1000000
	kill -INT $!
	wait $!
	said=$(<out)
	check_eq "$(cells total 0 READ_MB)" 64.0
}

test_bars_on_a_terminal() {
	export TERM=xterm LC_ALL=C.UTF-8
	steady_traffic
	exits 0 script -qec 'nhm-uncore mem -I 100 -n 2' /dev/null
	says $'^socket 1 .*\033\\[32m███▌'
	says $'\033\\[[0-9]+A'
	NO_COLOR=1 exits 0 script -qec 'nhm-uncore mem -I 100 -n 1' /dev/null
	says '^socket 1 .* ███▌'
	never_says $'\033\\[[0-9;]*m'
	LC_ALL=C exits 0 script -qec 'nhm-uncore mem -I 100 -n 1' /dev/null
	says '^socket 1 .*#### '
}

test_stat_formats() {
	local events='nhm_uncore/event=0x2c,umask=4/,mem_bytes,r10e' work="$BURST; emu core 0x10e 77"

	exits 0 nhm-uncore stat -e "$events" -- sh -c "$work"
	shows 'total 1 2000000 events 100.0% nhm_uncore/event=0x2c,umask=4/'
	shows 'total 0 32000000 Bytes 100.0% mem_bytes'
	shows 'total task 77 events 100.0% r10e'
	exits 0 nhm-uncore stat -f csv -a -e "$events" -- taskset -c 3 sh -c "$work"
	says ',total,1,"nhm_uncore/event=0x2c,umask=4/",2000000,,exact,1.0000,'
	says ',total,0,r10e,0,,exact,'
	says ',total,1,r10e,77,,exact,'
	exits 0 nhm-uncore stat -f json -e mem_bytes -- sh -c "$BURST"
	says '^\{.*"socket": 1,"event": "mem_bytes","value": 192000000,"unit": "Bytes",.*\}$'
	nhm-uncore stat -f prometheus -I 20 -o m.prom -e mem_bytes -- sh -c "$BURST; sleep 0.1; $BURST"
	exits 0 cat m.prom
	shows 'nhm_uncore_event_total{event="mem_bytes",socket="1",unit="Bytes"} 384000000'
}

test_stat_marks_multiplexing() {
	steady_traffic
	exits 0 nhm-uncore stat -I 1000 -n 1 \
		-e "l3_miss_any$(printf ',nhm_uncore/event=3,umask=%d/' {1..11})"
	near "$(awk '$1 == "total" && $2 == 1 && /l3_miss/ { print $3 }' <<<"$said")" '~100000'
	says '^ +total +1 .* 6[0-9]\.[0-9]% +l3_miss_any'
}

test_stat_outlives_a_socket() {
	local cpus=(/sys/devices/system/cpu/cpu{2,3}/online)

	nhm-uncore stat -f csv -I 100 -e l3_miss_any,l3_misses >out &
	wait_for test -s out
	echo 0 | tee "${cpus[@]}"
	wait_for grep -q ',1,l3_miss_any,,events,missing' out
	echo 1 | tee "${cpus[@]}"
	sleep 1.3
	emu uncore 1 0x09 1 42
	wait_for grep -q ',interval,1,l3_miss_any,42,events,exact' out
	kill $!
	wait $!
	check_match "$(<out)" ',total,1,l3_misses,[0-9]+,events,partial'
	check_match "$(<out)" ',interval,1,l3_misses,42,events,exact'
	check_match "$(<out)" ',total,1,l3_miss_any,[0-9]+,events,partial'
}

test_stat_shows_a_takeover_as_missing() {
	local n

	nhm-uncore stat -f csv -I 100 -e l3_miss_any >out &
	wait_for test -s out
	emu uncore 1 0x09 1 42
	wait_for grep -q ',interval,1,l3_miss_any,42,events,exact' out
	for n in {0..7}; do
		emu poke 1 $((0x3c0 + n)) 0x400101
		emu poke 1 $((0x3b0 + n)) 999999
	done
	wait_for grep -q ',1,l3_miss_any,,events,missing' out
	kill $!
	wait $!
	check_match "$(<out)" ',total,1,l3_miss_any,[0-9]{2,3},events,partial'
	check_match "$(<out)" ',total,0,l3_miss_any,0,events,exact'
}

test_stat_memory_stays_flat() {
	local format before pids=()

	for format in table csv json prometheus; do
		nhm-uncore stat -f "$format" -I 10 -o "$format" -e l3_miss_any &
		pids+=("/proc/$!/status")
	done
	sleep 0.5
	before=$(grep -E '^(RssAnon|VmData|FDSize)' "${pids[@]}")
	sleep 2
	check_eq "$(grep -E '^(RssAnon|VmData|FDSize)' "${pids[@]}")" "$before"
	check_range "$(wc -l <csv)" 300 1000
}

run_tests "$@"
