#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Counts that people recorded on real machines, made to happen on the emulated CPU of
# the same kind: stock perf's counts of the module's events give the shares that they got.
#
# machines: skylake skylake-smt zen4 alderlake

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

declare -A ENCODINGS=(
	[cpu_clk_unhalted.thread]=0x3c [cpu_clk_unhalted.core]=0x3c [uops_issued.any]=0x10e
	[uops_retired.retire_slots]=0x2c2 [idq_uops_not_delivered.core]=0x19c
	[int_misc.recovery_cycles]=0x10d [int_misc.recovery_cycles_any]=0x10d
	[topdown_retiring.all]=0xc2 [topdown_fe_bound.all]=0x71 [topdown_be_bound.all]=0x74
	[ls_not_halted_cyc]=0x76 [ex_ret_ops]=0xc1 [de_src_op_disp.all]=0x7aa
	[de_no_dispatch_per_slot.no_ops_from_frontend]=0x1000001a0
	[de_no_dispatch_per_slot.backend_stalls]=0x100001ea0
	[de_no_dispatch_per_slot.smt_contention]=0x1000060a0
)
PARTS=(retiring bad_spec fe_bound be_bound)

# replay CPU COUNTS SHARES
replay() {
	local count events=derived/td_slots/ part work='' shares slots

	for count in $2; do
		[[ ! ${ENCODINGS[${count%=*}]:-} ]] || work+=" ${ENCODINGS[${count%=*}]} ${count#*=}"
	done
	for part in "${PARTS[@]}"; do
		events+=,derived/td_$part/
	done
	# shellcheck disable=SC2086
	exits 0 perf stat -a -x, -e $events taskset -c "$1" emu core $work
	slots=$(perf_count derived/td_slots/)
	read -ra shares <<<"${3%%;*}"
	for part in "${!PARTS[@]}"; do
		count=$(perf_count "derived/td_${PARTS[part]}/")
		within "${4:-0.6}" "$(awk "BEGIN { print 100 * $count / $slots }")" "${shares[part]}" \
			"${PARTS[part]}"
	done
	check_eq "$(grep -c ',100.00,' <<<"$said")" 5
}

test_shares_agree_with_the_recordings() {
	local kind cpu=0 rows=0 points name counts shares

	case $MACHINE in
	skylake) kind='Skylake*' ;;
	# Its perf took half of the core's recovery cycles for a thread that had all of them.
	skylake-smt) kind='Cascade Lake*' points=1.3 ;;
	zen4) kind='Zen 4' ;;
	alderlake) kind='Alder Lake, efficiency core' cpu=3 ;;
	esac
	nhm-uncore load
	emu set cycles_hz 0
	while IFS=$'\t' read -r name _ counts shares; do
		# shellcheck disable=SC2053
		[[ $name == $kind ]] || continue
		replay $cpu "$counts" "$shares" ${points:-}
		((++rows))
	done </tests/cpus/recordings.tsv
	check_range $rows 1 2
}

run_tests "$@"
