# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# nhm-uncore compare: its test, its pairing and its limits.

# shellcheck source=tests/tool/host/logs.sh
. "${BASH_SOURCE[0]%/*}/logs.sh"

# runs MEAN STDDEV RUNS
runs() {
	log "1.0,total,,ipc,$1,,exact,,,,$3,$2"
}

# each VALUE...: the total of a command with these runs. FAILED is how many more of them failed.
each() {
	echo time,span,socket,event,value,unit,quality,counted,target,runs,command,kind,values,failed
	awk -v values="$*" -v failed="${FAILED:-0}" 'BEGIN {
		for (i = runs = split(values, value); i; i--) sum += value[i]
		print "1,total,,time," sum / runs ",,exact,1,," runs ",./app,count," values "," failed }'
}

# The errors are 2 / sqrt(5) and 6 / sqrt(10). Together that is 2.0976, with 12.1 degrees of
# freedom, for which the tables have t = 2.179.
test_spread_of_runs() {
	runs 100 2 5 >a
	exits 0 nhm-uncore compare a <(runs 104.5 6 10)
	shows 'ipc 100 104.5 +4.50% 4.57% within the spread'
	says "Welch's t-test at 95%"
	exits 0 nhm-uncore compare a <(runs 95.4 6 10)
	shows 'ipc 100 95.40 -4.60% 4.57% beyond the spread'

	# One run beside five: 2.776 * 2 * sqrt(1 + 1 / 5).
	exits 0 nhm-uncore compare a <(runs 106 '' '')
	shows 'ipc 100 106 +6.00% 6.08% within the spread'
	exits 0 nhm-uncore compare <(runs 100 '' '') <(runs 106 '' '')
	shows 'ipc 100 106 +6.00% spread unknown'

	exits 0 nhm-uncore compare <(runs 100 500 2) <(runs 99.999 500 2)
	shows 'ipc 100 100.00 +0.00% >1000% within the spread'
}

# Each mean has an error of 10 / sqrt(3). With 4 degrees of freedom, t = 2.776.
test_spread_of_intervals() {
	counts hits 90 100 110 >a
	exits 0 nhm-uncore compare a <(counts hits 110 120 130)
	shows 'hits socket 0 300 360 +20.00% 22.67% within the spread'
	exits 0 nhm-uncore compare a <(counts hits 115 125 135)
	shows 'hits socket 0 300 375 +25.00% 22.67% beyond the spread'
}

# Taken one by one, these 600 intervals would put a change of 3% beyond the spread.
test_slow_drift_is_spread() {
	# shellcheck disable=SC2046
	exits 0 nhm-uncore compare <(counts hits $(seq 701 1300)) <(counts hits $(seq 731 1330))
	says '\+3\.00% .* within the spread'
}

test_different_lengths() {
	counts hits 100 100 100 100 >a
	exits 0 nhm-uncore compare a <(counts hits 100 100) --fail-below hits=1
	shows 'hits socket 0 100 100 /s +0.00% 0.00% within the spread'

	# A command that does the same in half the time has the same counts.
	exits 0 nhm-uncore compare <(sed 's/,0,hits/,,hits/' a) <(counts hits 200 200 | sed 's/,0,hits/,,hits/')
	shows 'hits 400 400 +0.00% spread unknown'

	# A process without a record was idle.
	log {1,2,3,4}.0,interval,,hits,100,,exact,,pid:1 4.0,interval,,hits,100,,exact,,pid:2 \
		4.0,total,,hits,{400\,\,exact\,\,pid:1,100\,\,exact\,\,pid:2} >top
	exits 0 nhm-uncore compare top <(grep -v total top | sed '/^[34]/d; 2,$s/pid:1/pid:2/')
	says '^hits +pid:2 +25 +100 +/s '

	exits 1 nhm-uncore compare <(sed '/interval/d' a) <(head -3 a) --fail-above hits=5
	says 'cannot check hits of socket 0: a log ends early'
}

