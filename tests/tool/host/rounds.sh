# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# nhm-uncore compare --run: its commands, their order, and what it says of them.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

# order OPTION...: the letters that A and B write, in the order in which they ran.
order() {
	rm -f ran
	nhm-uncore compare --run "sh -c 'printf A >>ran'" --run 'sh -c "printf B >>ran"' -e duration_time \
		"$@" >/dev/null
	cat ran
}

test_rounds_are_in_random_order() {
	local first

	first=$(order -r 16 --warmup 0 --seed 1)
	check_match "$first" '^(AB|BA){16}$'
	check_eq "$(fold -w 2 <<<"$first" | grep -c AB)" 8
	check_eq "$(order -r 16 --warmup 0 --seed 1)" "$first"
	[[ $(order -r 16 --warmup 0 --seed 2) != "$first" ]] || fail 'the seed makes no difference'
	check_match "$(order -r 2 --warmup 3)" '^(AB|BA){5}$'
	check_match "$(order --warmup 0)" '^(AB|BA){12}$'
}

test_prepare() {
	check_match "$(order -r 2 --prepare "sh -c 'printf p >>ran'")" '^(p[AB]){6}$'
	check_match "$(order -r 2 --prepare "sh -c 'printf a >>ran'" --prepare "sh -c 'printf b >>ran'")" \
		'^(aA|bB){6}$'
	nhm-uncore compare --run true --run true --prepare 'sleep 0.3' -r 2 --warmup 0 -f json >out
	check_eq "$(jq '.changes[0].before < 3e8' out)" true
	exits 1 nhm-uncore compare --run true --run true --prepare 'ls absent' --ignore-failure
	says 'prepare failed with status 2: ls absent'
}

test_which_is_faster() {
	exits 0 nhm-uncore compare --run 'sleep 0.2' --run 'sleep 0.01' -r 6 --warmup 0
	check_match "${said%%$'\n'*}" \
		'^B is faster: B takes [0-9.]+% less time than A \(95% interval: [0-9.]+% to [0-9.]+%\)\.$'
	says 'B waits less'
	says '^task-clock '
	exits 3 nhm-uncore compare --run 'sleep 0.01' --run 'sleep 0.2' -r 6 --warmup 0 -f markdown \
		--fail-above duration_time=5
	says '^\*\*A is faster: B takes [0-9.]+% more time'
	says '^\| duration_time \| '
	exits 0 nhm-uncore compare --run true --run true -r 1
	says 'one round cannot tell'
}

test_events() {
	need_perf -r 1
	printf '[twice]\nexpr = 2 * faults:u\n' >twice.ini
	nhm-uncore compare --run true --run "bash -c 'printf -v text %3000000s'" -r 4 -e faults:u \
		--metric-file twice.ini -M twice -f json --fail-above twice=100 >out 2>/dev/null ||
		check_eq $? 3
	check_eq "$(jq -c '[.status, .rounds, .changes[].event]' out)" \
		'[3,4,"duration_time","task-clock","faults:u","twice"]'
	check_eq "$(jq -c '.changes | [.[2].after > 700, (.[3].after / .[2].after - 2 | fabs < 1e-6),
			   (.[2].before_values | length)]' out)" '[true,true,4]'
	exits 1 nhm-uncore compare --run 'touch ran' --run true -e faults:u,fault
	[[ ! -e ran ]] || fail 'a command ran after a mistake'
}

test_a_failing_command() {
	local events

	need_perf -r 1
	printf 'echo >>runs; seq 20000; printf "bad\\033[2J\\n" >&2; [ "$(wc -l <runs)" -lt 3 ]\n' >third
	chmod +x third
	for events in '' --event=faults:u; do
		rm -f runs
		exits 1 nhm-uncore compare --run true --run ./third -r 9 $events
		says 'B failed with status 1: ./third$'
		check_eq "$(tail -2 <<<"$said" | xargs) $(wc -l <runs)" '20000 bad?[2J 3'
		never_says 'faster|^1$'

		exits 0 nhm-uncore compare --run true --run ./third -r 3 --ignore-failure $events
		says 'B failed in 3 of 3 runs'
		never_says '^20000$'
		exits 1 nhm-uncore compare --run ./absent --run true --ignore-failure $events
		says 'cannot run ./absent: No such file'
	done
}

test_a_killed_run_is_in_no_mean() {
	exits 1 nhm-uncore compare --run "sh -c 'kill -SEGV \$\$'" --run true
	says 'A was killed \(Segmentation fault\)'
	nhm-uncore compare --run true --run "sh -c '[ -e ran ] || { touch ran; kill -9 \$\$; }'" -r 4 \
		--warmup 0 --ignore-failure -f json >out
	check_eq "$(jq -c '.changes[0] | [.after_quality, (.before_values, .after_values | length)]' out)" \
		'["partial",3,3]'
	exits 1 nhm-uncore compare --run true --run "sh -c 'kill -9 \$\$'" -r 2 --ignore-failure
	says 'No round has a whole run'
}

test_an_interrupt_ends_the_command() {
	SECONDS=0
	exits 143 nhm-uncore compare --run true --run "sh -c 'echo \$\$ >pid; kill \$PPID; exec sleep 60'"
	says interrupted
	never_says faster
	((SECONDS < 30)) || fail 'it waited for the command'
	[[ ! -e /proc/$(<pid) ]] || fail 'the command is still running'
}

# The command leaves a process behind that holds its output open, and reads its input.
test_nothing_blocks_a_run() {
	SECONDS=0
	exits 0 nhm-uncore compare --run "sh -c 'sleep 20 & echo \$! >>pids'" -r 1 --warmup 0 \
		--run "sh -c 'cat; head -c 5000000 /dev/zero'" </dev/zero
	kill "$(<pids)"
	((SECONDS < 19)) || fail 'it waited for what the command left behind'
}

test_words() {
	local command

	exits 0 nhm-uncore compare --run true -r 1 --run "touch 'a b' c\\ d \"e'f\" '|'"
	check_eq "$(LC_ALL=C && printf %s/ *)" "a b/c d/e'f/|/"
	for command in 'true | touch ran' 'true >ran' 'true; touch ran' 'true $(touch ran)' "true 'a" ' '; do
		exits 2 nhm-uncore compare --run 'touch ran' --run "$command"
	done
	[[ ! -e ran ]] || fail 'a command ran after a mistake'
	exits 2 nhm-uncore compare --run true
	exits 2 nhm-uncore compare --run true --run true --run true
	exits 2 nhm-uncore compare --run true --run sleep 1
	exits 2 nhm-uncore compare --run true --run true -r 0
}

run_tests "$@"
