#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# define, undefine and list, against the module.
# machines: nehalem power7 power10
# smoke: yes

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

formulas() {
	cat "$PMU_DIR"/derived*/formulas/*
}

x86_test_core_metric_counts_in_perf() {
	exits 0 nhm-uncore define --unit uops Unretired 'UOPS_ISSUED.ANY - uops_retired:retire_slots'
	check_eq "$said" derived/unretired/
	exits 0 perf stat -x, -e derived/unretired/ -- emu core 0x10e 5000 0x2c2 3800
	says '^1200,uops,'
	nhm-uncore undefine UNRETIRED
	check_fails test -e "$PMU_DIR/derived/events/unretired"
}

x86_test_socket_metric_counts() {
	exits 0 nhm-uncore define -u Bytes extra 'mem_bytes - 64 * UNC_QMC_WRITES.FULL.CH0'
	check_eq "$said" derived_socket/extra/
	exits 0 nhm-uncore stat -e extra -- sh -c 'emu uncore 1 0x2c 1 30; emu uncore 1 0x2f 2 2;
		emu uncore 1 0x2f 1 500'
	shows 'total 0 0 Bytes 100.0% extra'
	shows 'total 1 2048 Bytes 100.0% extra'
}

test_again_and_replace() {
	nhm-uncore define m cs
	nhm-uncore define m context-switches
	exits 1 nhm-uncore define m faults
	says 'exists with another formula'
	exits 1 as_tester nhm-uncore define n cs
	says 'only root'
	on_x86 || return 0
	exits 0 nhm-uncore define --replace m l3_miss_any
	check_eq "$(cd "$PMU_DIR" && echo derived*/formulas/m)" derived_socket/formulas/m

	exits 1 nhm-uncore define --replace td_slots cs
	says 'built in'
	exits 1 nhm-uncore undefine td_slot
	says "did you mean 'td_slots'"
}

# Only the kernel knows that the last metric is bad, after it has taken the others.
test_bad_file_changes_nothing() {
	local before

	nhm-uncore define old cs
	before=$(formulas)
	printf '[%s]\nexpr = %s\n' new faults old migrations bad software/config=999/ >m.ini
	exits 1 nhm-uncore define --replace --file m.ini
	says "m.ini:5:2: cannot define 'bad'"
	check_eq "$(formulas)" "$before"
}

x86_test_dry_run_refuses_what_the_kernel_would() {
	local words

	nhm-uncore define old cs
	for words in 'm software/config=999/' 'old faults' '--replace td_slots cs' '-s 1e-100 m cs' \
		'm nhm_uncore/event=0xff,cmask=1/'; do
		# shellcheck disable=SC2086
		{
			exits 1 nhm-uncore define --dry-run $words
			exits 1 nhm-uncore define $words
		}
	done
}

x86_test_list() {
	check_eq "$(nhm-uncore list UNC_L3_MISS.ANY | sed 2d)" \
		$'nhm_uncore/l3_miss_any/  [events]\n    event=0x09,umask=0x03'
	exits 0 nhm-uncore list 'derived*/*_bad_spec/'
	shows 'derived/td_bad_spec/ [slots]'
	shows '= 0.25 * (derived/op_uops_issued_any/ - derived/op_uops_retired_retire_slots/)'
	exits 0 nhm-uncore list mem_read
	shows '= 64 * nhm_uncore/qmc_normal_reads_any/'
	exits 1 nhm-uncore list l3_mis_any
	says "did you mean 'l3_miss_any'"

	nhm-uncore define -d 'Say "why"; or not' mine 'cs - 2 * faults'
	check_eq "$(nhm-uncore list mine)" 'derived/mine/  [events]
    Say "why"; or not
    = context-switches - 2 * page-faults'
	exits 0 nhm-uncore list --json mine
	shows '"description": "Say \"why\"; or not"'

	echo mine >"$PMU_DIR/derived/undefine"
	echo 'mine 1 events 1:1:2' >"$PMU_DIR/derived/define"
	exits 0 nhm-uncore list mine
	never_says why
}

x86_test_list_describes_everything() {
	local files=("$PMU_DIR"/{derived*,nhm_*}/events/*)

	exits 0 nhm-uncore list --json '[dn][eh][rm]*/'
	never_says '"description": null'
	check_eq "$(grep -c '"name": ".*/"' <<<"$said")" \
		"$(printf '%s\n' "${files[@]}" | grep -cv '\.[a-z-]*$')"
}

run_tests "$@"
