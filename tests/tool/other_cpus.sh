#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The command on machines that are not a plain two-socket Nehalem.
# machines: clarkdale swapped smt westmere-ex virtual skylake-smt zen4
# watchdog: 1

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

on_clarkdale() {
	exits 0 nhm-uncore mem -- sh -c 'emu uncore 0 0x08 1 3; emu uncore 0 0x09 1 1'
	says 'does not see its memory controller'
	shows 'total 0 n/a n/a n/a n/a n/a 25.0'
	exits 0 nhm-uncore selftest uncore
	says '^skip +socket 0 +memory'
	says '^pass +socket 0 +interrupt core 1 CPU 1 busy'
}

on_swapped() {
	local work=(emu uncore 1 0x2c 1 1000000)

	exits 0 nhm-uncore status
	says '^Socket 1 +designated CPU 0,'
	exits 0 perf stat -a --per-socket -x, -e derived_socket/mem_bytes/ -- "${work[@]}"
	says '^S1,1,64000000,'
	exits 0 nhm-uncore stat -e mem_bytes -- "${work[@]}"
	shows 'total 1 64000000 Bytes 100.0% mem_bytes'
}

on_smt() {
	exits 0 nhm-uncore status
	never_says watchdog
	exits 0 nhm-uncore topdown -- emu core 0x3c 1000 0x2c2 1000 0x10e 1000
	shows 'retiring ~25.0% estimate'
	says '^SMT is on.*sibling thread was idle'
}

on_westmere_ex() {
	exits 0 nhm-uncore status
	says '^Uncore .*EX model'
	exits 1 nhm-uncore selftest uncore
	says '^skip .*uncore +this machine does not have the uncore of Nehalem'
}

on_virtual() {
	exits 0 nhm-uncore status
	says '^Uncore .*virtual machine'
	never_says 'Problem|host'
}

on_skylake_smt() {
	exits 0 nhm-uncore status
	says "^Uncore +not Nehalem's"
	says '^Warning: The NMI watchdog holds a counter'
	exits 1 nhm-uncore cpi -- true
	says 'needs the core PMU of Nehalem'
	exits 1 nhm-uncore mem -- true
	says 'no PMU counts the memory traffic.*intel_uncore'

	echo 0 >/proc/sys/kernel/nmi_watchdog
	exits 0 nhm-uncore status
	never_says watchdog
	# Both threads count the core's cycles.
	exits 0 nhm-uncore topdown -a -- emu core 0x3c 1000 0x2c2 2000 0x10e 2200 0x10d 50 0x19c 600
	shows 'retiring 50.0%'
	shows 'bad speculation 10.0%'
	shows 'front-end bound 15.0%'
	shows 'back-end bound 25.0%'
	exits 0 nhm-uncore topdown -- true
	says '^SMT is on.*both sibling'
}

on_zen4() {
	exits 0 nhm-uncore status
	says '^Warning: The NMI watchdog holds a counter'

	# Six events on the five counters that are left: topdown must multiplex.
	emu set cycles_hz 1000000000
	per_thousand_cycles 0xc1:3000 0x7aa:3300 0x1000001a0:900 0x100001ea0:1200 0x1000060a0:600
	exits 0 nhm-uncore topdown -- sh -c "$BUSY"
	says '^retiring +~(49\.9|50\.[01])% +counted [3-6][0-9]%'
	says '^SMT contention +~(9\.9|10\.[01])% +counted [3-6][0-9]%'

	echo 0 >/proc/sys/kernel/nmi_watchdog
	exits 0 nhm-uncore topdown -- sh -c "$BUSY"
	shows 'bad speculation 5.0%'
	shows 'back-end bound 20.0%'
}

test_this_machine() {
	emu set cycles_hz 0
	"on_${MACHINE//-/_}"
}

run_tests "$@"
