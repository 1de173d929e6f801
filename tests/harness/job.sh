# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Running tests, in a guest or on the host, and recording their verdicts.

DEFAULT_TIMEOUT=120

# With the same date, random numbers and files, a guest runs the same instructions each time.
BOOT_SEED=${BOOT_SEED:-1}
REPEATABLE=(-seed "$BOOT_SEED" -rtc "base=$(date -u -d "2026-01-01 $BOOT_SEED seconds" +%FT%T)")

# header FILE KEY [DEFAULT]: the value of a "key: value" line at the top of a test.
header() {
	local value

	value=$(sed -n "1,40s/^[ #*]*$2: *//p" "$TOP/tests/$1")
	echo "${value:-${3:-}}"
}

# verdict PASS|FAIL|SKIP TEXT [DETAILS], in one write, as jobs share the output.
verdict() {
	local report="$1 $2"$'\n'

	echo "$1 $2" >>"$RUN/verdicts"
	[[ ! ${3:-} ]] || report+="    ${3//$'\n'/$'\n'    }"$'\n'
	cat <<<"${report%$'\n'}"
}

# plan_tests MACHINE FILE...: what the guest is to do. It stops at a test that spoils it.
plan_tests() {
	local file program driver

	describe_machine "$1"
	driver=${machine[driver]:-}
	shift
	! kernel_is_old || echo 'export OLD_KERNEL=1'
	[[ $KERNEL != debug ]] || echo 'export REPORT_ACCURACY=1'
	echo 'stty -onlcr -echo; run-cases --boot || exit'
	for file; do
		program=/tests/${file%.c}
		echo "echo @@ FILE $file"
		if [[ $driver ]] && kernel_is_old; then
			echo "[ ! -e /sys/bus/event_source/devices/$driver ] &&" \
				"echo '@@ SKIP all: this kernel has no $driver' ||"
		fi
		echo "run-cases $program '$(header "$file" modules nhm_uncore)'" \
			"'$(header "$file" watchdog 0)' $(header "$file" timeout $DEFAULT_TIMEOUT)" \
			"'@(${CASES[$file]})' || exit"
	done
	if [[ $KERNEL == debug ]]; then
		echo "echo @@ FILE harness/guest/leaks.sh"
		echo "run-cases /leaks.sh none 0 600 '*' || exit"
	fi
	echo "echo @@ DONE \$EPOCHREALTIME"
}

# follow_guest LABEL: turn the guest's output into verdicts. Leaves in "file"
# and "running" where the guest was at the end, and in "ending" how it ended.
follow_guest() {
	local label=$1 line kind text patience=$DEFAULT_TIMEOUT factor=3 status since

	[[ $KERNEL != debug ]] || factor=10
	while :; do
		IFS= read -r -t $((patience * factor)) line || {
			status=$?
			ending='the guest stopped'
			((status <= 128)) || ending="silence for $((patience * factor)) s"
			return
		}
		line=${line%$'\r'}
		if [[ $line != *'@@ '* ]]; then
			if ((${VERBOSE:-0})); then
				echo "    $line"
			else
				details+=${details:+$'\n'}$line
			fi
			continue
		fi
		read -r kind text <<<"${line#*@@ }"
		case $kind in
		FILE)
			[[ ! $file ]] || echo "$((SECONDS - since)) $label $file" >>"$RUN/times"
			file=$text since=$SECONDS
			patience=$(header "$file" timeout $DEFAULT_TIMEOUT)
			((patience > DEFAULT_TIMEOUT)) || patience=$DEFAULT_TIMEOUT
			;;
		RUN) running=$text ;;
		PASS | FAIL | SKIP)
			[[ $kind == FAIL ]] || details=''
			verdict "$kind" "$label ${file%.*}:$text" "$details"
			running='' details=''
			;;
		DONE)
			echo "$((SECONDS - since)) $label $file" >>"$RUN/times"
			say "$label started from files $checksum, and ended at $text by its own clock"
			ending=''
			return
			;;
		esac
	done
}

# guest_job MACHINE FILE...: run the tests in one boot, or in more if one ends it.
guest_job() {
	local name=$1 dir layers file running details ending packages panic checksum

	shift
	describe_machine "$name"
	if [[ ${machine[warns]:-} == "$KERNEL" ]]; then
		verdict SKIP "[$KERNEL $name] all: this kernel warns of the CPU as it boots"
		return
	fi
	layers=$(debian_layers)
	while read -r packages; do
		# shellcheck disable=SC2086
		[[ ! $packages ]] || layers+=$'\n'$(debian_layers $packages | tail -n 1)
	done < <(for file; do header "$file" packages; done | sort -u)
	mapfile -t layers <<<"$layers"
	while (($#)); do
		dir=$(mktemp -d "$RUN/guest.XXXXXX")
		for file; do
			[[ $(header "$file" kernel-image) != yes ]] ||
				install -D "$KERNEL_DIR/vmlinuz" "$dir/last/vmlinuz"
		done
		add_tests "$dir/last" "$@"
		prepare_guest "$dir" "$name" off "${layers[@]}" "$RUN/$KERNEL.layer" \
			< <(plan_tests "$name" "$@")
		qemu+=("${REPEATABLE[@]}")
		checksum=$(cksum <"$dir/initramfs" | cut -d' ' -f1)
		start_guest
		file='' running='' details=''
		follow_guest "[$KERNEL $name]" <&"$GUEST_OUTPUT"
		stop_guest
		rm -r "$dir"/{initramfs,last}
		[[ $ending ]] || return 0

		details+=${details:+$'\n'}$'console:\n'$(tail -n 70 "$dir/console" | tr -d '\r')
		panic=$(grep -aom1 'Kernel panic[[:print:]]*' "$dir/console") || true
		ending+=${panic:+ ($panic)}
		file=${file:-boot}
		verdict FAIL "[$KERNEL $name] ${file%.*}${running:+:$running}: $ending" "$details"
		while (($#)) && [[ $1 != "$file" ]]; do
			shift
		done
		shift || true
	done
}

# host_job FILE: its lines that start with PASS, FAIL or SKIP are verdicts. If it
# prints none, its exit status is the verdict.
host_job() {
	local name=${1%.sh} output status=0 kind text reported=''

	output=$(cd "$TOP" && timeout "$(header "$1" timeout 600)" "tests/$1" </dev/null 2>&1) ||
		status=$?
	((!${VERBOSE:-0})) || echo "$output"
	while read -r kind text; do
		verdict "$kind" "[host] $name:$text"
		reported+=$kind
	done < <(grep -E '^(PASS|FAIL|SKIP) ' <<<"$output")

	output=$(grep -vE '^(PASS|FAIL|SKIP) ' <<<"$output" | tail -n 100) || true
	if [[ $reported == *FAIL* ]]; then
		echo "$output"
	elif ((status)); then
		verdict FAIL "[host] $name: exit status $status" "$output"
	elif [[ ! $reported ]]; then
		verdict PASS "[host] $name"
	fi
}
