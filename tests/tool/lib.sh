# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Helpers for the tests of nhm-uncore, on the host and in a guest.

# shellcheck source=tests/lib/test.sh
. "${BASH_SOURCE[0]%/*}/../lib/test.sh"

# exits STATUS COMMAND...: run it, and keep all that it printed in $said.
exits() {
	local want=$1 status=0

	shift
	said=$("$@" 2>&1) || status=$?
	((status == want)) || fail "status $status, not $want, from: $*"$'\n'"$said"
}

# says REGEX: the last command given to exits printed such a line.
says() {
	check_match "$said" "$1"
}

never_says() {
	! grep -qE -- "$1" <<<"$said" || fail "a line matches '$1' in:"$'\n'"$said"
}

# shows LINE: likewise, a whole line, however it is spaced.
shows() {
	awk '{ $1 = $1; print }' <<<"$said" | grep -xF -- "$1" >/dev/null ||
		fail "no line is '$1' in:"$'\n'"$said"
}

on_preempt_rt() {
	[[ $(uname -v) == *PREEMPT_RT* ]]
}

# For sh -c: work that lasts for several turns of multiplexing.
# shellcheck disable=SC2034
BUSY='for ((i = 0; i < 2000; i++)); do :; done'

# per_thousand_cycles ENCODING:COUNT...: steady core events, in a guest.
per_thousand_cycles() {
	local entry

	for entry; do
		emu core-rate "${entry%:*}" "${entry#*:}000000"
	done
}

# column FIELD EVENT [WHERE]: from the total records of the CSV in $said, a line for each.
# WHERE is a socket or a target.
column() {
	awk -F, -v field="$1" -v event="$2" -v where="${3-}" '
		$1 == "time" { for (i = 1; i <= NF; i++) at[$i] = i }
		$2 == "total" && $4 == event && (where == "" || where == $3 || where == $9) {
			print $at[field]
		}' <<<"$said"
}

# record EVENT [WHERE]: likewise, its value and quality.
record() {
	echo "$(column value "$@") $(column quality "$@")"
}

# near GOT WANT [PERCENT]: within that, or half a percent. Both have a '~', or neither.
near() {
	local status=0 message="got '$1', not about $2"$'\n'"${said-}"

	awk -v got="$1" -v want="$2" -v percent="${3:-0.5}" 'BEGIN {
		if (sub(/^~/, "", got) != sub(/^~/, "", want) || got !~ /^-?[0-9][^\n]*$/)
			exit 2
		error = 100 * (got / want - 1)
		exit !(error < percent && -error < percent) }' || status=$?
	((status < 2)) || fail "$message"
	((!status)) || inaccurate "$message"
}

# agree: the totals in $said are within 1% of the "NAME VALUE" lines of standard input.
agree() {
	awk -F '[ ,]' 'NF == 2 { want[$1] = $2; next }
		$2 == "total" { got[$4] = $5 }
		END {
			for (name in want)
				if (!(want[name] > 0 && (got[name] / want[name] - 1) ^ 2 < 1e-4))
					print name " is " got[name] ", not " want[name]
		}' - <(echo "$said") >wrong
	[[ ! -s wrong ]] || inaccurate "$(<wrong)"
}

CGROUPS=/sys/fs/cgroup

# The perf controller only reaches a new cgroup once another one does, as under systemd.
make_cgroups() {
	local controller

	read -r controller _ <$CGROUPS/cgroup.controllers
	[[ $controller ]] || skip "the kernel has no cgroup controller but perf's"
	echo "+$controller" >$CGROUPS/cgroup.subtree_control
	mkdir -p "${@/#/$CGROUPS/}"
}

# need_perf [OPTION]...: on the host, skips the case unless it may count.
need_perf() {
	local output

	output=$(nhm-uncore stat -e faults:u "$@" -- true 2>&1) && return
	[[ $output == *'permission denied'* ]] || fail "$output"
	echo 'perf_event_open is not allowed here'
	exit 77
}
