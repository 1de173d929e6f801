# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2119
# The two promises of a release. A program that follows the manual of the last one keeps working,
# and the metric files and logs of every one open whole. The rest is in ../../released/.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"
# shellcheck source=tests/released/survey-0.2.0.bash
. "${BASH_SOURCE[0]%/*}/../../released/survey-0.2.0.bash"

test_options() {
	still_holds options.txt survey_options
}

test_outputs_and_exit_statuses() {
	need_perf
	still_holds host.txt survey_host
}

test_a_program_linked_with_the_library() {
	need_perf
	still_holds program.txt survey_library "$OUT"
}

# totals LOG: the event, value and mark of each total that has a value.
totals() {
	if [[ $1 == *.json ]]; then
		jq -r 'select(.span == "total" and .value) | "\(.event) \(.value) \(.quality)"' "$1"
	else
		sed -nE 's/^[0-9.]+,total,[0-9]*,("([^"]*)"|([^,]*)),([^,]+),[^,]*,([a-z]+),.*/\2\3 \4 \5/p' "$1"
	fi
}

test_logs_open_whole() {
	local log

	for log in "$RELEASE"/../*/*.{csv,json}; do
		exits 0 nhm-uncore report "$log" -o page.html
		check_empty "$said"
		exits 0 nhm-uncore compare "$log" "$log"
		totals "$log" >want
		[[ -s want ]]
		# Each has a line with its value, to three digits, and its mark.
		awk 'NR == FNR { for (i = 2; i <= NF; i++) cells[$1] = cells[$1] " " $i; next }
			{
				found = 0
				for (i = split(cells[$1], cell); i; i--)
					if (sub(/^~/, "", cell[i]) == ($3 != "exact") && cell[i] ~ /^-?[0-9.]+$/ &&
					    (cell[i] - $2) ^ 2 <= ($2 / 1000) ^ 2)
						found = 1
				if (!found)
					print
			}' <(echo "$said") want >lost
		[[ ! -s lost ]] || fail "$log has lost:"$'\n'"$(<lost)"$'\n'"$said"
	done
	nhm-uncore report "$RELEASE/../0.1.0/log.csv" | grep -F 'nhm_uncore/event=0x09,umask=1/' >/dev/null
}

# A spread can only come from the intervals, or from the runs.
test_logs_keep_their_intervals_and_runs() {
	exits 0 nhm-uncore compare "$RELEASE"/../0.1.0/log.{csv,json}
	says '^mem_read_bytes +socket 0 +32785600 +32802176 +Bytes .* [0-9.]+% '
	exits 0 nhm-uncore compare "$RELEASE"/log.{csv,json}
	says '^mem_read_bandwidth +socket 1 .* [-+][0-9.]+% +[0-9.]+% '
	exits 0 nhm-uncore compare "$RELEASE"/runs.{csv,json}
	says '^instructions .* [-+][0-9.]+% +[0-9.]+% '
	exits 0 nhm-uncore report "$RELEASE/top.csv"
	says 'pid:224 \(a &#34;b&#34;,c\)'
}

run_tests "$@"
