# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What release 0.2.0 added, in the manner of survey.bash.

# shellcheck source=tests/released/survey.bash
. "${BASH_SOURCE[0]%/*}/survey.bash"

RELEASE=${RELEASE%/*}/0.2.0

# Without times and pids, the facts of the machine, and fields that may be added.
RECORDS='s/^[0-9]+\.[0-9]{6},/T,/; s/(pid|tid):[0-9]+/\1:N/; s/^(([^,]*,){11}[^,]*).*/\1/'
WITHOUT_VALUES="$RECORDS; "'s/^(T,([^,]*,){3})[^,]*/\1V/'

# Each option of each subcommand, and whether it takes a value.
survey_options() {
	local name

	for name in $(nhm-uncore --help | awk '/^  [a-z]/ { print $1 }'); do
		echo "$name"
		nhm-uncore "$name" --help | { grep -oE -- '^  (-., |    )?--[a-z-]+([ =][A-Z])?' || true; } |
			sed -E "s/[ =][A-Z]$/ VALUE/; s/^ */$name /"
	done | sort
	nhm-uncore-exporter --help | grep -oE -- '^ +--[a-z-]+' | sed 's/^ */exporter /' | sort
}

survey_host() {
	cp "$RELEASE"/{metrics.ini,runs.csv,log.csv} .
	sed -E '/,total,,instructions,/s/,instructions,/&1/' runs.csv >more.csv
	ask "$RECORDS" stat --metric-file metrics.ini -M old -f csv -- true
	ask "$RECORDS" stat --metric-file metrics.ini --metrics OldToo --repeat 3 -f csv -- true
	ask '1!d; s/": ("[^"]*"|[^,]*)/"/g; s/,? ?"/ /g; s/( started) .*/\1/' stat -e cs:u -f json -- true
	ask '1!d; s/(,started).*/\1/' stat -e cs:u -f csv -- true
	ask '/^# HELP/d; s/ [0-9.]+$//' stat --metric-file metrics.ini -M whole,functions -f prometheus -- true
	ask "$WITHOUT_VALUES" stat -e '{faults:u,cs:u},{faults:u,minor-faults:u},user_time' -f csv -- true
	ask "$WITHOUT_VALUES" stat -e cs:u --delay 1 -f csv -- sleep 0.2
	ask '' list --names --metric-file metrics.ini left_out
	ask '' define --dry-run --file metrics.ini
	ask d stat -e cs:u -r 2 -I 10 -- true
	ask d stat -e cs:u -p 1 -G a
	ask d stat -e cs:u --per-thread -- true
	ask d stat -M no_such_group -- true
	ask d topdown --level 0 -- true
	ask d top --sort no_such_column
	ask d import --from no-such-file
	ask d report log.csv --output out
	ask d report metrics.ini -o out
	ask d compare runs.csv more.csv
	ask d compare --fail-above instructions=5 runs.csv more.csv
	ask d compare --fail-below instructions=5 runs.csv more.csv
	ask d compare --fail-below instructions=5 more.csv runs.csv
	ask d compare --fail-above no_such_event=5 runs.csv more.csv
	ask d compare runs.csv
}

# The program is linked with a stand-in that has the release's symbols and their versions, and
# runs with the library in the folder that is given.
survey_library() {
	mkdir -p linked
	sed -n 's/^\t\(nhm_.*\);/void \1(void) {}/p' "$RELEASE/nhm-uncore.map" |
		gcc -shared -o linked/libnhm-uncore.so -x c - \
			-Wl,-soname,libnhm-uncore.so.1,--version-script,"$RELEASE/nhm-uncore.map"
	gcc -o program "$RELEASE/program.c" -Llinked -lnhm-uncore -Wl,-z,now \
		-fsanitize=address,undefined
	LD_LIBRARY_PATH=$1 ./program "$RELEASE/metrics.ini" |
		sed -E "/first use/d; $WITHOUT_VALUES; s/^(faults:u '[a-z]*') 4[2-9],/\\1 about 42,/"
}

survey_targets() {
	local topdown='/^T|^time/!d; /td_(retiring|bad_spec|fe_bound|be_bound)_share/!d'

	taskset -pc 0 "$BASHPID" >/dev/null
	emu set cycles_hz 0
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/old
	TRAFFIC="echo 0 >/sys/fs/cgroup/old/cgroup.procs; $TRAFFIC" \
		ask "$RECORDS" stat -e instructions -f csv -G old -- WORK
	ask "$RECORDS" stat -e instructions -f csv --cpu 0,2 -- WORK
	ask "$RECORDS" stat -e instructions -f csv -C 0-1 --per-cpu -- WORK
	ask "$RECORDS" stat -e instructions -f csv -a --per-core -- WORK
	ask "$RECORDS" stat -e instructions -f csv -p 1 -- true
	ask "$RECORDS" stat -e instructions -f csv --pid 1 --per-thread -- true
	ask "$RECORDS" stat -e instructions -f csv -t 1 -- true
	ask "$RECORDS" stat -M ipc -f csv -r 2 -- WORK
	ask "$RECORDS; /bandwidth/d" mem --no-channels -f csv -- WORK
	ask "$RECORDS; $topdown" topdown -f csv -- WORK
	echo "$BASHPID" >/sys/fs/cgroup/old/cgroup.procs
	ask '/^PID/!d' top -n 1 -I 10 -f table --sort name --reverse
	ask "$WITHOUT_VALUES"'; /bandwidth/!d; /,cgroup:\/,/d' top --cgroups -s name -n 1 -I 10
	ask d status mem
	ask d status no-such-job
	ask '' define --parts ipc
}
