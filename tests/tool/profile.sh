#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# nhm-uncore profile of three functions whose rates the emulator knows, which take turns of 200 us.
# machines: sapphirerapids
# more-machines: alderlake zen4 neoverse cloud
# modules: none
# timeout: 300

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

PARTS=(td_retiring_share td_bad_spec_share td_fe_bound_share td_be_bound_share)

# profile OPTION...: keeps the CSV in $said. With a variable AS, that runs it.
profile() {
	said=$(${AS:-} nhm-uncore profile -f csv "$@" 2>notes) || fail "status $?: $(<notes)"
}

# against_truth: FUNCTION EVENT TRUTH VALUE ERROR for each share of each function in $said.
against_truth() {
	local name shares i

	for name in "${!SHARES[@]}"; do
		read -ra shares <<<"${SHARES[$name]}"
		for i in "${!PARTS[@]}"; do
			echo "$name ${PARTS[i]} ${shares[i]}" \
				"$(column value "${PARTS[i]}" "function:$name")" \
				"$(column error "${PARTS[i]}" "function:$name")"
		done
	done
}

# all_hold CONDITION: of awk, for each such line in the file shares.
all_hold() {
	local wrong

	wrong=$(awk '{ off = $4 > $3 ? $4 - $3 : $3 - $4; error = $5 } NF != 5 || !('"$1"')' shares)
	[[ ! $wrong ]] || inaccurate "not $1:"$'\n'"$wrong"
}

# dram_is_near FUNCTION BYTES: that many are within 5% of all that it has read.
dram_is_near() {
	[[ $MACHINE == neoverse ]] || said='' near "$2" "$(true_bytes "$1")" 5
}

# As a user, whose events leave out the interrupts' own instructions.
test_functions_get_their_shares_within_their_errors() {
	local seed name length=3000 cpus=0,1 covered
	local -A bytes=()

	case $MACHINE in
	cloud) length=9000 ;;
	neoverse | zen4) length=5000 ;;
	alderlake) length=4000 ;;
	esac
	use_phases
	allow_many_samples
	for ((seed = ${SEED:-1}; seed < ${SEED:-1} + ${ROUNDS:-3}; seed++)); do
		[[ $MACHINE != alderlake ]] || cpus=$((1 + seed % 2)) # each type of core in turn
		AS=as_tester profile -F 4000 -- taskset -c $cpus phases -s $seed $length
		against_truth | tee -a shares
		for name in "${!SHARES[@]}"; do
			bytes[$name]=$((${bytes[$name]:-0} + $(column value task_dram_bytes "function:$name") + 0))
			echo "$name has read ${bytes[$name]} of $(true_bytes "$name") bytes"
		done
		dram_is_near wait_for_memory "${bytes[wait_for_memory]}"
	done
	# It has a tenth as many samples, so one run alone has an error of 2%.
	dram_is_near mispredict "${bytes[mispredict]}"
	check_range "${bytes[compute]}" 0 $((bytes[mispredict] / 50))
	all_hold 'off < 3'
	all_hold 'error < 2'
	covered=$(awk '($4 - $3) ^ 2 <= (2 * $5) ^ 2 { nr++ } END { print int(100 * nr / NR) }' shares)
	((covered >= 90)) || inaccurate "$covered% are within two errors:"$'\n'"$(<shares)"
}

# The error of this function's reads is about 3.5%, so 12% is beyond chance.
x86_test_two_threads_keep_a_small_functions_reads() {
	use_phases
	allow_many_samples
	emu function "$PHASES" mispredict parallel
	AS=as_tester profile -M task_dram_bytes -c 5003 -- taskset -c 0,1 phases -t 2 -s 1 3500
	said='' near "$(column value task_dram_bytes function:mispredict)" "$(true_bytes mispredict)" 12
}

run_tests "$@"
