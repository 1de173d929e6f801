# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# x86-64: QEMU's PC. use_arch in common.sh says what such a file defines.

TRIPLET=x86_64-linux-gnu
KERNEL_ARCH=x86
GUEST_SUITE=trixie
ARCH_KERNEL=6.12
ARCH_MODULES=(arch/x86/kernel/msr arch/x86/events/intel/intel-uncore)
QEMU_TARGET=x86_64
# Under -icount the TSC runs at 1 GHz on every CPU, so the guest need not measure it.
ARCH_ARGUMENTS=(console=ttyS0 PLAN_PORT=ttyS1 tsc=reliable tsc_early_khz=1000000 no_timer_check)

# A bzImage's header gives the place and length of the compressed kernel.
uncompress_kernel() {
	local sectors offset length

	sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
	dd if="$1" iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4)) | zstd -dc
}

# Every model has Nehalem's instruction set. Drivers go by family and model.
cpu_options() {
	local identity switch=(off on)

	case ${machine[model]} in
	zen2) identity=vendor=AuthenticAMD,family=23,model=49 ;;
	zen4) identity=vendor=AuthenticAMD,family=25,model=17 ;;
	zen5) identity=vendor=AuthenticAMD,family=26,model=2 ;;
	zen6) identity=vendor=AuthenticAMD,family=26,model=80,min-xlevel=0x80000022 ;;
	*) identity=model=$((machine[model])),stepping=4 ;;
	esac
	[[ ! ${machine[atoms]:-} ]] || identity+=,min-level=0x1a
	[[ ! ${machine[dies]:-} ]] || identity+=,min-level=0x1f
	qemu+=(-cpu "Nehalem,$identity,+rdtscp,hypervisor=${switch[machine[hypervisor]]},model-id=$(
		)Emulated CPU (model ${machine[model]})")
}

# Sparse core ids are made by filling only some of the slots of a larger socket.
topology_options() {
	local ids=${machine[cores]} sockets=${machine[sockets]} threads=${machine[threads]}
	local dies=${machine[dies]:-1} cores die core thread place apic_ids=1 switch=(off on)

	[[ $ids == *,* ]] || ids=$(seq -s, 0 $((ids - 1)))
	cores=$((${ids##*,} + 1))
	qemu+=(-smp "1,sockets=$sockets,dies=$dies,cores=$cores,threads=$threads,$(
		)maxcpus=$((sockets * dies * cores * threads))")
	for ((die = 0; die < sockets * dies; die++)); do
		place=socket-id=$((die / dies)),die-id=$((die % dies))
		for core in ${ids//,/ }; do
			for ((thread = 0; thread < threads; thread++)); do
				((die + core + thread)) || continue
				qemu+=(-device "Nehalem-x86_64-cpu,$place,core-id=$core,thread-id=$thread")
			done
		done
	done
	while ((apic_ids < dies * cores * threads)); do
		((apic_ids *= 2))
	done
	qemu+=(-device "pmu-model,core=${switch[${machine[core]:-1}]},uncore=${switch[machine[uncore]]},$(
		)boot-apic-id=$((machine[boot_socket] * apic_ids)),$(
		)atoms=${machine[atoms]:-0},counters=${machine[counters]:-0},slots=${switch[${machine[slots]:-1}]}")
}

machine_options() {
	qemu+=(-no-hpet -machine 'pc,smm=off' -serial chardev:console -serial chardev:plan)
	cpu_options
	topology_options
}

numa_cpus() {
	qemu+=(-numa "cpu,node-id=$1,socket-id=$1")
}
