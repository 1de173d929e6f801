# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Builds other machines' PMU folders under ./pmus, for --pmu-dir. The contents
# follow the kernel's drivers.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

# pmu NAME TYPE [FILE=TEXT]...
pmu() {
	local dir=pmus/$1 entry

	mkdir -p "$dir"/{events,format,formulas}
	echo "$2" >"$dir/type"
	for entry in "${@:3}"; do
		echo "${entry#*=}" >"$dir/${entry%%=*}"
	done
}

intel_core() {
	pmu cpu 4 format/event=config:0-7 format/umask=config:8-15 format/inv=config:23 \
		format/cmask=config:24-31 format/offcore_rsp=config1:0-63 \
		events/mem-loads=event=0xcd,umask=0x1
	pmu software 1
}

# xeon CHANNELS: their types start at 20. The free-running PMU has no CAS events.
xeon() {
	local i common=('cpumask=0,16' format/event=config:0-7 format/umask=config:8-15)

	intel_core
	for ((i = 0; i < $1; i++)); do
		pmu "uncore_imc_$i" $((20 + i)) "${common[@]}" \
			events/clockticks=event=0x00,umask=0x00 \
			events/cas_count_read=event=0x04,umask=0x0f \
			events/cas_count_write=event=0x04,umask=0x30 \
			events/cas_count_{read,write}.scale=6.103515625e-5 \
			events/cas_count_{read,write}.unit=MiB
	done
	pmu uncore_imc_free_running_0 90 "${common[@]}" events/dclk=event=0xff,umask=0x10
	pmu power 91 "${common[@]}" events/energy-pkg=event=0x02 events/energy-pkg.unit=Joules \
		events/energy-pkg.scale=2.3283064365386962890625e-10
}

power7() {
	local entry files=()

	for entry in RUN_CYC:200f4 RUN_INST_CMPL:400fa GRP_CMPL:30004 1PLUS_PPC_CMPL:100f2 \
		GCT_NOSLOT_{CYC:100f8,IC_MISS:2001a,BR_MPRED:4001a,BR_MPRED_IC_MISS:4001c} \
		CMPLU_STALL:4000a CMPLU_STALL_{FXU:20014,DIV:40014,SCALAR:40012,SCALAR_LONG:20018} \
		CMPLU_STALL_{VECTOR:2001c,VECTOR_LONG:4004a,DFU:2003c,LSU:20012,REJECT:40016} \
		CMPLU_STALL_{ERAT_MISS:40018,DCACHE_MISS:20016,STORE:2004a,THRD:1001c} \
		CMPLU_STALL_{IFU:4004c,BRU:4004e}; do
		files+=("events/PM_${entry%:*}=event=0x${entry#*:}")
	done
	pmu cpu 4 format/event=config:0-19 "${files[@]}"
}

dry_run() {
	nhm-uncore define --pmu-dir pmus "$@"
}

# gives LINE ARGUMENT...: what define prints for those arguments.
gives() {
	local output

	output=$(dry_run "${@:2}")
	check_eq "$output" "$1"
}

# refuses REGEX ARGUMENT...: with that message, and no line for the kernel.
refuses() {
	exits 1 dry_run "${@:2}"
	says "$1"
	never_says '^derived(_socket)?: '
}
