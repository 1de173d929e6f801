#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every event that perf lists, by the name that it shows.
# machines: nehalem skylake zen4
# slow: yes
# timeout: 300

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

# A snapshot only samples, and the module refuses a match event without something to match.
listed() {
	perf list --raw-dump hw sw cache pmu | tr ' ' '\n' | sort -u |
		grep -vE '^$|^nhm_snapshot/|/addr_opcode_match_[a-z]+/'
}

# takes NAME...: each has a record, and nothing else has.
takes() {
	exits 0 nhm-uncore stat -f csv -e "$(IFS=, && echo "$*")" -- true
	check_eq "$(awk -F, '$2 == "total" { print $4 }' <<<"$said" | sort -u)" "$(printf '%s\n' "$@")"
}

test_stat_takes_every_name() {
	local names name

	listed >all
	# A perf before 6.6 is run once for each name, so take only some of its hundreds of these.
	printf '%s\n' 'perf version 6.6' "$(perf --version)" | sort -VC ||
		sed -i '0~32!{/^offcore_response\./d}' all
	mapfile -t names < <(grep -v ^derived all)
	check_range ${#names[@]} 100 10000
	takes "${names[@]}"
	# The kernel's metrics pin their operands, and so do not all fit at once.
	mapfile -t names < <(grep ^derived all)
	for name in "${names[@]}"; do
		takes "$name"
	done
}

# The list of such a perf has only the low half of this register.
test_a_wide_term_is_whole() {
	local name=offcore_response.demand_data_rd.l3_miss.any_snoop

	exits 0 nhm-uncore define --dry-run wide $name
	says ' 1:4:0x1b7:0x3ffc400001$'
}

[[ ${MACHINE:-} == skylake ]] || unset -f test_a_wide_term_is_whole
run_tests "$@"
