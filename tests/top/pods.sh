#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top names pods, containers and units, rolls cgroups up, and keeps to those of -G.
#
# machines: nehalem

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh
# shellcheck source=tests/top/kubelet.sh
. /tests/top/kubelet.sh

DOCKER_ID=9e107d9d372bb6826bd81d3542a419d6e4d909c290d0fb1ca068ffaddf22cbd0
DOCKER=system.slice/docker-$DOCKER_ID.scope
UNIT='system.slice/my\x2djob.service'

make_node() {
	trap 'rm -rf /var/log/pods /var/log/containers /var/lib/docker' EXIT
	make_cgroups "$DOCKER" "$UNIT/worker"
	make_pods "$1"
	mkdir -p /var/lib/docker/containers/$DOCKER_ID
	printf '%s' '{"Name": "/web\u001b[2J"}' >/var/lib/docker/containers/$DOCKER_ID/config.v2.json
}

# Pod 1 reads 640 and 320 MB/s in its containers, pod 2 800, Docker's 160 and the unit 80.
start_node() {
	make_node 3
	in_container 1 app taskset -c 0 reader one -l 50000 -p 5000 &
	in_container 1 log taskset -c 1 reader two -l 25000 -p 5000 &
	in_container 2 sandbox taskset -c 2 reader three -l 62500 -p 5000 &
	in_cgroup "$DOCKER" taskset -c 3 reader four -l 12500 -p 5000 &
	in_cgroup "$UNIT/worker" taskset -c 3 reader five -l 6250 -p 5000 &
	sleep 0.3
}

# readers [OPTION]...: the name of each row that has read, and its MB/s to the nearest 40.
readers() {
	said=$(nhm-uncore top -n 1 -I 500 "$@" 2>/dev/null)
	awk -F, '$2 == "total" && $4 == "task_dram_bandwidth" && $5 > 40 {
		printf "%s%s %d", gap, $18, int($5 / 40 + 0.5) * 40; gap = ", " }' <<<"$said"
}

test_the_busy_one_of_300_pods_comes_first() {
	local n

	make_node 300
	start_top --pods -I 1000
	for ((n = 1; n <= 300; n++)); do
		(in_container $n app emu dram load 0 1000)
	done
	# Each of its containers reads less than the runner-up.
	(in_container 257 app emu dram load 0 3000000)
	(in_container 257 log emu dram load 1 2000000)
	(in_container 30 app emu dram load 0 4000000)
	stop_top
	pod_path 257
	check_eq "$(first_row)" "cgroup:/$pod"
	check_eq "$(column name task_dram_bytes "cgroup:/$pod")" ns5/job-257
	check_eq "$(record task_dram_bytes "cgroup:/$pod")" "$((5001000 * 64)) exact"
	check_eq "$(column name task_dram_bytes | grep -c '^ns[0-6]/job-[0-9]*$')" 300
	check_eq "$(column value task_dram_bytes | grep -cx 64000)" 298
}

test_rows_are_named_and_rolled_up() {
	start_node
	container_path 2 sandbox
	check_eq "$(readers --cgroups)" "ns2/job-2/${id:0:12} 800, ns1/job-1/app 640, ns1/job-1/log 320, \
web?[2J 160, my-job.service/worker 80"
	check_eq "$(readers --pods)" 'ns1/job-1 960, ns2/job-2 800, web?[2J 160, my-job.service 80'
	check_eq "$(readers --depth 1)" '/kubepods.slice 1760, /system.slice 240'
	check_eq "$(readers --depth 0)" '/ 2000'

	exits 0 nhm-uncore top -n 1 -I 200 --pods -f table
	says '^NAME +DRAM MB/s .* CGROUP *$'
	says "^ns2/job-2 +[78][0-9]{2}\.[0-9] .* /$pod *\$"
	says ' /system.slice/my\\x2djob.service *$'
}

test_a_process_has_its_container() {
	start_node
	exits 0 nhm-uncore top -n 1 -I 200 -f table --sort container
	says 'PID +NAME +CONTAINER +DRAM'
	check_match "$(grep -A 1 CONTAINER <<<"$said")" ' one +ns1/job-1/app +6[0-9]{2}\.'
	says ' four +web\?\[2J +1'
	says ' five +[0-9]+\.[0-9] '

	# Its last row is written when its files are gone.
	start_top
	kill %in_container\ 1\ log
	sleep 0.5
	stop_top
	check_eq "$(awk -F, '$18 == "two" { print $NF }' <<<"$said" | sort -u)" ns1/job-1/log
}

test_chosen_cgroups_keep_their_share_of_the_machine() {
	start_node
	check_eq "$(readers -G 'system.slice/*.s*')" 'four 160, five 80, others 1760'
	check_eq "$(readers --pods -G "**/*-burstable-pod*,$CGROUPS/$UNIT")" \
		'ns1/job-1 960, my-job.service 80, others 960'
	# No row stands for more than was chosen.
	container_path 1 log
	check_eq "$(readers --pods -G "$container")" 'ns1/job-1/log 320, others 1680'

	exits 0 nhm-uncore top -n 1 -I 200 -f table -G "$DOCKER,later/*"
	says ' four .* [789]% '
	says '\(others\) +1[0-9]{3}\.[0-9] +9[123]%'
	says '\(unaccounted\) .* ~[01]%'
	says "no cgroup matched 'later/\*' at the start"
	exits 1 nhm-uncore top -G absent
	says "no cgroup 'absent' under $CGROUPS"
}

run_tests "$@"
