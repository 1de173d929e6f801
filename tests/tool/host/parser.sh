# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The parsers, with known and random input; the cases are in expr_test.c and file_fuzz.c.

# shellcheck source=tests/tool/host/sysfs.sh
. "${BASH_SOURCE[0]%/*}/sysfs.sh"

test_examples() {
	expr-test examples
}

test_random_expressions() {
	expr-test expressions "${SEED:-1}" "${ROUNDS:-20000}"
}

test_random_bytes() {
	expr-test bytes "${SEED:-1}" "${ROUNDS:-200000}"
}

# fuzz KIND SAMPLE...
fuzz() {
	xeon 2
	file-fuzz "$1" "${SEED:-1}" "${ROUNDS:-3000}" pmus "${@:2}" || fail "with:"$'\n'"$(cat -v input)"
}

test_damaged_metric_files() {
	cat >m.ini <<-'EOF'
		[a]
		expr = 64 * uncore_imc_*/cas_count_read/
		    + 64 * uncore_imc/cas_count_write/ # both ways
		unit = MB
		[b]
		expr = 100 * (r10e - cpu@event\=0xc2\,umask\=2@) / 4
		description = "Some text"
		group = g
		[c]
		expr = d_ratio(b, max(cycles, 1)) if has_event(cycles) else absent
		parent = b
		valid = c < 2 & at_least(b, 0) > cs
		threshold = c > 0.5 | b > 1
		[d]
		expr = a / duration_time
		estimate = Roughly.
		pmu = uncore_imc
	EOF
	fuzz metrics m.ini "$TOP"/{metrics/examples/ipc,tests/released/0.2.0/examples/intel-server-memory}.ini
}

test_damaged_perf_lists() {
	fuzz import "$TOP/tests/tool/host/perf-list.json"
}

run_tests "$@"
