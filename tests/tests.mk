# SPDX-License-Identifier: GPL-2.0
# Targets that use the emulated machine. docs/testing.md describes their variables.

.PHONY: demo shell bench check test test-smoke test-all test-debug test-packages lint cpu-table \
	builtins

demo shell:
	@tests/harness/watch $@

bench:
	@tests/harness/watch $@
	@$(if $(MACHINE),,tests/bench/host)

check:
	@QUICK=1 tests/harness/run

test:
	@tests/harness/run

test-smoke:
	@KERNEL='$(or $(KERNEL),all)' SMOKE=1 tests/harness/run

test-all:
	@KERNEL=all tests/harness/run

test-debug:
	@KERNEL=debug tests/harness/run

test-packages:
	@tests/packages/run
	@tests/packages/foreign power10
	@tests/packages/foreign neoverse

lint:
	@tests/harness/lint

cpu-table:
	@page=$$(python3 -B tests/cpus/host/table.py docs/cpus.md) && \
		printf '%s\n' "$$page" >docs/cpus.md

builtins:
	@python3 -B tests/cpus/host/builtin.py src/derived
