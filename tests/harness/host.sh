# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Building and running cases on the host, with ASan and UBSan. None loads the module.

OUT=$BUILD/tool-tests
SANITIZE='-O1 -g -Werror -fsanitize=address,undefined -fno-sanitize-recover=all'

# A sanitizer's report must not pass for the command's own failure.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 TOP OUT
export PATH=$OUT:$OUT/host:$PATH:$CACHE/promtool
unset MACHINE

# build_for_host TARGET...: of tools/Makefile or host.mk.
build_for_host() {
	need_packages gcc libc6-dev make ccache "${TOOL_PACKAGES[@]}" libmicrohttpd-dev
	locked "$OUT" quietly make_with_ccache -C "$TOP/tools" -f Makefile -f "$HARNESS/host.mk" \
		O="$OUT" CFLAGS="$SANITIZE" "$@"
}

# run_case PROGRAM NAME: in an empty folder. Status 77 is a skip, and 78 leaves the case out.
run_case() {
	local title command=("$1") scratch output status=0

	title=$(basename "$1" .sh):$2
	[[ $1 != *.sh ]] || command=(bash "$1")
	scratch=$(mktemp -d)
	output=$(cd "$scratch" && timeout 600 "${command[@]}" "$2" 2>&1 </dev/null) || status=$?
	rm -rf "$scratch"
	((status || ${VERBOSE:-0})) || output=''
	case $status in
	0) output+="${output:+$'\n'}PASS $title" ;;
	77) output="SKIP $title: $output" ;;
	78) return 0 ;;
	*) output+=$'\n'"FAIL $title" ;;
	esac
	cat <<<"$output"
	((status == 0 || status == 77))
}

# list_cases PROGRAM[:CASE]...: each program and case, with a NUL after both. CASE is a pattern.
list_cases() {
	local wanted program pattern names name found

	for wanted; do
		program=${wanted%%:*} pattern='*' found=''
		[[ $wanted != *:* ]] || pattern=${wanted#*:}
		if [[ -e $program.sh ]]; then
			program+=.sh
			names=$(bash "$program" --list)
		else
			names=$("$program" --list)
		fi
		for name in $names; do
			# shellcheck disable=SC2053
			[[ $name == $pattern ]] || continue
			printf '%s\0' "$program" "$name"
			found=1
		done
		[[ $found ]] || die "no case fits ${wanted##*/}"
	done
}

# run_cases PROGRAM[:CASE]...: several at once. A script is named without its ".sh".
run_cases() {
	export -f run_case
	list_cases "$@" | xargs -0 -r -n 2 -P "${JOBS:-$(nproc)}" bash -c 'run_case "$@"' -
}
