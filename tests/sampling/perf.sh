#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Sampling with stock perf.
#
# machines: nehalem
# slow: yes
# watchdog: 0 1

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

record() {
	echo 1 >/proc/sys/kernel/unknown_nmi_panic
	perf record --no-buildid --no-bpf-event -o perf.data "$@" 2>record.log
}

test_record_gets_every_period_on_the_designated_cpus() {
	echo 1000000 >/sys/module/nhm_uncore/parameters/max_sample_rate
	record -vv -a -g -e nhm_uncore/l3_miss_any/ -c 100000 -- \
		sh -c 'sleep 0.1; emu uncore 0 9 3 30000000; emu uncore 1 9 3 5000000'
	check_eq "$(perf report -i perf.data --stdio -q --no-children -g none -F sample,cpu |
		sort -rn | xargs)" '300 000 50 002'
	# A refusal of exclude_guest would have made perf drop features.
	check_fails grep -E 'switching off (mmap2|clockid|exclude_guest)' record.log
}

test_group_reads_at_a_frequency() {
	local samples

	emu rate 0 9 3 10000000
	record -C 0 -F 1000 -e '{nhm_uncore/l3_miss_any/,nhm_uncore/clockticks/}:S' -- sleep 0.3
	samples=$(perf script -i perf.data -F event)
	check_range "$(grep -c l3_miss_any <<<"$samples")" 280 500
	check_range "$(grep -c clockticks <<<"$samples")" 280 500
}

test_report_finds_each_cpus_loop_in_snapshots() {
	local report cpu

	record -a -e nhm_snapshot/tick/ -c 4000000 -- pinned_loops 300
	report=$(perf report -i perf.data --stdio -F sample,cpu,sym 2>/dev/null | grep loop_on_cpu)
	check_eq "$(wc -l <<<"$report")" 4
	for cpu in 0 1 2 3; do
		check_about "$(awk "\$2 == $cpu && /loop_on_cpu$cpu/ { print \$1 }" <<<"$report")" \
			100 152
	done
}

test_record_takes_a_snapshot_each_n_memory_reads() {
	echo 1000000 >/sys/module/nhm_uncore/parameters/max_sample_rate
	record -a -e nhm_snapshot/event=0x2c,umask=7/ -c 100000 -- \
		sh -c 'sleep 0.1; emu uncore 0 0x2c 1 3000000; emu uncore 1 0x2c 4 500000'
	check_eq "$(perf report -i perf.data --stdio -q -F cpu,sample | sort | xargs)" \
		'000 30 001 30 002 5 003 5'
	check_eq "$(ls $PMU_DIR/nhm_snapshot/events)" tick
}

run_tests "$@"
