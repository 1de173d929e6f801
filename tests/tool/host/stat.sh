# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# stat's formats, judged by the programs that read them, over the host's software events.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

LABEL='=1+1, "é" \ /x'
ODD="software/config=2,name='$LABEL'/u"

test_csv() {
	need_perf
	exits 0 nhm-uncore stat -f CSV -e " faults:u , $ODD," -- true
	says '^time,span,socket,event,value,unit,quality,counted,target,parent,runs,stddev,host,'
	says '^[0-9.]+,total,,faults:u,[1-9][0-9]*,,exact,1.0000,,,,,[^,]+,.+,true,20[-0-9]+T[:0-9]+Z,,count,'
	says $'^[0-9.]+,total,,"\'=1\\+1, ""é"" \\\\ /x",[1-9][0-9]*,,exact,1.0000,{11}count,'
}

test_json_lines() {
	need_perf
	nhm-uncore stat -f json -o out -I 20 -e "$ODD" -- sleep 0.2
	check_eq "$(jq -R 'fromjson | 1' out | wc -l)" "$(wc -l <out)"
	check_eq "$(jq -r .event out | sort -u)" "$LABEL"
	jq -es '.[-1] as $total | .[:-1] | length > 1 and all(.span == "interval") and
		(map(.value) | add) == $total.value and $total.value > 0 and
		$total.span == "total" and $total.socket == null and $total.counted == 1' out
}

test_a_measurement_that_cannot_start_keeps_the_old_file() {
	local format

	need_perf
	for format in json prometheus; do
		echo old >kept
		chmod 600 kept
		exits 127 nhm-uncore stat -e faults:u -f $format -o kept -- ./typo
		check_eq "$(<kept)" old
		exits 127 nhm-uncore stat -e faults:u -f $format -o new -- ./typo
		[[ ! -e new ]] || fail 'it made a file'
		exits 1 nhm-uncore stat -e faults:u -f $format -o absent/log -- touch ran
		[[ ! -e ran ]] || fail 'the command ran'
		exits 0 nhm-uncore stat -e faults:u -f $format -o kept -- true
		check_eq "$(grep -c old kept) $(stat -c %a kept)" '0 600'
	done
}

# runs STATUS COMMAND: five runs, of which the third does COMMAND. Prints runs, values and failed.
runs() {
	rm -f count
	exits "$1" nhm-uncore stat -e faults:u -r 5 -f json -o log -- \
		sh -c "echo >>count; [ \$(wc -l <count) != 3 ] || { $2; }"
	jq -r '"\(.runs) \(.values | if type == "string" then split(" ") else . end | length) \(.failed)"' log
}

test_only_whole_runs_are_in_the_mean() {
	need_perf
	check_eq "$(runs 0 :)" '5 5 0'
	check_eq "$(runs 1 'exit 1')" '5 5 1'
	check_eq "$(runs 137 'kill -KILL $$')" '2 2 1'
	# shellcheck disable=SC2016
	check_eq "$(runs 143 'kill $PPID; exec sleep 5')" '2 2 1'
	exits 137 nhm-uncore stat -e faults:u -r 5 -f csv -- sh -c 'kill -KILL $$'
	check_eq "$(record faults:u), $(column failed faults:u)" ' missing, 1'
}

# An event a microsecond. The first reading ends 20 us into a turn, with 10 of them not yet counted.
test_a_sliver_of_a_turn_is_not_scaled_up_to_the_wait() {
	check_eq "$(so-far-test <<<'10 40000000 20000  10000 50000000 10000000' | xargs)" '0 50000'
	# It is, where no more comes for a second, or where the wait is as short.
	check_eq "$(so-far-test <<<'20 40000000 20000  20 1000000000 20000' | xargs)" '0 1000000'
	check_eq "$(so-far-test <<<'20 40000 20000')" 40
}

test_promtool_accepts() {
	slow promtool
	need_perf
	nhm-uncore stat -f prometheus -e "task-clock:u,$ODD" -- true >task.prom
	promtool check metrics <task.prom
	grep -F 'nhm_uncore_event_total{event="=1+1, \"é\" \\ /x"} ' task.prom

	need_perf -a
	nhm-uncore stat -f prometheus -o all.prom -I 10 -n 2 -e "cpu-clock,$ODD"
	promtool check metrics <all.prom
	grep -E '^nhm_uncore_event_total\{event="cpu-clock",socket="[0-9]+",unit="ns"\} [1-9]' all.prom
}

test_prometheus_file_is_replaced_whole() {
	local round text

	need_perf
	umask 022
	nhm-uncore stat -f prometheus -o m.prom -I 10 -e faults:u -- sleep 60 &
	wait_for test -s m.prom
	exec 3<m.prom
	for ((round = 0; round < 3000; round++)); do
		text=$(<m.prom)
		[[ $text == '# HELP'*'ratio{event="faults:u"} 1' ]] || fail "read: $text"
	done
	kill $!
	wait $! || check_eq $? 143
	[[ ! m.prom -ef /dev/fd/3 ]] || fail 'written in place'
	check_eq "$(stat -c '%n %a' ./*)" './m.prom 644'
}

