#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The last test of every boot of the debug kernel.
# timeout: 600

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

# kmemleak reports an object once it is 5 s old and unchanged between two scans.
test_nothing_leaked() {
	local kmemleak=/sys/kernel/debug/kmemleak

	sleep 6
	echo scan >$kmemleak
	echo scan >$kmemleak
	check_empty "$(cat $kmemleak)"
}

run_tests "$@"
