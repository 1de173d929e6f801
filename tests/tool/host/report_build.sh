# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# nhm-uncore report as users build it: with or without dygraphs, and at full speed.

# shellcheck source=tests/tool/host/logs.sh
. "${BASH_SOURCE[0]%/*}/logs.sh"

# build_plain MAKE-ARGUMENT...: as users build it, without the sanitizers.
build_plain() {
	slow time
	flock "$OUT-plain.lock" make -s -j"$(nproc)" -C "$TOP/tools" O="$OUT-plain" "$@"
	cp "$OUT-plain/nhm-uncore" plain
}

test_dygraphs_is_optional() {
	memory_log >log
	build_plain DYGRAPHS=
	exits 0 ./plain report log
	says 'note: the page has no charts'
	says '<h2>Totals</h2>'
	never_says '<script'
	echo '/* another copy */' >dygraph.js
	build_plain DYGRAPHS="$PWD/dygraph.js"
	exits 0 ./plain report log
	says 'another copy'
	check_fails make -s -C "$TOP/tools" O="$OUT-plain" DYGRAPHS=absent.js
}

test_too_many_series() {
	build_plain
	exits 1 ./plain report <(echo "$HEADER_1"; seq -f '1.0,total,,e%.0f,1,,exact,1' 2000001) -o page.html
	says ':2000002: more than 2000000 series'
}

# docs/testing.md has the figures. The limits are on CPU time, which a busy machine does not change.
test_a_day() {
	local limit user system kilobytes

	build_plain
	for limit in csv:5 json:15; do
		day_log "${limit%:*}" | command time -o used -f '%U %S %M' ./plain report -o day.html
		read -r user system kilobytes <used
		echo "${limit%:*}: $user + $system s, $kilobytes kB"
		check_range $((10#${user/./} + 10#${system/./})) 1 $((${limit#*:} * 100))
		check_range "$kilobytes" 1 97000
		check_range "$(wc -c <day.html)" 1 5000000
	done
	in_browser day
}

run_tests "$@"
