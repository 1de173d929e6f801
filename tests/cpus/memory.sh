#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shipped memory metrics on each kind of controller. Zen 6 has the kernel's own
# driver, and all others kmod/fake_memory.c.
# machines: skylake cascadelake-ap icelake sapphirerapids graniterapids alderlake zen2 zen5 zen6 neoverse neoverse-n1 neoverse-n2

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

# check_bytes SOCKET READ WRITTEN [QUALITY]: what $WORK causes, to perf and to the command.
check_bytes() {
	local events=derived_socket/mem_read_bytes/,derived_socket/mem_write_bytes/

	nhm-uncore load
	exits 0 perf stat -a --per-socket -x, -e "$events,derived_socket/mem_bytes/" -- sh -c "$WORK"
	check_eq "$(perf_count derived_socket/mem_read_bytes/ "$1")" "$2"
	check_eq "$(perf_count derived_socket/mem_write_bytes/ "$1")" "$3"
	check_eq "$(perf_count derived_socket/mem_bytes/ "$1")" $(($2 + $3))
	exits 0 nhm-uncore mem -f csv -- sh -c "$WORK"
	check_eq "$(record mem_read_bytes "$1"), $(record mem_write_bytes "$1")" \
		"$2 ${4:-exact}, $3 ${4:-exact}"
}

# The same for a controller that does not tell reads from writes.
check_total() {
	nhm-uncore load
	exits 0 perf stat -a --per-socket -x, -e derived_socket/mem_bytes/ -- sh -c "$WORK"
	check_eq "$(perf_count derived_socket/mem_bytes/ "$1")" "$2"
	exits 0 nhm-uncore mem -f csv -- sh -c "$WORK"
	check_eq "$(record mem_bytes "$1")" "$2 estimate"
	check_fails test -e "$PMU_DIR/derived_socket/events/mem_read_bytes"
}

# The columns of the plain table that are not 0, for one socket.
busy_columns() {
	exits 0 nhm-uncore mem -- sh -c "$WORK"
	awk -v socket="$1" '$1 == "TIME" { split($0, title) }
		$1 == "total" && $2 == socket {
			for (i = 3; i <= NF; i++) if (title[i] ~ /^CH/ && $i !~ /^~?0\.0$/) print title[i]
		}' <<<"$said" | xargs
}

on_skylake() {
	use_driver snb
	add uncore_imc 0 1 1000
	add uncore_imc 0 2 10
	check_bytes 0 64000 640
	check_empty "$(busy_columns 0)"
}

# CPUs 4 and 6 are in the two dies of socket 1.
on_cascadelake_ap() {
	use_driver skx
	add uncore_imc_0 4 0x304 1000000
	add uncore_imc_5 6 0x304 10000
	add uncore_imc_5 6 0xc04 70000
	check_bytes 1 64640000 4480000
	check_eq "$(busy_columns 1)" 'CH0_READ CH5_READ CH5_WRITE'
}

on_icelake() {
	use_driver icx
	add uncore_imc_7 2 0xf04 1000
	add uncore_imc_0 2 0x3004 10
	add uncore_imc_free_running_0 2 0x20ff 5
	check_bytes 1 64000 640
}

on_sapphirerapids() {
	use_driver spr
	add uncore_imc_1 0 0xcf05 1000000
	add uncore_imc_7 2 0xcf05 2000000
	add uncore_imc_3 2 0xf005 100000
	check_bytes 0 64000000 0
	check_bytes 1 128000000 6400000
	check_eq "$(busy_columns 1)" 'CH3_WRITE CH7_READ'
}

# 48 terms, which take every counter.
on_graniterapids() {
	use_driver gnr
	add uncore_imc_0 2 0xcf05 1
	add uncore_imc_11 2 0xcf06 10
	add uncore_imc_11 2 0xf005 100
	add uncore_imc_4 2 0xf006 1000
	check_bytes 1 704 70400
}

on_alderlake() {
	use_driver adl
	add uncore_imc_free_running_0 0 0x20ff 1000000
	add uncore_imc_free_running_1 0 0x30ff 100000
	check_bytes 0 64000000 6400000
	check_eq "$(busy_columns 0)" 'CH0_READ CH1_WRITE'
}

# The fabric's events take turns, so the traffic is steady, and only the command adds it up.
on_zen2() {
	use_driver df
	add amd_df 2 0x3807 0 1000000
	add amd_df 2 0x1000038c7 0 3000000
	eval "$WORK"
	nhm-uncore load
	check_fails test -e "$PMU_DIR/derived_socket/events/mem_bytes"
	exits 0 nhm-uncore mem -f csv -- sleep 1
	near "$(column value mem_bandwidth 1)" 256 2
	check_eq "$(column quality mem_bandwidth 1)" partial
	WORK='sleep 1'
	check_eq "$(busy_columns 1)" 'CH0_BOTH CH7_BOTH'
	exits 0 nhm-uncore mem -- sleep 0.1
	says '^ *TIME +SOCKET +BOTH_MB/s +BOTH_MB '
}

on_zen5() {
	use_driver df5
	add amd_df 0 0xf00fe1f 0 1000000
	add amd_df 0 0x20f00ffdf 0 3000000
	eval "$WORK"
	exits 0 nhm-uncore mem -f csv -- sleep 1
	near "$(column value mem_read_bandwidth 0)" 64 2
	near "$(column value mem_write_bandwidth 0)" 192 2
	WORK='sleep 1'
	check_eq "$(busy_columns 0)" 'CH0_READ CH11_WRITE'
}

on_zen6() {
	[[ -e $PMU_DIR/amd_umc_0 ]] || skip_as_too_old 'this kernel has no amd_umc'
	WORK='emu uncore 0 0xa 1 1000000 addr=0; emu uncore 1 0xa 1 2000000 addr=2
		emu uncore 1 0xa 2 100000 addr=0'
	check_bytes 0 64000000 0
	check_bytes 1 128000000 6400000
	check_eq "$(busy_columns 1)" 'CH0_WRITE CH2_READ'
	exits 0 nhm-uncore mem -C 2 -f csv -- sh -c "$WORK"
	check_eq "$(record mem_read_bytes)" '128000000 exact'
	never_says 'left out'
}

on_neoverse() {
	use_driver scf
	add nvidia_scf_pmu_0 0 0x1a5 5
	add nvidia_scf_pmu_1 2 0x1a5 1000
	add nvidia_scf_pmu_1 2 0x1db 77
	# That PMU sees the CPUs' traffic alone.
	check_bytes 1 32000 77 estimate
	check_bytes 0 160 0 estimate

	rmmod fake_memory
	use_driver hns
	add arm_cmn_0 0 0xd0200 5
	add arm_cmn_1 2 0xd0200 1000
	check_total 1 64000
}

on_neoverse_n1() {
	use_driver hnf count=1
	add arm_cmn_0 0 0xd0005 1000
	check_total 0 64000
}

on_neoverse_n2() {
	use_driver drw
	add ali_drw_20000 0 2 1000
	add ali_drw_2f000 0 1 10
	add ali_drw_27000 0 3 1
	check_bytes 0 64000 704
}

test_this_machine() {
	"on_${MACHINE//-/_}"
}

run_tests "$@"
