#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shipped TopDown metrics, through stock perf and through the command. On
# Alder Lake the work is on a performance core; hybrid.sh has the rest.
# machines: icelake sapphirerapids alderlake zen6 neoverse neoverse-n2

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

use_core "${MACHINE:-}"

is_intel() {
	[[ ${CYCLES:-} == 0x3c ]]
}

# The parts of level 1 that are sums. Neoverse's other two are products.
sums() {
	local part

	for part in slots:100 "${LEVEL_1[@]}"; do
		[[ $MACHINE == neoverse* && $part =~ ^(retiring|bad_spec) ]] || echo "$part"
	done
}

kernel_metrics() {
	sums | sed 's|\(.*\):.*|derived/td_\1/|' | paste -sd,
}

test_perf_reads_exact_sums() {
	local part target

	# Of these CPUs, the module has only Zen's built in.
	[[ $MACHINE == zen* ]] || check_fails test -e "$PMU_DIR/derived/events/td_slots"
	nhm-uncore load
	emu set cycles_hz 0
	for target in '' -a; do
		exits 0 perf stat $target -x, -e "$(kernel_metrics)" -- sh -c "$(burst 0); $(burst 1)"
		for part in $(sums); do
			check_eq "$(perf_count "derived/td_${part%:*}/")" $((2 * $(slots_of "${part#*:}")))
		done
	done
}

test_the_command_has_every_name() {
	local part

	nhm-uncore load
	emu set cycles_hz 0
	for part in "${LEVEL_1[@]}"; do
		exits 0 nhm-uncore stat -f csv -e "td_${part%:*}" -- sh -c "$(burst 0)"
		within 0.001 "$(column value "td_${part%:*}")" "$(slots_of "${part#*:}")" "$part"
		check_eq "$(column quality "td_${part%:*}")" exact
	done
}

test_level_1_is_exact_without_the_module_or_rights() {
	rmmod nhm_uncore
	emu set cycles_hz 0
	exits 0 as_tester nhm-uncore topdown -f csv -- sh -c "$(burst 0)"
	has_shares 0.001 exact '' "${LEVEL_1[@]}"
	exits 0 nhm-uncore topdown -a -f csv -- sh -c "$(burst 1)"
	has_shares 0.001 exact '' "${LEVEL_1[@]}"
}

# What perf calls a part.
perf_name() {
	local -A names=([bad_spec]=bad_speculation [fe_bound]=frontend_bound [be_bound]=backend_bound
		[light_ops]='light_operations|retiring_(from_)?fastpath'
		[heavy_ops]='heavy_operations|retiring_(from_)?microcode'
		[mispredicts]='branch_mispredicts|bad_speculation_(from_)?mispredicts'
		[machine_clears]='machine_clears|bad_speculation_(from_)?pipeline_restarts'
		[fetch_latency]='fetch_latency|frontend_bound_(by_)?latency'
		[fetch_bandwidth]='fetch_bandwidth|frontend_bound_(by_)?bandwidth'
		[memory_bound]='memory_bound|backend_bound_(by_)?memory'
		[core_bound]='core_bound|backend_bound_(by_)?cpu')

	echo " (tma_)?(${names[$1]:-$1})\$"
}

test_shares_agree_with_perfs() {
	local groups=TopdownL1${LEVEL_2[0]:+,TopdownL2} own='' options=() theirs part

	per_thousand_cycles "${EVENTS[@]}"
	if [[ $MACHINE == zen6 ]]; then
		groups=PipelineL1,PipelineL2
		# An older perf knows only Zen 5, whose formulas are the same: see host/compare.py.
		[[ $(perf list --raw-dump metricgroup) == *PipelineL1* ]] ||
			export PERF_CPUID=AuthenticAMD-26-2-0
	elif [[ $MACHINE == alderlake ]]; then
		own=cpu_core options=(--cputype core)
	fi
	[[ $(perf list --raw-dump metricgroup) == *"${groups##*,}"* ]] ||
		skip_as_too_old 'this perf has no TopDown metrics for this CPU'
	[[ $(perf stat "${options[@]}" -M "$groups" -- true 2>&1) != *'different hybrid PMUs'* ]] ||
		skip_as_too_old 'this perf cannot group its metrics on a hybrid CPU'
	exits 0 taskset -c 0 perf stat "${options[@]}" -x';' -M "$groups" -- spin 400
	theirs=$said
	exits 0 taskset -c 0 nhm-uncore topdown ${LEVEL_2[0]:+--level 2} -f csv -- spin 400
	has_shares 0.6 'exact|estimate|partial' "$own" "${LEVEL_1[@]}" "${LEVEL_2[@]}"
	said+=$'\n'$theirs
	for part in "${LEVEL_1[@]%:*}" "${LEVEL_2[@]%:*}"; do
		within 1 "$(column value "${own:+$own/}td_${part}_share${own:+/}")" "$(
			awk -F';' -v name="$(perf_name "$part")" '$NF ~ name { print $(NF - 1); exit }' \
				<<<"$theirs")" "$part"
	done
}

# Our metrics stay open on every CPU while perf runs.
test_perf_keeps_its_own_topdown() {
	[[ $(taskset -c 0 perf stat -- true 2>&1) == *@(slots|TopdownL1)* ]] ||
		skip_as_too_old 'plain perf stat has no TopDown here'
	nhm-uncore load
	per_thousand_cycles "${EVENTS[@]}"
	exits 0 perf stat -a -x, -o ours -e "$(kernel_metrics)" -- taskset -c 0 perf stat -- spin 200
	says ' (39\.[5-9]|40\.[0-5]) ?% +(tma_r|R)etiring'
	check_eq "$(grep -c ',100\.00,' ours)" 5
}

# Level 2 needs more than the general counters, and the group takes none of them.
test_the_topdown_group_saves_multiplexing() {
	[[ -e $PMU_DIR/cpu/events/slots ]] || skip_as_too_old 'this kernel does not know this CPU'
	per_thousand_cycles "${EVENTS[@]}"
	exits 0 as_tester nhm-uncore topdown --level 2 -f csv -- spin 100
	has_shares 0.5 estimate '' "${LEVEL_1[@]}" "${LEVEL_2[@]}"
	says 'steps of 1/255'
	exits 0 nhm-uncore stat -f csv -e topdown-retiring,slots -- spin 100
	near "$(($(column value topdown-retiring) * 5 / 2))" "$(column value slots)"
}

microseconds() {
	local start=${EPOCHREALTIME/./}

	"$@" >/dev/null
	echo $((${EPOCHREALTIME/./} - start))
}

# An instruction takes 4 ns here, so the limit is 50 million.
test_loading_is_brief_and_leaves_no_counter() {
	local added writes limit=200000

	case $MACHINE in
	sapphirerapids) use_driver spr ;;
	neoverse) use_driver scf ;;
	esac
	is_intel && writes=$(emu get select_writes)
	added=$(($(microseconds nhm-uncore load) - $(microseconds nhm-uncore --version)))
	echo "defining added $added us to the command's start"
	# That kernel waits for RCU as each trial of an event is closed.
	! on_preempt_rt || limit=2000000
	check_about "$added" 0 $limit
	[[ -e $PMU_DIR/derived/events/td_be_bound ]]
	! is_intel || check_eq "$(emu get select_writes)" "$writes"
}

is_intel || unset -f test_perf_keeps_its_own_topdown
[[ ${MACHINE:-} == sapphirerapids ]] || unset -f test_the_topdown_group_saves_multiplexing
run_tests "$@"
