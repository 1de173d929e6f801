#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# CPU 2 is isolated.
# machines: isolated

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

# calls_during COMMAND...: how often it makes others call on that CPU, with what follows its end.
calls_during() {
	local before

	before=$(awk '/CAL:/ { print $4 }' /proc/interrupts)
	"$@" >/dev/null
	sleep 2
	echo $(($(awk '/CAL:/ { print $4 }' /proc/interrupts) - before))
}

test_mem_interrupts_it_no_more_than_perf_does() {
	local events=(qmc_{normal_reads,writes_full}_ch{0,1,2} qhl_requests_{local,remote}_reads
		l3_{hits,miss}_any) list by_perf features

	# Waking a kernel thread that sleeps there is a call too, and has nothing to do with either.
	for features in /sys/kernel/debug/sched{/,_}features; do
		[[ -e $features ]] || continue
		# shellcheck disable=SC2064
		trap "echo TTWU_QUEUE >$features" EXIT
		echo NO_TTWU_QUEUE >"$features"
	done
	list=$(printf 'nhm_uncore/%s/,' "${events[@]}")
	sleep 2
	by_perf=$(calls_during perf stat -a -I 100 --interval-count 20 -o /dev/null -e "${list%,}")
	check_about "$(calls_during nhm-uncore mem -I 100 -n 20)" 0 "$by_perf"
}

run_tests "$@"
