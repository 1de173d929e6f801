# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The debug kernel: small, from Debian's source, and built with the host's clang.

DEBUG_SUITE=trixie
DEBUG_SOURCE=linux-source-6.12

make_in_source() {
	quietly make -s -C "$1" -j"${BUILD_JOBS:-$(nproc)}" "${KERNEL_MAKE[@]}" "${@:2}"
}

# Kconfig drops a setting whose dependencies are not met without a word.
configure_debug_kernel() {
	local dropped

	make_in_source "$1" KCONFIG_ALLCONFIG="$HARNESS/debug.config" allnoconfig
	dropped=$(grep ^CONFIG "$HARNESS/debug.config" | grep -vxFf "$1/.config") || return 0
	die "the debug kernel would lack: $dropped"
}

make_debug_kernel() {
	local dir=$1 source=$1/build release

	say "Building the debug kernel: this is slow, and done once"
	need_packages gcc make bc bison flex libelf-dev libssl-dev xz-utils zstd kmod perl
	unpack_packages "$dir/package" "$DEBUG_SUITE" "$DEBUG_SOURCE"
	mkdir "$source"
	tar -C "$source" -xf "$dir/package/usr/src/$DEBUG_SOURCE.tar.xz" --strip-components=1
	rm -r "$dir/package"

	# Only TCP uses this file, and in 6.12.122 it does not link without TCP.
	sed -i 's/ request_sock\.o//' "$source/net/core/Makefile"
	configure_debug_kernel "$source"
	make_in_source "$source" bzImage modules
	make_in_source "$source" INSTALL_MOD_PATH="$dir" modules_install
	release=$(<"$source/include/config/kernel.release")
	echo "$release" >"$dir/release"
	cp "$source/arch/x86/boot/bzImage" "$dir/vmlinuz"
	# With KASAN, the entry point for an uncompressed kernel crashes.
	ln -s vmlinuz "$dir/vmlinux"
	ln -s "lib/modules/$release" "$dir/modules"
	# Modules for it are built with the host's own tools.
	ln -s / "$dir/tree"
}

use_debug_kernel() {
	local perf_tree

	perf_tree=$(use_kernel "$DEFAULT_KERNEL" && echo "$PERF_TREE")
	PERF_TREE=$perf_tree
	need_packages clang lld llvm
	KERNEL_MAKE=(LLVM=1)
	KERNEL_DIR=$CACHE/kernel/debug-$(grep ^CONFIG "$HARNESS/debug.config" | digest)
	cached "$KERNEL_DIR" make_debug_kernel
}
