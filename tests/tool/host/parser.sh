# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The expression parser alone; the cases are in expr_test.c.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

test_examples() {
	expr-test examples
}

test_random_expressions() {
	expr-test expressions "${SEED:-1}" "${ROUNDS:-20000}"
}

test_random_bytes() {
	expr-test bytes "${SEED:-1}" "${ROUNDS:-200000}"
}

run_tests "$@"
