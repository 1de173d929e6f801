#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A guest whose hypervisor passes on no counters.
# machines: no-pmu
# modules: none

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

test_the_kernel_finds_no_core_pmu() {
	check_fails test -e "$PMU_DIR/cpu"
	check_match "$(perf stat -e cycles,page-faults true 2>&1)" '<not supported> +cycles'
}

run_tests "$@"
