#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel sees each machine as its row in the table describes it.
#
# machines: nehalem smt sparse swapped one-node zen4
# modules: none

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

# The socket, core id and node of each CPU.
declare -A LAYOUT=(
	[nehalem]='0,0,0 0,1,0 1,0,1 1,1,1'
	[smt]='0,0,0 0,0,0 0,1,0 0,1,0 1,0,1 1,0,1 1,1,1 1,1,1'
	[sparse]='0,0,0 0,1,0 0,2,0 0,8,0 0,9,0 0,10,0'
	[swapped]='1,0,1 0,0,0 0,1,0 1,1,1'
	[one-node]='0,0,0 0,1,0 1,0,0 1,1,0'
	[zen4]='0,0,0 0,1,0'
)

test_layout() {
	local cpu node layout=()

	for cpu in /sys/devices/system/cpu/cpu?; do
		node=$(echo "$cpu"/node?)
		layout+=("$(<"$cpu/topology/physical_package_id"),$(<"$cpu/topology/core_id"),${node: -1}")
	done
	check_eq "${layout[*]}" "${LAYOUT[$MACHINE]}"
}

run_tests "$@"
