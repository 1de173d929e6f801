# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Made-up logs, for the tests of report and compare.

# shellcheck source=tests/tool/perf_checks.sh
. "${BASH_SOURCE[0]%/*}/../perf_checks.sh"

HEADER_1=time,span,socket,event,value,unit,quality,counted
HEADER=$HEADER_1,target,parent,runs,stddev,host,machine,kernel,command,started
FACTS='db1,Xeon X5570,6.12.0,all CPUs,2026-01-02T03:04:05Z'

# log RECORD...: CSV with these records, which may stop at any field after "quality".
log() {
	echo "$HEADER"
	printf '%s\n' "$@" | awk -F, -v OFS=, -v facts="$FACTS" '
		{ $8 = $7 != "missing"; $12 = $12; print $0, (NR == 1 ? facts : ",,,,") }'
}

# refused REGEX: the file "log" gives no page, and that message after its name.
refused() {
	exits 1 nhm-uncore report log -o page.html
	says "^nhm-uncore: log:$1"
	[[ ! -e page.html ]] || fail 'there is a page'
}

# counts EVENT VALUE...: a count of socket 0, with an interval of a second for each value.
counts() {
	local event=$1 value time=0 sum=0 records=()

	shift
	for value; do
		records+=("$((++time)).000000,interval,0,$event,$value,,exact")
		sum=$((sum + value))
	done
	log "${records[@]}" "$time.000000,total,0,$event,$sum,,exact"
}

# as_json: CSV without quotation marks, as nhm-uncore would write it in JSON.
as_json() {
	awk -F, 'NR == 1 { split($0, key); next } {
		for (i = 1; i <= NF; i++) {
			text = key[i] ~ /^(time|socket|value|counted|runs|stddev)$/ ? $i : "\"" $i "\""
			printf "%s\"%s\": %s", (i > 1 ? "," : "{"), key[i], $i == "" ? "null" : text
		}
		print "}" }'
}

# Two sockets for a minute. On socket 0, the reads peak at 40 s and are missing from 20 to 24 s,
# and from 50 s the writes are partial.
memory_log() {
	local records

	mapfile -t records < <(awk 'function put(socket, event, value, unit, quality) {
			print t ".000000,interval," socket "," event "," value "," unit "," quality
		} BEGIN {
			for (t = 1; t <= 60; t++) {
				gap = t >= 20 && t <= 24
				put(0, "mem_read_bandwidth", gap ? "" : t == 40 ? 9876.5 : 4000 + 10 * t, "MB/s",
				    gap ? "missing" : "exact")
				put(0, "mem_write_bandwidth", 1500, "MB/s", t < 50 ? "exact" : "partial")
				put(1, "mem_read_bandwidth", 1000 + t % 5 * 50, "MB/s", "exact")
			}
		}')
	log "${records[@]}" 60.000000,total,0,mem_read_bandwidth,4412.5,MB/s,partial \
		60.000000,total,0,mem_write_bandwidth,1500,MB/s,partial \
		60.000000,total,1,mem_read_bandwidth,1100,MB/s,exact
}

topdown_log() {
	log 2.5,total,,td_{retiring_share\,30,bad_spec_share\,5,fe_bound_share\,10,be_bound_share\,55},%,estimate \
		2.5,total,,td_{memory_bound_share\,40,core_bound_share\,15},%,estimate,,,td_be_bound_share
}

# day_log csv | json: a day of seconds for 20 series. event_3 of socket 0 has one peak and one gap.
day_log() {
	awk -v format="$1" -v header="$HEADER" 'BEGIN {
		if (format == "csv") {
			print header
			shape = "%d.000125,interval,%d,event_%d,%s,MB/s,%s,1.0000,,,,,,,,,\n"
		} else {
			shape = "{\"time\": %d.000125,\"span\": \"interval\",\"socket\": %d,\"event\": " \
				"\"event_%d\",\"value\": %s,\"unit\": \"MB/s\",\"quality\": \"%s\"," \
				"\"counted\": 1.0000"
			for (i = 9; i <= split(header, key, ","); i++)
				shape = shape ",\"" key[i] "\": null"
			shape = shape "}\n"
		}
		for (t = 1; t <= 86400; t++) {
			for (i = 0; i < 20; i++) {
				value = int((i + 2) * (200 + 60 * sin(t / 5000 + i)) + 200 * rand()) ".12345"
				gap = i == 3 && t == 30000
				if (i == 3 && t == 54321)
					value = 98765.5
				printf shape, t, i / 10, i % 10, !gap ? value : format == "csv" ? "" : "null",
					gap ? "missing" : "exact"
			}
		}
	}'
}

# top_log: from lines of "TIME PID NAME BYTES", as 0.2.0 wrote it. A TIME of "total" is the last.
# The process 0 is what is unaccounted.
top_log() {
	echo "$HEADER,name"
	awk -v facts="$FACTS" 'function put(event, value, unit) {
			printf "%d.000000,%s,,%s,%s,%s,%s,1.0000,%s,,,,%s,%s\n", time, span, event, value, unit,
				$2 ? "exact" : "estimate", $2 ? "pid:" $2 : "unaccounted", said++ ? ",,,," : facts, $3
		} {
			span = $1 == "total" ? $1 : "interval"
			time = $1 == "total" ? time : $1
			put("task_dram_bytes", $4, "Bytes")
			put("task_dram_bandwidth", $4 / 1e6 / ($1 == "total" ? time : 1), "MB/s")
			if (!$2)
				next
			put("ipc", 0.5 + $2 * 7 % 11 / 10, "")
			put("td_retiring_share", 20 + $2 % 10, "%")
			put("td_bad_spec_share", 5, "%")
			put("td_fe_bound_share", 15, "%")
			put("td_be_bound_share", 60 - $2 % 10, "%")
			put("cpus_utilized", 0.25 + $2 * 3 % 7 / 10, "CPUs")
		}'
}

# mem_log SECONDS CHANNELS READ-0 WRITE-0 READ-1 WRITE-1: in MB/s, as 0.2.0 wrote it on Sapphire
# Rapids. Each wavers by up to 1 MB/s, and socket 0 reads nine times as much at 2,345 s.
mem_log() {
	echo "$HEADER"
	awk -v seconds="$1" -v channels="$2" -v rates="${*:3}" -v facts="$FACTS" '
		function put(event, value, unit) {
			printf "%d.000000,%s,%d,%s,%.*f,%s,exact,1.0000,,,,,%s\n", time, span, i / 2, event,
				unit == "Bytes" ? 0 : 3, value, unit, said++ ? ",,,," : facts
		} BEGIN {
			split(rates, rate)
			for (t = 1; t <= seconds + 1; t++) {
				span = t > seconds ? "total" : "interval"
				time = t - (t > seconds)
				for (i = 0; i < 4; i++) {
					name = i % 2 ? "mem_write" : "mem_read"
					value = rate[i + 1] * (t == 2345 && !i ? 9 : 1) + t * 37 % 100 / 100
					sum[i] += t > seconds ? 0 : value
					value = t > seconds ? sum[i] / seconds : value
					put(name "_bytes", (t > seconds ? sum[i] : value) * 1e6, "Bytes")
					put(name "_bandwidth", value, "MB/s")
					for (c = 0; c < channels; c++)
						put("uncore_imc_" c "/" name "_bandwidth/", value / channels, "MB/s")
				}
			}
		}'
}

in_browser() {
	slow browser
	node "$TOP/tests/tool/host/pages.js" "$@"
}
