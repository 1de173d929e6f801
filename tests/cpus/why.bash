# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of why: what its answer in $said says.

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

# Only a guest can run this code, and has no sanitizer. This spoils memory that has been freed.
export MALLOC_PERTURB_=165

# path_is LABEL:PERCENT...: the whole path in $said, each share within three points.
path_is() {
	local rows row i=0

	mapfile -t rows < <(sed -nE 's/^[^[:alnum:]]*(.*[^ ]) +~?([0-9.]+)% +(slots|cycles) *$/\1:\2/p' <<<"$said")
	[[ ${rows[*]%:*} == "${*%:*}" ]] || fail "the path is not '${*%:*}' in:"$'\n'"$said"
	for row; do
		awk -v got="${rows[i++]#*:}" -v want="${row#*:}" 'BEGIN { exit (got - want) ^ 2 > 9 }' ||
			inaccurate "${row%:*} is not about ${row#*:}% in:"$'\n'"$said"
	done
}

# blames FUNCTION LEAST MOST: it comes first, with a share in that range, and so does a line of it.
blames() {
	local name share

	read -r name share _ < <(grep -A1 '^FUNCTION' <<<"$said" | tail -n 1) || true
	[[ $name == "$1" ]] || fail "$1 does not lead in:"$'\n'"$said"
	check_about "${share%.*}" "$2" "$3"
	never_says 'may be innocent'
}

# Each share is the mean of the three functions'. Those of the level's event give the last two.
finds_the_memory_bound_function() {
	case $MACHINE in
	zen4)
		path_is 'back-end bound:43.3' 'memory bound:33.3'
		says '^Evidence, in events for each 1,000 instructions: .*fills from DRAM ~?[34]\.'
		says "^The thresholds for this CPU are this project's"
		blames wait_for_memory 75 85
		;;
	neoverse)
		path_is 'back-end bound:43.3'
		says '^Evidence, .*last-level read misses ~?2\.[4-7]'
		says "^The thresholds for this CPU are this project's"
		blames wait_for_memory 60 70
		;;
	nehalem)
		path_is 'back-end bound:43.3' 'load buffer:33.3'
		blames wait_for_memory 75 85
		;;
	*)
		path_is 'back-end bound:43.3' 'memory bound:33.3' DRAM:23.3
		says '^Loads wait for DRAM: '
		never_says "Evidence|project's"
		blames wait_for_memory 97 100
		;;
	esac
	never_says 'changed phase|too short|off the CPU'
}
