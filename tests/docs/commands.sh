#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual's commands work on the machines that their blocks name. Each page is a case.
# machines: sapphirerapids neoverse power10
# more-machines: nehalem no-pmu westmere zen4 cloud
# slow: yes
# modules: none
# files: README.md docs tests/top/kubelet.sh
# timeout: 600

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh
# shellcheck source=tests/top/kubelet.sh
. /source/tests/top/kubelet.sh

# What a block can name besides a machine. POWER has no TopDown, so it is named where it is meant.
declare -A KINDS=(
	[any]='westmere sapphirerapids zen4 cloud neoverse power10 no-pmu'
	[pmu]='westmere sapphirerapids zen4 cloud neoverse'
	[server]='westmere sapphirerapids zen4 neoverse'
)

CONTAINERS=(system.slice/web.scope system.slice/db.scope)

# names_this_machine NAME,...
names_this_machine() {
	local name

	for name in ${1//,/ }; do
		[[ " ${KINDS[$name]:-$name} " != *" $MACHINE "* ]] || return 0
	done
	return 1
}

# program NAME COMMAND: ./NAME, or bin/NAME on the PATH.
program() {
	printf '#!/bin/sh\nexec %s\n' "$2" >"$1"
	chmod +x "$1"
}

# The reader's machine as it is after a boot, and the programs that the pages speak of.
set_the_scene() {
	mkdir -m 777 reader reader/{bin,real}
	cd reader
	PATH=$PWD/bin:$PATH
	ln -s "$PHASES" real/app
	program app "$PWD/real/app -l 700,100,200 200"
	program app-old 'sleep 0.3'
	program app-new 'sleep 0.2'
	program bin/sudo '"$@"'

	case $MACHINE in
	nehalem | westmere)
		nhm-uncore load
		# shellcheck source=tests/harness/guest/traffic.sh
		. /traffic.sh
		;;
	no-pmu | power10) ;;
	cloud) use_phases ;;
	*)
		use_controllers
		use_phases
		;;
	esac
}

# start_service LENGTHS [CGROUP]: it belongs to the user.
start_service() {
	(
		[[ ! ${2:-} ]] || echo 0 >"$CGROUPS/$2/cgroup.procs"
		exec setpriv --reuid=tester --regid=tester --clear-groups real/app -l "$1" 600000
	) &
	services+=($!)
	wait_for grep -qx app "/proc/$!/comm"
}

# A node on which one pod takes most of what the last socket's memory can deliver.
start_pods() {
	local pod uid container id

	make_cgroups kubepods.slice
	rm -rf /var/log/{pods,containers}
	make_pods 2
	emu function "$PHASES" wait_for_memory load 89000000
	container_path 1 app
	start_service 200,0,0 "$container"
	taskset -pc $(($(nproc) - 1)) $! >/dev/null
}

# Services spin, which is slow to emulate, so they run only for the commands that look at them.
prepare_for() {
	if [[ $1 == *--measure-peak* ]]; then
		mkdir -p /var/lib
		trap 'rm -rf /var/lib/nhm-uncore' EXIT
		emu set dram_ceiling 100000000
		emu function /usr/bin/nhm-uncore loop_read load 150000000
		emu function /usr/bin/nhm-uncore loop_update store 75000000 writeback 75000000
	elif [[ $1 == *--pods* ]]; then
		start_pods
	elif [[ $1 == *.scope* ]]; then
		make_cgroups "${CONTAINERS[@]}"
		start_service 100,100,800 "${CONTAINERS[0]}"
		start_service 800,100,100 "${CONTAINERS[1]}"
	elif [[ $1 == *'pidof app'* ]]; then
		start_service 700,100,200
	fi
}

# Numbers, and the spaces and bars around them, differ from run to run.
masked() {
	sed -E 's/[0-9]+(\.[0-9]+)?/N/g; s/[[:space:]]+/ /g; s/^ //; s/ $//'
}

# try COMMAND [SHOWN]: it succeeds, and prints each line of SHOWN.
try() {
	local services=() prefix=() absent

	echo "\$ $1"
	prepare_for "$1"
	[[ $1 == *'sudo '* ]] || prefix=(as_tester)
	[[ $1 != *'#'*Ctrl-C* ]] || prefix+=(timeout --foreground --preserve-status -s INT 1.5)
	exits 0 "${prefix[@]}" bash -e -o pipefail -c "$1" </dev/null
	head -n 40 <<<"$said"
	if ((${#services[@]})); then
		kill "${services[@]}"
		wait "${services[@]}" || true
	fi
	[[ ${2:-} ]] || return 0
	absent=$(masked <<<"$2" | grep -vxF -e '' -e ... -f <(masked <<<"$said")) || true
	[[ ! $absent ]] || fail "the page shows lines that the command does not print:"$'\n'"$absent"
}

# Whether the command goes on in the next line.
is_unfinished() {
	if [[ $1 =~ \<\<\'?([A-Z]+) ]]; then
		[[ $1 != *$'\n'"${BASH_REMATCH[1]}" ]]
	else
		[[ $1 == *[\\\|] ]]
	fi
}

# try_block LANGUAGE MACHINES LINE...: the output that a block shows is that of its first machine.
try_block() {
	local language=$1 first=${2%%,*} command shown

	shift 2
	while (($#)); do
		command=${1#'$ '} shown=''
		shift
		while is_unfinished "$command"; do
			command+=$'\n'$1
			shift
		done
		while [[ $language == console && $# -gt 0 && $1 != '$ '* ]]; do
			[[ $first != "$MACHINE" ]] || shown+=$1$'\n'
			shift
		done
		[[ ! $command || $command == '#'* ]] || try "$command" "$shown"
	done
}

# for_each_block PAGE FUNCTION: calls it like try_block, for the blocks that name this machine.
for_each_block() {
	local lines line fence=() block=()

	# shellcheck disable=SC2016
	mapfile -t lines < <(sed -n '/^```[a-z]* on=/,/^```$/p' "$1")
	for line in "${lines[@]}"; do
		if [[ $line =~ ^\`\`\`([a-z]*)\ on=(.*) ]]; then
			fence=("${BASH_REMATCH[@]:1}") block=()
		elif [[ $line != '```' ]]; then
			block+=("$line")
		elif names_this_machine "${fence[1]}"; then
			"$2" "${fence[@]}" "${block[@]}"
		fi
	done
}

define_case() {
	local name=${page##*/}

	name=${name%.md}
	eval "test_${name//-/_}() { set_the_scene; for_each_block $page try_block; }"
}

for page in /source/README.md /source/docs/*.md; do
	[[ $1 == --list || $page == */"${1//_/-}".md ]] || continue
	for_each_block "$page" define_case
done

run_tests "$@"
