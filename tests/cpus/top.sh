#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top on Arm, where no core event names DRAM. hybrid.sh has it on two types of core.
# machines: neoverse

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

test_the_other_columns_work() {
	use_core neoverse
	per_thousand_cycles "${EVENTS[@]}"
	use_driver scf
	exits 1 nhm-uncore stat -M task_dram_bytes -- true
	says task_dram_bytes
	taskset -c 1 spin 600 &
	exits 0 nhm-uncore top -n 1 -I 300 -f table
	says 'no DRAM column: this machine cannot count task_dram_bytes'
	says '^Socket 1 +~0\.0 MB/s read'
	says "^ *$! +spin +~?1\.00 +[0-9]+% +~?36% retiring"
}

run_tests "$@"