test_what_cannot_be_compared() {
	log 1.0,total,,{same\,1\,,old\,2\,,size\,3\,MB,lost\,4\,,energy\,5\,mJ},exact >a
	log 1.0,total,,{same\,1\,,new\,2\,,size\,3\,MiB,energy\,5\,MJ},exact 1.0,total,,lost,,,missing |
		sed 's/X5570/X5680/' >b
	exits 0 nhm-uncore compare a b --fail-above same=1
	says "warning: the machines differ: 'Xeon X5570' and 'Xeon X5680'"
	never_says 'hosts differ'
	shows 'old 2 - only in the first log'
	shows 'new - 2 only in the second log'
	shows 'size 3 3 MB, MiB the units differ'
	shows 'energy 5 5 mJ, MJ the units differ'
	shows 'lost 4 n/a a value is missing'
	for name in old new size lost absent; do
		exits 1 nhm-uncore compare a b --fail-above $name=1
		says "cannot check $name: "
	done
	exits 1 nhm-uncore compare a <(counts hits 1)
	says 'no value that can be compared'
}

test_a_restarted_process() {
	exits 0 nhm-uncore compare <(log 1.0,total,,ipc,2,,exact,,pid:7) <(log 1.0,total,,IPC,3,,exact,,pid:9)
	shows 'ipc pid:7, pid:9 2 3 +50.00% spread unknown'
}

test_limits() {
	runs 100 1 9 >a
	runs 110 1 9 >b
	exits 3 nhm-uncore compare a b --fail-above ipc=9.5%
	says 'ipc rose by 10.00%, and the limit is 9.5%'
	exits 0 nhm-uncore compare a b --fail-above ipc=10 --fail-below ipc=0
	exits 3 nhm-uncore compare b a --fail-below ipc=9
	exits 3 nhm-uncore compare --fail-below IPC=-9 b a
	exits 0 nhm-uncore compare b a --fail-below ipc=9.1 --fail-above ipc=0
	exits 4 nhm-uncore compare a <(runs 110 30 9) --fail-above ipc=1
	says 'ipc rose by 10.00%, and the limit is 1%, but that may be chance'
	exits 0 nhm-uncore compare a <(runs 110 30 9) --fail-above ipc=11
	exits 3 nhm-uncore compare <(runs 0 '' '') <(runs 1 '' '') --fail-above ipc=1000
	exits 1 nhm-uncore compare a b --fail-above ipc=1 --fail-above ipk=1
	says "did you mean 'ipc'"
	exits 3 nhm-uncore compare <(counts cpu/event=1/ 1) <(counts cpu/event=1/ 2) --fail-above cpu/event=1/=5
	exits 3 nhm-uncore compare <(counts derived/x/ 1) <(counts derived/x/ 2) --fail-above x=5
}

test_outliers() {
	each 99 100 101 100 100 99 101 100 100 100 >a
	exits 0 nhm-uncore compare a <(each 99 100 101 300 100 99 101 100 100 100) --fail-above time=5
	says '^time +100 +100 +\+0.00%'
	says 'leave out runs'
	exits 3 nhm-uncore compare a <(each 200 201 199 200 2000) --fail-above time=5
	says 'time rose by 100.00%'

	# An outlier from before hides nothing.
	exits 3 nhm-uncore compare <(each 99 100 101 100 2000) <(each 120 121 119) --fail-above time=5

	each 99 300 101 300 100 99 300 100 300 100 >often
	exits 4 nhm-uncore compare a often --fail-above time=5
	says 'time is far higher than usual in 4 of 10 runs, and was in 0 of 10'
	exits 0 nhm-uncore compare often often --fail-above time=5
	exits 0 nhm-uncore compare a often --fail-below time=5
	exits 0 nhm-uncore compare a often --fail-above time=250
	exits 4 nhm-uncore compare often <(each 300 301 299 300 300 300 99 100 101 100) --fail-above time=5

	# A log of an earlier release has the mean alone.
	exits 4 nhm-uncore compare <(log 1.0,total,,time,100,,exact,,,,10,1) often --fail-above time=5
}

