# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# compare and report, of made-up profiles.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

# profile SUBJECT SECONDS TARGET=MS...: a sample stands for a millisecond.
profile() {
	echo time,span,socket,event,value,unit,quality,counted,target,command,kind,error,role
	printf '%s\n' "${@:3}" | awk -F= -v OFS=, -v subject="$1" -v time="$2" '
		{ target[NR] = $1; ms[NR] = $2; all += $2 }
		END {
			print time, "total,,task-clock", all "e6,ns,exact,1,", subject, "count,,cpu-time"
			for (i = 1; i <= NR; i++) {
				print time, "total,,time_share", 100 * ms[i] / all, "%,estimate,1", target[i],
					",ratio", 100 * sqrt(ms[i] + 1) / all, "time-share"
				print time, "total,,task-clock", ms[i] "e6,ns,estimate,1", target[i],
					",count", sqrt(ms[i] + 1) "e6,cpu-time"
			}
		}'
}

test_the_slower_function_is_named() {
	profile ./app 2 function:parse=1000 function:sort=900 function:tiny=1 >a
	profile ./app 3 function:parse=1500 function:sort=930 function:tiny=3 >b
	exits 0 nhm-uncore compare a b
	shows 'parse is slower: it takes 500 ms more CPU time (+50%; 95% interval: +38% to +62%).'
	says 'function:sort .* within the spread'
	never_says 'sort is|tiny is|time_share|with -r'
	exits 0 nhm-uncore compare a a
	shows "No function's CPU time differs by more than chance."
}

test_a_function_without_records_had_no_samples() {
	profile ./app 1 function:old=300 function:kept=500 function:rare=1 >a
	profile ./app 1 function:new=400 function:kept=500 function:odd=2 >b
	exits 0 nhm-uncore compare a b
	shows 'new is new: it takes 400 ms of CPU time.'
	shows 'old is gone: it took 300 ms of CPU time.'
	never_says 'rare is|odd is|only in the'
}

test_a_count_too_small_to_show_is_still_small() {
	profile ./app 1 function:grows=3 function:stays=3 function:kept=100 |
		sed -E 's/,3e6,ns,estimate,1,/,,ns,missing,0,/' >a
	profile ./app 1 function:grows=400 function:stays=1 function:kept=100 >b
	exits 0 nhm-uncore compare a b
	shows 'grows is slower: it takes at least 392 ms more CPU time.'
	says 'function:grows +n/a '
	never_says stays
}

test_many_functions_give_no_false_alarm() {
	local names=(function:f{1..200})

	# Each is off by 2.8 standard errors, as one of 200 is by chance.
	profile ./app 1 "${names[@]/%/=100}" >a
	profile ./app 1 "${names[@]/%/=144}" >b
	exits 0 nhm-uncore compare a b
	never_says 'is slower'
	check_eq "$(grep -c function:f <<<"$said")" 10
	exits 0 nhm-uncore compare -f json a b
	check_eq "$(jq '[.changes[] | select(.event == "task-clock")] | length' <<<"$said")" 201
}

test_a_service_is_compared_per_second() {
	profile pid:7 10 function:serve=5000 function:log=1000 >a
	profile pid:9 20 function:serve=10000 function:log=4000 >b
	exits 0 nhm-uncore compare a b
	says '^log is slower: it takes 100 ms more CPU time a second \(\+100%'
	never_says 'serve is'
}

test_a_limit_is_on_the_whole_run_or_on_one_function() {
	profile ./app 2 function:parse=1000 function:sort=9000 function:tiny=1 >a
	profile ./app 2 function:parse=1300 function:sort=9000 function:tiny=3 >b
	exits 0 nhm-uncore compare --fail-above task-clock=5 a b
	exits 3 nhm-uncore compare --fail-above task-clock=2 a b
	exits 3 nhm-uncore compare --fail-above function:parse=10 a b
	exits 4 nhm-uncore compare --fail-above function:tiny=10 a b
	exits 1 nhm-uncore compare --fail-above function:absent=10 a b
}

test_unlike_places_are_not_compared() {
	profile ./app 1 function:parse=1000 >a
	profile ./app 1 line:parse.c:3=1000 >b
	exits 0 nhm-uncore compare a b
	says 'Only the whole runs are compared'
	never_says 'parse'
}

test_the_report_leads_with_the_hottest_function() {
	profile ./app 1 'function:cold=100' 'function:hot<T>=300' >a
	exits 0 nhm-uncore report a
	says '<h1>function:hot&(lt|#60);T&(gt|#62); took the most CPU time: ~75.0%'
	says '± 4\.3<'
	never_says 'of the runs'
}

run_tests "$@"
