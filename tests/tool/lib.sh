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

# wait_for COMMAND...: until it succeeds, for at most 10 seconds.
wait_for() {
	local try

	for ((try = 0; try < 200; try++)); do
		! "$@" || return 0
		sleep 0.05
	done
	fail "never true: $*"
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
