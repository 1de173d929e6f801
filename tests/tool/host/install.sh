# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What is installed beside the command: its manual page and its completion.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

stage() {
	slow mandoc
	make -s -C "$TOP/tools" O="$OUT" DESTDIR="$PWD/root" PREFIX=/opt/x "$1"
}

test_install_and_uninstall() {
	stage install
	check_eq "$(root/opt/x/bin/nhm-uncore --version)" \
		"nhm-uncore $(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")"
	grep -q '"/opt/x/bin/nhm-uncore define' root/opt/x/lib/udev/rules.d/60-nhm-uncore.rules
	check_fails grep -rIE '@[A-Z_]+@' root

	touch root/etc/nhm-uncore/metrics.d/mine.ini
	stage uninstall
	check_eq "$(find root -type f)" root/etc/nhm-uncore/metrics.d/mine.ini
}

test_ncurses_is_optional() {
	slow
	cp -a "$OUT" plain
	make -s -C "$TOP/tools" O="$PWD/plain" NCURSES= LDFLAGS=-fsanitize=address,undefined
	check_match "$(readelf -d "$OUT/nhm-uncore")" 'NEEDED.*ncurses'
	check_fails grep ncurses <(readelf -d plain/nhm-uncore)
	check_match "$(plain/nhm-uncore top --help)" -cgroups
}

test_libmicrohttpd_is_optional() {
	slow
	cp -a "$OUT" plain
	make -s -C "$TOP/tools" O="$PWD/plain" MICROHTTPD= LDFLAGS=-fsanitize=address,undefined
	check_match "$(readelf -d "$OUT/nhm-uncore-exporter")" 'NEEDED.*microhttpd'
	check_fails grep microhttpd <(readelf -d plain/nhm-uncore-exporter "$OUT/nhm-uncore")
	check_match "$(plain/nhm-uncore-exporter serve 2>&1 || true)" 'only write a textfile'
}

test_exporter_options_are_in_its_manual_and_units() {
	local page=root/opt/x/share/man/man8/nhm-uncore-exporter.8 option variable

	stage install
	mandoc -T lint -W warning "$page"
	for option in $(nhm-uncore-exporter --help | grep -o -e '^  --[a-z-]*'); do
		variable=$(tr a-z- A-Z_ <<<"${option#--}")
		check_match "$(mandoc -T ascii "$page" | sed 's/.\x08//g')" "$option "
		grep -qF -e "$option=\${$variable}" root/opt/x/lib/systemd/system/*
		grep -q "^#$variable=" root/etc/default/nhm-uncore-exporter
	done
	check_eq "$variable" LISTEN
}

test_manual_has_every_option() {
	local page=root/opt/x/share/man/man1/nhm-uncore.1 text name option commands

	stage install
	mandoc -T lint -W warning "$page"
	text=$(mandoc -T ascii "$page" | sed 's/.\x08//g')
	commands=$(nhm-uncore --help | awk '/^  [a-z]/ { print $1 }')
	check_match "$commands" '^stat$'
	for name in $commands; do
		check_match "$text" "^   $name( |$)"
		for option in $(nhm-uncore "$name" --help | grep -o -e '--[a-z][a-z-]*'); do
			check_match "$text" "$option"
		done
	done
}

test_help_has_examples_first() {
	local name text

	for name in $(nhm-uncore --help | awk '/^  [a-z]/ { print $1 }'); do
		text=$(nhm-uncore "$name" --help)
		check_eq "$(grep -E '^(Examples|Options):' <<<"$text" | xargs)" 'Examples: Options:'
		check_match "$text" "^  [$] nhm-uncore $name( |\$)"
		exits 1 grep -q stddev <<<"$text"
		for option in $(echo "$text" | sed -n 's/ -- .*//; /^  [$]/p' | grep -o -e ' --\?[a-z][a-zA-Z-]*'); do
			check_match "$text" "^ +(-., )?$option([,= ]|\$)"
		done
	done
}

# offers WORD...: what completion offers for the last word.
offers() {
	# shellcheck disable=SC2016
	bash -c '. /usr/share/bash-completion/bash_completion; . "$TOP/tools/completion.bash"
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*; COMP_POINT=${#COMP_LINE}
		_nhm_uncore nhm-uncore; echo "${COMPREPLY[*]}"' - nhm-uncore "$@"
}

test_completion() {
	slow bash-completion
	check_eq "$(offers st)" 'status stat'
	check_eq "$(offers define --d)" '--dry-run --description'
	check_eq "$(offers stat -f p)" prometheus
	check_eq "$(offers stat -e cs,major-f)" cs,major-faults
	check_eq "$(offers stat -M ipc,fault_r)" ipc,fault_rate
	check_eq "$(offers topdown -f j) $(offers status sa)" 'json sampling'
	check_eq "$(offers top --sort re) $(offers top --po)" 'remote --pods'
	check_eq "$(offers list fault_r)" fault_rate
	check_eq "$(offers compare --fail-)" '--fail-above --fail-below'
	touch day.csv
	check_eq "$(offers report da)" day.csv
	check_empty "$(offers mem -I '')"
}

test_zsh_completion() {
	slow zsh
	mkdir functions
	cp "$TOP/tools/completion.zsh" functions/_nhm-uncore
	touch day.csv
	check_eq "$(timeout 60 zsh "$TOP/tests/tool/host/complete.zsh" "$PWD/functions" \
		'nhm-uncore '{undef,'define --dr','stat -f p','stat -e cs,major-f','stat -M fault_r'} \
		'nhm-uncore '{'top --sort re','status sa','report da','topdown -- nhm-uncore unl'} \
		'nhm-uncore compare --fail-a' | cut -d' ' -f2-)" 'undefine
define --dry-run
stat -f prometheus
stat -e cs,major-faults,
stat -M fault_rate,
top --sort remote
status sampling
report day.csv
topdown -- nhm-uncore unload
compare --fail-above='
}

run_tests "$@"
