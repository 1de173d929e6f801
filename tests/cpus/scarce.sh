#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# topdown with too few counters or events.
# machines: cloud zen6 zen2 neoverse neoverse-n1 qemu-n1
# watchdog: 1

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

multiplexes() {
	use_core "$MACHINE"
	per_thousand_cycles "${EVENTS[@]}"
	exits 0 nhm-uncore topdown -f csv -- spin 300
	has_shares 0.6 'partial|exact' '' "${LEVEL_1[@]}"
	exits 0 nhm-uncore topdown -- spin 300
	says '^bad speculation +~[0-9.]+% +counted [0-9]+%'
}

# filters ENCODING PART...: the hypervisor lets that event count 0, and those parts are missing.
filters() {
	local part

	per_thousand_cycles "${EVENTS[@]}" "$1:0"
	exits 0 nhm-uncore topdown -f csv -- spin 100
	for part in "${LEVEL_1[@]}"; do
		if [[ " ${*:2} " == *" ${part%:*} "* ]]; then
			says ",td_${part%:*}_share,,%,missing,.*hypervisor filters"
		else
			has_shares 0.6 'partial|exact' '' "$part"
		fi
	done
}

on_cloud() {
	multiplexes
	filters 0x2c2 retiring bad_spec
	filters 0x2a4 be_bound bad_spec
	exits 0 nhm-uncore topdown -- spin 100
	says 'hypervisor filters'
	never_says Largest
	nhm-uncore load
	exits 0 nhm-uncore stat -f csv -e td_be_bound -- spin 100
	check_eq "$(column quality td_be_bound)" missing
	said=$(nhm-uncore status) || true
	says "^Warning: There are too few counters for all of TopDown's"
}

on_zen6() {
	multiplexes
	nhm-uncore load
	exits 0 nhm-uncore status
	says '^Warning: The NMI watchdog holds a counter'
}

# A guest's sysfs lists only the events that it may count, and under KVM none for stalled slots.
on_neoverse() {
	local events=$PMU_DIR/armv8_pmuv3/events

	use_core neoverse
	cp -r "$events" fewer
	rm fewer/{op_spec,stall_slot*}
	trap 'umount "$PMU_DIR/armv8_pmuv3/events"' EXIT
	mount --bind fewer "$events"
	emu set cycles_hz 0
	exits 0 nhm-uncore topdown -- sh -c "$(burst 0)"
	shows 'front-end bound 20.0%'
	shows 'back-end bound 30.0%'
	says 'lacks an event for td_retiring_share.*op_spec'
	never_says '^retiring|Largest'
}

on_neoverse_n1() {
	emu set cycles_hz 0
	exits 0 as_tester nhm-uncore topdown -- emu core 0x11 1000 0x23 150 0x24 420
	says 'no events for issue slots'
	shows 'STALLS CYCLES NOTE'
	shows 'front end stalled 15.0%'
	shows 'back end stalled 42.0%'
	exits 1 nhm-uncore topdown --level 2 -- true
	exits 0 nhm-uncore status topdown
}

# QEMU counts the real instructions and cycles, and has stall events that stay at 0.
on_qemu_n1() {
	local twice once

	exits 0 nhm-uncore topdown -- spin 50
	shows 'front end stalled 0.0%'
	shows 'back end stalled 0.0%'
	exits 0 nhm-uncore define twice '2 * instructions'
	exits 0 perf stat -x, -o counts -e derived/twice/u,instructions:u -- spin 50
	read -r twice once < <(grep -o '^[0-9]*' counts | xargs)
	check_range "$once" 1000000 100000000
	check_eq "$twice" $((2 * once))
}

# Its driver has an event for the front end alone.
on_zen2() {
	local encoding

	encoding=$(sed 's/event=0x\(..\)$/\1/; s/event=0x\(..\),umask=0x\(..\)/\2\1/' \
		"$PMU_DIR/cpu/events/stalled-cycles-frontend")
	emu set cycles_hz 0
	exits 0 nhm-uncore topdown -- emu core 0x76 1000 "0x$encoding" 150
	shows 'front end stalled 15.0%'
	[[ -e $PMU_DIR/cpu/events/stalled-cycles-backend ]] || says 'stall_be_share is left out'
}

test_this_machine() {
	"on_${MACHINE//-/_}"
}

run_tests "$@"
