# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The kernels that guests boot, and building modules for them.
#
# A kernel is a folder in the cache that holds:
#   release	what uname -r prints
#   vmlinuz	the image, and vmlinux, the same uncompressed, which boots sooner
#   build	a link to its build folder, valid under in_tree
#   modules	a link to its modules
#   tree	Debian's packages for it: headers, compiler, perf
#   target	for another architecture than the host's, the packages that run there

DEFAULT_KERNEL=6.12
BUILD_TOOLS=(bash dash coreutils diffutils findutils grep sed mawk make gcc binutils
	libc-bin kmod)

stock_kernels() {
	awk '/^[^#]/ { print $1 }' "$HARNESS/kernels"
}

kernel_row() {
	awk -v name="$1" '$1 "" == name' "$HARNESS/kernels"
}

# Is the kernel in use older than the default one, so that it may not know a machine's CPU?
kernel_is_old() {
	! printf '%s\n' "$DEFAULT_KERNEL" "$RELEASE" | sort -CV
}

# find_flavour SUITE PATTERN: the newest that fits, or nothing.
find_flavour() {
	local config

	config=$(apt_config "$1")
	apt-cache -c "$config" pkgnames linux-image- | sed -En "s/^linux-image-($2)$/\1/p" |
		sort -V | tail -n 1
}

# Is it in the cache or the archive? Debian drops old releases of a kernel.
kernel_is_available() {
	local suite flavour

	read -r _ suite flavour _ < <(kernel_row "$1") || return 0
	need_packages debian-archive-keyring
	[[ -e $CACHE/kernel/$1 || $(find_flavour "$suite" "$flavour") ]]
}

# image_packages SUITE FLAVOUR: the packages that hold the image and its modules.
image_packages() {
	with_dependencies "$1" "linux-image-$2" | grep -E '^linux-(image|binary|modules)-[0-9]'
}

# Only the headers come from the other architecture. What runs in a build is the host's.
make_cross_tree() {
	local tree=$1 suite=$2 target=$3 kbuild=("$3"/lists/linux-kbuild-*)

	make_tree "$tree" "$suite" "${BUILD_TOOLS[@]}" "gcc-$TRIPLET" "${kbuild[@]##*/}"
	mkdir -p "$tree/usr/src"
	mv "$target"/usr/src/linux-headers-* "$tree/usr/src"
}

make_stock_kernel() {
	local dir=$1 name=$2 suite=$3 flavour=$4 perf=$5 packages release image tree=tree

	say "Fetching Linux $name from Debian $suite, with its perf and compiler"
	need_packages debian-archive-keyring xz-utils zstd
	flavour=$(find_flavour "$suite" "$flavour")
	# The headers of newer kernels depend on the image, and that on an initramfs tool.
	packages=$({
		if [[ $CROSS ]]; then
			with_dependencies "$suite" "linux-headers-$flavour" | grep -E '^linux-(headers|kbuild)-'
			with_dependencies "$suite" "$perf"
		else
			with_dependencies "$suite" "${BUILD_TOOLS[@]}" "linux-headers-$flavour" "$perf"
		fi
		image_packages "$suite" "$flavour"
	} | sort -u)
	[[ ! $CROSS ]] || tree=target
	# shellcheck disable=SC2086
	unpack_packages "$dir/$tree" "$suite" $packages
	[[ ! $CROSS ]] || make_cross_tree "$dir/tree" "${suite%:*}" "$dir/target"
	ln -sf mawk "$dir/tree/usr/bin/awk"

	release=$(ls "$dir/$tree/usr/lib/modules")
	echo "$release" >"$dir/release"
	image=$(find "$dir/$tree"/{boot,usr/lib/modules} -type f -name 'vmlinu[xz]*' -print -quit)
	cp "$image" "$dir/vmlinuz"
	uncompress_kernel "$dir/vmlinuz" >"$dir/vmlinux"
	ln -s "/usr/src/linux-headers-$release" "$dir/build"
	ln -s "$tree/usr/lib/modules/$release" "$dir/modules"
}

