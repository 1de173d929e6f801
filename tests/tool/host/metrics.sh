# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2119
# Formulas, trees and import, over the host's software events.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

# is EXPR RECORD: of a command whose page faults are the event F.
is() {
	printf '[m]\nexpr = %s\n' "${1//F/faults:u}" >m.ini
	exits 0 nhm-uncore stat -f csv --metric-file m.ini -M m -- true
	check_eq "$1: $(record m)" "$1: $2"
}

test_formulas() {
	need_perf
	is '(3 * F + F) / F / 8' '0.5 exact'
	is 'max(F, 2 * F) / min(F, 2 * F)' '2 exact'
	is '1 / (F - F)' ' missing'
	is 'min(1, F / (F - F))' ' missing'
	is 'd_ratio(F, F - F)' '0 exact'
	is '7 if F > 0 else 1 / (F - F)' '7 exact'
	is 'absent if #target_cpu else (5 * F) % F + 1e-12' '1e-12 exact'
	is 'has_event(absent) + 2 * has_event(faults) + 4 * source_count(cs)' '6 exact'
	is '#num_cpus_online' "$(getconf _NPROCESSORS_ONLN) exact"
	is 'F / F * 1e300 * 1e300' '1.000000000e+600 exact'
	is $'F / F\nestimate = Roughly.\nscale = 100' '100 estimate'
	says '^Roughly\.$'
}

test_limits_leave_a_sum_to_the_kernel() {
	need_perf
	is 'at_least(F - 2 * F, 0)' '0 exact'
	is 'at_most(3 * F, 2 * F) / F' '2 exact'
	exits 0 nhm-uncore define --dry-run m 'at_most(at_least(faults - cs, 1), 4 * minor-faults)'
	check_eq "$said" 'derived: m 1 events 1:1:0x2 -1:1:0x3'
}

checked() {
	cat >m.ini <<-EOF
		[part]
		expr = faults:u
		valid = $1
		[whole]
		expr = 4 * faults:u
		[share]
		expr = part / whole
		threshold = share > 0.2 # a fifth
	EOF
}

test_impossible_counts_make_their_users_missing() {
	need_perf
	checked 'part < whole & minor-faults:u > 0'
	exits 0 nhm-uncore stat -f csv --metric-file m.ini -M share -- true
	check_eq "$(record share)" '0.25 exact'

	checked 'share > 1'
	exits 0 nhm-uncore stat -f csv --metric-file m.ini -M part,whole,share -- true
	check_eq "$(record part), $(record share), $(column quality whole)" ' missing,  missing, exact'
	says ',share,.*impossible counts for part'

	checked 'duration_time > 1000'
	exits 0 nhm-uncore stat -f csv --metric-file m.ini -M share -- true
	check_eq "$(record share)" ' missing'

	# A condition that is not known says nothing.
	checked 'part / (whole - whole) > 1'
	exits 0 nhm-uncore stat -f csv --metric-file m.ini -M share -- true
	check_eq "$(record share)" '0.25 exact'
}

test_a_task_that_slept_is_not_checked() {
	need_perf
	checked 'part > 0'
	sleep 100 &
	wait_for grep -q '(sleep) S' /proc/$!/stat
	exits 0 nhm-uncore stat -f csv --metric-file m.ini -M part -p $! -- true
	kill $!
	check_eq "$(record part)" '0 exact'
}

test_conditions_are_listed_and_their_mistakes_placed() {
	checked 'part > 0'
	exits 0 nhm-uncore list --metric-file m.ini --json
	check_eq "$(grep -v '^nhm-uncore: note' <<<"$said" | jq -r '.events[] |
		select(.name == "part" or .name == "share") | .valid // .threshold')" \
		$'part > 0\nshare > 0.2'
	checked 'prat > 0'
	exits 1 nhm-uncore stat --metric-file m.ini -M share -- true
	says "m.ini:3:9: unknown event 'prat'"
	checked 1
	sed -i 's/share > /shore > /' m.ini
	exits 1 nhm-uncore define --dry-run --file m.ini
	says "m.ini:8:13: unknown event 'shore'"
}

test_what_perf_measures_itself() {
	need_perf
	exits 0 nhm-uncore stat -f csv -e user_time,system_time,task-clock:u,num_cpus_online -r 2 -- \
		awk 'BEGIN { for (i = 0; i < 5e6; i++); }'
	near $(($(column value user_time | cut -d. -f1) + $(column value system_time | cut -d. -f1))) \
		"$(column value task-clock:u)" 20
	check_eq "$(column quality user_time)" estimate
	check_eq "$(record num_cpus_online)" "$(getconf _NPROCESSORS_ONLN) exact"
	exits 1 nhm-uncore stat -e user_time -p $$
	says 'only of a command'
}

