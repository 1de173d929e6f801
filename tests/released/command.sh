#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The options, exit statuses, output fields, and metric files of release 0.1.0 still work.
# machines: nehalem

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh
# shellcheck source=tests/released/survey.bash
. /tests/released/survey.bash

test_measuring() {
	still_holds measuring.txt survey_measuring
}

test_managing() {
	still_holds managing.txt survey_managing
}

run_tests "$@"
