# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Folded stacks, pprof and the flame graph, of made-up stacks. flame.js opens the pages.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
HOSTILE='</script><img src=x onerror=alert(1)>&amp;"'

# stack TASK 'COUNT...' ADDRESS...: a line for stacks-test.
stack() {
	local IFS=$'\t'

	echo "$1$IFS${2// /$IFS}$IFS${*:3}"
}

# One second in all. chase is in two stacks that are equal, and walk calls itself.
stacks() {
	local main='/opt/app|main' libc=/lib/libc.so.6

	stack app '300e6 2e6 300 0 0 2700' "$main" '/opt/app|chase'
	stack app '200e6 1000 400 1400 100 100' "$main" '/opt/app|guess|coin'
	stack app '100e6 1e6 100 0 0 900' "$main" '/opt/app|chase'
	stack app '150e6 0 1300 50 50 100' "$main" '/opt/app|walk' '/opt/app|walk'
	stack app '50e6 0 450 0 0 50' "$main" '/opt/app|walk'
	stack app '100e6 -10 0 0 510 490' "$main" "$libc|read" '[kernel]|vfs_read'
	stack app '0 500 0 0 0 0' "$main" '/opt/app|timeless'
	stack helper '60e6 0 1 2 0 0' "$libc|libc.so.6+0x1234"
	stack helper '40e6 0 100 0 0 -300' "$libc|memcpy"
}

odd_stacks() {
	stack $'a;b\e[2J\xff' '1e6 0 0 0 0 0' '/x|<[u8; 4] as Sum>::sum'
	stack '' '2e6 0 0 0 0 0' '/x|worker 12'
	stack t '3e6 0 0 0 0 0' "/$HOSTILE|$HOSTILE"
	stack t '4e6 0 0 0 0 0' '/x|std::map<int, long>::at(int const&)'
}

# Each name is too long for its frame.
long_stacks() {
	local string='std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >'

	stack t '40e6 0 0 0 0 0' "/x|$string::compare($string const&) const [clone .isra.0]"
	stack t '30e6 0 0 0 0 0' "/x|std::operator< <char>($string const&, $string const&)"
	stack t '20e6 0 0 0 0 0' '/x|core::slice::sort::shared::smallsort::insert_tail::<u64, fn(u8) -> u8>::{closure#0}'
	stack t '10e6 0 0 0 0 0' '/x|<gimli::read::Slice<gimli::Little> as gimli::Reader>::read_u64'
}

pprof() {
	env HOME="$PWD" /usr/lib/go-*/pkg/tool/*/pprof "$@"
}

test_folded() {
	check_eq "$(stacks | stacks-test folded)" "$(
		cat <<-END
			app;main;chase 400000000
			app;main;guess;coin 200000000
			app;main;read;vfs_read 100000000
			app;main;walk 50000000
			app;main;walk;walk 150000000
			helper;libc.so.6+0x1234 60000000
			helper;memcpy 40000000
		END
	)"
	check_empty "$(stacks-test folded </dev/null)"
}

test_a_name_cannot_break_a_folded_line() {
	exits 0 stacks-test folded < <(odd_stacks)
	shows 'a:b?[2J?;<[u8: 4] as Sum>::sum 1000000'
	shows '[unnamed];worker_12 2000000'
}

test_flamegraph_reads_folded_stacks() {
	slow libdevel-nytprof-perl
	stacks | stacks-test folded >stacks.txt
	exits 0 perl "$FLAMEGRAPH" --countname ns stacks.txt
	says '<title>all \(1,000,000,000 ns, 100%\)'
	says '<title>chase \(400,000,000 ns, 40.00%\)'
	says '<title>coin \(200,000,000 ns, 20.00%\)'
	never_says Ignored
	odd_stacks | stacks-test folded >stacks.txt
	exits 0 perl "$FLAMEGRAPH" --countname ns stacks.txt
	says '<title>worker_12 \(2,000,000 ns, 20.00%\)'
	says '<title>.\[u8: 4\] as Sum.::sum \(1,000,000 ns, 10.00%\)'
}

test_pprof_reads_its_format() {
	slow golang-go
	stacks | NOTE='3 samples were lost' stacks-test pprof >cpu.pb
	exits 0 pprof -top cpu.pb
	shows 'File: app'
	shows '3 samples were lost'
	shows 'Type: time'
	says 'Duration: 2s, Total samples = 1000ms'
	says '^ +400ms 40.00% .* 400ms 40.00% +chase$'
	says '^ +200ms 20.00% .* coin \(inline\)$'
	says '^ +0 +0% .* 900ms 90.00% +main$'
	says ' libc.so.6\+0x1234$'
	never_says 'symboliz'
	exits 0 pprof -top -sample_index=dram -unit=B -nodefraction=0 -lines cpu.pb
	says '^ *192000000B .* chase /src/app.c:10$'
	says '^ +0 .* 64000B .* guess /src/app.c:11$'
	says '^ +-640B .* vfs_read '
	exits 0 pprof -top -tagfocus=task=helper cpu.pb
	says 'accounting for 100ms'

	odd_stacks | stacks-test pprof >cpu.pb
	exits 0 pprof -top cpu.pb
	says ' std::map<int, long>::at\(int const&\)$'
	stacks-test pprof </dev/null >cpu.pb
	exits 0 pprof -raw cpu.pb
	says '^time/nanoseconds\[dflt\] dram/bytes'
}

test_in_a_browser() {
	slow browser
	stacks | NOTE='3 samples were lost' stacks-test html >topdown.html
	stacks | stacks-test html plain >plain.html
	odd_stacks | TITLE=$HOSTILE NOTE=$HOSTILE stacks-test html plain >odd.html
	long_stacks | stacks-test html plain >long.html
	stacks-test html </dev/null >empty.html
	# 30,000 stacks with 150,000 frames, of which the narrowest are the last.
	awk -v OFS='\t' 'BEGIN {
		for (i = 0; i < 30000; i++)
			print "t", 40000 - i, 0, 9, 1, 1, 1, "/x|top" i % 100, "/x|f" i "|a|b|c|d"
	}' | stacks-test html >large.html
	node "$TOP/tests/tool/host/flame.js"
}

run_tests "$@"
