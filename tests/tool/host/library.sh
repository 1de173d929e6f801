# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2119
# libnhm-uncore, as far as software events show it. Most cases are in library_test.c, and those of
# nhm_open_process() in library_process.c.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

# passes CASE [PROGRAM]: and prints nothing.
passes() {
	need_perf
	printf '[half]\nexpr = 0.5 * page-faults:u / page-faults:u\n' >good.ini
	printf '[a]\nexpr = (\n' >bad.ini
	exits 0 "library-${2-test}" "$1"
	check_empty "$said"
}

test_nesting() { passes nesting; }
test_threads() { passes threads; }
test_missed_passes() { passes missed_passes; }
test_closed_before_a_thread_exits() { passes closed_first; }
test_fork() { passes forking; }
test_errors() { passes errors; }
test_no_memory() { ASAN_OPTIONS+=:detect_leaks=0 passes no_memory; }
test_process_counts_old_and_new_threads() { passes old_and_new process; }
test_process_tells_threads_apart() { passes told_apart process; }
test_process_within_an_open_pass() { passes within_a_pass process; }
test_process_with_threads_that_come_and_go() { passes come_and_go process; }
test_process_leaves_out_a_child() { passes forked process; }
test_process_short_of_files() { passes few_files process; }
test_attached_threads_apart() { passes attached process; }

test_formats() {
	slow promtool locales
	printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' 'END LC_NUMERIC' >source
	localedef -c -i source ./comma 2>/dev/null || [[ -d comma ]]
	LOCPATH=$PWD passes formats

	check_eq "$(jq -r 'select(.event == "half") | "\(.target) \(.value) \(.quality)"' json)" \
		'region:a,"b" <é> 0.5 exact'$'\n''region:never null missing'
	check_eq "$(head -n 1 csv)" "$(nhm-uncore stat -e cs:u -f csv -- true | sed -n 1p)"
	check_match "$(<csv)" ',total,,half,0\.50*,,exact,1\.0000,"region:a,""b"" <é>",'
	check_match "$(<table)" 'total +region:never +n/a .* half$'
	promtool check metrics <prometheus

	exits 0 nhm-uncore compare csv json
	says '^half +region:a,"b" <é> +0.5000 +0.5000 '
	nhm-uncore report json -o page.html
	grep -qF 'region:a,&#34;b&#34; &#60;é&#62;' page.html
}

test_symbols() {
	local library=$OUT/libnhm-uncore.so.1 declared

	declared=$(sed -nE 's/^[a-z].*(nhm_[a-z_]+)\(.*/\1/p' "$TOP/tools/libnhm-uncore/nhm-uncore.h" | sort)
	check_eq "$(nm -D --defined-only "$library" | sed -n 's/.* T //p' | sed 's/@@NHM_UNCORE_[0-9]*$/ /' |
		sort)" "${declared//$'\n'/ $'\n'} "
	check_match "$(readelf -d "$library")" 'SONAME.*\[libnhm-uncore\.so\.1\]'
	said=$(nm -D --undefined-only "$library")
	never_says ' (_?exit|errx?|abort|std(out|err)|printf|puts|sig(nal|action)|__register_atfork)(@|$)'
}

test_example_builds_as_c_and_cxx() {
	local flags name

	slow g++ mandoc
	need_perf
	make -s -C "$TOP/tools" O="$OUT" DESTDIR="$PWD/root" PREFIX=/opt/x install
	check_range "$(wc -l <"$TOP/examples/region.c")" 1 39
	read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$PWD/root PKG_CONFIG_LIBDIR=root/opt/x/lib/pkgconfig \
		pkg-config --cflags --libs nhm-uncore)
	flags+=(-fopenmp -Wall -Wextra -pedantic -Werror '-fsanitize=address,undefined')
	gcc -std=c99 -o c root/opt/x/share/doc/nhm-uncore/examples/region.c "${flags[@]}"
	g++ -std=c++11 -o cxx -x c++ "$TOP/examples/region.c" "${flags[@]}"
	for name in c cxx; do
		OMP_NUM_THREADS=3 LD_LIBRARY_PATH=root/opt/x/lib exits 0 "./$name" fault_rate
		says 'total +region:by rows +[1-9][0-9.]+ +/s +100\.0% +fault_rate'
		says 'total +region:by rows +1 +passes +100\.0% +region_passes'
		says 'total +region:by columns +3 +threads +100\.0% +region_threads'
	done
	g++ -std=c++98 -fsyntax-only -x c++ root/opt/x/include/nhm-uncore.h "${flags[@]}" -Wno-long-long
	g++ -std=c++11 -o scope "$TOP/tests/tool/host/library_scope.cc" "${flags[@]}"
	LD_LIBRARY_PATH=root/opt/x/lib exits 0 ./scope
	says '"region_passes","value": 2,.*"region:thrown"'

	mandoc -T lint -W warning root/opt/x/share/man/man3/nhm_open.3
	said=$(mandoc -T ascii root/opt/x/share/man/man3/libnhm-uncore.3 | sed 's/.\x08//g')
	grep -oE 'nhm_[a-z_]+\(|NHM_(ERROR_)?[A-Z]+,' "$TOP/tools/libnhm-uncore/nhm-uncore.h" | tr -d '(,' |
		grep -v NHM_OK | while read -r name; do says "$name"; done
}

run_tests "$@"
