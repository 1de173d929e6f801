# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# From a row of the machines table to a running guest.

# Under -icount the TSC runs at 1 GHz on every CPU, so the guest need not measure
# it. The rest saves time, or makes the guest stop where it would go on broken.
KERNEL_ARGUMENTS=(console=ttyS0 loglevel=5 log_buf_len=4M panic=-1 oops=panic
	tsc=reliable tsc_early_khz=1000000 no_timer_check mitigations=off
	cryptomgr.notests init_on_alloc=0 audit=0 ipv6.disable=1 norandmaps 'lsm=capability,bpf'
	'initcall_blacklist=jent_mod_init,init_encrypted,crypto_kdf108_init,init_ima')

# describe_machine NAME: fill the array "machine" from its row.
describe_machine() {
	local row setting

	row=$(awk -v name="$1" '$1 == name { $1 = ""; print }' "$HARNESS/machines")
	[[ $row ]] || die "no machine '$1' in tests/harness/machines"
	declare -gA machine=([sockets]=2 [cores]=2 [threads]=1 [nodes]='' [boot_socket]=0
		[hypervisor]=0 [uncore]=1 [shift]=2 [memory]=1024 [arguments]='')
	if [[ $KERNEL == debug ]]; then
		# Its checks take several times the instructions.
		machine[shift]=0
		machine[memory]=2048
	fi
	[[ $row != *' -- '* ]] || machine[arguments]=${row#* -- }
	for setting in ${row%% -- *}; do
		machine[${setting%%=*}]=${setting#*=}
	done
}

# Every model has Nehalem's instruction set. Drivers go by family and model.
cpu_options() {
	local identity switch=(off on)

	case ${machine[model]} in
	zen4) identity=vendor=AuthenticAMD,family=25,model=17 ;;
	zen5) identity=vendor=AuthenticAMD,family=26,model=2 ;;
	*) identity=model=$((machine[model])),stepping=4 ;;
	esac
	qemu+=(-cpu "Nehalem,$identity,+rdtscp,hypervisor=${switch[machine[hypervisor]]},model-id=$(
		)Emulated CPU (model ${machine[model]})")
}

# Sparse core ids are made by filling only some of the slots of a larger socket.
topology_options() {
	local ids=${machine[cores]} sockets=${machine[sockets]} threads=${machine[threads]}
	local cores socket core thread apic_ids=1 switch=(off on)

	[[ $ids == *,* ]] || ids=$(seq -s, 0 $((ids - 1)))
	cores=$((${ids##*,} + 1))
	qemu+=(-smp "1,sockets=$sockets,cores=$cores,threads=$threads,maxcpus=$((sockets * cores * threads))")
	for ((socket = 0; socket < sockets; socket++)); do
		for core in ${ids//,/ }; do
			for ((thread = 0; thread < threads; thread++)); do
				((socket + core + thread)) || continue
				qemu+=(-device "Nehalem-x86_64-cpu,socket-id=$socket,core-id=$core,thread-id=$thread")
			done
		done
	done
	while ((apic_ids < cores * threads)); do
		((apic_ids *= 2))
	done
	qemu+=(-device "pmu-model,uncore=${switch[machine[uncore]]},boot-apic-id=$((machine[boot_socket] * apic_ids))")
}

memory_options() {
	local nodes=${machine[nodes]:-${machine[sockets]}} node

	qemu+=(-m "${machine[memory]}")
	((nodes > 1)) || return 0
	for ((node = 0; node < nodes; node++)); do
		qemu+=(-object "memory-backend-ram,id=node$node,size=$((machine[memory] / nodes))M"
			-numa "node,nodeid=$node,memdev=node$node"
			-numa "cpu,node-id=$node,socket-id=$node")
	done
}

# prepare_guest DIR NAME SLEEP LAYER...: set the array "qemu" to the command
# that boots machine NAME to follow the plan on standard input. Its output is the
# plan's, and the kernel's console goes to DIR/console. With SLEEP off, guest
# time skips ahead whenever every CPU is idle.
prepare_guest() {
	local dir=$1 name=$2 sleep=$3 variable

	shift 3
	describe_machine "$name"
	mkdir -p "$dir/last"
	{
		for variable in "MACHINE=$name" "SOCKETS=${machine[sockets]}" "KERNEL=$KERNEL" \
			"VERBOSE=${VERBOSE:-0}" ${VARS:-}; do
			echo "export ${variable@Q}"
		done
		cat
	} >"$dir/last/plan"
	{ cat "$@"; pack_layer "$dir/last"; } >"$dir/initramfs"

	qemu=("$EMULATOR" -nodefaults -no-user-config -display none -nic none -no-reboot -no-hpet
		-machine 'pc,smm=off' -accel 'tcg,thread=single' -rtc clock=vm
		-icount "shift=${machine[shift]},sleep=$sleep"
		-serial "file:$dir/console" -chardev 'stdio,id=plan,signal=off' -serial chardev:plan
		-kernel "$KERNEL_DIR/vmlinux" -initrd "$dir/initramfs"
		-append "${KERNEL_ARGUMENTS[*]} ${machine[arguments]}")
	cpu_options
	topology_options
	memory_options
}