test_sections_for_other_machines_are_passed_over() {
	need_perf
	is $'1\ncpu = Nobody-.*\n[m]\nexpr = 2\npmu = absent_*\n[m]\nexpr = 3\npmu = software' '3 exact'
	printf '[m]\nexpr = 1\ncpu = Nobody\n' >m.ini
	exits 1 nhm-uncore stat --metric-file m.ini -M m -- true
	says 'm: it is not for this CPU'
}

# Written out, the last would have 2^9999 terms.
test_metrics_that_each_use_the_one_before_twice() {
	need_perf
	awk 'BEGIN {
		print "[m0]\nexpr = faults:u / faults:u\n[s0]\nexpr = cs"
		for (i = 1; i < 10000; i++)
			printf "[m%d]\nexpr = (m%d + m%d) / 2\ngroup = all\n", i, i - 1, i - 1
		for (i = 1; i < 100; i++)
			printf "[s%d]\nexpr = s%d + s%d\n", i, i - 1, i - 1 }' >m.ini
	timeout 20 nhm-uncore stat -f csv --metric-file m.ini -M all -- true >out
	check_eq "$(grep -c ',m[0-9]*,1,,exact,' out)" 9999
	exits 1 timeout 20 nhm-uncore define --dry-run --file m.ini
	says 'does not fit in 32 bits'
}

test_tree_and_prometheus() {
	need_perf
	cat >m.ini <<-EOF
		[leaf]
		expr = faults:u * faults:u / faults:u / faults:u
		parent = part
		group = g
		[part]
		expr = 25 * faults:u / faults:u
		unit = %
		parent = Whole
		group = other, G
		[whole]
		expr = faults:u
		group = g
	EOF
	exits 0 nhm-uncore stat --metric-file m.ini -M g -- true
	check_eq "$(cut -c55- <<<"$said")" $'EVENT\nwhole\n`-part\n  `-leaf'
	nhm-uncore stat -f prometheus --metric-file m.ini -M g -- true >m.prom
	slow promtool
	promtool check metrics <m.prom
	check_eq "$(awk '/"part_num"/ { n = $2 } /"part_den"/ { print n / $2 }' m.prom)" 25
	grep -xF 'nhm_uncore_metric{event="leaf"} 1' m.prom
}

test_text_stays_text() {
	need_perf
	printf '[m]\nexpr = faults:u\nestimate = a\033[2Jb\ndescription = c\033]0;d\n' >m.ini
	exits 0 nhm-uncore stat --metric-file m.ini -M m -e $'software/config=2,name=\033c/u' -- true
	never_says $'\033'
	exits 0 nhm-uncore list --metric-file m.ini 'm'
	shows 'Estimate: a?[2Jb'
	never_says $'\033'
	nhm-uncore stat -f json -e faults:u -- true $'"\n\xff' >out
	check_eq "$(jq -r .command out)" 'true "??'
}

test_import_a_saved_list() {
	need_perf
	cp "$TOP/tests/tool/host/perf-list.json" list.json
	exits 0 nhm-uncore import --from list.json
	shows 'expr = uncore_imc/event=4/ / duration_time'
	shows 'expr = cycles / msr/event=0x00/'
	shows '# lost is left out: perf lists no event NO.SUCH on this machine'
	shows '# user is left out: it uses lost'

	nhm-uncore import --from - inner <list.json >m.ini
	exits 0 env PATH=/absent "$OUT/nhm-uncore" stat -f csv --metric-file m.ini -M imported -- /bin/true
	check_eq "$(record top) $(column unit top), $(record inner) $(column parent inner)" \
		'25 exact %, 0.5 exact top'

	head -c 100 list.json >cut.json
	exits 1 nhm-uncore import --from cut.json
	says "cut.json: not the output of 'perf list --json'"
	exits 1 nhm-uncore import --from list.json nothing
	says 'matches'
}

# imports ENTRY...: from a list of those. The file is m.ini, and its comments are in $said.
imports() {
	(IFS=, && echo "[$*]") >list.json
	nhm-uncore import --from list.json >m.ini 2>/dev/null
	said=$(<m.ini)
}

metric() {
	echo "{\"MetricName\": \"$1\", \"MetricExpr\": \"$2\"${3:+, $3}}"
}

event() {
	echo "{\"EventName\": \"$1\", \"Encoding\": \"$2\"}"
}

