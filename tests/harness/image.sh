# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A guest's files. It has no disk: they are all in its initramfs, which is made
# of layers. Those with Debian's programs are cached; the checkout's is not.

# shellcheck source=tests/harness/cross.sh
. "$HARNESS/cross.sh"

GUEST_PACKAGES=(libc6 libc-bin bash coreutils grep sed mawk findutils diffutils kmod
	util-linux bsdutils mount busybox ncurses-base libkmod2 libsmartcols1 libpfm4
	libjson-c5 libncursesw6 libcsv3)

# guest_packages: those, and the ones that the suites name differently.
guest_packages() {
	printf '%s\n' "${GUEST_PACKAGES[@]}"
	[[ $GUEST_SUITE == bookworm ]] && echo libdw1 || echo libdw1t64
}

# pack_layer DIR: print it as an initramfs, with nothing of when and where it was made.
pack_layer() {
	find "$1" -exec touch --no-dereference --date=2025-01-01T00:00Z {} +
	(cd "$1" && find . -mindepth 1 | LC_ALL=C sort | cpio --quiet -o -H newc -R 0:0 --reproducible)
}

# copy_libraries TREE DIR FILE...: copy the libraries that those files load, and
# that those load in turn, where DIR has none of that name yet.
copy_libraries() {
	local tree=$1 dir=$2 name library

	shift 2
	for name in $(readelf -d "$@" 2>/dev/null | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u); do
		library=$tree/usr/lib/$TRIPLET/$name
		[[ -e $library && ! -e $dir/$name ]] || continue
		cp -L "$library" "$dir"
		copy_libraries "$tree" "$dir" "$library"
	done
}

# copy_packages TREE ROOT NAME...: copy those packages' files and the libraries
# that they load, where ROOT has none of that name yet.
copy_packages() {
	local tree=$1 root=$2 libraries=$2/usr/lib/$TRIPLET files

	shift 2
	# Debian 12 still lists files under /bin and /lib.
	files=$(cd "$tree/lists" && sed -E 's,^\./(s?bin|lib|lib64)/,./usr/\1/,' "$@" |
		grep -E '^\./(usr|etc)/' | grep -vE '/(gconv|python3)/')
	mkdir -p "$libraries"
	tar -C "$tree" -c --no-recursion -T - <<<"$files" | tar -C "$root" -x
	mapfile -t files < <(grep -E '/s?bin/.|/libexec/.|\.so' <<<"$files")
	copy_libraries "$tree" "$libraries" "${files[@]/#/$tree/}"
}

make_guest_tree() {
	local packages

	mapfile -t packages < <(guest_packages)
	say "Fetching the guests' programs from Debian $(for_guest "$GUEST_SUITE")${2:+: ${*:2}}"
	need_packages debian-archive-keyring
	make_tree "$1" "$(for_guest "$GUEST_SUITE")" "${packages[@]}" "${@:2}"
}

add_base_system() {
	local root=$1 dir

	mkdir -p "$root"/{dev,proc,sys,run,tmp,root,var,etc,usr/bin,usr/local/bin}
	for dir in bin sbin lib lib64; do
		ln -s "usr/$dir" "$root/$dir"
	done
	ln -s ../run "$root/var/run"
	ln -s bash "$root/usr/bin/sh"
	printf '%s\n' root:x:0:0::/root:/bin/bash tester:x:1000:1000::/tmp:/bin/bash \
		>"$root/etc/passwd"
	printf '%s\n' root:x:0: tester:x:1000: >"$root/etc/group"
	printf '%s defaults\n' 'proc /proc proc' 'sys /sys sysfs' 'pts /dev/pts devpts' \
		'tmp /tmp tmpfs' 'cgroup /sys/fs/cgroup cgroup2' 'debug /sys/kernel/debug debugfs' \
		'tracing /sys/kernel/tracing tracefs' >"$root/etc/fstab"
}

# An older suite's perf runs on the guest's newer C library.
add_debian_programs() {
	local root=$1 tree perf packages

	mapfile -t packages < <(guest_packages)
	tree=$CACHE/guest/tree-$(digest <<<"$CROSS${packages[*]}")
	cached "$tree" make_guest_tree
	copy_packages "$tree" "$root" "${packages[@]}"
	ln -s mawk "$root/usr/bin/awk"
	perf=("$PERF_TREE"/lists/linux-perf*)
	copy_packages "$PERF_TREE" "$root" "${perf[@]##*/}"
	[[ -e $root/usr/bin/perf ]] || ln -sr "$root"/usr/bin/perf_* "$root/usr/bin/perf"
}

make_base_layer() {
	local root=$1.root

	rm -rf "$root"
	add_base_system "$root"
	if [[ $GUEST_SUITE ]]; then
		add_debian_programs "$root"
	else
		copy_packages "$PERF_TREE" "$root" all
	fi
	pack_layer "$root" >"$1"
	rm -r "$root"
}

make_package_layer() {
	local layer=$1

	shift
	rm -rf "$layer".{tree,root}
	make_guest_tree "$layer.tree" "$@"
	copy_packages "$layer.tree" "$layer.root" "$@"
	pack_layer "$layer.root" >"$layer"
	rm -r "$layer".{tree,root}
}

# A cached layer is remade whenever its recipe changes.
layer_name() {
	local recipe

	recipe=$(declare -f pack_layer copy_{libraries,packages} add_{base_system,debian_programs} \
		make_{base,package}_layer)
	echo "$CACHE/guest/layer-$(digest <<<"$recipe $GUEST_SUITE $GUEST_ARCH $(guest_packages) $*")"
}

