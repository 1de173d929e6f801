#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The shipped metrics over known traffic, and how metrics are planned.
# machines: nehalem power7 power10
# watchdog: 1

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

# per_second EVENT:UMASK:MILLIONS...: on socket 1, whose clock runs at 2 GHz.
per_second() {
	local entry event umask rate

	for entry; do
		IFS=: read -r event umask rate <<<"$entry"
		emu rate 1 "$event" "$umask" $((rate * 1000000))
	done
}

# about NAME=VALUE...: on socket 1.
about() {
	local pair

	for pair; do
		near "$(column value "${pair%=*}" 1)" "${pair#*=}" 1
	done
}

# Channel 0 takes 100 cycles for a read, and channel 1 takes 140 for three times as many.
latency_traffic() {
	per_second 0x2c:1:1 0x2a:1:100 0x2c:2:3 0x2a:2:420 0x20:0x10:2 0x23:4:300 0x20:4:1 0x23:2:220
}

x86_test_latency() {
	latency_traffic
	exits 0 nhm-uncore stat -f csv -M latency -- sleep 1
	about mem_read_latency=65 home_local_read_latency=75 home_remote_read_latency=110
	check_eq "$(column quality mem_read_latency | xargs)" 'missing exact'
	check_eq "$(column quality home_remote_read_latency 1)" estimate
	exits 0 nhm-uncore stat -f csv -M latency_channels -- sleep 1
	about mem_read_latency_ch0=50 mem_read_latency_ch1=70

	per_second 2:1:900 3:1:5 2:4:80 3:4:4 2:2:200 3:2:1
	exits 0 nhm-uncore stat -f csv -M latency_l3 -- sleep 1
	about l3_tracker_residency=90 l3_lookup_latency=10 l3_fill_latency=100 l3_miss_latency=110
}

x86_test_occupancies_never_take_turns() {
	latency_traffic
	exits 0 nhm-uncore stat -f csv -M latency,l3,qpi -e qmc_occupancy_ch0 -- sleep 2
	check_eq "$(column quality qmc_occupancy_ch0 1) $(column quality mem_read_latency 1)" \
		'exact partial'
	about mem_read_latency=65
	check_eq "$(column kind mem_read_latency 1) $(column kind qpi_io_read_bandwidth 1)" 'ratio rate'
	says '^From counts of different stretches of time: mem_read_latency'

	# Six counters are pinned, which leaves room for one of the two.
	perf stat -a -e "$(printf 'nhm_uncore/event=0x60,umask=%d/D,' {1..5})nhm_uncore/event=1,umask=1/D" \
		-o /dev/null -- sleep 100 &
	sleep 2
	exits 0 nhm-uncore stat -f csv -M mem_read_latency,home_local_read_latency -- sleep 1
	check_eq "$(record mem_read_latency 1)" ' missing'
	about home_local_read_latency=75
	says '^mem_read_latency: an occupancy has no value'
}

x86_test_dram_pages_l3_and_qpi() {
	per_second 0x63:1:5 0x63:0x10:3 0x64:4:2 0x60:1:3 0x60:4:1 0x62:2:1
	exits 0 nhm-uncore stat -f csv -M dram_pages -- sleep 1
	about dram_page_hit_ratio=60 dram_page_empty_ratio=30 dram_page_miss_ratio=10
	check_eq "$(column quality dram_page_hit_ratio 1)" estimate

	per_second 8:1:6 8:2:2 9:1:2 0x20:0x10:3 0x20:4:1 0x20:8:2 0x20:1:4 0x20:2:5 0x42:2:500
	exits 0 nhm-uncore stat -f csv -M l3 -- sleep 1
	about l3_miss_ratio=20 l3_read_miss_ratio=25
	exits 0 nhm-uncore stat -f csv -M qpi -- sleep 1
	about qpi_remote_{read_bandwidth=64,write_bandwidth=128,read_share=25} \
		qpi_io_{read_bandwidth=256,write_bandwidth=320} qpi_link0_busy_share=25
}

x86_test_summary_of_a_process_leaves_the_sockets_out() {
	per_thousand_cycles 0xc0:1500 0xc4:200 0x7f89:10 0x412e:3
	spin 3000 &
	exits 0 nhm-uncore stat -f csv -M summary -p $! -- sleep 0.2
	kill $!
	near "$(column value ipc)" 1.5
	near "$(column value branch_miss_ratio)" 5
	near "$(column value llc_mpki)" 2
	near "$(column value cpus_utilized)" 1 5
	says 'mem_read_bandwidth.* left out: it counts a whole socket'
}

