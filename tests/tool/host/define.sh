# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Names, terms and scales, as define --dry-run resolves them.

# shellcheck source=tests/tool/host/sysfs.sh
. "${BASH_SOURCE[0]%/*}/sysfs.sh"

EXAMPLES=${TOP-}/tests/released/0.2.0/examples

test_kinds_of_name() {
	intel_core
	gives 'derived: m 1 events 1:1:0x2 -1:1:0x5' m 'page-faults - minor-faults'
	gives 'derived: m 1 events 1:1:0x2 -1:1:0x5' M '  Page_Faults-  MINOR.FAULTS '
	gives 'derived: m 1 cycles 4:0:0x0' m '4*cycles'
	gives 'derived: m 1 uops 1:4:0x10e -1:4:0x2c2' --unit uops m 'r10e - cpu/event=0xc2,umask=2/'
	gives 'derived: m 1 events 1:4:0x1cd' m mem-loads
	gives 'derived: m 1 events 1:4:0xa8002cd' m 'CPU / MEM.LOADS , umask = 2, inv, cmask=010 /'
	gives 'derived: m 1 events 1:4:0x1b7:0x4011' m 'cpu/config=0x1b7,offcore_rsp=0x4011/'
}

test_split_field() {
	pmu cpu 4 format/event=config:0-7,32-35 format/umask=config:8-15
	gives 'derived: m 1 events 1:4:0x100001ea0' m 'cpu/event=0x1a0,umask=0x1e/'
	refuses '0x1000 is too large for the term event' m 'cpu/event=0x1000/'
}

test_libpfm_names() {
	intel_core
	export LIBPFM_FORCE_PMU=nhm
	gives 'derived: m 1 events 1:4:0x10e -1:4:0x2c2' m \
		'UOPS_ISSUED:ANY - uops_retired.retire_slots'
	gives 'derived: m 1 events 1:4:0x100010e' m 'nhm::UOPS_ISSUED.ANY:c=1'
	refuses "did you mean 'UOPS_ISSUED.ANY'" m UOPS_ISUED.ANY
	refuses "did you mean 'RESOURCE_STALLS.LOAD'" m RESOURCE_STALLS.LOAT
}

test_like_terms_merge() {
	intel_core
	gives 'derived: m 1 events 3:0:0x1' m 'instructions + 2 * (instructions + cs) - cs * 2'
	refuses 'add up to nothing' m 'faults - page-faults'
	refuses 'does not fit in 32 bits' m '2147483647 * cs + cs'
}

test_metrics_and_operands_are_expanded() {
	intel_core
	pmu derived 30 format/metric=config:0-31 format/pmu=config:32-47 format/operand=config:62 \
		format/event=config1:0-63 format/add0=config1:0-7 events/part=metric=7 \
		'formulas/part=part 0.25 cycles 1:4:0x10e -1:4:0x2c2' \
		events/op_issued=operand=1,pmu=4,event=0x10e
	gives 'derived: m 0.25 cycles 4:0:0x0 -1:4:0x10e 1:4:0x2c2' m 'cycles - derived/part/'
	gives 'derived: m 1 events 2:4:0x10e' m '2 * op_issued'
	refuses 'only the named events' m 'derived/add0=1/'
}

test_wildcards() {
	xeon 2
	gives 'derived_socket: m 1 events 1:20:0x0 1:21:0x0' m 'uncore_imc_*/clockticks/'
	gives 'derived_socket: m 1 events 1:20:0x1 1:21:0x1' m 'uncore_imc_?/event=1/'
	refuses "did you mean 'cas_count_read'" m 'uncore_imc_*/cas_cnt_read/'
	refuses "no PMU matches 'uncore_cha_\*'" m 'uncore_cha_*/clockticks/'
	gives 'derived_socket: m 1 events 1:20:0x0 1:21:0x0' m 'uncore_imc/clockticks/'
	gives 'derived_socket: m 1 events 1:20:0x0 1:21:0x0' m clockticks
	pmu uncore_cbox_0 80 cpumask=0 format/event=config:0-7 events/clockticks=event=0
	refuses 'both uncore_cbox_0 and uncore_imc_0' m clockticks
	refuses 'cannot be added up' m 'uncore_imc_0/clockticks/ + instructions'
	xeon 33
	exits 0 dry_run m 'uncore_imc_*/clockticks/'
	says '^derived_socket: m 1 events @any 1:20:0x0 .* 1:52:0x0$'
	refuses 'at most 128 terms' m "$(printf 'uncore_imc/event=%d/ + ' 1 2 3)uncore_imc/event=4/"
}

