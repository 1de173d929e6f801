#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What has ended is charged to its parent. That rests on the kernel's records of
# exits and cgroups.
#
# machines: nehalem
# every-kernel: yes

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

test_short_lived_descendants_and_threads_are_charged_to_the_one_that_stays() {
	local worker
	local -A pid

	start_top -I 20
	for worker in child grandchild thread; do
		start_reader 0-1 "$worker" -w "$worker" -l 100000 -n 10 -p 15000
		pid[$worker]=$reader
	done
	wait_for test -e child.done -a -e grandchild.done -a -e thread.done
	stop_top
	for worker in child grandchild thread; do
		check_eq "$worker $(record task_dram_bytes "pid:${pid[$worker]}")" "$worker 64000000 exact"
	done
	check_eq "$(column value task_dram_bytes unaccounted)" 0
	check_eq "$(grep -c ',total,,task_dram_bytes,[1-9]' <<<"$said")" 3
}

test_by_cgroup() {
	make_cgroups web batch/job1
	for n in 0 1 2; do
		in_cgroup web reader "small$n" -l 2000 -p 100000 &
	done
	start_top --cgroups
	in_cgroup batch/job1 taskset -c 1 reader job1 -w child -l 100000 -n 10 &

	# One that is made meanwhile has a row, and one that is removed leaves its bytes to its parent.
	mkdir $CGROUPS/batch/{job2,job3}
	in_cgroup batch/job2 reader job2 -l 5000 -n 2 &
	(in_cgroup batch/job3 emu dram load 0 7000)
	rmdir $CGROUPS/batch/job3
	wait_for test -e job1.done -a -e job2.done
	stop_top
	check_eq "$(first_row)" cgroup:/batch/job1
	check_eq "$(record task_dram_bytes cgroup:/batch/job1)" '64000000 exact'
	check_eq "$(record task_dram_bytes cgroup:/batch/job2)" '640000 exact'
	check_eq "$(record task_dram_bytes cgroup:/batch)" '448000 exact'
	check_range "$(column value task_dram_bytes cgroup:/web)" 128000 9000000
	never_says ',total,.*job3'
}

# The kernel makes no record of that.
test_a_cgroup_that_is_removed_long_after_its_work() {
	make_cgroups batch/job
	start_top --cgroups -I 50
	sleep 0.2
	(in_cgroup batch/job emu dram load 0 7000)
	sleep 0.3
	rmdir $CGROUPS/batch/job
	stop_top
	check_eq "$(record task_dram_bytes cgroup:/batch)" '448000 exact'
	never_says ',total,.*batch/job'
}

run_tests "$@"