# metrics NAME=EXPR...: writes m.ini, with all of them in the group mine.
metrics() {
	local pair

	for pair; do
		printf '[%s]\nexpr = %s\ngroup = mine\n' "${pair%%=*}" "${pair#*=}"
	done >m.ini
}

# Only by sharing r3 do the five operands fit, with the watchdog on the fixed counter.
x86_test_metrics_share_events_without_rights_or_module() {
	rmmod nhm_uncore
	metrics 'a=r1 / r3' 'b=r2 / r3' 'c=min(r1, r4) / instructions'
	emu set cycles_hz 0
	exits 0 as_tester nhm-uncore stat -f csv --metric-file m.ini -M mine -- \
		emu core 1 10 2 30 3 20 4 8 0xc0 2
	check_eq "$(record a), $(record b), $(record c)" '0.5 exact, 1.5 exact, 4 exact'
	says '^User space only'
	exits 0 as_tester nhm-uncore topdown -- emu core 0x3c 100 0x2c2 100
	shows 'retiring 25.0%'
	modprobe nhm_uncore
}

# Pinned events leave two counters on CPU 2 alone. Any larger group would never run there.
test_plan_allows_for_pinned_events() {
	per_thousand_cycles 1:100 5:200 3:400 4:1000
	metrics 'a=r1 / r5' 'b=r3 / r4' 'c=r1 / r5 + r3 / r4' 'd=(r1 + r5 + r3) / r4'
	perf stat -C 2 -e r11:D,r12:D -o /dev/null -- sleep 100 &
	sleep 2
	exits 0 nhm-uncore stat -f csv --metric-file m.ini -M mine -- taskset -c 2 spin 200
	near "$(column value a)" 0.5
	near "$(column value c)" 0.9
	near "$(column value d)" 0.7 5
	check_eq "$(column quality d)" partial
	says '^From counts of different stretches of time: c, d\.$'
}

x86_test_trees_in_records() {
	emu set cycles_hz 0
	exits 0 nhm-uncore topdown -f csv -- emu core 0x3c 1000 0x10e 1800 0x2c2 1600 0x1a2 300
	check_eq "$(record td_be_bound_share) $(column unit td_be_bound_share)" '30 estimate %'
	exits 0 nhm-uncore cpi -f csv -- true
	check_eq "$(column parent cpi_be_load_part)" cpi_be_bound_part
	said+=$'\n'$(nhm-uncore mem -f csv -- true)
	exits 0 nhm-uncore stat -M "$(awk -F, '$2 == "total" { printf "%s,", $4 }' <<<"$said")" -- true
	says '  \|-cpi_be_load_part$'
	says '`-mem_read_bandwidth_ch2$'
	exits 1 nhm-uncore topdown --level 2 -- true
	says "no events for level 2; 'nhm-uncore cpi'"
}

test_defined_ratios_and_their_parts() {
	exits 0 nhm-uncore define --parts --unit % waste '100 * (r10e - r1c2) / r10e'
	check_eq "$said" $'waste\nderived/waste_num/\nderived/waste_den/'
	exits 0 perf stat -x, -e derived/waste_num/,derived/waste_den/ -- emu core 0x10e 50 0x1c2 40
	says '^1000,events,derived/waste_num/'
	says '^50,events,derived/waste_den/'
	exits 0 nhm-uncore stat -f csv -e waste -- emu core 0x10e 50 0x1c2 40
	check_eq "$(record waste)" '20 exact'
	exits 1 nhm-uncore define waste 'r1 / r5'
	says 'exists with another formula'
	nhm-uncore undefine waste
	exits 1 nhm-uncore stat -M waste -- true

	on_x86 || return 0
	exits 0 nhm-uncore define --parts dram_page_hit_ratio
	shows derived_socket/dram_page_hit_ratio_den/
}

test_a_users_metric_replaces_a_shipped_one() {
	if on_x86; then
		exits 0 nhm-uncore list latency
		shows 'mem_read_latency [ns]'
		shows 'Group: latency'
	fi
	nhm-uncore define ipc r10e
	exits 0 nhm-uncore list ipc
	says 'Takes the place of the shipped metric'
	exits 0 nhm-uncore stat -f csv -M ipc -- emu core 0x10e 7
	check_eq "$(record ipc)" '7 exact'
}

run_tests "$@"
