#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf's metrics for current CPUs. tool/import.sh compares their values with perf's.
# machines: icelake
# more-machines: sapphirerapids alderlake
# timeout: 600

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

test_what_import_wrote_can_be_defined_and_counted() {
	local name=tma_backend_bound

	[[ $(perf --version) == 'perf version 6.12'* ]] || skip 'this takes the metrics of perf 6.12'
	nhm-uncore import >perf.ini
	grep -xF 'threshold = tma_backend_bound > 0.2' perf.ini
	exits 0 nhm-uncore define --file perf.ini

	use_core "$MACHINE"
	per_thousand_cycles "${EVENTS[@]}"
	[[ $MACHINE != alderlake ]] || name=cpu_core/$name/
	exits 0 taskset -c 0 nhm-uncore stat -f csv -M tma_backend_bound -- spin 100
	within 0.6 "$(column value "$name")" 30 "$name"
}

run_tests "$@"
