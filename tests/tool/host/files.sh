# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Metric files, as people save them and as they go wrong.

# shellcheck source=tests/tool/host/sysfs.sh
. "${BASH_SOURCE[0]%/*}/sysfs.sh"

CLEAN='# Two metrics
[major]
expr = page-faults - minor-faults
unit = faults

[both]
expr = major
	+ cpu/event=0x3c,umask=1/
scale = 0.5
description = One; the other # and more
'
LINES='derived: major 1 faults 1:1:0x2 -1:1:0x5
derived: both 0.5 events 1:1:0x2 -1:1:0x5 1:4:0x13c'

# bad REGEX TEXT: a file of that text, with printf's escapes, is refused.
bad() {
	printf '%b' "$2" >m.ini
	refuses "$1" --file m.ini
}

test_conditions_for_a_whole_file() {
	intel_core
	printf 'pmu = absent\n[a]\nexpr = r1\n[b]\nexpr = r2\npmu = cpu\n' >m.ini
	gives 'derived: b 1 events 1:4:0x2' --file m.ini
	bad 'expected \[name\] before the first key' 'unit = x\n[a]\nexpr = r1\n'
}

test_a_sum_that_is_left_to_the_command() {
	intel_core
	printf '[a]\nexpr = r1\nnot_in_kernel = It is too large.\n' >m.ini
	exits 0 dry_run --file m.ini
	never_says '^derived:'
}

test_a_formula_for_each_type_of_core() {
	local edit

	pmu cpu_core 4 cpus=0-1 format/event=config:0-7
	pmu cpu_atom 10 cpus=2-3 format/event=config:0-7
	for edit in '' 's/$/\r/' 's/cpu_atom/CPU_Atom /'; do
		printf '[m]\npmu = cpu_atom\nexpr = 2 * r1\n[m]\nexpr = r3\n' | sed "$edit" >m.ini
		exits 0 dry_run --file m.ini
		shows 'derived: m 1 events @any 2:10:0x1 @any 1:4:0x3'
	done
}

test_saved_in_many_ways() {
	local edit

	intel_core
	for edit in '' 's/$/\r/' '1s/^/\xef\xbb\xbf/' '1d;2s/^/\xef\xbb\xbf/' 's/$/  \t/' \
		's/^/  /' 's/ = /=/' 's/ = /   =\t/' 's/ = /: /' 's/\[\(.*\)\]/[ \1 ]/' G \
		'/unit/!s/.*/\U&/' 's/^unit/Unit/' 's/$/ ; note/' 's/$/ # note/' 's/^#/;/' \
		's/^expr = /expr =\n  /' 's/= \(.*\)/= "\1"/' \
		's/^\t+/  # between\n&/'; do
		sed "$edit" <<<"$CLEAN" >m.ini
		gives "$LINES" --file m.ini
	done
	printf %s "${CLEAN%?}" >m.ini
	gives "$LINES" --file m.ini
}

test_long_lines() {
	local wide

	intel_core
	printf -v wide '%300s' ''
	sed "s/ = /$wide=$wide/; s/[+#]/$wide&$wide/; s/\\[/&$wide/" <<<"$CLEAN" >m.ini
	gives "$LINES" --file m.ini
	printf '[a]\nexpr = cs\ndescription = one ; two%sthree\n' "$wide" >m.ini
	exits 0 nhm-uncore list --metric-file m.ini --json a
	says "one ; two${wide}three"
}

test_error_has_file_line_and_column() {
	intel_core
	printf '\xef\xbb\xbf[a]\r\nexpr = cs\r\n[b]\r\nexpr = cs\r\n\t+ 2 * fault\r\n' >m.ini
	exits 1 dry_run --file m.ini
	check_eq "$said" "nhm-uncore: m.ini:5:8: unknown event 'fault'; did you mean 'faults'?
  	+ 2 * fault
  	      ^"
}

test_mistakes_are_named() {
	intel_core
	bad "m.ini:2:1: unknown key 'exp'.*did you mean 'expr'" '[a]\nexp = cs\n'
	bad "m.ini:3:2: 'b' has no expr" '[a]\nexpr = cs\n[b]\n'
	bad "m.ini:3:2: 'a' appears twice" '[a]\nexpr = cs\n[A]\nexpr = cs\n'
	bad 'm.ini:3:1: this metric already has its expr' '[a]\nexpr = cs\nexpr = faults\n'
	bad 'm.ini:1:1: expected \[name\] before' 'expr = cs\n'
	bad "m.ini:1:3: expected '\]'" '[a\nexpr = cs\n'
	bad 'm.ini:1:5: expected a new line' '[a] expr = cs\n'
	bad 'm.ini:3:1: expected .* an indented continuation' '[a]\nexpr = cs\n+ faults'
	bad 'm.ini:2:7: expected an event' '[a]\nexpr =\n'
	bad 'm.ini:2:11: .*outside plain ASCII' '[a]\nexpr = cs \xe2\x88\x92 faults\n'
	bad "m.ini:3:10: .*'.' for the decimal point" '[a]\nexpr = cs\nscale = 0,5\n'
	bad 'm.ini:2:5: .*no-break space' '[a]\nexpr\xc2\xa0= cs\n'
	bad 'm.ini:3:6: a no-break space' '[a]\nexpr = cs\ncpu =\xc2\xa0.*\n'
	bad 'm.ini:3:18: this is not UTF-8' '[a]\nexpr = cs\ndescription = caf\xe9\n'
	bad 'CR alone' '[a]\rexpr = cs\r'
	bad 'UTF-16' '\xff\xfe[\0a\0]\0'
	refuses 'No such file' --file absent.ini
}

