# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The kernels that are built here from Debian's source. NAME has the settings of
# base.config and NAME.config, and NAME.patch if there is one.

SOURCE_SUITE=trixie
SOURCE_PACKAGE=linux-source-6.12

make_in_source() {
	quietly make -s -C "$1" -j"${BUILD_JOBS:-$(nproc)}" KBUILD_BUILD_{USER,HOST}=test \
		KBUILD_BUILD_TIMESTAMP=2025-01-01T00:00Z "${KERNEL_MAKE[@]}" "${@:2}"
}

# A line "# CONFIG_X is not set" takes back one of base.config.
kernel_settings() {
	grep -h ^CONFIG "$HARNESS"/{base,"$KERNEL"}.config |
		grep -vFf <(sed -n 's/^# \(CONFIG_.*\) is not set$/\1=/p' "$HARNESS/$KERNEL.config")
}

# Kconfig drops a setting whose dependencies are not met without a word.
configure_kernel() {
	local dropped

	kernel_settings >"$1/wanted.config"
	make_in_source "$1" KCONFIG_ALLCONFIG="$1/wanted.config" allnoconfig
	dropped=$(grep -vxFf "$1/.config" "$1/wanted.config") || return 0
	die "the $KERNEL kernel would lack: $dropped"
}

kernel_patch() {
	[[ ! -e $HARNESS/$KERNEL.patch ]] || cat "$HARNESS/$KERNEL.patch"
}

make_built_kernel() {
	local dir=$1 source=$1/build release image=arch/x86/boot/bzImage

	say "Building the $KERNEL kernel: this is slow, and done once"
	need_packages gcc make bc bison flex libelf-dev libssl-dev xz-utils zstd kmod perl patch
	if [[ $CROSS ]]; then
		need_packages "gcc-$TRIPLET"
		image=vmlinux
	fi
	unpack_packages "$dir/package" "$SOURCE_SUITE" "$SOURCE_PACKAGE"
	mkdir "$source"
	tar -C "$source" -xf "$dir/package/usr/src/$SOURCE_PACKAGE.tar.xz" --strip-components=1
	rm -r "$dir/package"

	# Only TCP uses this file, and in 6.12.122 it does not link without TCP.
	sed -i 's/ request_sock\.o//' "$source/net/core/Makefile"
	kernel_patch | quietly patch -d "$source" -p1 --fuzz=0
	configure_kernel "$source"
	make_in_source "$source" "${image##*/}" modules
	make_in_source "$source" INSTALL_MOD_PATH="$dir" modules_install
	release=$(<"$source/include/config/kernel.release")
	echo "$release" >"$dir/release"
	cp "$source/$image" "$dir/vmlinuz"
	# With KASAN, the entry point for an uncompressed kernel crashes.
	ln -s vmlinuz "$dir/vmlinux"
	ln -s "lib/modules/$release" "$dir/modules"
	# Modules for it are built with the host's own tools.
	ln -s / "$dir/tree"
}

use_built_kernel() {
	local perf_tree=''

	[[ $CROSS ]] || perf_tree=$(use_kernel "$DEFAULT_KERNEL" && echo "$PERF_TREE")
	PERF_TREE=$perf_tree
	if [[ $KERNEL == debug ]]; then
		need_packages clang lld llvm
		KERNEL_MAKE=(LLVM=1)
	fi
	KERNEL_DIR=$CACHE/kernel/$KERNEL-$({ kernel_settings; kernel_patch; } | digest)
	cached "$KERNEL_DIR" make_built_kernel
}