kernel_arch() {
	local suite

	read -r _ suite _ < <(kernel_row "$1") || true
	[[ $1 != big-endian ]] || suite=:ppc64
	[[ $suite == *:* ]] || suite=:amd64
	echo "${suite#*:}"
}

# use_kernel NAME: fetch or build it if need be, use its architecture, and set
# KERNEL_DIR, RELEASE, KERNEL_MAKE (further arguments for make), PERF_TREE (where
# its perf is) and OUT (this checkout's output for it).
use_kernel() {
	local row

	need_packages bubblewrap
	KERNEL=$1
	use_arch "$(kernel_arch "$KERNEL")"
	KERNEL_MAKE=()
	[[ ! $CROSS ]] || KERNEL_MAKE=("ARCH=$KERNEL_ARCH" "CROSS_COMPILE=$CROSS")
	OUT=$BUILD/$KERNEL
	if [[ -e $HARNESS/$KERNEL.config ]]; then
		# shellcheck source=tests/harness/built-kernel.sh
		. "$HARNESS/built-kernel.sh"
		use_built_kernel
	else
		read -ra row < <(kernel_row "$KERNEL") ||
			die "no kernel '$KERNEL': choose from $(stock_kernels | xargs) no-ref debug big-endian"
		KERNEL_DIR=$CACHE/kernel/$KERNEL
		cached "$KERNEL_DIR" make_stock_kernel "${row[@]}"
		PERF_TREE=$KERNEL_DIR/tree
		[[ ! $CROSS ]] || PERF_TREE=$KERNEL_DIR/target
	fi
	RELEASE=$(<"$KERNEL_DIR/release")
}

# mirror_sources FROM TO PATH...: make TO a tree of links to the files under
# FROM/PATH, as older kernels can only build a module beside its sources.
mirror_sources() {
	local from=$1 to=$2 file

	shift 2
	mkdir -p "$to"
	find "$to" -xtype l -delete
	while read -r file; do
		[[ ! -L $to/$file ]] || continue
		mkdir -p "$(dirname "$to/$file")"
		ln -s "$from/$file" "$to/$file"
	done < <(cd "$from" && find "$@" -type f ! -name '.*' ! -name '*.o' ! -name '*.mod*')
}

# kbuild DIR ARGUMENT...: build the modules in DIR. Any warning is a failure.
kbuild() {
	local dir=$1 output sources

	shift
	# Even with nothing to do, the kernel's make takes seconds.
	sources=$({ echo "$KERNEL_DIR $RELEASE $*"; find "$dir" -type l -xtype f -exec sha256sum {} + | sort; } |
		digest)
	[[ ! -e $dir/built-$sources ]] || return 0
	rm -f "$dir"/built-*
	if output=$(in_tree "$KERNEL_DIR/tree" make -s -j"$(nproc)" -C "$KERNEL_DIR/build" \
		M="$dir" KCFLAGS="-Werror $NO_PATHS" "${KERNEL_MAKE[@]}" "$@" modules 2>&1) &&
		! grep -qiE 'warning|error' <<<"$output"; then
		touch "$dir/built-$sources"
		return
	fi
	echo "${output//"$dir/"/}" >&2
	# What was built with a warning must be built, and fail, again.
	! grep -qi warning <<<"$output" || find "$dir" -name '*.o' -delete
	die "the build for Linux $RELEASE was not clean"
}

# build_module DIR ARGUMENT...: build DIR/nhm_uncore.ko.
build_module() {
	mirror_sources "$TOP" "$1" Kbuild dkms.conf include src
	kbuild "$@"
}

# build_test_modules AREA: make a module of each tests/AREA/kmod/*.c.
build_test_modules() {
	local dir=$OUT/kmod/$1 names=("$TOP/tests/$1"/kmod/*.c)

	mirror_sources "$TOP/tests/$1/kmod" "$dir" .
	names=("${names[@]##*/}")
	printf '%s\n' "obj-m := ${names[*]/%.c/.o}" "ccflags-y := -I$TOP/tests/emulator/common" \
		>"$dir/Kbuild"
	kbuild "$dir"
}
