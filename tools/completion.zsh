#compdef nhm-uncore
# SPDX-License-Identifier: GPL-2.0
#
# Zsh completion for nhm-uncore(1). Subcommands and options come from its --help.

local program=$words[1] subcommand=$words[2]

_nhm_uncore_subcommands() {
	local -a lines=(${(M)${(f)"$($program --help 2>/dev/null)"}:#  [a-z]*})

	lines=(${${lines#  }/ ##/:})
	_describe -t commands subcommand lines
}

_nhm_uncore_events() {
	compadd "$@" - ${(f)"$($program list --names 2>/dev/null)"}
}

_nhm_uncore_patterns() {
	compadd "$@" - ${${${(f)"$($program list --names 2>/dev/null)"}%/}##*/}
}

_nhm_uncore_metrics() {
	compadd "$@" - $($program list 2>/dev/null |
		sed -nE 's/^    Group: //p; s/^(derived[a-z_]*\/)?(\w+)\/?(  .*)?$/\2/p' | tr -d ,)
}

_nhm_uncore_defined() {
	compadd "$@" - /sys/bus/event_source/devices/derived{,_socket}/formulas/^*.*(N:t)
}

# Sets REPLY to what completes the value of the option $1, which --help calls $2.
_nhm_uncore_action() {
	case $subcommand:$1:$2 in
	*:event:*) REPLY='_sequence _nhm_uncore_events' ;;
	*:metrics:*) REPLY='_sequence _nhm_uncore_metrics' ;;
	*:pid:*) REPLY='_sequence _pids' ;;
	*:cgroup:*) REPLY='_sequence _path_files -/ -W /sys/fs/cgroup' ;;
	top:format:* | why:format:*) REPLY='(table csv json)' ;;
	compare:format:*) REPLY='(table json markdown)' ;;
	profile:format:*) REPLY='(table csv json folded pprof html)' ;;
	*:format:*) REPLY='(table csv json prometheus)' ;;
	*:by:*) REPLY='(function line object)' ;;
	*:level:*) REPLY='(1 2 3)' ;;
	*:sort:*) REPLY="($(sed -nE '/^Columns:/,/^$/s/^  (\w+) .*/\1/p' <<<$help | xargs))" ;;
	*:pmu-dir:*) REPLY='_files -/' ;;
	*:FILE | *:PATH) REPLY=_files ;;
	*:COMMAND) REPLY=_cmdstring ;;
	*) REPLY=' ' ;;
	esac
}

_nhm_uncore_options() {
	local help=$($program $subcommand --help 2>/dev/null) line short long value text REPLY
	local -a specs match mbegin mend

	for line in ${(f)help}; do
		[[ $line == (#b)'  '(-?', '|'    ')--([a-z-]##)(=[^ ]##|)' '#(*) ]] || continue
		short=${match[1]%%[, ]*} long=$match[2] value=${match[3]#=}
		text=[${match[4]//(#m)[][:\\]/\\$MATCH}]
		if [[ $value ]]; then
			_nhm_uncore_action $long $value
			specs+=("*--$long=$text:${value//:/ }:$REPLY" ${short:+"*$short+$text:${value//:/ }:$REPLY"})
		else
			specs+=("--$long$text" ${short:+"$short$text"})
		fi
	done
	case $subcommand in
	list) specs+=(':pattern:_nhm_uncore_patterns') ;;
	status) specs+=(':job:(stat mem topdown cpi sampling top profile why)') ;;
	selftest) specs+=('*:check:(additions branches chase divisions stream agreement uncore)') ;;
	undefine) specs+=(':metric:_nhm_uncore_defined') ;;
	report | compare) specs+=('*:log:_files') ;;
	*) [[ $help != *'-- COMMAND'* ]] || specs+=('*:::command:_normal') ;;
	esac
	shift words
	((CURRENT--))
	_arguments -s -S : $specs
}

if ((CURRENT > 2)); then
	_nhm_uncore_options
elif [[ $PREFIX == -* ]]; then
	compadd - --help --version
else
	_nhm_uncore_subcommands
fi
