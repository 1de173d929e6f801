# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# nhm-uncore profile of this machine's own processes, with software events.
# shellcheck disable=SC2119

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

SOURCE=$(realpath "${BASH_SOURCE[0]%/*}/profile/faults.c")
PATH=$PWD:$PATH

# Without sanitizers, which make page faults of their own.
need_faults() {
	[[ -e faults ]] && return
	need_perf
	cc -O2 -g -fno-omit-frame-pointer -pthread -o faults "$SOURCE"
}

# profile OPTION...: keeps the CSV in $said, and the notes in the file of that name.
profile() {
	need_faults
	said=$(nhm-uncore profile -f csv "$@" 2>notes) || fail "status $?: $(<notes)"
}

# share_of EVENT TARGET: in percent of the whole run's, rounded down.
share_of() {
	awk -F, -v event="$1" -v target="$2" '$4 == event { value[$9] = $5 }
		END { print int(100 * value[target] / value[""]) }' <<<"$said"
}

whole() {
	awk -F, -v event="$1" '$4 == event && $9 == "" { print $5 }' <<<"$said"
}

test_faults_go_to_the_function_that_makes_them() {
	profile -e page-faults -- faults 400
	check_range "$(share_of page-faults function:faulty)" 98 100
	check_eq "$(column value page-faults function:innocent)" 0
	check_range "$(share_of task-clock function:innocent)" 20 95
	check_eq "$(column quality page-faults function:faulty)" estimate
	check_match "$(column error page-faults function:faulty)" '^[1-9]'
}

test_a_period_of_one_is_exact() {
	profile -e page-faults -c 1 -- faults 0 1 1
	check_range "$(column value page-faults function:faulty)" 4096 4098
	check_eq "$(column quality page-faults function:faulty)" exact
}

test_threads_and_children_are_followed() {
	profile -e page-faults -- sh -c 'faults 100 3; faults 100 2'
	check_range "$(share_of page-faults function:faulty)" 97 100
	check_range "$(whole page-faults)" $((5 * 4096)) 100000000
}

test_a_running_process_is_sampled() {
	need_faults
	faults 5000 2 &
	profile -e page-faults -p $! -- sleep 0.5
	kill $!
	check_range "$(share_of page-faults function:faulty)" 98 100
	check_match "$(column name page-faults function:faulty)" '/faults$'
}

test_a_process_that_ends_ends_the_profile() {
	need_faults
	mkfifo go
	sh -c 'read -r _ <go; exec faults 100' &
	nhm-uncore profile -f csv -e page-faults -p $! >log &
	# It has started once it has buffers, and sleeps.
	for _ in {1..300}; do
		grep -q perf_event /proc/$!/maps && [[ $(</proc/$!/wchan) == *poll* ]] && break
		sleep 0.1
	done
	echo >go
	wait $!
	said=$(<log)
	says ',function:faulty,'
}

test_rows_are_lines_or_objects() {
	local line

	line=$(grep -n 'pages\[next++' "$SOURCE" | cut -d: -f1)
	profile -e page-faults --by line -- faults 100
	check_match "$(awk -F, '$9 ~ /^line:/ { print $9, $18; exit }' <<<"$said")" "faults.c:$line faulty$"
	profile -e page-faults --by object -- faults 100
	check_range "$(share_of page-faults "object:$(realpath faults)")" 97 100
}

test_a_formula_has_a_value_only_where_it_has_samples() {
	printf '[per_ms]\nexpr = 1e6 * page-faults / task-clock\n[per_fault]\nexpr = task-clock / page-faults\n' >own.ini
	profile --metric-file own.ini -M per_ms,per_fault -- faults 400
	check_eq "$(column value per_ms function:innocent)" 0
	check_eq "$(column quality per_fault function:innocent)" missing
	check_eq "$(column reason per_fault function:innocent)" 'too few samples'
}

test_the_table_has_errors_and_a_limit() {
	need_faults
	exits 0 nhm-uncore profile -g -e page-faults --rows 1 -- faults 200
	says '^ +TIME +WITH CALLEES +PAGE-FAULTS.* +CPU TIME \(ms\) +FUNCTION +OBJECT$'
	says '^ *100.0% .* \(all\)$'
	says '[0-9] \+-[0-9.]+ +faulty +faults$'
	says "^\.\.\. and [0-9]+ more"
	says '^\+- +one standard error, from [0-9]+ samples in'
}

test_only_a_table_shortens_a_long_name() {
	local long=_ZN4shop4cartI60aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaE3addEPKcS3_

	need_faults
	objcopy --redefine-sym faulty=$long faults
	profile -e page-faults -- faults 0 1 1
	[[ $said != *$long* ]] || skip 'this build does not demangle'
	says 'function:shop::cart<a+>::add\(char const'
	exits 0 nhm-uncore profile -e page-faults -- faults 0 1 1
	says ' shop::cart::add +faults$'
}

# overflow COMMAND: it stops its reader, fills a CPU's buffer, and then runs COMMAND on that CPU.
overflow() {
	local cpu

	cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')
	profile -e page-faults -c 1 -- taskset -c "$cpu" sh -c "kill -STOP \$PPID; faults 400 1 1; $1"
	check_eq "$(column quality page-faults | head -1)" partial
	check_eq "$(column reason page-faults | head -1)" 'samples were lost'
	check_match "$(column quality page-faults function:faulty)" '^(partial|missing)$'
}

test_lost_samples_are_marked() {
	# shellcheck disable=SC2016
	overflow 'kill -CONT $PPID; faults 500 1 5000'
	check_match "$(<notes)" '[0-9]+ of [0-9]+ samples were lost'
}

# The kernel writes its record of a loss only before another one.
test_samples_that_are_lost_at_the_end_are_marked() {
	(PATIENCE=300 wait_for test -s reader && sleep 0.5 && kill -CONT "$(<reader)") &
	# shellcheck disable=SC2016
	overflow 'echo $PPID >reader'
	check_match "$(<notes)" 'An unknown number of samples were lost'
}

test_compare_and_report_read_its_records() {
	profile -e page-faults -- faults 0 1 1
	echo "$said" >before
	nhm-uncore profile -f json -o after -e page-faults -- faults 0 1 1000
	exits 0 nhm-uncore compare before after
	says '^innocent is (slower|new): it takes (at least )?[0-9.]+ ms'
	exits 0 nhm-uncore report after
	says '<h1>function:innocent took the most CPU time: ~[0-9.]+%'
}

test_the_status_is_the_commands() {
	need_perf
	echo kept >old
	exits 127 nhm-uncore profile -o old -- ./absent
	check_eq "$(<old)" kept
	exits 7 nhm-uncore profile -f csv -e page-faults -- sh -c 'exit 7'
	check_eq "$(column failed page-faults | head -1)" 1
	exits 1 nhm-uncore profile -o absent/file -- touch ran
	[[ ! -e ran ]] || fail 'the command ran, although its profile had no place'
	exits 1 nhm-uncore profile -o /dev/full -- true
	says 'cannot write to /dev/full'
}

test_mistakes_are_named() {
	exits 2 nhm-uncore profile
	says 'expected a command to measure'
	exits 2 nhm-uncore profile --by file -- true
	says 'function, line or object'
	exits 2 nhm-uncore profile -F 100 -c 100 -- true
	exits 2 nhm-uncore profile -f csv --rows 3 -- true
	exits 2 nhm-uncore profile -p 1 -C 0
	exits 1 nhm-uncore profile -e page-fault -- true
	says "page-faults"
}

run_tests "$@"
