#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A real kexec while perf counts and samples, and then a real crash. Each new
# kernel follows the same plan, so the case runs three times and ends once.
#
# machines: kdump
# slow: yes
# packages: kexec-tools
# kernel-image: yes
# modules: none
# timeout: 300

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

UNCORE=$PMU_DIR/nhm_uncore

# load_next_kernel --load|--load-panic STAGE
load_next_kernel() {
	find / -xdev | cpio -o -H newc >initrd
	kexec --kexec-syscall --no-checks "$1" /vmlinuz --initrd=initrd \
		--append="$(sed 's/ AFTER=.*//' /proc/cmdline) AFTER=$2"
}

# On each socket: a counter, a sampler half way to its overflow, the clock and a metric's two.
keep_perf_running() {
	perf record --no-buildid --no-bpf-event -a -o perf.data \
		-e nhm_uncore/l3_miss_any,period=1000/ -- \
		perf stat -a -e nhm_uncore/l3_hits_any/,nhm_uncore/clockticks/,derived_socket/mem_bytes/ \
		-- sh -c "emu uncore 0 9 3 1500; emu uncore 1 9 3 1500; $*"
	fail "the kernel is still running after: $*"
}

check_counts_and_samples() {
	perf record --no-buildid --no-bpf-event -a -o perf.data \
		-e nhm_uncore/l3_miss_any,period=100/ -- \
		perf stat -a -x, -o counts -e nhm_uncore/l3_miss_any/ -- emu uncore 0 9 3 1000
	check_match "$(<counts)" '^1000,.*,100.00'
	check_eq "$(perf script -i perf.data -F event | grep -c l3_miss_any)" 10
}

after_a_kexec() {
	emu uncore 0 9 3 1000
	emu uncore 1 9 3 1000
	check_eq "$(emu get uncore_pmis)" 2
	modprobe nhm_uncore
	check_empty "$(<"$UNCORE/foreign_counters")"
	check_counts_and_samples
}

after_a_crash() {
	modprobe nhm_uncore
	check_eq "$(wc -l <"$UNCORE/foreign_counters")" 10
	echo 0 >"$UNCORE/reclaim"
	echo 1 >"$UNCORE/reclaim"
	check_empty "$(<"$UNCORE/foreign_counters")"
	check_counts_and_samples
}

test_a_kexec_leaves_nothing_and_a_crash_can_be_cleared_up() {
	case ${AFTER:-} in
	'')
		modprobe nhm_uncore
		load_next_kernel --load kexec
		keep_perf_running kexec --exec
		;;
	kexec)
		after_a_kexec
		check_eq "$(klog_count 'unknown reason')" 0
		# The debug kernel has no crash dumps.
		[[ -e /sys/kernel/kexec_crash_size ]] || return 0
		load_next_kernel --load-panic crash
		# The crash kernel can start the other CPUs only from the first.
		keep_perf_running 'taskset -c 0 tee /proc/sysrq-trigger <<<c'
		;;
	crash) after_a_crash ;;
	esac
}

run_tests "$@"
