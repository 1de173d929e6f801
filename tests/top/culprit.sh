#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top finds who reads from DRAM, and charges each its own bytes.
#
# machines: nehalem

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

# Nineteen processes that read 1.28 MB/s each, on both sockets.
start_bystanders() {
	local n

	for ((n = 0; n < 19; n++)); do
		start_reader $((n % 4)) "small$n" -l 2000 -p 100000
	done
}

test_the_one_of_twenty_comes_first_with_its_bandwidth() {
	start_bystanders
	start_reader 1 hog -l 250000 -p 5000
	sleep 0.2
	said=$(nhm-uncore top -n 2 -I 500 2>/dev/null)
	check_eq "$(first_row)" "pid:$reader"
	check_eq "$(column name task_dram_bytes "pid:$reader")" hog
	for value in $(intervals task_dram_bandwidth "pid:$reader"); do
		near "$value" 3200 2
	done
	check_eq "$(intervals task_dram_bandwidth "pid:$reader" 7 | xargs)" 'exact exact'
	near "$(column value mem_read_bandwidth 0)" 3213 2
	check_eq "$(grep -c ',total,,task_dram_bytes,[1-9].*,small' <<<"$said")" 19
}

test_a_stream_of_children_puts_their_parent_first() {
	start_bystanders
	start_reader 1 make -w child -l 500000
	sleep 0.2
	said=$(nhm-uncore top -n 1 2>/dev/null)
	check_eq "$(first_row)" "pid:$reader"
	near "$(intervals task_dram_bandwidth "pid:$reader")" 3200 2
	check_range "$(column value mem_read_bytes 0)" 1000000000 3300000000
	near "$(intervals task_dram_bytes "pid:$reader")" "$(column value mem_read_bytes 0)" 2
}

test_its_cgroup_comes_first_too() {
	make_cgroups batch
	start_bystanders
	in_cgroup batch taskset -c 1 reader hog -l 250000 -p 5000 &
	sleep 0.2
	said=$(nhm-uncore top --cgroups -n 1 -I 500 2>/dev/null)
	check_eq "$(first_row)" cgroup:/batch
	near "$(intervals task_dram_bandwidth cgroup:/batch)" 3200 2
}

test_a_task_that_never_leaves_its_cpu_is_charged_in_each_interval() {
	start_reader 3 spinner -l 25000 -p 500 -b 500
	# There it would starve the kernel's own threads on that CPU.
	on_preempt_rt || chrt --fifo -p 1 "$reader"
	sleep 0.05
	said=$(taskset -c 0 nhm-uncore top -n 3 -I 100 2>/dev/null)
	check_eq "$(intervals task_dram_bandwidth "pid:$reader" | wc -l)" 3
	for value in $(intervals task_dram_bandwidth "pid:$reader"); do
		near "$value" 3200 2
	done
	near "$(column value cpus_utilized "pid:$reader")" 1 2
}

test_what_no_task_reads_is_a_row_of_its_own() {
	start_top -f csv
	emu uncore 0 0x2c 1 3000
	emu uncore 1 0x2c 2 2000
	start_reader 0 reader -l 1000 -n 1
	wait_for test -e reader.done
	stop_top
	check_eq "$(record task_dram_bytes unaccounted)" '320000 estimate'
	check_eq "$(record task_dram_bytes "pid:$reader")" '64000 exact'
}

test_lost_records_are_shown_and_charged_to_nobody() {
	start_top -f csv
	kill -STOP "$top"
	switches 4000
	start_reader 0 unseen -l 1000 -n 1
	wait_for test -e unseen.done
	kill -CONT "$top"
	sleep 0.3
	start_reader 0 seen -l 3000 -n 1
	wait_for test -e seen.done
	stop_top
	check_match "$(<top.err)" 'at [0-9.]+ s: [0-9]+ records were lost'
	check_eq "$(record task_dram_bytes "pid:$reader")" '192000 partial'
	check_eq "$(intervals task_dram_bytes "pid:$reader" 7 | tail -n 1)" exact
	check_eq "$(column value task_dram_bytes unaccounted)" 64000
}

test_cpus_may_go_and_return() {
	echo 0 >/sys/devices/system/cpu/cpu3/online
	start_top -f csv
	echo 1 >/sys/devices/system/cpu/cpu3/online
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	sleep 0.5
	start_reader 1 one -l 1000 -n 1
	start_reader 3 three -l 2000 -n 1
	wait_for test -e one.done -a -e three.done
	stop_top
	check_eq "$(record task_dram_bytes "pid:$reader")" '128000 partial'
	says ',total,,task_dram_bytes,64000,.*,one,'
}

test_a_table_says_why_its_rows_are_partial() {
	(sleep 0.4 && echo 0 >/sys/devices/system/cpu/cpu3/online) &
	exits 0 nhm-uncore top -n 1 -f table
	shows 'The rows are partial: a CPU went offline or came online'
}

run_tests "$@"
