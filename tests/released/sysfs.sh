#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The names, encodings, formulas, files and parameters of the releases are all still there.
# machines: nehalem westmere skylake zen4

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh
# shellcheck source=tests/released/survey.bash
. /tests/released/survey.bash

# A later release's file has only the lines that it added.
test_nothing_is_gone_or_changed() {
	still_holds "sysfs-$MACHINE.txt" survey_sysfs
	mv now.txt sysfs.txt
	RELEASE=${RELEASE%/*}/0.2.0 still_holds "sysfs-$MACHINE.txt" cat sysfs.txt
}

run_tests "$@"