test_limits() {
	local name

	intel_core
	name=$(printf 'x%.0s' {1..63})
	printf '[%s]\r\nexpr = %65529s\r\n' "$name" cs >m.ini
	gives "derived: $name 1 events 1:1:0x3" --file m.ini
	printf '[a]\nexpr = %65530s\n' cs >m.ini
	refuses 'm.ini:2:1: a line has at most 65536 bytes' --file m.ini

	printf '[m%d]\nexpr = cs\n' {1..256} >m.ini
	check_eq "$(dry_run --file m.ini | wc -l)" 256
	printf '[more]\nexpr = cs\n' >>m.ini
	refuses 'm.ini:513:2: .*the module holds as many metrics as it can' --file m.ini

	printf '[m%d]\nexpr = cs / faults\n' {1..16384} >m.ini
	check_eq "$(dry_run --file m.ini | wc -l)" 16384
	printf '[more]\nexpr = cs\n' >>m.ini
	refuses 'at most 16384 metrics' --file m.ini
	refuses 'at most 16 MiB' --file /dev/zero

	bad 'more than 200 levels' "[a]\nexpr = $(printf '(%.0s' {1..201})cs"
	bad 'more than 16384 operands' "[a]\nexpr = cs$(printf '+cs%.0s' {1..8192})"
}

test_cycles_and_constants_have_a_place() {
	intel_core
	bad "m.ini:4:13: a cycle: 'a' is defined in terms" '[a]\nexpr = b / cs\n[b]\nexpr = cs / a\n'
	bad "m.ini:2:8: a cycle: 'a'" '[a]\nexpr = a + cs\n'
	bad "m.ini:6:10: a cycle: 'a' would be its own ancestor" \
		'[a]\nexpr = cs\nparent = b\n[b]\nexpr = cs\nparent = a\n'
	bad "m.ini:3:10: the parent 'b' is not a metric" '[a]\nexpr = cs\nparent = b\n'
	bad "m.ini:2:13: unknown constant '#smt'" '[a]\nexpr = cs * #smt\n'
	bad 'm.ini:3:7: expected a pattern' '[a]\nexpr = cs\ncpu = Genuine(\n'
}

test_a_file_can_use_an_earlier_one() {
	intel_core
	mkdir d
	printf '[first]\nexpr = cs\n' >d/1.ini
	printf '[second]\nexpr = 2 * first\n' >d/2.ini
	gives $'derived: first 1 events 1:1:0x3\nderived: second 1 events 2:1:0x3' --file d
}

test_folder() {
	intel_core
	mkdir d
	printf '[a]\nexpr = cs\n[b]\nexpr = nothing\n' >d/1.ini
	printf '[c]\nexpr = cs\n' >d/2.INI
	printf '[d]\nexpr = cs\n' >d/3.ini.bak
	exits 1 dry_run --file d
	says 'd/1.ini:4:8: unknown event'
	says 'd/3.ini.bak: skipped'
	check_eq "$(grep ^derived <<<"$said")" 'derived: c 1 events 1:1:0x3'
}

# Whatever the damage, the answer is the metrics or a message that names the file.
test_random_damage() {
	local round edit at text status bits=('[' ']' '=' : / '*' - + '(' ',' "'" ';' '#' ' ' 9 $'\n'
		$'\n ' $'\r' $'\f' $'\xff' '')

	intel_core
	RANDOM=${SEED:-1}
	for ((round = 0; round < ${ROUNDS:-150}; round++)); do
		text=$CLEAN
		for ((edit = RANDOM % 3; edit >= 0; edit--)); do
			at=$((RANDOM % ${#text}))
			text=${text:0:at}${bits[RANDOM % ${#bits[@]}]}${text:at+RANDOM%3}
		done
		printf %s "$text" >m.ini
		status=0
		dry_run --file m.ini >out 2>err || status=$?
		((status == 0)) || [[ $status == 1 && ! -s out && $(<err) == *m.ini:[1-9]* ]] ||
			fail "status $status for: $text$(cat out err)"
	done
}

run_tests "$@"
