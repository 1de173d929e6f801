# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Logs as users have them: old, cut off, saved again, from perf, or no log at all.

# shellcheck source=tests/tool/host/logs.sh
. "${BASH_SOURCE[0]%/*}/logs.sh"

# reads LOG: what it comes to is in $said, beside itself.
reads() {
	exits 0 nhm-uncore compare "$1" "$1"
}

# has EVENT [PLACE] VALUE: the start of a row.
has() {
	awk '{ $1 = $1; print "^" $0 }' <<<"$said" | grep -F -- "^$* " >/dev/null ||
		fail "no row starts with '$*' in:"$'\n'"$said"
}

table_of() {
	nhm-uncore compare clean.csv "$1" | tail -n +3
}

test_version_1() {
	cat >log.csv <<-EOF
		$HEADER_1
		1.000100,interval,0,"cpu/event=1,umask=2/",10,,exact,1.0000
		1.000100,interval,,'=odd,,MiB,missing,0.0000
		2.000100,interval,0,"cpu/event=1,umask=2/",30,,exact,1.0000
		2.000100,interval,,'=odd,2.50,MiB,exact,1.0000
		2.000100,total,0,"cpu/event=1,umask=2/",18446744073709551615,,exact,1.0000
		2.000100,total,,'=odd,5.25,MiB,partial,0.5000
	EOF
	cat >log.json <<-'EOF'
		{"time": 2.000100,"span": "total","socket": 0,"event": "cpu/event=1,umask=2/","value": 18446744073709551615,"unit": null,"quality": "exact","counted": 1.0000}
		{"time": 2.000100,"span": "total","socket": null,"event": "=odd","value": 5.25,"unit": "MiB","quality": "partial","counted": 0.5000}
	EOF
	exits 0 nhm-uncore compare log.csv log.json
	has cpu/event=1,umask=2/ socket 0 18446744073709551615 18446744073709551615 +0.00%
	has '=odd ~5.250 ~5.250 MiB +0.00%'
}

test_json_and_pipes() {
	memory_log >clean.csv
	check_eq "$(as_json <clean.csv | table_of -)" "$(table_of clean.csv)"
	check_eq "$(table_of <(cat clean.csv))" "$(table_of clean.csv)"
	check_eq "$(as_json <clean.csv | jq -cS . | table_of -)" "$(table_of clean.csv)"
}

test_saved_by_a_spreadsheet() {
	local edit want

	memory_log >clean.csv
	want=$(table_of clean.csv)
	# shellcheck disable=SC2016
	for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/,/\t/g' 's/,/ , /g' 's/[^,]*/"&"/g' 's/.*/\U&/; s/MB\/S/MB\/s/' \
		's/,/;/g; s/([0-9])\.([0-9]+;[a-zM])/\1,\2/g' '1s/^/sep=,\n/' '1s/^/Tuesday,,\n\n/' 's/$/,,/' \
		'2,$s/,*$//' '5s/$/\n,,,,\n/' 's/^([^,]*),([^,]*)/\2,\1/' 's/\.000000//' \
		's/,([0-9])([0-9]{3}(\.5)?),MB/,"\1,\2",MB/'; do
		sed -E "$edit" clean.csv >log
		[[ $(table_of log 2>/dev/null) == "$want" ]] || fail "after $edit:"$'\n'"$(table_of log)"
	done
	check_eq "$(tr '\n' '\r' <clean.csv | table_of -)" "$want"
	check_eq "$(head -c -1 clean.csv | table_of -)" "$want"
	check_eq "$({ head -1 clean.csv; tail -n +2 clean.csv | sort -s -t, -k3,4; } | table_of -)" "$want"
}

test_numbers_of_a_spreadsheet() {
	printf '%s\n' "${HEADER_1//,/;}" '1,5;total;;a;1.234.567,5;;exact;1' '1,5;total;;b;1,23457E+11;;exact;1' >log
	reads log
	has a 1234568
	has b '~123457000000'
	says 'a spreadsheet has rounded'

	printf '%s\n' "${HEADER_1//,/;}" '1;total;;a;1,234;;exact;1' >log
	refused "2: the value '1,234' may be 1234 or 1.234"
}

