# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a report must make of stock perf's logs: of new ones in a guest, and of those in host/perf/.
#
# Each is named for its options, and for its syntax: plain text, -x, or -j.
#
#   default	a command that runs on CPU 0, and then for half as long on CPU 3
#   intervals	-I 100, of the same with a sleep of 0.25 s between the two
#   topdown, metric-only, repeat (-r 3), append (three runs)	on CPU 0
#   topdown-all	--topdown -a --per-core -I 20
#   sockets	-a --per-socket -I 20 --summary
#   cgroups	--for-each-cgroup web,db, where only db runs
#
# A performance core retires in 40% of its slots and is back-end bound in 30%. On an efficiency core,
# such as CPU 3 of alderlake, it is the other way round. Both run 1.5 instructions in a cycle.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/lib.sh"

FORTY='~?(39\.[5-9]|40\.[0-5])%'

# reports LOG: the text of its page is in $said.
reports() {
	exits 0 nhm-uncore report "$1"
	said=$(sed -E '/<style>/,/<\/style>/d; /^<script>/,/<\/script>$/d; s/<\/?(bdi|wbr)>//g
		s/<[^>]*>/ /g' <<<"$said")
}

has_topdown() {
	reports "$1"
	says "The largest part (of .*(cpu_core|socket .).* )?is (tma_r|R)etiring: $FORTY of the issue slots"
}

# check_default LOG: it has TopDown where perf printed that, and for each type of core.
check_default() {
	reports "$1"
	says '^ *page-faults +~?[1-9][0-9]{2} '
	! grep -qi retiring "$1" || has_topdown "$1"
	! grep -q 'insn.per.cycle' "$1" || says 'Instructions per cycle( on cpu_core)?: ~?1\.(50|49)'
	[[ $1 == intervals.* ]] || ! grep -q '(cpu_atom)' "$1" ||
		says "The largest part of cpu_atom is tma_backend_bound: $FORTY"
}

# The command is asleep for over half of the time.
check_intervals() {
	local busy

	busy=$(awk -F, '$4 == "task-clock" { ns += $5; end = $1 } END { print ns / end / 1e9 }' "$1")
	check_match "$busy" '^0\.[1-4]'
	check_default "$1"
	near "$(sed -En 's/^ *CPUs.utilized [^~0-9]*([0-9.]+).*/\1/; T; p; q' <<<"$said")" "$busy" 5
}