test_exit_status() {
	need_perf
	exits 7 nhm-uncore stat -e faults:u -- sh -c 'exit 7'
	says '^ +total +task +[0-9]+ +events +100.0% +faults:u$'
	exits 137 nhm-uncore stat -e faults:u -- sh -c 'kill -9 $$'
	exits 127 nhm-uncore stat -e faults:u -- ./absent
	never_says total
	exits 1 nhm-uncore stat -e faults:u -o /dev/full -- true
	says 'cannot write to /dev/full'
}

test_a_closed_pipe_ends_the_command() {
	local status=0

	need_perf
	# shellcheck disable=SC2016
	timeout 20 nhm-uncore stat -e faults:u -I 10 -- sh -c 'echo $$ >pid; trap "" TERM; exec sleep 60' |
		head -n 3 || status=$?
	check_eq $status 141
	check_fails kill -0 "$(<pid)"
}

test_sigquit_reaches_the_command() {
	need_perf
	ulimit -c 0
	# shellcheck disable=SC2016
	exits 131 env --default-signal=QUIT nhm-uncore stat -e faults:u -- \
		sh -c 'kill -QUIT $PPID; exec sleep 60'
	says '^ +total +task'
}

test_the_command_gets_our_signals_and_limits_as_they_were() {
	local show=(grep -hE '^(SigBlk|SigIgn|Max open)' /proc/self/status /proc/self/limits)

	need_perf
	ulimit -Sn 200
	check_eq "$(nhm-uncore stat -e faults:u -r 2 -o out -- "${show[@]}")" \
		"$("${show[@]}"; "${show[@]}")"
}

test_command_does_not_start_after_a_mistake() {
	need_perf
	exits 1 nhm-uncore stat -e fault -- touch ran
	says "did you mean 'faults'"
	exits 1 nhm-uncore stat -e software/config=999/u -- touch ran
	exits 1 nhm-uncore stat -e faults:u -f prometheus -o absent/m.prom -- touch ran
	check_fails test -e ran
}

test_wrong_usage() {
	local words

	for words in '' stats stat 'stat -e cs -f xml' 'stat -e cs -I 1' 'stat -e cs -I 1s' \
		'stat -e cs -n 2 true' 'stat -e cs -f prometheus' 'stat -e cs,cs true' 'mem --bogus' \
		topdown cpi 'define a' 'define a cs + cs' 'define -f x a cs' undefine 'list a b' \
		'stat -e cs -p 1 -a' 'stat -e cs -p 1 -G a' 'stat -e cs -p x' 'stat -e cs -C 3-1' \
		'stat -e cs -r 2' 'stat -e cs -r 2 -I 10 true' 'stat -e cs --per-thread true' \
		'topdown --level 0 true' 'import a b' 'status now' 'selftest now'; do
		# shellcheck disable=SC2086
		exits 2 nhm-uncore $words
		says --help
	done
}

test_a_replaced_file_keeps_its_mode() {
	need_perf
	umask 022
	nhm-uncore stat -e faults:u -f prometheus -o new -- true
	install -m 600 /dev/null page
	install -m 640 /dev/null log
	install -m 604 /dev/null html
	nhm-uncore stat -e faults:u -f prometheus -o page -- true
	nhm-uncore stat -e faults:u -f csv -o log -- true
	nhm-uncore report log -o html
	check_eq "$(stat -c %a new page log html | xargs)" '644 600 640 604'
}

test_a_tiny_value_is_not_0() {
	local name

	need_perf
	printf '[%s]\nexpr = %s\nscale = %s\n' small faults:u 1e-20 smaller 'faults:u / 1e30' 1 >tiny.ini
	exits 0 nhm-uncore stat --metric-file tiny.ini -e faults:u -M small,smaller -f csv -- true
	for name in small:1e-20 smaller:1e-30; do
		near "$(column value "${name%:*}")" "$(column value faults:u)${name#*:1}" 0.001
	done
}

# The bytes are page faults, so that no memory controller is needed.
test_mem_shows_a_file_with_the_shipped_names() {
	need_perf
	printf '[mem_%s]\nexpr = %s * faults:u / %s\nunit = %s\ngroup = %s\n' \
		read_bytes 1 1 Bytes mem write_bytes 1 1 Bytes mem \
		remote_read_share 25 faults:u % mem read_bandwidth_ch1 7 faults:u MB/s mem_channels >own.ini
	exits 0 nhm-uncore mem --metric-file own.ini -- true
	says ' 25.0 +n/a +n/a +n/a +7.0 +n/a$'
}

run_tests "$@"
