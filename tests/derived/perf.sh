#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Derived events through the stock perf of each kernel.
#
# machines: nehalem power7 power10
# smoke: yes

# shellcheck source=tests/lib/test.sh
. /tests/lib/test.sh

if on_x86; then
	ISSUED=0x10e RETIRED=0x2c2
	UOPS=derived/op_uops_issued_any/,derived/op_uops_retired_retire_slots/
else
	ISSUED=0xc880 RETIRED=0xc884
	UOPS=derived/operand,pmu=4,event=$ISSUED/,derived/operand,pmu=4,event=$RETIRED/
fi

# As Nehalem has them built in.
define_topdown() {
	on_x86 && return
	echo "td_retiring 1 slots 1:4:$RETIRED" >"$PMU_DIR/derived/define"
	echo "td_bad_spec 1 slots 1:4:$ISSUED -1:4:$RETIRED" >"$PMU_DIR/derived/define"
}

# The values in perf's CSV file, on one line.
values() {
	grep -v '^#' counts | grep . | cut -d, -f"${1:-1}" | xargs
}

x86_test_topdown_of_a_forking_command() {
	emu set cycles_hz 0
	perf stat -x, -o counts -e derived/td_slots/,derived/td_retiring/,derived/td_bad_spec/ \
		-e derived/td_fe_bound/,derived/td_be_bound/,derived/cpi_cycles/ \
		sh -c 'for i in 1 2; do emu core 0x3c 1000 0x10e 1700 0x2c2 1500 0x1a2 300; done'
	check_eq "$(values)" '8000 3000 400 2200 2400 2000.00'
	check_eq "$(values 2)" 'slots slots slots slots slots cycles'
}

x86_test_memory_per_socket() {
	perf stat -a --per-socket -x, -o counts -e derived_socket/mem_bytes/ \
		sh -c 'sleep 0.1; emu uncore 0 0x2c 1 10; emu uncore 1 0x2f 2 200'
	check_eq "$(values 1,3,4)" 'S0,640,Bytes S1,12800,Bytes'
}

test_a_new_metric_is_listed_and_takes_modifiers() {
	echo "twice 1 uops 2:4:$ISSUED" >"$PMU_DIR/derived/define"
	check_match "$(perf list pmu)" 'derived/twice/'
	perf stat -x, -o counts -e derived/twice/u emu core $ISSUED 5 $ISSUED 70 kernel
	check_eq "$(values)" 10
	[[ $MACHINE != power7 ]] || return 0
	perf stat -x, -o counts -e derived/twice/u,derived/twice/k emu core $ISSUED 5 $ISSUED 70 kernel
	check_eq "$(values)" '10 140'
}

test_an_ordinary_user_spells_a_group() {
	sysctl -qw kernel.perf_event_paranoid=2
	as_tester perf stat -x, -o counts -e "{$UOPS,derived/add0=1,sub1=1,name=wasted/}" \
		sh -c "emu core $ISSUED 1000 $RETIRED 700; emu core $ISSUED 5"
	check_eq "$(values)" '1005 700 305'
	check_match "$(values 3)" ' wasted'
}

test_a_group_counts_all_cpus_once() {
	perf stat -a -x, -o counts -e "{$UOPS,derived/add0=1,sub1=1/}" \
		sh -c "sleep 0.1; emu core $ISSUED 1000 $RETIRED 700"
	check_eq "$(values)" '1000 700 300'
}

test_intervals_never_go_negative() {
	define_topdown
	perf stat -C 1 -I 500 -x, -o counts -e derived/td_bad_spec/ taskset -c 1 sh -c "
		sleep 0.1; emu core $ISSUED 100; sleep 1.1; emu core $RETIRED 500
		sleep 1.1; emu core $ISSUED 530; sleep 1.1"
	check_eq "$(values 2 | tr ' ' '\n' | grep -x '[1-9][0-9]*' | head -n 1)" 100
	check_match "$(values 2)" ' <not counted> .*[1-9]'
	[[ $(values 2) != *[0-9][0-9][0-9][0-9][0-9]* ]] || fail "a count fell: $(<counts)"
}

test_a_sum_that_ends_below_its_peak_is_not_shown_as_whole() {
	define_topdown
	perf stat -x, -o counts -e derived/td_bad_spec/ \
		sh -c "emu core $ISSUED 1000000; sleep 0.05; emu core $RETIRED 999000"
	check_range "$(values 5 | cut -d. -f1)" 1 89
}

test_record_reads_both_spellings_in_samples() {
	local members=${UOPS%%/,*}/,derived/add1=3,name=sum/,derived/td_retiring/

	define_topdown
	perf record -q -o data -c 100 -e "{derived/operand,pmu=4,event=0xc4/,$members}:S" \
		taskset -c 1 emu core $ISSUED 10 $RETIRED 7 0xc4 100 $ISSUED 20 $RETIRED 1 0xc4 100
	# The raw dump, because the perf script of 5.10 garbles events of dynamic PMUs.
	check_eq "$(perf script -i data -D | sed -nE 's/^\.+ id .*, value ([0-9a-f]+).*/0x\1/p' |
		xargs printf '%d ')" '100 10 30 7 200 30 90 8 '
}

run_tests "$@"
