#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# top on a terminal, which tmux stands for.
#
# machines: westmere
# packages: tmux

# shellcheck source=tests/top/lib.sh
. /tests/top/lib.sh

export LANG=C.UTF-8

look() {
	said=$(tmux capture-pane -p)
	grep -qE -- "$1" <<<"$said"
}

# sees REGEX: waits for such a line on the terminal.
sees() {
	local try

	for ((try = 0; try < 30; try++)); do
		! look "$1" || return 0
		sleep 0.2
	done
	says "$1"
}

# open_terminal COLUMNS LINES COMMAND: a shell runs it, and tells whether the modes are as before.
open_terminal() {
	printf '%s\n' 'set -g status off' 'set -g default-terminal screen' >tmux.conf
	cat >session <<-EOF
		trap : INT
		before=\$(stty -g)
		$3
		echo "status \$?, modes \$([[ \$(stty -g) == "\$before" ]] && echo kept)"
		sleep 1000
	EOF
	tmux -f tmux.conf new-session -d -x "$1" -y "$2" 'bash session'
}

check_restored() {
	sees "status $1, modes kept"
	check_eq "$(tmux display-message -p '#{alternate_on} #{cursor_flag}')" '0 1'
	tmux kill-session
	wait_for check_fails tmux has-session 2>/dev/null
}

test_it_sorts_scrolls_and_follows_a_resize() {
	start_reader 0 zebra -l 100000 -p 20000
	start_reader 2 $'ant\e[2J' -l 10000 -p 20000
	open_terminal 80 24 'nhm-uncore top -I 400'
	sees ' zebra +~3[0-9]{2}\.[0-9] +~9[01]% '
	says '^Socket 1 +3[0-9]\.[0-9] MB/s read'
	check_match "$(grep -A 1 'PID NAME .* TOPDOWN' <<<"$said")" zebra

	tmux send-keys Left
	sees 'sorted by name$'
	check_match "$(grep -A 1 'PID NAME' <<<"$said")" ' ant\?\[2J '
	tmux send-keys r
	sees 'sorted by name in reverse'
	tmux send-keys '>'

	# Two rows fit above the rest, and no column is cut off.
	tmux resize-window -x 50 -y 10
	sees 'PID NAME +DRAM MB/s SHARE REMOTE$'
	check_eq "$(sed -n '7,9s/^.\{8\}\([^ ]*\).*/\1/p' <<<"$said" | xargs)" 'zebra ant?[2J (unaccounted)'
	tmux send-keys Down
	sleep 0.2
	look . && never_says zebra
	tmux resize-window -x 2 -y 1
	sleep 0.5
	tmux resize-window -x 120 -y 40
	sees ' zebra '
	says ' TOPDOWN'
	tmux send-keys q
	check_restored 0
}

test_a_narrow_screen_keeps_what_identifies_a_row() {
	local pod=kubepods/burstable/pod0f3a9c1e-7b42-4d6e-9a15-c8e2b7d40163 colour
	local id=9e107d9d372bb6826bd81d3542a419d6e4d909c290d0fb1ca068ffaddf22cbd0

	make_cgroups $pod/$id the-nightly-batch-jobs-of-{blue,gray}-team-in-the-second-region
	in_cgroup $pod/$id reader pod -l 100000 -p 20000 &
	for colour in blue gray; do
		in_cgroup the-nightly-batch-jobs-of-$colour-team-in-the-second-region reader job -l 100 &
	done
	open_terminal 80 24 'nhm-uncore top --cgroups -I 400'
	sees '^0f3a9c1e/9e107d9d372b +~?3[0-9]{2}\.'
	says "^The memory's peak is not known: .* as root\.$"
	says '^\.\.\..*blue-team'
	says '^\.\.\..*gray-team'
	tmux resize-window -x 170 -y 24
	sees ' /kubepods/burstable/pod0f3a9c1e/9e107d9d372b$'
}

test_the_terminal_is_restored_after_any_signal() {
	local signal

	for signal in INT:0 HUP:0 USR1:138 SEGV:139; do
		open_terminal 80 24 "bash -c 'echo \$\$ >pid; exec nhm-uncore top'"
		sees 'PID NAME'
		check_eq "$(tmux display-message -p '#{alternate_on} #{cursor_flag}')" '1 0'
		kill -"${signal%:*}" "$(<pid)"
		check_restored "${signal#*:}"
	done
}

test_a_terminal_without_a_screen_gets_tables() {
	open_terminal 100 60 'TERM=unheard-of nhm-uncore top -n 1 -I 50'
	sees 'status 0'
	says 'ncurses does not know this TERM, so the tables follow each other'
	says 'PID +NAME +DRAM MB/s'
}

run_tests "$@"
