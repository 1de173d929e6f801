#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The udev rule, under the real udev.
# machines: nehalem
# modules: none
# packages: udev libsystemd-shared

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

test_rule_defines_metric_files() {
	local formulas=$PMU_DIR/derived_socket/formulas

	# With Debian's other rules, udev would load modules of its own accord.
	mkdir rules metrics
	cp /usr/lib/udev/rules.d/60-nhm-uncore.rules rules
	trap 'umount /usr/lib/udev/rules.d /etc/nhm-uncore/metrics.d' EXIT
	mount --bind rules /usr/lib/udev/rules.d
	mount --bind metrics /etc/nhm-uncore/metrics.d
	printf '[ours]\nexpr = 2 * l3_miss_any\n' >metrics/ours.ini
	printf '[late]\nexpr = uncore/clockticks/\n' >metrics/late.ini

	/usr/lib/systemd/systemd-udevd --daemon --resolve-names=never
	modprobe nhm_uncore
	wait_for test -e "$formulas/ours"
	check_eq "$(<"$formulas/ours")" "ours 1 events 2:$(<"$PMU_DIR/nhm_uncore/type"):0x309"
	check_fails test -e "$formulas/late"

	modprobe intel_uncore
	wait_for test -e "$formulas/late"
	udevadm settle
	udevadm control --exit
}

run_tests "$@"
