#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf's own tests of what PMUs show in sysfs, with a metric defined as well.
#
# machines: nehalem
# timeout: 300

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

# passes PATTERN: this perf has a suite with such a name, and none of its tests fails.
passes() {
	local report suite

	suite=$(perf test list 2>&1 | sed -nE "s/^ *([0-9]+): ($1)$/\1/p")
	check_range "$suite" 1 1000
	echo 'faults_twice 1 events 2:1:2' >$PMU_DIR/derived/define
	report=$(perf test "$suite" 2>&1) || echo "exit status $?"
	echo "$report"
	check_match "$report" ': Ok$'
	check_fails grep FAILED <<<"$report"
}

test_every_event_parses() {
	passes 'Parse event definition strings'
}

test_formats_and_names() {
	passes 'Parse perf pmu format|Sysfs PMU tests'
}

run_tests "$@"