test_values_with_decimal_commas() {
	each 99.5 100.5 100 300 >a
	exits 0 nhm-uncore compare a <(tr ,. ';,' <a | sed 's/^1;/1,0;/') --fail-above time=0
	says '^time +100 +100 '
	exits 1 nhm-uncore compare a <(sed 's/ 300/ 3x/' a)
	says "the run's value '3x' is not a number"
	exits 1 nhm-uncore compare a <(sed 's/ 300//' a)
	says 'there are 3 values for 4 runs'
}

test_failed_runs() {
	each 100 101 99 >a
	FAILED=1 each 100 101 99 >b
	exits 1 nhm-uncore compare a b
	says '1 run failed in b, and none in the other log'
	exits 1 nhm-uncore compare b a --fail-above time=5
	exits 0 nhm-uncore compare a b --fail-above time=5 --ignore-failure
	exits 0 nhm-uncore compare b b --fail-above time=5
	exits 1 nhm-uncore compare <(log 1.0,total,,time,100,,exact) b
}

# The second has twice the count in twice the time.
test_totals_or_rates() {
	local subject status

	for subject in 'all CPUs:0' 'pid:7:0' './app:3' 'all CPUs during ./app:4' ':4'; do
		status=${subject##*:}
		FACTS=db1,,,${subject%:*},
		counts hits 100 100 >a
		counts hits 100 100 100 100 >b
		exits "$status" nhm-uncore compare a b --fail-above hits=5
		((status != 4)) || says 'rose by 100.00%, .* in total but not per second: give --totals'
		exits 3 nhm-uncore compare a b --fail-above hits=5 --totals
		exits 0 nhm-uncore compare a b --fail-above hits=5 --rates
	done
	exits 4 nhm-uncore compare b <(counts hits 200 200) --fail-above hits=5
	says 'per second but not in total'
	exits 3 nhm-uncore compare a <(counts hits 200 200 200) --fail-above hits=5
	exits 0 nhm-uncore compare b <(counts hits 90 90) --fail-above hits=5

	exits 1 nhm-uncore compare - <(echo 5,,faults,100,100.00,,) --rates <<<5,,faults,100,100.00,,
	says 'has no rates'
}

test_json_and_markdown() {
	each 99 100 101 >a
	each 109 110 111 >b
	nhm-uncore compare a b -f json --fail-above time=5 >out 2>/dev/null || check_eq $? 3
	check_eq "$(jq -c '[.status, .failures[0], (.changes[0] | .event, .before, .after, .change,
			    .significant, .after_values, (.low, .high | round))]' out)" \
		'[3,"time rose by 10.00%, and the limit is 5%","time",100,110,10,true,[109,110,111],8,12]'
	exits 3 nhm-uncore compare a b -f markdown --fail-above time=5
	shows '| time | 100 | 110 | | **+10.00%** | 2.27% | beyond the spread |'
	says '^\*\*Not passed:\*\* time rose'

	log '1.0,total,,a|b_c<i>*_`[x](y)@z\,0,,exact' 1.0,total,,lost,,,missing >a
	exits 0 nhm-uncore compare a a -f markdown
	shows '| a\|b_c&#60;i&#62;\*\_\`\[x\](y)&#64;z\\ | 0 | 0 | | +0.00% | spread unknown |'
	check_eq "$(nhm-uncore compare a <(sed 's/,0,,exact/,1,,exact/' a) -f json |
		    jq -c '[.changes[] | .after, .change]')" '[1,null,null,null]'
}

test_usage() {
	local limit

	runs 1 1 2 >a
	for limit in ipc ipc= =5 ipc=x ipc=nan ipc=-1 ipc=5x; do
		exits 2 nhm-uncore compare a a --fail-above $limit
	done
	exits 2 nhm-uncore compare a
	exits 2 nhm-uncore compare a a a
	exits 2 nhm-uncore compare a a --totals --rates
	exits 2 nhm-uncore compare a a -f csv
	exits 2 nhm-uncore compare a a --warmup 1
	exits 2 nhm-uncore compare - -
	exits 1 nhm-uncore compare a absent
	says 'absent: No such file'
}

