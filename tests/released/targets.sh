#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What release 0.2.0 offered still works. tool/host/released.sh has all that needs no guest.
# machines: nehalem

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh
# shellcheck source=tests/released/survey-0.2.0.bash
. /tests/released/survey-0.2.0.bash

test_measuring() {
	still_holds targets.txt survey_targets
}

run_tests "$@"
