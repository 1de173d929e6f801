#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The core events behind the built-in metrics, against perf's own event files.
#
# machines: nehalem clarkdale sandybridge skylake-smt zen4 zen5

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

# op_uops_issued_any is perf's uops_issued.any.
vendor_name() {
	local units='cpu_clk_unhalted|uops_issued|uops_retired|resource_stalls|int_misc'

	units+='|idq_uops_not_delivered|de_src_op_disp|de_no_dispatch_per_slot'
	sed -E "s/^op_//; s/^($units)_/\\1./; s/\\.thread/.thread_p/" <<<"$1"
}

test_operands_match_the_vendors_events() {
	local file name config formula term known=' '

	perf list --raw-dump pmu | grep -qiE 'uops_issued\.any|de_src_op_disp\.' ||
		skip "this perf has no event files for this CPU"
	for file in "$PMU_DIR"/derived/events/op_*; do
		[[ $(<"$file") == *pmu=4* ]] || continue
		name=$(vendor_name "${file##*/}")
		# Nehalem's files have no name for cycles with the any-thread bit.
		if [[ $name == *thread_p_any && $MACHINE =~ nehalem|clarkdale ]]; then
			check_eq "$(<"$file")" operand=1,pmu=4,event=0x20003c
			continue
		fi
		perf stat -vv -e "$name" true 2>attr || fail "perf does not know $name"
		config=$(awk '$1 == "config" { print $2; exit }' attr)
		check_eq "$name $(<"$file")" "$name operand=1,pmu=4,event=$config"
		known+="4:$config "
	done

	for file in "$PMU_DIR"/derived/formulas/*; do
		read -ra formula <"$file"
		for term in "${formula[@]:3}"; do
			check_match "$known" " ${term#*:} "
		done
	done
}

run_tests "$@"
