# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The library for test scripts that run in a guest. A script defines functions
# named test_NAME, and ends with: run_tests "$@"
# One named x86_test_NAME is left out on other architectures.
# A command that fails ends the case. The emulator's controls are the emu command.

set -Eeuo pipefail
shopt -s inherit_errexit
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from: $BASH_COMMAND" >&2' ERR

# shellcheck disable=SC2034
PMU_DIR=/sys/bus/event_source/devices

# The encodings that the emulator takes for these. Those from 0x100 to 0x1ff count on any counter
# of POWER too.
# shellcheck disable=SC2034
case $HOSTTYPE in
powerpc*) CYCLES=0x600f4 INSTRUCTIONS=0x500fa ;;
*) CYCLES=0x3c INSTRUCTIONS=0xc0 ;;
esac

fail() {
	local frame=1

	while [[ ${BASH_SOURCE[frame]} == "${BASH_SOURCE[0]}" ]]; do
		((++frame))
	done
	echo "${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}: $*" >&2
	exit 1
}

skip() {
	echo -n "$*" >>/run/skip-reason
	exit 77
}

# For what only a kernel or perf before the default one may lack.
skip_as_too_old() {
	[[ ${OLD_KERNEL:-} ]] || fail "$*"
	skip "$@"
}

# check_eq GOT WANT
check_eq() {
	[[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# check_range GOT LOW HIGH, for whole numbers. Both ends are included.
check_range() {
	if [[ ! $1 =~ ^-?[0-9]+$ ]] || (($1 < $2 || $1 > $3)); then
		fail "got '$1', not from $2 to $3"
	fi
}

# wait_for COMMAND...: until it succeeds, for at most 10 seconds, or as many as $PATIENCE says.
wait_for() {
	local try

	for ((try = 0; try < ${PATIENCE:-10} * 20; try++)); do
		! "$@" || return 0
		sleep 0.05
	done
	fail "never true: $*"
}

# check_match TEXT REGEX: some line matches the extended regular expression.
check_match() {
	grep -qE -- "$2" <<<"$1" || fail "no line matches '$2' in:"$'\n'"$1"
}

check_fails() {
	! "$@" || fail "succeeded: $*"
}

# How many kernel log lines since the case began match.
klog_count() {
	dmesg --notime | grep -cE -- "$1" || true
}

# Lines that match do not fail this case, as a warning or unknown NMI would.
klog_expect() {
	echo "$1" >>/run/expected-log
}

as_tester() {
	HOME=/tmp setpriv --reuid=tester --regid=tester --clear-groups "$@"
}

on_x86() {
	[[ $HOSTTYPE == x86_64 ]]
}

run_tests() {
	if [[ ${1:?give --list or a case} == --list ]]; then
		compgen -A function | sed -n "s/^test_//p; $(! on_x86 || echo 's/^x86_test_//p')"
	elif declare -F "test_$1" >/dev/null; then
		"test_$1"
	else
		"x86_test_$1"
	fi
}
