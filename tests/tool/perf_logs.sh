#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report on what this kernel's perf writes by default. host/perf_logs.sh has the rest.
# machines: sapphirerapids alderlake
# modules: none
# every-kernel: yes

# shellcheck source=tests/tool/perf_checks.sh
. "${BASH_SOURCE[0]%/*}/perf_checks.sh"

test_default_output() {
	local -A options=([txt]=--big-num [csv]='-x,' [json]=-j)
	local syntax

	cd /tmp
	per_thousand_cycles 0xc0:1500 0x2c2:2400 0x19c:1320 0x10ad:120 0x2a4:1800 0x600019c:140 \
		0x8a4:450 0x10a4:900 0x1c2:336 0xc2:1500 0x71:1250 0x74:2000 0x73:250
	[[ $(perf stat -h 2>&1) == *--json* ]] || unset 'options[json]'
	for syntax in "${!options[@]}"; do
		taskset -c 0 perf stat "${options[$syntax]}" -o "default.$syntax" -- \
			sh -c 'spin 20; taskset -c 3 spin 10'
		check_default "default.$syntax"
	done
	taskset -c 0 perf stat -x, -I 100 -o intervals.csv -- \
		sh -c 'spin 120; sleep 0.25; taskset -c 3 spin 30'
	check_intervals intervals.csv

	# perf 5.10 has no TopDown for these CPUs.
	grep -qi retiring default.csv || return 0
	taskset -c 0 perf stat -x, --topdown -o topdown.csv -- spin 20
	has_topdown topdown.csv
	! grep -q tma_ default.csv || [[ $MACHINE != alderlake ]] || says 'largest part of cpu_core'
}

run_tests "$@"
