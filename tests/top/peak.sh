#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top's first line: how near a socket is to its peak, and who makes that.
#
# machines: nehalem westmere

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

test_without_a_peak_it_says_how_to_get_one() {
	said=$(nhm-uncore top -n 1 -I 50 -f table 2>/dev/null)
	check_match "$(head -n 1 <<<"$said")" "peak is not known: run 'nhm-uncore mem --measure-peak'"
	never_says 'of the peak'
	exits 0 nhm-uncore top -n 1 -I 50
	says 'peak is not known'
	never_says peak_share
	exits 2 nhm-uncore top --peak fast
}

# The process that reads the most is on the other socket. Each writes a quarter of what it reads.
test_it_blames_a_reader_of_the_fullest_socket() {
	start_reader 0 elsewhere -l 100000 -p 5000
	start_reader 2 lesser -l 50000 -p 5000
	start_reader 3 culprit -l 75000 -p 5000
	sleep 0.1
	said=$(nhm-uncore top -n 1 -I 500 -f table --peak 2250 2>/dev/null)
	check_match "$(head -n 1 <<<"$said")" \
		"^Socket 1 is at (8[89]|90)% of the given peak: culprit \(pid $reader\) reads ~4[789]% of that\$"
	says '^Socket 0 .* 7[012]% of the peak$'
	says '^Time so far at 80% of the peak or more: 0% on socket 0, 100% on socket 1$'

	said=$(nhm-uncore top -n 2 -I 250 --peak 2250 2>/dev/null)
	near "$(column value mem_peak_share 1)" 88.9 2
	check_eq "$(column value mem_near_peak_share | xargs)" '0 100'
}

# Westmere's cores tell that the reads are remote. On Nehalem the sockets' own counts do.
test_it_blames_a_reader_from_the_other_socket() {
	make_cgroups far.service
	start_reader 2 near -l 25000 -p 5000
	in_cgroup far.service taskset -c 0 reader far -r 75000 -p 5000 &
	sleep 0.1
	said=$(nhm-uncore top --pods -n 1 -I 500 -f table --peak 2720 2>/dev/null)
	check_match "$(head -n 1 <<<"$said")" \
		'^Socket 1 is at (49|5[01])% of the given peak: far.service reads ~(69|7[012])% of that$'
}

run_tests "$@"
