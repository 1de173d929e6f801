# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Names for addresses, in programs that each case builds. ../symbols.sh has the kernel and containers.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

# No process has this pid, so the task has gone.
GONE=4194305

# build [OPTION]...: ./app. CC is the compiler, and FIRST another name for the first function.
build() {
	cat >app.c <<-END
		volatile int sink;
		static inline __attribute__((always_inline)) void inner(void)
		{
			sink = 0x1234567;
		}
		static inline __attribute__((always_inline)) void outer(void)
		{
			inner();
		}
		__attribute__((noinline)) void ${FIRST:-first}(void)
		{
			outer();
		}
		static __attribute__((noinline)) void hidden(void) { sink = 0x7654321; }
		int main(void) { ${FIRST:-first}(); hidden(); return 0; }
	END
	${CC:-gcc} -O1 -g -Wl,--build-id "$@" -o app app.c
}

# offset_of FILE CONSTANT: of the instruction that has this constant.
offset_of() {
	local address start offset

	read -r start offset address < <(objdump -dF "$1" | awk -v constant="\$$2," '
		/File Offset.*:$/ { start = $1; offset = $NF }
		index($0, constant) { print start, offset, $1 }')
	printf '%#x\n' $((${offset%??} + 0x${address%:} - 0x$start))
}

# Sets the offsets of the two stores in ./app.
find_stores() {
	INLINED=$(offset_of app 0x1234567)
	HIDDEN=$(offset_of app 0x7654321)
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# has_all_names [OPTION]...
has_all_names() {
	check_eq "$(symbols-test -l "$@" "$PWD/app" "$INLINED" "$HIDDEN")" \
		$'inner app.c:4 < outer app.c:8 < first app.c:12\nhidden app.c:14'
}

# has_no_names TROUBLE [OPTION]...
has_no_names() {
	check_eq "$(symbols-test -l "${@:2}" "$PWD/app" "$INLINED" "$HIDDEN")" \
		"app+$INLINED"$'\n'"app+$HIDDEN"$'\n'"trouble: $1"
}

split_off() {
	objcopy --only-keep-debug --compress-debug-sections app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
}

test_functions_lines_and_inlined_calls() {
	build
	find_stores
	has_all_names
	has_all_names -p $GONE -b "$(build_id app)"
	check_eq "$(symbols-test "$PWD/app" "$HIDDEN" "$INLINED" "$HIDDEN" | xargs)" 'hidden first hidden'
}

# clang writes no .debug_aranges.
test_ways_to_build() {
	local options

	slow clang
	for options in -no-pie -static '-shared -fPIC' -gdwarf-4 -gz -flto -gsplit-dwarf \
		-fuse-ld=gold -Wl,-Ttext-segment=0x7000000; do
		echo "$options"
		chmod a+rx .
		# shellcheck disable=SC2086
		build $options
		find_stores
		has_all_names
	done
	CC=clang build
	find_stores
	has_all_names
}

# All that has a line in the command itself, which is optimized and has hundreds of units.
test_agrees_with_llvm() {
	local program=$OUT/nhm-uncore start size

	slow llvm
	read -r start size < <(readelf -SW "$program" | sed 's/.*\]//' | awk '$1 == ".text" { print $3, $5 }')
	seq $((0x$start)) 499 $((0x$start + 0x$size - 1)) | xargs printf '%#x\n' >offsets
	symbols-test -l "$program" <offsets >ours
	llvm-symbolizer --obj="$program" --basenames --output-style=JSON <offsets |
		jq -r '[.Symbol[] | "\(.FunctionName) \(.FileName):\(.Line)"] | join(" < ")' >theirs
	paste ours theirs | grep -v ':0\b' >both
	check_range "$(grep -c ' < ' both)" 100 100000
	check_empty "$(awk -F '\t' '$1 != $2' both | head)"
}

test_the_lines_of_discarded_code_are_not_used() {
	local i

	slow
	{
		echo 'extern volatile int sink; void unused(void) {'
		for ((i = 0; i < 2000; i++)); do echo 'sink++;'; done
		echo '}'
	} >unused.h
	build -include unused.h -ffunction-sections -Wl,--gc-sections
	find_stores
	check_eq "$(symbols-test -l "$PWD/app" "$INLINED" "$HIDDEN")" \
		$'inner < outer app.c:8 < first app.c:12\nhidden'
}

test_cpp_and_rust_names() {
	local name want

	slow
	while read -r name want; do
		FIRST=$name build
		check_eq "$(symbols-test "$PWD/app" "$(offset_of app 0x1234567)")" "$want"
	done <<-'END'
		_ZN4shop4Cart3addEid shop::Cart::add(int, double)
		_Z3maxIlET_S0_S0_ max<long>(long, long)
		_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE core::ptr::drop_in_place<u8>
		_RNvNtCs1234_7mycrate3foo3bar mycrate::foo::bar
		_Znonsense _Znonsense
	END
}

test_never_a_neighbour() {
	local sized

	slow
	cat >gaps.s <<-'END'
		.text
		.type sized, @function
		sized: movl $0x11, %eax
		.size sized, . - sized
		nop
		.type sizeless, @function
		sizeless: nop; nop
	END
	gcc -shared -nostdlib -o gaps.so gaps.s
	sized=$(offset_of gaps.so 0x11)
	check_eq "$(symbols-test "$PWD/gaps.so" $((sized + 4)) $((sized + 5)) $((sized + 7)) 0 0xfffffff)" \
		"$(echo sized && printf 'gaps.so+0x%x\n' $((sized + 5)) $((sized + 7)) 0 0xfffffff)"
}

test_stripped() {
	slow
	build -rdynamic
	find_stores
	strip --strip-debug app
	check_eq "$(symbols-test -l "$PWD/app" "$INLINED" "$HIDDEN" | xargs)" 'first hidden'
	strip app
	check_eq "$(symbols-test -l "$PWD/app" "$INLINED" "$HIDDEN")" \
		$'first\n'"app+$HIDDEN"$'\ntrouble: it is stripped, and no debug file was found'
}

# Each store is the first instruction of its function. The last offset is in the padding after one.
test_a_stripped_function_stays_together() {
	slow
	build -falign-functions=64 -fcf-protection=none
	find_stores
	strip app
	check_eq "$(symbols-test "$PWD/app" $((HIDDEN + 10)) $((INLINED + 10)) $((INLINED + 11)) |
		grep -v trouble | xargs)" "app+$HIDDEN app+$INLINED $(printf app+%#x $((INLINED + 11)))"
}

# Each named instruction of the PLT is in the stub that objdump says, and each stub has a name.
test_stubs_in_the_plt() {
	local options objdump

	slow clang lld llvm
	echo 'void one(void), two(void), _ZN4shop3payEi(void); void *taken(void) { return two; }
		void f(void) { one(); two(); _ZN4shop3payEi(); }' >calls.c
	for options in '' '-fcf-protection -Wl,-z,ibtplt' -fuse-ld=gold -fuse-ld=lld \
		'-fuse-ld=lld --target=aarch64-linux-gnu'; do
		echo "$options"
		# shellcheck disable=SC2086
		clang -shared -fPIC -nostdlib $options -o calls.so calls.c
		objdump=objdump
		[[ $options != *aarch64* ]] || objdump=llvm-objdump
		$objdump -dC calls.so | awk -v shift="$(readelf -lW calls.so | awk '/LOAD.* E / { print $3 "-" $2 }')" '
			/>:$/ { name = $2; gsub(/^<|>:$/, "", name) }
			/^ +[0-9a-f]+:/ && name ~ /@plt$/ { sub(":", "", $1); print "0x" $1 "-(" shift ")", name }' |
			while read -r offset name; do echo "$((offset)) $name"; done >theirs
		cut -d' ' -f1 theirs | symbols-test "$PWD/calls.so" | paste -d' ' theirs - | grep -v 'calls.so+' >both
		check_eq "$(cut -d' ' -f2- both | sed 's/_ZN4shop3payEi/shop::pay(int)/' | sort -u)" \
			"$(printf '%s@plt %s@plt\n' one one 'shop::pay(int)'{,} two two)"
	done
}

# The folder is closed to other users, so under root the worker cannot open these files itself.
test_separate_debug_files() {
	local id

	slow
	for id in sha1 none; do
		FIRST=other build -Wl,--build-id=$id
		objcopy --only-keep-debug app other.debug
		build -Wl,--build-id=$id
		find_stores
		split_off
		has_all_names
		mkdir -p .debug
		mv app.debug .debug
		cp other.debug app.debug
		has_all_names
		rm -r .debug
		has_no_names 'it is stripped, and no debug file was found'
		rm app.debug
		mkfifo app.debug
		has_no_names 'it is stripped, and no debug file was found'
		rm app.debug
	done
}

test_debuginfod_is_not_asked_but_its_cache_is_used() {
	local id

	slow libdebuginfod1
	build
	find_stores
	split_off
	id=$(build_id app)
	mkdir -p "server/buildid/$id" "cache/$id"
	mv app.debug "server/buildid/$id/debuginfo"
	chmod -R a+rwX .
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
	has_no_names 'it is stripped, and no debug file was found'
	cp "server/buildid/$id/debuginfo" "cache/$id"
	has_all_names
}

test_a_distributions_debug_package() {
	local libc=/usr/lib/x86_64-linux-gnu/libc.so.6 malloc

	slow libc6-dbg
	malloc=0x$(nm -D "$libc" | awk '$3 ~ /^malloc@/ { print $1 }')
	check_match "$(symbols-test -l "$libc" "$malloc")" '^malloc malloc\.c:[0-9]+$'
}

test_dwz() {
	local options

	slow dwz
	# Without the header, the two programs have only strings to share.
	for options in '' '-include stdio.h -fno-eliminate-unused-debug-types'; do
		# shellcheck disable=SC2086
		build $options
		find_stores
		cp app twin
		dwz -m shared.debug app twin
		split_off
		has_all_names
	done
	rm shared.debug
	exits 0 symbols-test -l "$PWD/app" "$INLINED"
	shows first
	says '^trouble: it has no lines without the file that dwz made'
}

# Fedora and RHEL leave a compressed table of symbols in their programs.
test_mini_debug_info() {
	slow xz-utils
	build
	find_stores
	objcopy --only-keep-debug app mini
	objcopy -S --keep-symbol=first --keep-symbol=hidden mini
	xz mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz app
	check_eq "$(symbols-test -l "$PWD/app" "$INLINED" "$HIDDEN" | xargs)" 'first hidden'
}

# The other program has another name at the same offset. A file's times lag by up to a tick.
test_replaced_files() {
	local replaced='the file was replaced after it was mapped' id change
	local other_id='the file at this path has another build id than the one that ran'

	slow
	FIRST=other build
	mv app other
	build
	find_stores
	id=$(build_id app)
	cp app original
	for change in 'rm app; cp other app' 'cp other new; mv new app' 'sleep 0.03; cp other app'; do
		has_no_names "$replaced" -1 "$change"
		cp original app
		has_no_names "$other_id" -b "$id" -1 "$change"
		cp original app
	done
	has_no_names 'another file than the one that ran is at this path' -p $GONE -1 'cp other new; mv new app'
	cp original app
	has_no_names "$replaced" -2 'sleep 0.03; cp other app'
	cp original app
	has_no_names "$other_id" -b "$id" -2 'cp other app'
	cp original app
	has_all_names -2 'cp other new; mv new app'
	cp original app
	has_all_names -2 'rm app'
	cp original app
	has_no_names 'the file was gone before it could be opened' -1 'rm app'
	cp original app
	has_no_names 'it is not an ELF file' -1 'rm app; mkfifo app'
}

test_truncated_files() {
	local size

	slow
	build
	find_stores
	mv app whole
	for size in 0 3 20 64 500 4096 $((HIDDEN + 16)) $(($(stat -c %s whole) - 1)); do
		head -c "$size" whole >app
		exits 0 symbols-test -l "$PWD/app" "$INLINED"
		shows "app+$INLINED"
		says '^trouble: (it is not an ELF file|it is damaged|the file is truncated)$'
	done
}

# Damage to a name cannot be told from a name, so this only asks for an answer that is text.
test_random_damage() {
	local round size i

	slow
	build
	find_stores
	mv app whole
	size=$(stat -c %s whole)
	RANDOM=${SEED:-1}
	for ((round = 0; round < ${ROUNDS:-2000} / 50; round++)); do
		cp whole app
		for ((i = 0; i < 100; i++)); do
			printf '%x: %02x\n' $((i < 2 ? RANDOM % 1024 : size - 1 - RANDOM % 5000)) $((RANDOM % 256))
		done >changes
		perl -e 'open F, "+<app"; /(\w+): (\w+)/, seek(F, hex $1, 0), print F chr hex $2 for <>' changes
		exits 0 symbols-test -l "$PWD/app" "$INLINED" "$HIDDEN"
		check_eq "$(grep -vc '^trouble: ' <<<"$said")" 2
		never_says '[[:cntrl:]]'
		iconv -f UTF-8 <<<"$said" >/dev/null
	done
}

test_perf_maps() {
	local map=/tmp/perf-$$.map

	# shellcheck disable=SC2064
	trap "rm -f $map" EXIT
	printf '%s\n' '1000 100 old' '0x1080 0x10 LazyCompile:*new app.js:3' 'nonsense' '-1 5 negative' \
		$'2000 10 \e[2J\xff' 'ffffffffffffff00 ffff wraps' '3000 0 empty' >lines
	printf '4000 10 unfini' >>lines
	check_eq "$(symbols-test -p $$ -2 "cp lines $map" //anon 0x1000 0x1085 0x1090 0x1100 0x2000 0x3000 0x4000 1)" \
		"$(printf '%s\n' old 'LazyCompile:*new app.js:3' old '[jit]+0x1100' '?[2J?' \
			'[jit]+0x'{3000,4000,1})"
	check_eq "$(symbols-test -p $$ -2 "rm $map" //anon 0x1000)" old
	check_eq "$(symbols-test -p $$ //anon 0x1000)" $'[jit]+0x1000\ntrouble: '"$map does not exist"
	cp lines "$map"
	touch -d '1 hour ago' "$map"
	check_eq "$(symbols-test -p $$ //anon 0x1000)" $'[jit]+0x1000\ntrouble: '"$map is older than the process"
}

test_the_vdso() {
	check_match "$(seq 0 16 8191 | symbols-test '[vdso]')" '^clock_gettime$'
}

test_libdw_and_libiberty_are_optional() {
	local make=(make -s -C "$TOP/tools" O="$PWD/plain" LIBDW= LIBIBERTY=
		CFLAGS='-Werror -fsanitize=address,undefined')

	slow
	build
	find_stores
	cp -a "$OUT" plain
	"${make[@]}"
	"${make[@]}" -f Makefile -f ../tests/harness/host.mk "$PWD/plain/host/symbols-test"
	check_match "$(readelf -d "$OUT/nhm-uncore")" 'NEEDED.*libdw'
	check_fails grep -E 'libdw|libelf' <(readelf -d plain/nhm-uncore)
	check_fails grep cplus_demangle <(nm plain/nhm-uncore)
	PATH=$PWD/plain/host:$PATH has_no_names 'this nhm-uncore was built without libdw'
}

test_the_library_and_the_exporter_do_not_need_libdw() {
	exits 0 readelf -ds "$OUT/libnhm-uncore.so.1" "$OUT/nhm-uncore-exporter"
	says 'NEEDED.*libpfm'
	never_says 'libdw|libelf|cplus_demangle'
}

run_tests "$@"
