# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Rates of events that give a function known TopDown shares, on this machine's cores.

PHASES=/usr/local/bin/phases

# Retiring, bad speculation, front-end bound, back-end bound, and the points of the last
# that are memory bound. The instructions are as many as the retiring slots.
declare -A SHARES=(
	[wait_for_memory]='8 2 5 85 80'
	[mispredict]='20 45 10 25 12'
	[compute]='70 2 8 20 8'
)

# Lines that each reads from DRAM in 10^9 cycles, which is a second.
declare -A DRAM_LINES=([wait_for_memory]=20000000 [mispredict]=2000000 [compute]=0)

# Slots in a cycle. On Alder Lake, the instructions follow the performance cores' width.
case $MACHINE in
sapphirerapids | graniterapids | alderlake | cloud | zen4) SLOT_WIDTH=6 ;;
zen5 | zen6 | neoverse) SLOT_WIDTH=8 ;;
*) SLOT_WIDTH=4 ;;
esac

# slot_rates RETIRING BAD FRONT BACK MEMORY: prints pairs of an encoding and its rate.
slot_rates() {
	local point=$((SLOT_WIDTH * 10000000)) cycle=10000000
	local retiring=$(($1 * point)) bad=$(($2 * point)) front=$(($3 * point))
	local back=$(($4 * point)) memory=$(($5 * point))
	local misses=$((bad / 64)) branches=$((retiring / 5))

	case $MACHINE in
	sapphirerapids | graniterapids | alderlake | cloud)
		echo 0xc0 $retiring 0xc4 $branches 0xc5 $misses 0x2c2 $retiring 0x19c $front \
			0x2a4 $back 0x10a4 $memory 0x8a4 $((bad * 9 / 10)) 0x1c2 $((retiring / 10)) \
			0x600019c $(($3 * cycle / 2))
		point=$((5 * cycle))
		[[ $MACHINE != alderlake ]] ||
			echo 0xc2 $(($1 * point)) 0x71 $(($3 * point)) 0x74 $(($4 * point)) \
				0x7271 $(($3 * point / 2)) 0x8d71 $(($3 * point / 2)) \
				0x473 $(($2 * point * 9 / 10)) 0x373 $(($2 * point / 10)) \
				0x174 $((($4 - $5) * point))
		;;
	zen[456])
		echo 0xc0 $retiring 0xc2 $branches 0xc3 $misses 0xc1 $retiring \
			0x7aa $((retiring + bad)) 0x1000001a0 $front 0x100001ea0 $back \
			0x10${SLOT_WIDTH}0001a0 $(($3 * cycle / 2)) 0x96 $((misses / 9)) \
			0x19f $((misses / 9)) 0xa2d6 $(($5 * cycle)) 0x2d6 $(($4 * cycle)) \
			0x1000000c2 $((retiring / 10))
		;;
	neoverse)
		# Each mispredict also stalls 8 slots in the front end and 24 in the back end.
		echo 0x8 $retiring 0x21 $branches 0x10 $misses 0x22 $misses 0x3a $retiring \
			0x3b $((retiring + bad / 2)) 0x3e $((front + 8 * misses)) \
			0x3d $((back + 24 * misses)) 0x3f $((front + back + 32 * misses))
		;;
	nehalem | westmere)
		echo 0xc0 $retiring 0xc4 $branches 0xc5 $misses 0x7f89 $misses 0x2c2 $retiring \
			0x10e $((retiring + bad)) 0x1a2 $(($4 * cycle)) 0x2a2 $(($5 * cycle)) \
			0x4a2 $((($4 - $5) * cycle / 2))
		;;
	*)
		fail "tests/lib/rates.sh has no events for $MACHINE"
		;;
	esac
}

# shape FILE FUNCTION RETIRING BAD FRONT BACK MEMORY [what 'emu function' takes]...
shape() {
	local rates

	rates=$(slot_rates "${@:3:5}")
	# shellcheck disable=SC2086
	emu function "$1" "$2" $rates "${@:8}"
}

# shape_the_rest RETIRING BAD FRONT BACK MEMORY: the kernel and all other code.
shape_the_rest() {
	local rates

	rates=$(slot_rates "$@")
	# shellcheck disable=SC2086
	emu core-rate $rates
}

# Below memory bound, for wait_for_memory: ENCODING:COUNT in 1,000 cycles. DRAM leads.
memory_events() {
	case $MACHINE in
	sapphirerapids | graniterapids | alderlake | cloud)
		echo 0x50021a6:800 0x3000347:760 0x5000547:730 0x9000947:700 0x20040a6:20 0x20d1:20
		[[ $MACHINE != alderlake ]] || echo 0x274:3200 0x4074:300
		;;
	zen[456]) echo 0x143:4 0x243:2 0xf045:3 ;;
	neoverse) echo 0x3:30 0x17:25 0x37:20 0x34:3 ;;
	esac
}

# Gives the functions of 'phases' their SHARES and DRAM_LINES.
use_phases() {
	local name event

	shape_the_rest 40 10 25 25 10
	for name in "${!SHARES[@]}"; do
		# shellcheck disable=SC2086
		shape "$PHASES" "$name" ${SHARES[$name]} load "${DRAM_LINES[$name]}"
	done
	for event in $(memory_events); do
		emu function "$PHASES" wait_for_memory "${event%:*}" "${event#*:}000000"
	done
}

# An interrupt takes 4 ns for each instruction here, and the kernel would lower its limit for that.
allow_many_samples() {
	echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
}

# true_cycles FUNCTION, true_bytes FUNCTION: of 'phases' since the case began, with no ceiling.
true_cycles() {
	emu cycles "$PHASES" "$1"
}

true_bytes() {
	echo $(($(true_cycles "$1") * DRAM_LINES[$1] / 15625000))
}

# Memory controllers that count the emulator's DRAM traffic. The harness adds their module
# for a test whose own text names this function.
use_controllers() {
	case $MACHINE in
	sapphirerapids) modprobe fake_memory driver=spr reads=0xcf05 writes=0xf005 ;;
	graniterapids) modprobe fake_memory driver=gnr reads=0xcf05 writes=0xf005 ;;
	alderlake) modprobe fake_memory driver=adl reads=0x20ff writes=0x30ff ;;
	neoverse) modprobe fake_memory driver=scf reads=0x1a5 writes=0x1db per_read=2 per_write=64 ;;
	zen4) modprobe fake_memory driver=umc reads=0x10a writes=0x20a ;;
	nehalem | westmere | zen6) ;;
	*) fail "tests/lib/rates.sh has no memory controllers for $MACHINE" ;;
	esac
}