# Wherever it is cut, a log gives no value that it did not hold.
test_cut_off() {
	local format size

	counts hits 1111 1111 1111 >csv
	as_json <csv >json
	printf '%s.000000000,1111,,hits,1000,100.00,1.5,insn per cycle\n' 1 2 3 >perf
	for format in csv json perf; do
		for ((size = $(wc -c <$format) - 1; size > $(head -2 $format | wc -c); size -= 13)); do
			head -c $size $format >log
			reads log
			says '^hits .* ~?(1111|2222|3333) +~?(1111|2222|3333) '
			never_says 'only in|^insn( per)?  '
		done
	done
	head -3 csv | head -c -20 >log
	reads log
	says 'cut off in line 3'
	has hits socket 0 '~1111'
}

test_without_totals() {
	log {1,2}.0,interval,,{mem_read_bytes\,100\,Bytes,ipc\,2\,,mine\,2.5\,,mem_read_latency\,80\,ns},exact >short
	reads short
	has mem_read_bytes '~200'
	has ipc '~2'
	has mine '~2.500'
	has mem_read_latency '~80'
}

test_anything_else() {
	: >log
	refused ' there are no records'
	printf '\nhello\nworld\n' >log
	refused '2: not a log from .*, in: hello$'
	counts a 1 2 | iconv -t UTF-16 >log
	refused '1: .*UTF-16'
	counts a 1 2 | sed '3s/^/output of the command\n/' >log
	refused '3: the header has 17 fields, and this line 1, in: output of'
	counts a 1 2 | sed '3s/^2.000000/#N\/A/' >log
	refused "3: the time '#N/A' is not a number"
	counts a 1 2 | sed '3s/,a,2,/,a,nan,/' >log
	refused "3: the value 'nan' is not a number"
	counts a 1 2 | sed '3s/,a,/,"a,/' >log
	refused '3: a quotation mark is never closed'
	counts a 1 2 | cut -d, -f1-4,6- >log
	refused "1: there is no column 'value'"
	counts a 1 2 | as_json | sed '2s/}/]/' >log
	refused '2: not a JSON object'
	echo '{"a": 1}' >log
	refused '1: not a log from'
	{ counts a 1 2; counts a 1 2; } >log
	refused '5: a second header'
	{ counts a 1 2 | as_json; counts a 1 2 | as_json; } >log
	refused '4: the time goes back'
	exits 1 nhm-uncore report . -o page.html
	says 'Is a directory'
}

test_limits() {
	exits 1 nhm-uncore report <(yes | tr -d '\n') -o page.html
	says ':1: the line has more than 1048576 bytes'
	exits 1 nhm-uncore report <(echo "$HEADER_1"; yes 1.0,total,,e,1,,exact,1) -o page.html
	says ":102: more than 100 records of 'e' at one time"
}

test_fuzz() {
	memory_log | sed -n '1,9p; 182,$p' >1.log
	topdown_log >2.log
	counts hits 5 6 7 | as_json >3.log
	log 1.5,total,,{a\,4\,\,exact\,\,pid:1\,\,3\,0.5,b\,1\,\,exact\,\,pid:1\,a} | tr ,. ';,' >4.log
	printf '%s\n' '# started on today' {1,2}.000000000,S0-D0-C1,2,{5,'<not counted>'},,cpu/a=1,b=2/,/x,9,50.00,1.5,'%  tma' >5.log
	printf '%s\n' 'a,b-7,0.5,msec,task-clock,1.5%,9,100.00,,' ',,,,,2.5,of all' >6.log
	echo '{"interval": 1.5, "core": "S0-D0-C1", "counter-value": "5", "unit": "", "event": "a", "variance": 1.0, "pcnt-running": 100.00, "metric-value": 1.0, "metric-unit": "x"}' >7.log
	awk '/^==> / { file = $2 ~ /^(default|topdown|append)/ ? "8-" $2 ".log" : ""; next }
		file { print >file }' "$TOP/tests/tool/host/perf/7.3-alderlake.logs"
	log-fuzz "${SEED:-1}" "${ROUNDS:-4000}" [1-8]*.log || fail "with:"$'\n'"$(cat -v input)"
}

run_tests "$@"
