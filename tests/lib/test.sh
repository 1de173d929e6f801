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
	if [[ ${MACHINE:-} ]]; then
		echo -n "$*" >>/run/remark
	else
		echo "$*"
	fi
	exit 77
}

# slow [browser | promtool | PACKAGE]...: on the host, "make check" leaves this case out, as
# it builds something or needs those programs. Other runs get the programs here.
slow() {
	[[ ! ${QUICK:-} ]] || exit 78
	"$TOP/tests/harness/provide" "$@"
}

# For what only a kernel or perf before the default one may lack.
skip_as_too_old() {
	[[ ${OLD_KERNEL:-} ]] || fail "$*"
	skip "$@"
}

# check_eq GOT WANT. Two commands that both fail print the same, so WANT may not be empty.
check_eq() {
	[[ $2 ]] || fail "got '$1', with nothing to compare it to: check_empty is for that"
	[[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

check_empty() {
	[[ ! $1 ]] || fail "got '$1', not nothing"
}

# check_range GOT LOW HIGH, for whole numbers. Both ends are included.
check_range() {
	if [[ ! $1 =~ ^-?[0-9]+$ ]] || (($1 < $2 || $1 > $3)); then
		fail "got '$1', not from $2 to $3"
	fi
}

# inaccurate MESSAGE: a figure is further off than the time that the kernel takes can explain.
# The debug kernel takes far more, and is there for its own checks: on it, this only reports.
inaccurate() {
	[[ ${REPORT_ACCURACY:-} ]] || fail "$@"
	echo -n "${1%%$'\n'*}; " >>/run/remark
}

# check_about GOT LOW HIGH: check_range, as a check of accuracy.
check_about() {
	[[ $1 =~ ^-?[0-9]+$ ]] || fail "got '$1', not a number"
	(($1 >= $2 && $1 <= $3)) || inaccurate "got $1, not from $2 to $3"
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
