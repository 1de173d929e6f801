#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each name that perf lists has perf's encoding, on every type of core.
# machines: sapphirerapids
# more-machines: nehalem westmere sandybridge ivybridge haswell broadwell skylake cascadelake-ap icelake graniterapids alderlake zen2 zen4 zen5 zen6
# slow: yes
# modules: none
# timeout: 900

# shellcheck source=tests/cpus/lib.sh
. /tests/cpus/lib.sh

# As many as one file can define.
CHUNK=200

# An uncore's events have PMU/NAME/, or start with unc_. Left out are perf's own clocks and
# constants, the topdown-* group, and most of the hundreds of off-core responses.
listed() {
	perf list --raw-dump hw sw cache pmu | tr ' ' '\n' | sed -E 's|^cpu[a-z_]*/(.*)/$|\1|' |
		grep -vE '^$|/|^unc_|_time$|^(topdown-|num_|has_pmem|smt_on|system_tsc|core_wide|target_)' |
		sort -u | sed '0~32!{/^\(offcore_response\|ocr\)\./d}'
}

# Both print a line for each name and type of core: NAME TYPE:CONFIG:CONFIG1.
theirs() {
	perf stat record -o perf.data -e "$(paste -sd, "$1")" -- true &>/dev/null || true
	perf evlist -v -i perf.data | awk '
		function field(label) {
			return match($0, label ": [0-9a-fx]+") ? substr($0, RSTART + length(label) + 2,
				RLENGTH - length(label) - 2) : 0
		}
		!/^#/ {
			name = $1
			gsub(/^cpu[a-z_]*\/|\/?:$/, "", name)
			config = field(" config")
			print tolower(name), field(" type") ":" (config == "0" ? "0x0" : config) ":" \
				field("config1 }")
		}'
}

# The kernel refuses a few, such as those that only sample. They go to the file "refused".
ours() {
	local line

	awk '{ printf "[m%d]\nexpr = %s if has_event(%s) else dummy\n", NR, $1, $1 }' "$1" >m.ini
	until "${@:2}" define --dry-run --file m.ini >lines 2>errors; do
		line=$(sed -n "s/.*cannot define 'm\([0-9]*\)'.*/\1/p" errors)
		[[ $line ]] || fail "$(<errors)"
		sed -n "${line}p" "$1" >>refused
		sed -i "/^\[m$line\]/,+1d" m.ini
	done
	awk 'NR == FNR { name["m" NR] = tolower($1); next }
		{
			for (i = 5; i <= NF; i++)
				if (split($i, term, ":") > 2 && ($i != "1:1:0x9" || name[$2] == "dummy"))
					print name[$2], term[2] ":" term[3] ":" (4 in term ? term[4] : 0)
		}' "$1" lines
}

# only_in FILE OTHER
only_in() {
	comm -23 <(sort -u "$1") <(sort -u "$2")
}

test_names_have_perfs_encodings() {
	local chunk

	[[ $(perf --version) == 'perf version 6.12'* ]] || skip 'this reads the output of perf 6.12'
	listed >all
	: >refused
	for ((chunk = 0; chunk * CHUNK < $(wc -l <all); chunk++)); do
		sed -n "$((chunk * CHUNK + 1)),+$((CHUNK - 1))p" all >names
		theirs names >>perfs
		ours names nhm-uncore >>with_perf
		ours names env PATH=/absent "$(command -v nhm-uncore)" >>without_perf
	done
	echo "$(wc -l <with_perf) encodings, $(wc -l <without_perf) without perf; refused:" \
		"$(sort -u refused | xargs)"
	awk 'NR == FNR { refused[tolower($1)]; next } !($1 in refused)' <(echo; cat refused) perfs >wanted
	check_range "$(wc -l <wanted)" 150 5000
	check_empty "$(only_in with_perf wanted)$(only_in wanted with_perf)"
	check_empty "$(only_in without_perf wanted)"
}

run_tests "$@"