test_scales_fold() {
	local read='uncore_imc_*/cas_count_read/' terms='1:20:0xf04 1:21:0xf04'

	xeon 2
	gives "derived_socket: m 6.103515625e-05 MiB $terms" m "$read"
	gives "derived_socket: m 64 Bytes $terms" --unit Bytes m "$read"
	gives "derived_socket: m 1 lines $terms" --unit lines --scale 1 m "$read"
	gives 'derived_socket: m 1 Bytes 64:20:0xf04 64:21:0xf04' m "64 * $read"
	gives 'derived_socket: m 1 Bytes 128:20:0xf04 128:21:0xf04' m "2 * ($read * 64)"
	gives 'derived_socket: m 1 Bytes 384:20:0xf04 384:21:0xf04' m "2 * 64 * 3 * $read"
	gives 'derived_socket: m 6.103515625e-05 MiB 128:20:0xf04 128:21:0xf04' m "128 * $read"
	gives 'derived_socket: m 6.103515625e-05 Bytes 1048576:20:0xf04 1048576:21:0xf04' \
		--unit Bytes m "1048576 * $read"
	gives 'derived_socket: m 2.3283064365386963e-10 Joules 1:91:0x2' m power/energy-pkg/

	pmu box 40 cpumask=0 format/event=config:0-7 events/{a=event=1,b=event=2,c=event=3} \
		events/{a.scale=2,b.scale=3,c.scale=3.14159265358979} events/{a,b,c}.unit=ns
	gives 'derived_socket: m 1 ns 2:40:0x1 -6:40:0x2' m 'box/a/ - 2 * box/b/'
	refuses 'cannot fold the scales: no 32-bit' m 'box/a/ + box/c/'
	refuses 'this event is in Joules, and the sum in MiB' m "$read + power/energy-pkg/"
	refuses 'this event is in plain counts' m "$read + uncore_imc_0/event=4/"
	refuses 'this event is in MiB, and the sum in lines' --unit lines m "$read"
}

test_perfs_spellings_of_cache_events() {
	local pair

	intel_core
	for pair in L1-dcache-load:0 l1d:0 LLC-loads-misses:10002 dTLB-loads-misses:10003 \
		L2-miss-write:10102 l1_icache_prefetch_misses:10201 l1-i-speculative-read-refs:201 \
		branch-loads:5 node-stores:106; do
		gives "derived: m 1 events 1:3:0x${pair#*:}" m "${pair%:*}"
	done
	refuses 'unknown event' m l2_misses
	refuses 'unknown event' m LLC-loads-stores
}

# The first two are codes of fixed counters to libpfm4, which the kernel counts 0 for.
test_libpfm4s_names_count_what_perfs_do() {
	local pair

	intel_core
	export LIBPFM_FORCE_PMU=spr
	for pair in CPU_CLK_UNHALTED.THREAD=0x3c TOPDOWN.BACKEND_BOUND_SLOTS=0x2a4 \
		spr::INST_RETIRED:ANY=0xc0 UOPS_RETIRED.MS=0x4c2:0x8 UOPS_RETIRED.SLOTS=0x2c2; do
		gives "derived: m 1 events 1:4:${pair#*=}" m "${pair%=*}"
	done
}

# Panther Lake's mask is in two places.
test_a_term_of_two_ranges() {
	pmu cpu 4 format/event=config:0-7 format/umask=config:8-15,40-47
	gives 'derived: m 1 events 1:4:0x1000000f5d1' m cpu/event=0xd1,umask=0x1f5/
}

test_errors_point_and_suggest() {
	intel_core
	exits 1 dry_run m 'cycles + instrucions'
	check_eq "$said" "nhm-uncore: unknown event 'instrucions'; did you mean 'instructions'?
  cycles + instrucions
           ^"
	exits 1 dry_run m 'cpu/event=1,umsk=2/'
	check_eq "$said" "nhm-uncore: cpu has no term 'umsk'; did you mean 'umask'?
  cpu/event=1,umsk=2/
              ^"
	refuses "did you mean 'cpu'" m cpuu/event=1/
	refuses "spaces around '-'" m instructions-cycles
	refuses "event needs a number, not '-1'" m cpu/event=-1/
}

