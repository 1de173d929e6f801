#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each check of selftest fails if its event is filtered, and if its encoding is another event's.
# machines: graniterapids
# more-machines: zen4 neoverse-n1 power10
# modules: none
# timeout: 300

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/tool/selftest.bash
. /tests/tool/selftest.bash

# fails TOPIC SUBJECT...: each of those checks does.
fails() {
	local subject

	exits 1 nhm-uncore selftest "$1"
	for subject in "${@:2}"; do
		says "^FAIL +[A-Za-z]+ 0 +$1: $subject"
	done
}

# spoil EVENT OTHER TOPIC SUBJECT...
spoil() {
	emu reset
	use_sound_loops
	emu filter "$1"
	fails "${@:3}"
	emu reset
	use_sound_loops
	emu recode "$1" "$2"
	fails "${@:3}"
}

only_on() {
	[[ $MACHINE == "$1" ]] || skip "this case is for $1"
}

# Intel's cycles and instructions have fixed counters, which no encoding selects.
test_the_events_of_the_cores() {
	case $MACHINE in
	graniterapids)
		spoil 0x2c2 0x19c additions retiring
		spoil 0xc5 0xc4 branches branch-misses
		spoil 0x2a4 0x1a4 branches speculation
		spoil 0x2a4 0x2c2 divisions 'back end' core
		spoil 0x10a4 0x8a4 chase memory
		spoil 0x9000947 0xc4 chase DRAM
		spoil 0x10009b0 0xc4 divisions divider
		spoil 0x12a 0xc4 chase task_dram_bytes
		spoil 0x12a 0xc0 stream task_dram_bytes
		;;
	zen4)
		spoil 0x76 0xc0 additions cycles
		spoil 0xc0 0xc2 additions instructions
		spoil 0x7aa 0xc1 branches speculation
		spoil 0x100001ea0 0x1000001a0 chase 'back end'
		;;
	neoverse-n1)
		spoil 0x23 0x10 branches stalls
		spoil 0x24 0x23 chase stalls
		;;
	power10)
		spoil 0x4d01e "$MISSES" branches stalls
		spoil 0x2c010 0x2d018 chase stalls
		spoil 0x2d018 0x2c010 divisions stalls
		;;
	esac
}

test_sources_that_disagree() {
	only_on graniterapids
	spoil 0x10a4 0x8a4 agreement 'topdown-\* events'
	says '^skip .*the module +it is not loaded'

	emu reset
	use_sound_loops
	nhm-uncore load
	echo 'td_be_bound 1 slots 1:4:0x19c' >$PMU_DIR/derived/define_shipped
	fails agreement 'the module'
	says '^pass .*topdown-\* events'
}

test_controllers_that_count_wrongly() {
	local driver='fake_memory driver=gnr'

	only_on graniterapids
	use_sound_loops
	# shellcheck disable=SC2086
	modprobe $driver reads=0x1 writes=0xf005 per_write=2
	fails stream "mem's reads +0.00" "mem's writes +2.0"
	rmmod fake_memory
	# shellcheck disable=SC2086
	modprobe $driver reads=0xcf05 per_read=2 writes=0x1
	fails stream "mem's reads +2.0" "mem's writes +0.00"
}

test_a_busy_machine_is_skipped() {
	only_on graniterapids
	use_controllers
	use_sound_loops
	emu function "$PHASES" wait_for_memory load 900000000
	taskset -c 1 phases -l 200,0,0 9000 &
	exits 0 taskset -c 0 nhm-uncore selftest stream
	says "^skip +socket 0 +stream: mem's reads +the machine is too busy"
	says '^skip +socket 1 +stream: mem +this process may not run there'
}

run_tests "$@"
