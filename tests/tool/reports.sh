#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report and compare on the logs of real measurements. host/ has the tests of each.
# machines: nehalem

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/lib.sh"

test_memory_traffic() {
	cd /tmp
	emu rate 1 0x2c 0x01 10000000
	nhm-uncore mem -I 100 -n 5 -f csv -o before.csv
	emu rate 1 0x2c 0x01 5000000
	nhm-uncore mem -I 100 -n 8 -f json -o after.json

	exits 0 nhm-uncore report before.csv
	says '<h1>Socket 1 read the most from memory: 6(39|40)[.0-9]* MB/s \(mean over '
	exits 3 nhm-uncore compare before.csv after.json --fail-below mem_read_bandwidth=40
	says '^mem_read_bandwidth +socket 1 .* -(50\.0|49\.9).% .* beyond the spread'
	says '^mem_read_bytes +socket 1 .* Bytes/s +-(50\.0|49\.9).% .* beyond the spread'

	perf stat -x, -a --per-socket -I 100 -e derived_socket/mem_read_bytes/ -o perf.csv sleep 0.3
	exits 0 nhm-uncore report perf.csv
	says '<h1>Socket 1 read the most from memory: '
}

# The shell outlives its child, and so has the child's bytes in its total.
test_a_reader_that_exits() {
	local top

	cd /tmp
	nhm-uncore top -I 100 -f csv -o top.csv &
	top=$!
	wait_for test -s top.csv
	sh -c 'sh -c "exec reader backup -l 100000 -n 30" & until [ -e backup.done ]; do sleep 0.05; done
		kill $!; sleep 0.3'
	kill -TERM $top
	wait $top
	exits 0 nhm-uncore report top.csv
	says '<h1>pid:[0-9]+ \(backup\) read the most from DRAM: ~?192 MB</h1>'
	check_eq "$(grep -c '^<tr><th scope="row">pid.*192 MB</td>' <<<"$said")" 1
}

test_trees() {
	per_thousand_cycles 0x00c0:500 0x010e:1000 0x02c2:800 0x01a2:600 0x02a2:400
	nhm-uncore topdown -f json -o /tmp/topdown -- sh -c "$BUSY"
	exits 0 nhm-uncore report /tmp/topdown
	says '<h1>The largest part is back-end bound: ~(60\.0|59\.9)% of the issue slots</h1>'
	nhm-uncore cpi -f csv -o /tmp/cpi -- sh -c "$BUSY"
	exits 0 nhm-uncore report /tmp/cpi
	says '<h2>CPI stack</h2>'
	says '<h1>The largest part is back-end bound: .* cycles/instruction</h1>'
}

run_tests "$@"
