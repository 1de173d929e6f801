# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A guest's programs and libraries, cross-built from Debian's sources, for an
# architecture that has only a compiler and a C library in Debian. busybox
# stands in for coreutils, grep, sed and awk.

# SUITE/PACKAGE, each with a function build_PACKAGE that starts in the unpacked
# source and installs into the tree that it is given.
GUEST_SOURCES=(bookworm/{bash,busybox,kmod,libcap-ng,util-linux,json-c,libcsv,libpfm4}
	bookworm/uthash)

make_parallel() {
	quietly make -s -j"${BUILD_JOBS:-$(nproc)}" "$@"
}

configure_for_guest() {
	[[ -e configure ]] || quietly autoreconf --install
	quietly ./configure --host="$TRIPLET" --prefix=/usr --libdir="/usr/lib/$TRIPLET" \
		--disable-static --disable-nls --disable-dependency-tracking CFLAGS=-O1 "$@"
}

# configure cannot try these out on the host.
build_bash() {
	configure_for_guest --without-bash-malloc bash_cv_{dev_stdin,job_control_missing}=present \
		bash_cv_sys_named_pipes=present bash_cv_dev_fd=standard bash_cv_getcwd_malloc=yes
	make_parallel
	install -D bash "$1/usr/bin/bash"
}

build_busybox() {
	make_parallel defconfig
	# Guests have no network.
	sed -i '/^# Networking Utilities/,/^# Process Utilities/s/^\(CONFIG_.*\)=y/# \1 is not set/' .config
	quietly make oldconfig </dev/null
	make_parallel CROSS_COMPILE="$CROSS"
	install -D busybox "$1/usr/bin/busybox"
}

build_kmod() {
	touch libkmod/docs/gtk-doc.make
	configure_for_guest --disable-manpages --disable-test-modules --with-bashcompletiondir=no
	make_parallel DESTDIR="$1" install
	ln -s kmod "$1/usr/bin/modprobe"
}

build_libcap-ng() {
	touch NEWS
	configure_for_guest --without-python --without-python3
	make_parallel -C src DESTDIR="$1" install
}

# The programs of which the tests use options that busybox lacks.
build_util-linux() {
	local cap_ng programs=(dmesg setpriv setsid taskset)

	cap_ng=$(built_package bookworm/libcap-ng)/usr
	configure_for_guest --enable-setpriv \
		--without-{python,systemd,udev,ncurses{,w},tinfo,readline} \
		CPPFLAGS="-I$cap_ng/include" LDFLAGS="-L$cap_ng/lib/$TRIPLET" PKG_CONFIG=false
	make_parallel "${programs[@]}" libsmartcols.la libsmartcols/smartcols.pc
	install -D -t "$1/usr/bin" "${programs[@]}"
	install -D -t "$1/usr/include/libsmartcols" libsmartcols/src/libsmartcols.h
	install -D -t "$1/usr/lib/$TRIPLET/pkgconfig" libsmartcols/smartcols.pc
	cp -d .libs/libsmartcols.so* "$1/usr/lib/$TRIPLET"
}

build_json-c() {
	quietly cmake -B out -DCMAKE_{SYSTEM_NAME=Linux,C_COMPILER="${CROSS}gcc",BUILD_TYPE=MinSizeRel} \
		-DCMAKE_INSTALL_{PREFIX=/usr,LIBDIR="lib/$TRIPLET"} -DBUILD_{STATIC_LIBS,TESTING}=OFF
	make_parallel -C out DESTDIR="$1" install
}

build_libcsv() {
	configure_for_guest
	make_parallel DESTDIR="$1" install
}

build_libpfm4() {
	local options=(ARCH=powerpc "CC=${CROSS}gcc" DBG= PREFIX=/usr "LIBDIR=/usr/lib/$TRIPLET"
		LDCONFIG=true "DESTDIR=$1")

	make_parallel -C lib "${options[@]}" install
	make_parallel -C include "${options[@]}" install
}

build_uthash() {
	install -D -m 644 -t "$1/usr/include" src/*.h
}

make_built_package() {
	local tree=$1 name=${2#*/}

	say "Building $name for $GUEST_ARCH, once"
	need_packages autoconf automake libtool pkgconf cmake bison flex
	rm -rf "$tree.source"
	unpack_source "$tree.source" "${2%/*}" "$name"
	(cd "$tree.source" && "build_$name" "$tree")
	rm -r "$tree.source"
}

# built_package SUITE/PACKAGE: print the tree that it is installed in.
built_package() {
	local tree

	tree=$CACHE/guest/$GUEST_ARCH-${1#*/}-$(declare -f "build_${1#*/}" | digest)
	cached "$tree" make_built_package "$1"
	echo "$tree"
}

# The kernel's own, with no library beside the C library.
make_built_perf() {
	say "Building perf for $GUEST_ARCH, once"
	mkdir -p "$1/objects"
	make_parallel -C "$KERNEL_DIR/build/tools/perf" O="$1/objects" "${KERNEL_MAKE[@]}" WERROR=0 \
		DEBUG=1 EXTRA_CFLAGS='-O1 -g0' NO_{JEVENTS,LIBELF,LIBTRACEEVENT,LIBPYTHON,LIBPERL}=1 \
		NO_{AUXTRACE,SHELLCHECK,JVMTI}=1 "$1/objects/perf"
	install -D "$1/objects/perf" "$1/usr/bin/perf"
	rm -r "$1/objects"
}

make_built_tree() {
	local tree=$1 part

	shift
	mkdir -p "$tree/usr/"{lib64,sbin}
	for part; do
		cp -a "$part/usr" "$tree"
	done
	cp -a "/usr/$TRIPLET"/lib/*.so.* "$tree/usr/lib/$TRIPLET"
	ln -sr "$tree/usr/lib/$TRIPLET"/ld*.so.* "$tree/usr/lib64"
	# What init needs before busybox has made its links.
	ln -s busybox "$tree/usr/bin/mount"
	# As if all of it were one Debian package.
	mkdir "$tree/lists"
	(cd "$tree" && find ./usr ! -path './usr/include*' ! -name '*.a') >"$tree/lists/all"
}

# Print the tree that has all of it.
built_tree() {
	local source tree parts=("$KERNEL_DIR-perf")

	need_packages "gcc-$TRIPLET" "libc6-dev-$GUEST_ARCH-cross"
	for source in "${GUEST_SOURCES[@]}"; do
		parts+=("$(built_package "$source")")
	done
	cached "${parts[0]}" make_built_perf
	tree=$CACHE/guest/tree-$(digest <<<"${parts[*]} $(declare -f make_built_tree)")
	cached "$tree" make_built_tree "${parts[@]}"
	echo "$tree"
}
