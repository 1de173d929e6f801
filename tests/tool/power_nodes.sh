#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each node of a POWER's CPI stack, alone.
# machines: power7 power8 power9 power10

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/power.sh
. /tests/lib/power.sh

# Prints the arguments with which "emu core" makes each event happen RATE times.
all_events() {
	local node

	for node in "${!CODE[@]}"; do
		echo "${CODE[$node]} ${RATE[$node]}"
	done
}

is_kernel_metric() {
	[[ -e $PMU_DIR/derived/events/$1 ]]
}

test_each_kernel_metric_is_exact() {
	local node work

	read -rd '' -a work < <(all_events) || true
	nhm-uncore load
	emu set cycles_hz 0
	for node in "${NODES[@]}"; do
		is_kernel_metric "$node" || continue
		nhm-uncore stat -f csv -o out -e "derived/$node/" -- emu core "${work[@]}"
		check_match "$(<out)" ",total,,derived/$node/,${RATE[$node]},[a-z]+,exact,"
	done
}

# The kernel confirms it: a copy of the node is taken, but never opens.
test_any_other_node_has_two_events_on_one_counter() {
	local node apart=0 name='(cpu/[^ ]+/|r[0-9a-f]+)'

	nhm-uncore load
	nhm-uncore list "${P}_" >listed
	for node in "${NODES[@]}"; do
		! is_kernel_metric "$node" || continue
		((++apart))
		printf '[my_%s]\nexpr = %s\n' "$node" "$node" >>copies.ini
		check_match "$(sed -n "/^$node /,/^[^ ]/p" listed)" \
			"^    Not a kernel metric: $name and $name both need counter [1-4]"
	done
	echo "$apart of ${#NODES[@]} are no kernel metric"
	check_eq "$(grep -c 'Not a kernel metric' listed)" $apart

	exits 0 nhm-uncore define --file copies.ini
	check_eq "$(grep -c 'both need counter' <<<"$said")" $apart
	for node in "${NODES[@]}"; do
		is_kernel_metric "$node" && continue
		exits 1 nhm-uncore stat -e "derived/my_$node/" -- true
		says 'in use'
	done
}

run_tests "$@"
