#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf's metrics, imported, against perf's own results. Every event has a steady rate of its own.
# machines: skylake zen4
# slow: yes
# timeout: 600

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

# Time passes while the kernel changes groups, so the turns are long. Each event still gets one.
TURN_MS=16
WORK=(spin 4000)

# The metrics that may differ, and why.
declare -A REASONS=(
	[smi_num]='the emulator raises no system management interrupt'
	[tma_info_botlnk_l0_core_bound_likely]='it is 0 without SMT'
	[tma_info_system_smt_2t_utilization]='it is 0 without SMT'
	[tma_info_system_kernel_cpi]='perf takes its two short kernel counts from different turns'
	[tma_info_system_kernel_utilization]="the kernel's time here is each tool's own multiplexing"
	[tsx_aborted_cycles]='it is 0 without TSX'
	[tsx_cycles_per_elision]='it is 0 without TSX'
	[tsx_cycles_per_transaction]='it is 0 without TSX'
	[tsx_transactional_cycles]='it is 0 without TSX'
)

# The reasons are those of one release's metrics.
need_perf_6_12() {
	if ! perf list --json sw >/dev/null 2>&1; then
		exits 1 nhm-uncore import
		says 'that takes perf 6.2 or later'
		exit 0
	fi
	[[ $(perf --version) == 'perf version 6.12'* ]] || skip 'this compares with perf 6.12'
}

# perf_stat METRICS COMMAND...: a line with the name and value of each.
perf_stat() {
	perf stat -j --metric-no-group --metric-no-threshold -o perf.json -M "$1" -- "${@:2}" &&
		sed -nE 's/.*"metric-value" : "(-?[0-9.]+)", "metric-unit" : "(.* )?(\w+)".*/\L\3 \1/p' \
			perf.json
}

# One metric that perf cannot set up fails its whole run, so those that we lack are tried alone.
perf_values() {
	local name names=()

	for name in $(perf list --raw-dump metric); do
		if grep -qi "^$name " ours || perf_stat "$name" true &>/dev/null; then
			names+=("$name")
		fi
	done
	perf_stat "$(IFS=, && echo "${names[*]}")" "${WORK[@]}" | sort -u -k1,1 >theirs
	# In a run of many, perf leaves out those that come to a constant.
	for name in "${names[@],,}"; do
		grep -q "^$name " theirs || perf_stat "$name" spin 100 | grep "^$name " >>theirs
	done
}

# Two zeros are no agreement.
differences() {
	awk 'NR == FNR { ours[$1] = $2; next }
		!(ours[$1] * $2 > 0 && ours[$1] / $2 > 0.99 && ours[$1] / $2 < 1.01) {
			print $1, $2, ours[$1] }' ours theirs
}

test_metrics_agree_with_perf() {
	local turn=$PMU_DIR/cpu/perf_event_mux_interval_ms all differ name theirs ours unexplained=''

	need_perf_6_12
	# shellcheck disable=SC2064
	trap "echo $(<"$turn") >$turn" EXIT
	echo $TURN_MS >"$turn"
	emu set every_event 1
	# Instructions and reference cycles, which would otherwise equal cycles.
	per_thousand_cycles 0xc0:1370 0x300:830
	# Skylake's micro-ops and stalls must exceed their parts, or formulas clamp at 0: first the
	# wholes, and then assists and floating point.
	per_thousand_cycles 0x2c2:2400 0x10e:2600 0x1b1:2900 0x40004a3:500 0x3079:300 0x82d0:400
	per_thousand_cycles 0x1001eca:1 0x3fc1:2 0x3c7:20 0xfcc7:30
	# Port 4's made-up rate would cancel those of the load ports, and leave only their errors.
	per_thousand_cycles 0x10a1:60

	nhm-uncore import >m.ini
	exits 0 env PATH=/absent "$(command -v nhm-uncore)" stat -f csv --metric-file m.ini -M imported \
		-- "$(command -v "${WORK[0]}")" "${WORK[@]:1}"
	awk -F, '$2 == "total" { print $4, $5 }' <<<"$said" >ours
	perf_values

	differences >differ
	while read -r name theirs ours; do
		echo "$name is $theirs in perf and ${ours:-missing} here: ${REASONS[$name]-}"
		[[ ${REASONS[$name]-} ]] || unexplained+=" $name"
	done <differ
	all=$(wc -l <theirs) differ=$(wc -l <differ)
	echo "$((all - differ)) of $all agree"
	[[ ! $unexplained ]] || inaccurate "not as in perf:$unexplained"
	check_range "$all" 40 1000
	check_about $((100 * (all - differ) / all)) 95 100
}

run_tests "$@"