test_generic_names_within_a_pmu() {
	intel_core
	gives 'derived: m 1 events 1:3:0x10002' m cpu/LLC-load-misses/
	gives 'derived: m 1 events 1:4:0x100010e' m cpu/r10e,cmask=1/
	refuses "a generic event takes no 'cmask'" m cpu/LLC-loads,cmask=1/
	refuses "a generic event takes no 'cmask'" m cycles/cmask=1/
}

test_only_sums_go_to_the_kernel() {
	intel_core
	gives 'derived: m 0.25 events 1:0:0x1 -2:0:0x0' m 'instructions / 4 - 0.5 * cycles'
	gives 'derived: m 1 events 1:0:0x1' m 'absent if 1 > 2 else instructions + 0 * cycles'
	gives 'nhm-uncore: m' m 'instructions / cycles'
	gives 'nhm-uncore: m' m 'max(instructions, cycles)'
	exits 0 dry_run m cycles:u
	shows 'nhm-uncore: m'
	says 'a modifier cannot be part of a kernel metric'
}

test_parts() {
	intel_core
	gives 'nhm-uncore: m
derived: m_num 1 events -100:4:0x1 100:4:0x2
derived: m_den 1 events 1:4:0x2' --parts m '100 * (1 - r1 / r2)'
	gives $'nhm-uncore: m\nderived: m_num 0.001 events 1:4:0x1' --parts m 'r1 / 1e3 / duration_time'
	refuses 'has no parts' --parts m 'r1 * r2'
	refuses 'at most 63' --parts "$(printf 'x%.0s' {1..60})" 'r1 / r2'
}

test_name_unit_and_scale_are_checked() {
	local name long

	intel_core
	long=$(printf 'x%.0s' {1..63})
	gives "derived: $long 1 events 1:1:0x3" "$long" cs
	refuses 'at most 63' "x$long" cs
	refuses 'starts with a letter' 9lives cs
	refuses 'only letters' 'a b' cs
	for name in period CYCLES read op_mine add7 signed; do
		refuses 'perf would' "$name" cs
	done
	gives 'derived: reads 1 events 1:1:0x3' reads cs
	refuses 'one word' --unit 'two words' m cs
	refuses "'.' for the decimal point" --scale 0,25 m cs
	refuses 'from 1e-99 to 1e99' --scale 1e-100 m cs
	for name in 0 -1 nan inf 1e999 ''; do
		refuses 'positive number' --scale "$name" m cs
	done
}

test_ipc_example() {
	intel_core
	gives 'derived: ipc_instructions 1 instructions 1:0:0x1
derived: ipc_cycles 1 cycles 1:0:0x0' --file "$TOP/metrics/examples/ipc.ini"
}

test_server_memory_example() {
	local reads writes

	xeon 12
	reads=$(printf ' 1:%d:0xf04' {20..31})
	writes=$(printf ' 1:%d:0x3004' {20..31})
	gives "derived_socket: mem_read_bytes 64 Bytes$reads
derived_socket: mem_write_bytes 64 Bytes$writes
derived_socket: mem_bytes 64 Bytes$reads$writes" --file "$EXAMPLES/intel-server-memory.ini"
}

# The leaves of the tree, and nothing else, must add up to its root.
test_power7_example() {
	local leaves=(completing_{base,expansion} empty_{icache,mispredict,both,other} remainder
		stall_{fxu_div,fxu_other,{scalar,vector}_{long,other},dfu,thread,other}
		stall_lsu_{reject_erat,reject_other,dcache,store,other} stall_ifu_{branch,other})

	power7
	exits 0 dry_run --file "$EXAMPLES/power7-cpi-stack.ini"
	check_eq "$(wc -l <<<"$said")" 35
	shows 'derived: p7_stall_vsu 1 cycles 1:4:0x40012 1:4:0x2001c 1:4:0x2003c'
	shows 'derived: p7_stall_lsu_other 1 cycles 1:4:0x20012 -1:4:0x40016 -1:4:0x20016 -1:4:0x2004a'

	cp "$EXAMPLES/power7-cpi-stack.ini" all.ini
	printf '[leaves]\nexpr =%s\n' "$(printf ' + p7_%s' "${leaves[@]}")" >>all.ini
	exits 0 dry_run --file all.ini
	shows 'derived: leaves 1 cycles 1:4:0x200f4'
}

run_tests "$@"
