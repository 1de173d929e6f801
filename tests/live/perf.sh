#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stock perf while the designated CPU goes offline and returns.
#
# machines: nehalem

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

# 1,000 L3 misses on socket 1 after each of four moves.
# shellcheck disable=SC2016
BOUNCE='sleep 0.1
for cpu in 2 3 2 3; do
	echo 0 >/sys/devices/system/cpu/cpu$cpu/online
	emu uncore 1 9 3 1000
	echo 1 >/sys/devices/system/cpu/cpu$cpu/online
done'

test_stat_is_exact() {
	perf stat -a -x, -o counts -e nhm_uncore/l3_miss_any/ sh -c "$BOUNCE"
	check_match "$(<counts)" '^4000,.*,100.00'
}

test_a_recording_still_parses() {
	perf record --no-buildid --no-bpf-event -a -o perf.data -e cycles/period=5000000/ \
		-e nhm_uncore/l3_miss_any,period=100/ -- sh -c "$BOUNCE"
	perf script -i perf.data -F event >events
	check_eq "$(grep -c l3_miss_any events)" 40
}

run_tests "$@"
