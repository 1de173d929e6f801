# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for nhm-uncore(1).

_nhm_uncore_offer()
{
	mapfile -t COMPREPLY < <(compgen "$@" -- "$cur")
}

# Completes the last item of a comma-separated list, from the words given.
_nhm_uncore_list()
{
	local last=${cur##*,}

	mapfile -t COMPREPLY < <(compgen -P "${cur%"$last"}" -W "$1" -- "$last")
	compopt -o nospace 2>/dev/null
}

_nhm_uncore_metrics_and_groups()
{
	"$1" list 2>/dev/null | sed -nE 's/^    Group: //p; s/^(derived[a-z_]*\/)?(\w+)\/?(  .*)?$/\2/p' |
		tr -d ,
}

_nhm_uncore_metrics()
{
	local files=(/sys/bus/event_source/devices/derived{,_socket}/formulas/*) names=() file

	for file in "${files[@]}"; do
		[[ -e $file && ${file##*/} != *.* ]] && names+=("${file##*/}")
	done
	_nhm_uncore_offer -W "${names[*]}"
}

_nhm_uncore()
{
	local cur prev words cword i

	_init_completion || return

	if ((cword == 1)); then
		_nhm_uncore_offer -W "--help --version $("$1" --help | awk '/^  [a-z]/ { print $1 }')"
		return
	fi
	for ((i = 2; i < cword; i++)); do
		if [[ ${words[i]} == -- && ${words[1]} =~ ^(mem|topdown|cpi|stat|profile|why)$ ]]; then
			_command_offset $((i + 1))
			return
		fi
	done

	case ${words[1]}:$prev in
	*:-e | *:--event) _nhm_uncore_list "$("$1" list --names 2>/dev/null)" ;;
	*:-M | *:--metrics) _nhm_uncore_list "$(_nhm_uncore_metrics_and_groups "$1")" ;;
	define:-f | *:--file | *:--metric-file | *:--from | *:-o | *:--output) _filedir ;;
	top:-f | top:--format | why:-f | why:--format) _nhm_uncore_offer -W 'table csv json' ;;
	compare:-f | compare:--format) _nhm_uncore_offer -W 'table json markdown' ;;
	profile:-f | profile:--format) _nhm_uncore_offer -W 'table csv json folded pprof html' ;;
	*:--by) _nhm_uncore_offer -W 'function line object' ;;
	compare:--run | compare:--prepare) _nhm_uncore_offer -c ;;
	top:-s | top:--sort)
		_nhm_uncore_offer -W "$("$1" top --help | sed -nE '/^Columns:/,/^$/s/^  (\w+) .*/\1/p')"
		;;
	*:-f | *:--format) _nhm_uncore_offer -W 'table csv json prometheus' ;;
	*:-p | *:--pid) _nhm_uncore_list "$(cd /proc && echo [0-9]*)" ;;
	*:--level) _nhm_uncore_offer -W '1 2 3' ;;
	define:--pmu-dir) _filedir -d ;;
	*:-[tGCInDrusdFc] | *:--tid | *:--cgroup | *:--cpu | *:--interval | *:--count | *:--delay) ;;
	*:--fail-above | *:--fail-below | *:--warmup | *:--seed | *:--depth | *:--peak) ;;
	*:--repeat | *:--unit | *:--scale | *:--description) ;;
	*:--frequency | *:--period | *:--rows | *:--window) ;;
	*)
		case ${words[1]}:$cur in
		*:-*) _nhm_uncore_offer -W "--help $("$1" "${words[1]}" --help 2>/dev/null |
			sed -nE 's/^  (-., |    )(--[a-z-]+).*/\2/p')" ;;
		list:*) _nhm_uncore_offer -W "$("$1" list --names 2>/dev/null | cut -d/ -f2)" ;;
		status:*) _nhm_uncore_offer -W 'stat mem topdown cpi sampling top profile why' ;;
		selftest:*) _nhm_uncore_offer -W 'additions branches chase divisions stream agreement uncore' ;;
		report:* | compare:*) _filedir ;;
		undefine:*) _nhm_uncore_metrics ;;
		esac
		;;
	esac
}

complete -F _nhm_uncore nhm-uncore
