# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# How the demo scripts present themselves.

heading() {
	printf '\n=== %s (emulated) ===\n' "$*"
}

# Prints a command line as if it had been typed, and runs it.
show() {
	printf '\n# %s\n' "$1"
	eval "$1"
}
