# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Paths, messages, locks and host packages, for every script of the harness.

set -euo pipefail
shopt -s inherit_errexit nullglob
export LC_ALL=C.UTF-8 PATH=$PATH:/usr/sbin:/sbin
# The makes that the harness starts are not part of the make that started it.
unset MAKEFLAGS MFLAGS MAKELEVEL

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
HARNESS=$TOP/tests/harness
BUILD=$TOP/build
CACHE=$(realpath -m "${NHM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/nhm_uncore}")

# For the compiler: what goes into a guest must be the same wherever it was built.
NO_PATHS="-ffile-prefix-map=$CACHE=cache -ffile-prefix-map=$TOP=."

# What tools/ needs to build.
TOOL_PACKAGES=(pkgconf libkmod-dev libsmartcols-dev libpfm4-dev libjson-c-dev
	libncurses-dev libcsv-dev libjs-dygraphs uthash-dev libdw-dev libiberty-dev)

say() {
	echo "== $*" >&2
}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# A short digest of standard input, for naming what is cached.
digest() {
	sha256sum | cut -c1-12
}

# locked PATH COMMAND...: run COMMAND while no other process works on PATH.
locked() {
	local path=$1

	shift
	mkdir -p "${path%/*}"
	(
		flock -n 9 || {
			say "Waiting for another run to finish with $path"
			flock 9
		}
		"$@"
	) 9>"$path.lock"
}

# cached PATH COMMAND...: unless PATH exists, have COMMAND make it, under a
# temporary name that it is given as its first argument. PATH is never seen
# half made, and never changes afterwards.
cached() {
	[[ -e $1 ]] || locked "$1" make_cached "$@"
}

make_cached() {
	local path=$1 command=$2

	shift 2
	[[ ! -e $path ]] || return 0
	rm -rf "$path.new"
	"$command" "$path.new" "$@"
	mv "$path.new" "$path"
}

# quietly PROGRAM...: show what PROGRAM printed only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) && return
	tail -n 60 <<<"$output" | cut -c1-300 >&2
	die "failed: $*"
}

# make_with_ccache ARGUMENT...: make, with a compiler's cache that all checkouts share.
make_with_ccache() {
	PATH=/usr/lib/ccache:$PATH CCACHE_DIR=$CACHE/ccache CCACHE_NOHASHDIR=1 CCACHE_MAXSIZE=2G \
		make -s -j"${JOBS:-$(nproc)}" "$@"
}

# need_packages NAME...: install those that the host lacks.
need_packages() {
	local name installed missing=() apt=(env DEBIAN_FRONTEND=noninteractive
		apt-get -o DPkg::Lock::Timeout=300)

	command -v dpkg-query >/dev/null || die "the tests need a Debian host"
	installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
	for name; do
		grep -qxF "installed $name" <<<"$installed" || missing+=("$name")
	done
	((${#missing[@]})) || return 0

	say "Installing ${missing[*]}"
	((EUID == 0)) || apt=(sudo "${apt[@]}")
	# An unrelated source that cannot be reached is no reason to stop.
	"${apt[@]}" update >/dev/null 2>&1 || true
	quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# use_arch NAME: guests are of this Debian architecture from now on. arch/NAME.sh defines:
#   TRIPLET, KERNEL_ARCH, QEMU_TARGET	what gcc, Linux and QEMU call it
#   GUEST_SUITE		where the guests' programs come from
#   ARCH_KERNEL		the row of "kernels" that its machines boot by default
#   ARCH_MODULES	the kernel's own modules that tests load, by their paths
#   ARCH_ARGUMENTS	for the kernel: its console, and PLAN_PORT, the second port in /dev
#   uncompress_kernel	prints Debian's image in the form that QEMU boots
#   machine_options	adds the board, its CPUs and the chardevs "console" and "plan" to "qemu"
#   numa_cpus		adds the CPUs of that socket to the node of the same number
# CROSS is what the names of its compiler and binutils start with.
use_arch() {
	GUEST_ARCH=$1
	# shellcheck source=tests/harness/arch/amd64.sh
	. "$HARNESS/arch/$1.sh"
	CROSS=$TRIPLET-
	[[ $1 != amd64 ]] || CROSS=''
}
