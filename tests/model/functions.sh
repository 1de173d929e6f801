#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Functions with rates of their own, a ceiling on DRAM, and filtered events, as stock perf sees them.
# machines: sapphirerapids neoverse
# more-machines: alderlake zen4 cloud
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

# Two events that every CPU here can count, and that nothing else makes.
case $MACHINE in
neoverse) FIRST=0x37 SECOND=0x36 ;;
*) FIRST=0x1d1 SECOND=0x2d1 ;;
esac

# count_of ENCODING: its count over 30 ms of phases, on CPU 0.
count_of() {
	taskset -c 0 perf stat -x, -e "r${1#0x}" -- phases 30 2>&1 | awk -F, '{ sum += $1 } END { print sum }'
}

test_samples_land_in_the_function_that_has_the_rate() {
	emu function "$PHASES" mispredict $FIRST 100000000
	taskset -c 0 perf record -q -e "r${FIRST#0x}:u" -c 27183 -o perf.data -- phases 100
	said=$(perf script -i perf.data -F ip,sym | awk '{ print $2 }' | sort | uniq -c)
	near "$(awk '$2 == "mispredict" { print $1 }' <<<"$said")" \
		$(($(true_cycles mispredict) / 271830)) 3
	check_range "$(awk '$2 != "mispredict" { sum += $1 } END { print sum + 0 }' <<<"$said")" 0 1
}

test_functions_have_their_shares() {
	local shares

	use_phases
	read -ra shares <<<"${SHARES[wait_for_memory]}"
	exits 0 taskset -c 0 nhm-uncore topdown -f csv -- phases -l 200,0,0 300
	near "$(awk -F, '$4 ~ /td_be_bound_share/ { print $5; exit }' <<<"$said")" "${shares[3]}" 3
}

test_both_ends_count_the_lines() {
	[[ $MACHINE != cloud ]] || skip 'a guest has no memory controllers'
	use_phases
	use_controllers
	exits 0 nhm-uncore mem -f csv -- taskset -c 0 phases 50
	near "$(column value mem_read_bytes 0)" \
		$(($(true_bytes wait_for_memory) + $(true_bytes mispredict)))
	on_x86 || return 0
	emu reset
	use_phases
	exits 0 taskset -c 0 nhm-uncore stat -f csv -M task_dram_bytes -- phases 50
	near "$(awk -F, '$4 ~ /task_dram_bytes/ { print $5; exit }' <<<"$said")" \
		$(($(true_bytes wait_for_memory) + $(true_bytes mispredict)))
}

test_the_cpus_of_a_socket_share_its_ceiling() {
	emu function "$PHASES" wait_for_memory load 20000000
	emu set dram_ceiling 25000000
	taskset -c 0 phases -l 200,0,0 100
	near "$(emu get dram_reads 0)" $(($(true_cycles wait_for_memory) / 50))
	emu set dram_reads 0
	taskset -c 0 phases -l 200,0,0 200 &
	taskset -c 1 phases -l 200,0,0 200
	wait
	near "$(emu get dram_reads 0)" 5000000 8
}

x86_test_real_loads_miss_a_cache() {
	emu function /usr/local/bin/walk walk cached
	exits 0 taskset -c 0 walk 4096 3
	check_range "$(emu get dram_reads)" $((3 * 65536)) $((3 * 65536 + 10))
	emu set dram_reads 0
	exits 0 taskset -c 0 walk 64 3
	check_range "$(emu get dram_reads)" 0 $((1024 + 10))
}

test_an_event_can_be_filtered_or_be_another() {
	emu function "$PHASES" compute $FIRST 100000000 $SECOND 300000000
	emu recode $FIRST $SECOND
	emu filter $SECOND
	near "$(count_of $FIRST)" $(($(true_cycles compute) * 3 / 10))
	check_eq "$(count_of $SECOND)" 0
}

run_tests "$@"
