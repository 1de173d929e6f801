#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The exporter's series for cgroups. changes/random has it under hotplug, SMT and suspend.
# machines: nehalem
# packages: libmicrohttpd12t64
# build-packages: libmicrohttpd-dev

# shellcheck source=tests/service/lib.sh
. /tests/service/lib.sh

test_cgroups_and_sockets_come_and_go() {
	local odd='pods/a\\x2d\"b'

	make_cgroups pods/web pods/com,ma pods/$'\xff'
	echo 0 | tee /sys/devices/system/cpu/cpu{2,3}/online >/dev/null
	start --events mem_read_bytes --cgroups 'pods/*, /sys/fs/cgroup/pods/web/' --cgroup-events r2c2
	await "$(uops pods/com,ma)" 0
	await nhm_uncore_collector_cgroups_left_out 1
	mkdir $ROOT/pods/late
	await "$(uops pods/late)" 0
	kill -STOP "$collector"
	echo 1 | tee /sys/devices/system/cpu/cpu{2,3}/online >/dev/null
	taskset -c 3 mkdir $ROOT/pods/unannounced
	kill -CONT "$collector"
	await "$(uops pods/unannounced)" 0
	await 'nhm_uncore_counted_ratio{event="mem_read_bytes",socket="1",unit="Bytes"}' 1
	emu uncore 1 0x2c 1 10
	await 'nhm_uncore_counted_ratio{event="r2c2",target="cgroup:pods/web"}' 1

	run_in pods/web 700
	run_in pods/late 5
	mkdir $ROOT/'pods/a\x2d"b'
	run_in 'pods/a\x2d"b' 30
	await "$(uops "$odd")" 30
	await "$(uops pods/web)" 700
	await "$(uops pods/late)" 5
	check_empty "$(grep . <<<"$page" | sed '/^#/!s/ [^ ]*$//' | sort | uniq -d)"

	rmdir $ROOT/pods/web
	await "$(uops pods/web)" gone
	echo 0 >/sys/devices/system/cpu/cpu3/online
	sleep 3
	await "$(uops "$odd")" 30
	check_fully_counted
	echo 0 >/sys/devices/system/cpu/cpu2/online
	await "$READ_BYTES" gone
	sleep 3
	await "$(uops "$odd")" 30
	check_fully_counted
	echo 1 >/sys/devices/system/cpu/cpu2/online
	await "$READ_BYTES" 640
}

# The collector is stopped meanwhile, so that no interval ends while the jobs exist.
test_a_cgroup_includes_those_below_it_however_briefly_they_live() {
	local job

	make_cgroups pod/app
	start --events mem_read_bytes --cgroups 'pod,pod/*,/' --cgroup-events r2c2
	run_in pod/app 1
	await "$(uops pod/app)" 1

	kill -STOP "$collector"
	for job in job/1 job/2; do
		mkdir -p $ROOT/pod/$job
		run_in pod/$job 100
		rmdir $ROOT/pod/{$job,job}
	done
	rmdir $ROOT/pod/app
	mkdir $ROOT/pod/app
	run_in pod/app 20
	run_in . 4000
	kill -CONT "$collector"
	await "$(uops /)" 4221
	await "$(uops pod)" 221
	await "$(uops pod/app)" 21
	await "$(uops pod/job)" gone
}

test_pods_containers_and_units_have_their_names() {
	local uid=0f6b1c2e-7d4e-4c1a-9b3f-5a6c8e2d1f07 id pod info='nhm_uncore_cgroup_info{target="cgroup:'

	id=$(printf 'ab%062d' 1) pod=kubepods/burstable/pod$uid
	make_cgroups "$pod/$id/inner" 'system.slice/a\x2db.service'
	mkdir -p /var/log/{containers,"pods/shop_cart-5d9c_$uid"}
	start --events mem_read_bytes --cgroups 'kubepods*/**,system.slice/*' --cgroup-events r2c2
	await "$info$pod\",namespace=\"shop\",pod=\"cart-5d9c\"}" 1
	await "$info$pod/$id\",namespace=\"shop\",pod=\"cart-5d9c\",container=\"ab0000000000\"}" 1
	await "$info"'system.slice/a\\x2db.service",systemd_unit="a-b.service"}' 1

	ln -s 0.log "/var/log/containers/cart-5d9c_shop_app-$id.log"
	await "$info$pod/$id\",namespace=\"shop\",pod=\"cart-5d9c\",container=\"app\"}" 1
	await "$(uops "$pod/$id/inner")" 0
	check_eq "$(grep -c '^nhm_uncore_cgroup_info' <<<"$page")" 3
	rm -r /var/log/{containers,pods}
}

count_files() {
	local files=("/proc/$collector/fd"/*)

	echo ${#files[@]}
}

test_the_defaults_find_the_busy_one_of_300() {
	local bytes='nhm_uncore_event_total{event="task_dram_bytes",unit="Bytes",target="cgroup:pods/300"}'
	local files

	make_cgroups pods/1
	start --cgroups 'pods/*'
	files=$(count_files)
	make_cgroups pods/{2..300}
	(echo $BASHPID >$ROOT/pods/300/cgroup.procs && exec emu dram load 0 1000)
	await "$bytes" 64000
	check_eq "$(grep -c '^nhm_uncore_collector_up{target="cgroup:.* 1$' <<<"$page")" 300
	check_range "$(count_files)" 1 $((files + 2))
	check_empty "$(grep -l "^PPid:.$collector$" /proc/[0-9]*/status || true)"
}

# total EVENT: of the cgroup on $page.
total() {
	sed -n "s/^nhm_uncore_event_total{event=\"$1\",.*target.* //p" <<<"$page"
}

# These are more than the core has counters for. The first comes once in each nanosecond.
test_events_that_take_turns_are_scaled_and_marked() {
	local uops ns

	make_cgroups web
	emu core-rate 0x2c2 1000000000
	start --events mem_read_bytes --cgroups web --interval 100 \
		--cgroup-events r2c2,r10e,r1a2,r1c2,r2a2,task-clock
	(echo $BASHPID >$ROOT/web/cgroup.procs && exec taskset -c 3 spin 10000) &
	sleep 0.3
	page=$(scrape)
	uops=$(total r2c2) ns=$(total task-clock)
	sleep 0.2
	page=$(scrape)
	check_match "$page" '^nhm_uncore_counted_ratio\{event="task-clock",.*\} 1$'
	check_match "$page" '^nhm_uncore_counted_ratio\{event="r2c2",.*\} 0\.[3-6]'
	check_about $((1000 * ($(total r2c2) - uops) / ($(total task-clock) - ns))) 990 1010
}

run_tests "$@"