# debian_layers PACKAGE...: print the paths of the base layer and of one with those.
debian_layers() {
	local layer

	need_packages cpio binutils
	layer=$(layer_name "$PERF_TREE" "$(stat -c %Y "$PERF_TREE")")
	cached "$layer" make_base_layer
	echo "$layer"
	(($#)) || return 0
	[[ $GUEST_SUITE ]] || die "Debian has no packages for $GUEST_ARCH: $*"
	layer=$(layer_name "$@")
	cached "$layer" make_package_layer "$@"
	echo "$layer"
}

# add_modules ROOT AREA...: ours, those of the kernel's that tests use, and the areas' own.
add_modules() {
	local root=$1 dir=$1/usr/lib/modules/$RELEASE area file name

	shift
	mkdir -p "$dir/extra"
	locked "$OUT/module" build_module "$OUT/module"
	cp "$OUT/module/nhm_uncore.ko" "$dir/extra"
	for area; do
		[[ -d $TOP/tests/$area/kmod ]] || continue
		locked "$OUT/kmod/$area" build_test_modules "$area"
		cp "$OUT/kmod/$area"/*.ko "$dir/extra"
	done
	"${CROSS}strip" --strip-debug "$dir"/extra/*.ko
	for name in "${ARCH_MODULES[@]}"; do
		file=${name##*/}
		xz -dcf "$KERNEL_DIR/modules/kernel/$name".ko* </dev/null >"$dir/extra/${file//-/_}.ko"
	done
	cp "$KERNEL_DIR"/modules/modules.{order,builtin,builtin.modinfo} "$dir"
	ln -s usr/lib "$root/lib"
	depmod -b "$root" "$RELEASE"
	rm "$root/lib"
}

make_programs() {
	make_with_ccache -C "$TOP" -f tests/harness/guest.mk O="$BUILD/${CROSS}guest" \
		NO_PATHS="$NO_PATHS" "${CROSS_MAKE[@]}" "$@" >&2
}

# add_programs ROOT FILE...: the helpers in those tests' areas, and every area's programs.
# The tests themselves are only built.
add_programs() {
	local root=$1 out=$BUILD/${CROSS}guest file name tests=() commands=()

	shift
	for file in "$TOP"/tests/*/bin/*.c; do
		name=${file#"$TOP/tests/"}
		commands+=("$out/programs/${name%.c}")
	done
	for file; do
		[[ $file != *.c ]] || tests+=("${file%.c}")
	done
	commands+=("$out"/{emu,run-cases})
	locked "$out" make_programs "${commands[@]}" "${tests[@]/#/$out/programs/}"

	mkdir -p "$root"/{tests,usr/local/bin}
	printf '%s\n' lib "${@%%/*}" | sort -u |
		tar -C "$TOP/tests" -c --exclude='*.[ch]' --exclude=tool/host --mode=a+rx \
			--exclude-from=<(cd "$TOP/tests" && grep -l '^# machines:' -- */*.sh) -T - |
		tar -C "$root/tests" -x
	install -D -t "$root/tests/tool" "$TOP/tests/tool/lib.sh"
	cp "${commands[@]}" "$root/usr/local/bin"
	install "$HARNESS"/guest/{init,leaks.sh,traffic.sh} "$root"
}

add_command() {
	local out=$BUILD/${CROSS}tools

	need_packages "${TOOL_PACKAGES[@]}"
	locked "$out" quietly make_with_ccache -C "$TOP/tools" O="$out" "${CROSS_MAKE[@]}" \
		CFLAGS="-O2 -g $NO_PATHS" PREFIX=/usr DESTDIR="$1" install
	# In the guest /lib is a link, which a folder in a later layer would replace.
	if [[ -d $1/lib ]]; then
		cp -a "$1/lib" "$1/usr"
		rm -r "${1:?}/lib"
	fi
}

# add_examples ROOT FILE...: the folders of examples/ that those tests name.
add_examples() {
	local root=$1 file name out

	for file in "${@:2}"; do
		name=$(sed -n '1,40s/^# example: *//p' "$TOP/tests/$file")
		[[ $name ]] || continue
		out=$BUILD/examples/$name
		locked "$out" quietly make -C "$TOP/examples/$name" O="$out" DESTDIR="$root" \
			CFLAGS='-O2 -Wall -Werror' CLANG="clang $NO_PATHS" install
	done
}

# add_tests ROOT FILE...: those tests, once checkout_layer has built them, and the files and folders
# of the checkout that they name. They are apart, so that a change to one leaves other guests alone.
add_tests() {
	local file program names

	for file in "${@:2}"; do
		program=$TOP/tests/$file
		[[ $file != *.c ]] || program=$BUILD/${CROSS}guest/programs/${file%.c}
		install -D "$program" "$1/tests/${file%.c}"
		read -ra names <<<"$(sed -n '1,40s/^# files: *//p' "$TOP/tests/$file")"
		((${#names[@]})) || continue
		mkdir -p "$1/source"
		(cd "$TOP" && cp -r --parents "${names[@]}" "$1/source")
	done
}

# checkout_layer LAYER FILE...: what those tests share of this checkout. They are named from tests/.
checkout_layer() {
	local layer=$1 root=$1.root areas

	shift
	need_packages gcc libc6-dev make ccache binutils kmod xz-utils cpio
	use_compiler
	mapfile -t areas < <(printf '%s\n' "${@%%/*}" | sort -u)
	# That function of lib/rates.sh loads a module of another area.
	! grep -qsw use_controllers /dev/null "${@/#/$TOP/tests/}" || areas+=(cpus)
	add_modules "$root" "${areas[@]}"
	add_command "$root"
	add_programs "$root" "$@"
	add_examples "$root" "$@"
	pack_layer "$root" >"$layer"
	rm -r "$root"
}