test_names_stay_text() {
	log $'1.0,total,,a\e[2Jb,1,\e]0;x\a,exact,,cgroup:\e[1m\xc2\x9b' | sed $'s/db1/\e[H/' >a
	exits 0 nhm-uncore compare a a
	shows 'a?[2Jb cgroup:?[1m? 1 1 ?]0;x? +0.00% spread unknown'
	never_says $'\e'
	printf '\e[2J\n' >a
	exits 1 nhm-uncore compare a a
	never_says $'\e'
}

test_real_runs() {
	need_perf -r 2
	nhm-uncore stat -e faults:u -r 3 -f csv -o a -- true
	nhm-uncore stat -e faults:u -r 3 -f json -o b -- bash -c 'printf -v text %3000000s'
	exits 3 nhm-uncore compare a b --fail-above faults:u=100
	says '^faults:u .* beyond the spread'
}

# For bash -c: "faults N" makes about N page faults more than it would.
# shellcheck disable=SC2016
FAULTS='faults() { dd if=/dev/zero of=/dev/null bs=$(($1 * 4))K count=1 status=none; };'

test_a_real_job_with_intervals() {
	need_perf
	nhm-uncore stat -e faults:u -I 50 -f csv -o a -- bash -c "$FAULTS faults 1; sleep 0.3"
	nhm-uncore stat -e faults:u -I 50 -f csv -o b -- \
		bash -c "$FAULTS for _ in {1..12}; do faults 1; done; sleep 0.3"
	exits 3 nhm-uncore compare a b --fail-above faults:u=5
}

test_a_real_ratio_without_totals() {
	need_perf
	printf '[one]\nexpr = faults:u / faults:u\n' >one.ini
	nhm-uncore stat --metric-file one.ini -M one -I 30 -f csv -- \
		bash -c "$FAULTS for _ in {1..8}; do faults 1; sleep 0.02; done" | grep -v ,total, >growing
	exits 0 nhm-uncore compare growing growing
	says '^one +~?1 +~?1 '
}

test_real_slow_runs() {
	need_perf
	nhm-uncore stat -e duration_time -r 5 -f csv -o a -- sleep 0.05
	# shellcheck disable=SC2016
	nhm-uncore stat -e duration_time -r 5 -f csv -o b -- \
		sh -c 'echo >>runs; [ "$(wc -l <runs)" -lt 5 ] && sleep 0.15 || sleep 1'
	nhm-uncore compare a b --fail-above duration_time=5 >out 2>&1 || echo "status $?" >>out
	check_match "$(<out)" '^status [34]$'
}

test_a_real_program_that_crashes() {
	need_perf
	nhm-uncore stat -e duration_time -r 3 -f csv -o a -- sleep 0.02
	exits 1 nhm-uncore stat -e duration_time -r 3 -f json -o failed -- false
	exits 1 nhm-uncore compare a failed --fail-above duration_time=5
	says '3 runs failed in failed'
	# shellcheck disable=SC2016
	exits 139 nhm-uncore stat -e duration_time -r 3 -f csv -o killed -- sh -c 'kill -SEGV $$'
	exits 1 nhm-uncore compare a killed --fail-above duration_time=5
	exits 1 nhm-uncore compare killed killed --fail-above duration_time=5
}

# recipe NAME OLD NEW: the commands of the manual that follow "# NAME", for programs that sleep.
recipe() {
	printf '#!/bin/sh\nexec sleep %s\n' "$2" >app-old
	printf '#!/bin/sh\nexec sleep %s\n' "$3" >app-new
	chmod +x app-old app-new
	sed -n "/^# $1/,/^\(\`\`\`\)\?\$/p" "$TOP/docs/reports.md" | grep ^nhm-uncore >recipe
	bash -e recipe
}

test_the_recipes_for_ci() {
	local name status

	need_perf
	for name in 'In CI, with both' 'In CI, with one'; do
		status=0
		recipe "$name" 0.03 0.06 >out 2>&1 || status=$?
		check_match "$status $(grep rose out)" '^[34] .*duration_time rose'
		exits 0 recipe "$name" 0.03 0.001
	done
}

run_tests "$@"
