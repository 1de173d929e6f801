#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# status, load and unload, with each obstacle that a machine with the uncore can have.
# machines: nehalem

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

MODULES=/lib/modules/$(uname -r)

# Changes under /lib/modules and /etc would outlast the case.
private_copy() {
	# shellcheck disable=SC2064
	trap "umount $1" EXIT
	cp -a "$1" copy
	mount --bind copy "$1"
}

test_all_is_well() {
	exits 0 nhm-uncore status
	says '^CPU .*model 0x1a'
	says '^PMUs +derived derived_socket nhm_snapshot nhm_uncore$'
	shows 'Socket 0 designated CPU 0, 8 of 8 general counters available'
	shows 'Socket 1 designated CPU 2, 8 of 8 general counters available'
	shows 'Nothing stands in the way.'
}

test_counters_held_by_someone_else() {
	local msr

	emu poke 1 0x3c3 0x40012c
	exits 0 nhm-uncore status
	shows 'Warning: Someone else holds counters of socket 1: PERFEVTSEL3 (MSR 0x3c3 = 0x40012c).'
	says 'Socket 1 .* 7 of 8'
	says "^Remedy: .* echo 1 > $PMU_DIR/nhm_uncore/reclaim"
	check_eq "$(emu peek 1 0x3c3)" 0x40012c

	for msr in 0x3c{0..7}; do
		emu poke 0 "$msr" 0x40012c
	done
	exits 1 nhm-uncore status
	says '^Problem: Someone else holds counters of socket 0'
}

test_jobs() {
	local job

	exits 0 nhm-uncore status
	check_match "${said%%$'\n'*}" '^Works     stat mem topdown cpi sampling top profile why'
	for job in mem topdown cpi sampling profile why; do
		exits 0 nhm-uncore status $job
	done
	exits 0 as_tester nhm-uncore status cpi
	exits 1 as_tester nhm-uncore status mem
	says '^Remedy: .*CAP_PERFMON'
	exits 1 as_tester nhm-uncore status sampling
	rmmod nhm_uncore
	exits 0 nhm-uncore status topdown
	exits 1 nhm-uncore status mem
	says 'not loaded'
}

test_every_counter_pinned_by_others() {
	perf stat -a -e "$(printf 'nhm_uncore/event=3,umask=%d/D,' {1..8})r1:D,r2:D,r3:D,r4:D" \
		-o /dev/null -- sleep 100 &
	sleep 2
	exits 0 nhm-uncore status
	says 'Socket 0 .* 0 of 8'
	shows 'Warning: Other programs have pinned every counter of socket 1.'
	shows 'Warning: Other programs have pinned every core counter on 4 of 4 CPUs.'
	says '^Does not  mem topdown cpi sampling'
	exits 1 nhm-uncore status mem
	says 'others hold every counter of socket'
}

# Debian's default, at which CAP_PERFMON is not enough.
test_rights_above_upstreams_levels() {
	echo 3 >/proc/sys/kernel/perf_event_paranoid
	! as_tester nhm-uncore status stat || skip 'this kernel has no level 3'
	exits 1 as_tester nhm-uncore status
	says '^Remedy: .*CAP_SYS_ADMIN'
	never_says CAP_PERFMON
	exits 0 as_tester --inh-caps=+sys_admin --ambient-caps=+sys_admin nhm-uncore status mem
}

test_rights() {
	exits 1 as_tester nhm-uncore status
	says '^Problem: kernel.perf_event_paranoid is 2'
	exits 1 as_tester nhm-uncore mem -- true
	says 'permission denied'
	exits 1 as_tester nhm-uncore unload
	says 'only root'
	exits 1 as_tester nhm-uncore selftest uncore
	says 'only root'
	echo 0 >/proc/sys/kernel/perf_event_paranoid
	exits 0 as_tester nhm-uncore status
}

test_unload_and_load() {
	exits 1 nhm-uncore stat -e mem_bytes -- nhm-uncore unload
	says 'a program has one of its events open'
	nhm-uncore unload
	check_fails test -e /sys/module/nhm_uncore
	exits 1 nhm-uncore status
	shows 'Problem: The module is not loaded.'
	exits 1 nhm-uncore mem
	says 'not loaded'
	exits 1 as_tester nhm-uncore load
	says 'only root'

	nhm-uncore load max_sample_rate=1234
	check_eq "$(</sys/module/nhm_uncore/parameters/max_sample_rate)" 1234
	exits 0 nhm-uncore load
	exits 1 nhm-uncore load max_sample_rate=1
}

test_not_built_for_this_kernel() {
	rmmod nhm_uncore
	private_copy "$MODULES"
	sed -i "s/vermagic=./vermagic=0/" "$MODULES/extra/nhm_uncore.ko"
	exits 1 nhm-uncore status
	says '^Problem: The module was built for kernel 0'

	rm "$MODULES/extra/nhm_uncore.ko"
	exits 1 nhm-uncore load
	says "^Problem: The headers of kernel $(uname -r | sed 's/+/./g') are missing"
	says '^Problem: The module is not built for this kernel'

	mkdir "$MODULES/build"
	touch "$MODULES/build/Makefile"
	exits 1 nhm-uncore status
	says 'dkms autoinstall'
	never_says headers
}

# Debian's signature of another module is one that the kernel rejects on ours.
test_signature_rejected() {
	local signed=$MODULES/extra/msr.ko length

	grep -q '~Module signature appended~' "$signed" || skip 'this kernel signs no modules'
	rmmod nhm_uncore
	private_copy "$MODULES"
	length=$(tail -c 32 "$signed" | od -An -N4 -tu4 --endian=big)
	tail -c $((length + 40)) "$signed" >>"$MODULES/extra/nhm_uncore.ko"
	exits 1 nhm-uncore load
	says "^Problem: The kernel rejects the module's signature"
	says '^Remedy: .*mokutil'
}

# The real setting cannot be turned off again.
test_signatures_enforced() {
	local setting=/sys/module/module/parameters/sig_enforce

	[[ -e $setting ]] || skip 'this kernel checks no signatures'
	rmmod nhm_uncore
	echo Y >yes
	exits 1 unshare -m sh -c "mount --bind yes $setting; nhm-uncore status"
	says '^Problem: The kernel accepts only signed modules'
}

test_metric_files_are_defined_at_load() {
	private_copy /etc/nhm-uncore/metrics.d
	cp /usr/share/doc/nhm-uncore/examples/ipc.ini /etc/nhm-uncore/metrics.d
	exits 0 nhm-uncore status
	says '^Warning: The metrics of .*/ipc.ini are not defined'
	nhm-uncore unload
	nhm-uncore load
	check_eq "$(<"$PMU_DIR/derived/formulas/ipc_cycles")" 'ipc_cycles 1 cycles 1:0:0x0'
	exits 0 nhm-uncore status
	never_says Warning
}

run_tests "$@"