test_import_keeps_thresholds() {
	imports "$(metric top 'faults / cs' '"MetricThreshold": "top > 0.1 & Other > 2"')" \
		"$(metric other 'cs / faults' '"MetricThreshold": "other > 1 | lost > 1"')" \
		"$(metric lost NO.SUCH)"
	check_eq "$(grep ^threshold m.ini)" 'threshold = top > 0.1 & other > 2'
	shows '[other]'
	nhm-uncore import --from list.json top | grep -xF '[other]'
}

test_import_leaves_out_what_cannot_be_right() {
	local offcore=cpu/event=0xb7,umask=1,offcore_rsp

	imports "$(event cut $offcore=0xfc400001/)" "$(metric a cut)" "$(metric b 'cs * cut:R')" \
		"$(metric c 'cs * cpu_core@cut@R')" "$(metric d cs)"
	shows '# a is left out: a perf before 6.6 may have cut its event cut short'
	says '^# b is left out: it takes a retire latency'
	says '^# c of cpu_core is left out: it takes a retire latency'

	# No old perf has written a list with a term of more than 32 bits.
	imports "$(event low $offcore=0x10001/)" "$(event wide $offcore=0x3ffc400001/)" \
		"$(metric a low)"
	shows "expr = $offcore=0x10001/"
}

test_define_takes_what_import_wrote() {
	need_perf
	imports "$(event far absent_pmu/event=1/)" "$(event refused software/config=999/)" \
		"$(metric a far)" "$(metric b 'a / cs')" "$(metric c refused)" \
		"$(metric "$(printf 'x%.0s' {1..70})" cs)" "$(metric d 'e + cs')" "$(metric e 'd + cs')" \
		"$(metric f cs '"MetricGroup": "g_group"')" "$(metric g cs '"MetricGroup": "f_group"')" \
		"$(metric good faults)"
	check_eq "$(grep -c '^when = has_event(absent_pmu/event=1/)' m.ini)" 2
	says '^not_in_kernel = .*cannot count one of its events'
	exits 0 nhm-uncore define --dry-run --file m.ini
	says '^derived: good '
}

test_import_finds_the_events_of_a_file_of_metrics() {
	need_perf
	old_perf
	imports "$(metric a 'ONLY.IN_PERF:u / faults:u')"
	says '^cpu = '
	exits 0 env PATH=/absent "$OUT/nhm-uncore" stat -f csv --metric-file m.ini -M a -- /bin/true
	check_eq "$(record a)" '1 exact'
}

test_import_has_a_section_for_each_type_of_core() {
	imports "$(event ev cpu_core/event=1/)" "$(event ev cpu_atom/event=2/)" \
		"$(metric a 'ev / cs' '"Unit": "cpu_core"')" "$(metric a 'cs / ev' '"Unit": "cpu_atom"')" \
		"$(metric b 'cpu_core@ev@ / cs')" "$(metric rest '1 - a - b')" "$(metric twice '2 * a')"
	check_eq "$(sed -n 's/^\(expr\|pmu\) = //p' m.ini | paste - - -d:)" \
		'cpu_core/event=1/ / cs:cpu_core
cs / cpu_atom/event=2/:cpu_atom
cpu_core/event=1/ / cs:cpu_core
1 - a - b:cpu_core
2 * a:cpu_core
2 * a:cpu_atom'
	never_says 'left out'
}

# A perf that has only text to give, as 6.1 has, and that notes each call.
old_perf() {
	mkdir bin
	cat >bin/perf <<-'EOF'
		#!/bin/sh
		echo "$*" >>calls
		case $* in
		--version) echo 'perf version 6.1.0' ;;
		*--json*) exit 129 ;;
		*only.in_perf*) printf 'perf_event_attr:\n  type 1\n  config 0x2\n---\n' >&2; exit 255 ;;
		stat*) exit 255 ;;
		*) printf '  %s\n       [Faults]\n        software/config=2,(null)=3/\n' only.in_perf only.listed ;;
		esac
	EOF
	chmod +x bin/perf
	PATH=$PWD/bin:$PATH
}

test_perf_is_asked_last() {
	need_perf
	old_perf
	exits 0 nhm-uncore stat -e faults:u,software/config=2/u,duration_time -- true
	check_fails test -e calls
	exits 0 nhm-uncore stat -f csv -e faults:u,ONLY.IN_PERF:u -- true
	check_eq "$(record ONLY.IN_PERF:u)" "$(record faults:u)"
	exits 1 nhm-uncore stat -e only.listed -- true
	exits 1 nhm-uncore import
	says 'perf version 6.1.0 cannot list its metrics: that takes perf 6.2 or later'
}

run_tests "$@"
