#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian's PAPI, unchanged, counts through the name that as_uncore=1 adds.
# machines: nehalem
# modules: none
# packages: libbpf1 papi-tools

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

READS=nhm_unc::UNC_QMC_NORMAL_READS:ANY:cpu=2
WRITES=nhm_unc::UNC_QMC_WRITES:FULL_ANY:cpu=2

papi_line() {
	nhm-uncore status | grep ^PAPI
}

# It measures a loop of its own, so it is stopped for the traffic once it has enabled both events for good.
# Before that it enables the first alone and then both, to try them as they are added.
test_counts_exactly() {
	local ioctls=/sys/kernel/tracing/events/syscalls/sys_enter_ioctl

	[[ -d $ioctls ]] || skip 'this kernel cannot trace system calls'
	modprobe nhm_uncore as_uncore=1
	echo 'cmd == 0x2400' >$ioctls/filter
	echo 1 >$ioctls/enable
	taskset -pc 0 $$ >/dev/null
	taskset -c 3 papi_command_line $READS $WRITES >/tmp/output &
	timeout 20 head -n 5 /sys/kernel/tracing/trace_pipe >/dev/null || true
	kill -STOP $!
	echo 0 | tee $ioctls/{enable,filter} >/dev/null
	emu uncore 1 0x2c 1 12345
	emu uncore 1 0x2f 2 678
	emu uncore 0 0x2c 1 999
	kill -CONT $!
	wait $!
	check_match "$(</tmp/output)" "^$READS\s*:\s*12345\s*$"
	check_match "$(</tmp/output)" "^$WRITES\s*:\s*678\s*$"
}

test_status_explains_the_choice() {
	modprobe nhm_uncore
	check_match "$(papi_line)" 'finds no PMU .* as_uncore=1'
	rmmod nhm_uncore
	modprobe nhm_uncore as_uncore=1
	check_match "$(papi_line)" 'uses nhm_uncore'
	modprobe intel_uncore
	check_match "$(papi_line)" 'uses intel_uncore.* unload that$'
}

run_tests "$@"
