# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a program can see of the module and the command, a fact on each line.
# A release's folder holds what these functions printed with that release.

RELEASE=$(realpath "${BASH_SOURCE[0]%/*}")/0.1.0
PMUS=(nhm_uncore nhm_snapshot derived derived_socket)
EVENTS=mem_read_bytes,nhm_uncore/event=0x09,umask=1,name=misses/,UNC_L3_HITS.ANY,td_retiring
TRAFFIC='emu uncore 1 0x2c 1 1000000; emu uncore 0 0x2f 2 500000; emu uncore 1 0x09 1 100
	emu uncore 1 0x08 1 900; emu uncore 1 0x20 0x10 300; emu uncore 1 0x20 0x04 100
	emu core 0x3c 10000 0xc0 8000 0x10e 18000 0x2c2 16000 0x1a2 3000'

# The kernel numbers PMUs as they register.
name_types() {
	local type=none

	[[ ! -e $PMU_DIR/nhm_uncore ]] || type=$(<"$PMU_DIR/nhm_uncore/type")
	sed -E "s/([0-9]):$type:/\\1:nhm_uncore:/g"
}

survey_sysfs() {
	local pmu

	cd "$PMU_DIR" || return
	for pmu in "${PMUS[@]}"; do
		[[ -e $pmu ]] || continue
		find "$pmu/" -maxdepth 1 -type f ! -name uevent ! -name 'perf_event_*' -printf '%p %m\n'
		find "$pmu/" -type f \( -path '*/events/*' -o -path '*/form*/*' -o -name cpumask \) \
			-exec grep -H '' {} +
	done | name_types | sort
	cd /sys/module/nhm_uncore || return
	find parameters -type f -printf '%p %m\n' -exec grep -H '' {} \;
}

# ask FILTER ARGUMENT...: the exit status, and each line of output as the sed script leaves it.
# EVENTS stands for that list, and WORK for a command that makes known traffic.
ask() {
	local status=0 words=("${@:2}") output

	[[ ${words[*]: -1} != WORK ]] || words=("${words[@]::${#words[@]}-1}" sh -c "$TRAFFIC")
	words=("${words[@]/#EVENTS/$EVENTS}")
	rm -f out
	output=$(nhm-uncore "${words[@]}" 2>/dev/null) || status=$?
	[[ ! -e out ]] || output=$(<out)
	{
		echo "exit $status"
		sed -E 's/ +/ /g; s/^ //; s/ $//' <<<"$output" | name_types | sed -E "/^$/d; $1"
	} | awk -v words="${*:2}" '{ print words " => " $0 }'
}

# Times vary, and new fields may follow the eight.
CSV='s/^[0-9]+\.[0-9]{6},/T,/; s/^(([^,]*,){7}[^,]*).*/\1/'
JSON='s/": /":/g; s/, "/,"/g; s/("time":)[0-9.]+/\1T/; s/("counted":[0-9.]+).*/\1/'
HEADINGS='/^TIME/!d'

survey_measuring() {
	taskset -pc 0 "$BASHPID" >/dev/null
	emu set cycles_hz 0
	ask '' stat -e EVENTS -- WORK
	ask "$CSV" stat -e EVENTS -f csv -- WORK
	ask "$JSON" stat --event EVENTS --format json --output out -- WORK
	ask '/^# HELP/d' stat -e EVENTS -f prometheus -o out -- WORK
	ask "$CSV" stat -e instructions -f csv -a -- WORK
	ask "$CSV" stat -e mem_bytes -f csv -I 10 -n 1
	ask "$CSV" stat -e mem_bytes -f csv --all-cpus --interval 10 --count 1
	ask "$HEADINGS" mem -I 10 -n 1 -o out
	ask "$HEADINGS" mem --no-channels --interval 10 --count 1 --output out
	ask '/%$|estimate$/!d' topdown -- WORK
	ask '/%$|estimate$/!d' topdown -a -o out -- WORK
	ask d topdown --all-cpus --output out -- true
	ask '/n\/a|[0-9]%/!d; /^n\/a/d; s/ (n\/a|~?-?[0-9]).*//' cpi -a -o out -- sleep 0.05
	ask d cpi --all-cpus --output out -- true
	ask d stat -e cs -- sh -c 'exit 7'
	ask d stat -e cs -- no-such-program
	ask d stat -e no_such_event -- true
	ask d stat -e cs -f no_such_format -- true
	ask d stat -e cs -I 1
	ask d stat
}

survey_managing() {
	emu set cycles_hz 0
	ask d --version
	ask d --help
	ask d no-such-subcommand
	ask d selftest --help
	ask d status
	ask '' list --names qmc_normal_reads
	ask '/"description"/s/:.*//' list --json nhm_uncore/l3_miss_any/
	ask d list no_such_event
	ask '' define --dry-run -u Bytes -s 64 -d Text lines 'qmc_normal_reads_ch0 + qmc_writes_full_ch0'
	ask '' define --dry-run --pmu-dir "$PMU_DIR" unretired 'cpu/event=0x0e,umask=1/ - r2c2'
	ask '' define --unit uops --scale 0.5 --description Text mine 'UOPS_ISSUED.ANY - 2 * cycles'
	ask d define mine cs
	ask '' define --replace mine cs
	ask '' undefine mine
	ask d undefine td_slots
	ask '' define --dry-run -f "$RELEASE/metrics.ini"
	ask '' define --file "$RELEASE/metrics.ini"
	ask "$CSV" stat -f csv -e ch0_bytes,ipc,unretired -- WORK
	ask d unload
	ask d status
	ask d load max_sample_rate=1234
	grep -H '' /sys/module/nhm_uncore/parameters/max_sample_rate
}

# still_holds FILE SURVEY...: it prints each line of the file, in that order. It may print more.
still_holds() {
	local lost

	[[ -s $RELEASE/$1 ]] || fail "nothing is recorded in $1"
	("${@:2}") >now.txt
	lost=$(diff --minimal --unchanged-line-format= --new-line-format= "$RELEASE/$1" now.txt) ||
		[[ $? == 1 ]]
	[[ ! $lost ]] || fail "not as it was released:"$'\n'"$(diff "$RELEASE/$1" now.txt | head -n 80)"
}
