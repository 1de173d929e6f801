#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stock perf over a socket of several dies, or of CPUs that have no die id.
#
# machines: cascadelake-ap neoverse

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

test_a_socket_is_counted_once_however_many_cpus_are_named() {
	local options pmu=uncore_imc_0 cpus=0-3

	if on_x86; then
		use_driver skx
	else
		use_driver hnf
		pmu=arm_cmn_0 cpus=0-1
	fi
	echo "m 1 x @0 1:$(<"$PMU_DIR/$pmu/type"):7" >"$PMU_DIR/derived_socket/define"
	add $pmu 0 7 1000
	for options in "-C $cpus" '-C 1'; do
		# shellcheck disable=SC2086
		exits 0 perf stat $options -x, -e derived_socket/m/ sh -c "$WORK"
		says '(^|,)1000,x,derived_socket/m/,[0-9]+,100.00,'
	done
}

run_tests "$@"
