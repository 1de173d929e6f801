#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A machine without a core PMU.
# machines: no-pmu
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

test_without_counters_there_is_one_fact() {
	local command fact

	fact=$(nhm-uncore status topdown | sed -n '1s/.*would not work: //p') || true
	for command in topdown cpi why; do
		exits 1 nhm-uncore "$command" -- touch ran
		check_eq "$said" "nhm-uncore: $fact"
	done
	check_fails test -e ran

	exits 0 nhm-uncore top -n 1 -I 50 -f table
	check_eq "$(grep '^nhm-uncore: ' <<<"$said" | sed 's/: this .* no hardware counters.*,/:/')" \
		'nhm-uncore: note: so the rows show only CPU time'
	shows 'PID NAME CPU'
}

run_tests "$@"
