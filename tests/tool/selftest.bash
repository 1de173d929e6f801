# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Gives the loops of selftest the counts that they would have on a sound machine.

# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

TOOL=/usr/bin/nhm-uncore

case $MACHINE in
neoverse*) RETIRED=0x8 MISSES=0x10 ;;
zen*) RETIRED=0xc0 MISSES=0xc3 ;;
power*) RETIRED=$INSTRUCTIONS MISSES=$(cut -d= -f2 "$PMU_DIR/cpu/events/branch-misses") ;;
*) RETIRED=0xc0 MISSES=0xc5 ;;
esac

# An instruction takes four cycles here, and a step of loop_branch has five or six.
use_true_counts() {
	emu core-rate "$RETIRED" 250000000
	emu function $TOOL loop_add "$RETIRED" 250000000
	emu function $TOOL loop_branch "$MISSES" 22000000
}

use_shares() {
	case $MACHINE in
	power10)
		emu function $TOOL loop_branch 0x4d01e 400000000
		emu function $TOOL loop_chase 0x2c010 900000000 0x400fe 80000000
		emu function $TOOL loop_divide 0x2d018 800000000
		emu function $TOOL loop_read 0x400fe 70000000
		return
		;;
	neoverse-n1)
		emu function $TOOL loop_branch 0x23 400000000
		emu function $TOOL loop_chase 0x24 900000000
		return
		;;
	esac
	shape_the_rest 40 10 25 25 10
	shape $TOOL loop_add 75 1 4 20 2
	shape $TOOL loop_branch 15 50 25 10 2
	shape $TOOL loop_chase 2 1 2 95 90
	shape $TOOL loop_divide 5 1 2 92 2
	on_x86 || return 0
	emu function $TOOL loop_chase 0x9000947 850000000
	emu function $TOOL loop_divide 0x10009b0 700000000
}

# On x86 the streams' real accesses reach DRAM. Other lines come at the pace of the instructions.
use_traffic() {
	emu function $TOOL loop_chase load 80000000
	if on_x86; then
		emu function $TOOL loop_read cached
		emu function $TOOL loop_update cached
	else
		emu function $TOOL loop_read load 62500000
		emu function $TOOL loop_update store 42000000 writeback 42000000
	fi
}

use_sound_loops() {
	use_shares
	use_true_counts
	use_traffic
}
