# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# nhm-uncore report. What a browser makes of the pages is checked in pages.js.

# shellcheck source=tests/tool/host/logs.sh
. "${BASH_SOURCE[0]%/*}/logs.sh"

test_findings() {
	reports <(memory_log)
	shows 'Socket 0 read the most from memory: ~4,413 MB/s (mean over 60 s)'
	says 'Its peak was 9,877 MB/s at 40 s. It also wrote ~1,500 MB/s. Next is socket 1, with 1,100 MB/s. '
	says "The log has no share of the memory's peak: 'nhm-uncore mem --measure-peak'"
	shows 'Processor Xeon X5570'
	shows 'Started 2026-01-02T03:04:05Z'
	reports <(topdown_log)
	shows 'The largest part is back-end bound: ~55.0% of the issue slots'
	says 'Within it, the largest is memory bound, at ~40.0%. Loads and stores wait'
	reports <(log 1.0,total,,cpi_total,2,cycles/instruction,exact \
		1.0,total,,{cpi_retiring_part\,0.5,mine\,1.5},cycles/instruction,exact,,,cpi_total)
	shows 'The largest part is mine: 75.0% of 2 cycles/instruction'
	shows 'retiring 0.5000 25.0%'
	reports <(printf '%s\n' "$HEADER,name" \
		1.0,total,,task_dram_bytes,{5\,Bytes\,exact\,1\,pid:1,2500000\,Bytes\,exact\,1\,pid:2},,,,,,,,,db)
	shows 'pid:2 (db) read the most from DRAM: 2.500 MB'
	check_eq "$(grep -o '^ *pid:[12]' <<<"$said" | xargs)" 'pid:2 pid:2 pid:1'
	reports <(log 1.0,total,0,mem_read_bandwidth,30,MB/s,exact \
		1.0,total,0,mem_read_bandwidth_ch{0\,10,1\,20},MB/s,exact,,,mem_read_bandwidth)
	shows 'Reads from memory on socket 0: 30 MB/s (mean over 1 s)'
	never_says 'largest part'
	reports <(counts hits 1 1 1 1 1 1 1 1 1 91)
	shows 'hits on socket 0 peaked at 91/s'
	reports <(log 1.0,total,,hits,,,missing)
	shows 'Nothing was counted'
}

test_the_busiest_socket() {
	reports <(mem_log 3 0 600 500 700 10)
	says '^ *Socket 0 had the most memory traffic: 1,101 MB/s'
	says 'That is 600.* read and 500.* written. Next is socket 1, with 700.* read and 10.* written'
}

test_a_heading_passes_over_trivia() {
	local time records=()

	for time in {1..10}; do
		records+=("$time.0,interval,,"{cpu-migrations\,$((time == 4 ? 2 : 0)),cycles\,500000}",,exact")
	done
	reports <(log "${records[@]}" 10.0,total,,{cpu-migrations\,2,cycles\,5000000},,exact)
	shows 'cycles: 5,000,000'
	never_says peaked
}

test_a_heading_says_what_is_a_mean() {
	reports <(log 1.0,total,,faults,5000,,exact,,,,10,20)
	shows 'faults: 5,000 (mean of 10 runs)'
}

test_unaccounted_is_explained() {
	reports <(printf '%s\n' {1,total}' '{'7 db 5000000','0 unaccounted 9000000'} | top_log)
	shows 'More reads from DRAM are unaccounted than any process made: ~9 MB'
	says 'Next is pid:7 \(db\), with 5 MB. Unaccounted is what the sockets read and no process did'
}

test_a_pid_that_is_used_again() {
	reports <(printf '%s\n' '1 7 first 900' {1,2,3}' 8 steady 100' '3 7 second 1' 'total 7 second 1' \
		'total 8 steady 300' | top_log)
	shows 'pid:7 (first) read the most from DRAM: ~900 B'
}

# It is all but idle, and stalled while it runs.
test_an_idle_cgroup_does_not_lead() {
	reports <(echo "$HEADER,denominator"; printf '1.0,total,,td_%s,%%,exact,1,cgroup:%s,,,,,,,,,%s\n' \
		retiring_share,5 idle 100 be_bound_share,95 idle 100 \
		retiring_share,40 db 900000 be_bound_share,60 db 900000)
	shows 'The largest part of cgroup:db is back-end bound: 60.0% of the issue slots'
}

test_a_ratio_without_a_total() {
	reports <(echo "$HEADER,kind,numerator,denominator"
		printf '%s.0,interval,,mine,%s,,exact,1,,,,,,,,,,ratio,%s\n' 1 1 1,1 2 3 297,99)
	says '^ *mine: ~2\.980'
}

# The records between 3 s and 60 s have been removed, or else the interval was that long.
test_a_pause_is_no_dip() {
	log {1,2,3,60,61}.0,interval,,hits,100,,exact >paused
	exits 0 nhm-uncore report paused
	says '"states":"eee--e","values":\[100,100,100,null,null,100\]'
	log {1,2,3}.0,interval,,hits,100,,exact 60.0,interval,,hits,5700,,exact 60.0,total,,hits,6000,,exact >paused
	exits 0 nhm-uncore report paused
	says '"states":"eee-e","values":\[100,100,100,null,100\]'

	# One of very many is lost; the one before the last is; one came late; one was twice as long.
	# shellcheck disable=SC2046
	exits 0 nhm-uncore report <(counts hits $(yes 100 | head -2000) | grep -v ^1000)
	says '"states":"e{999}--e{999}"'
	exits 0 nhm-uncore report <(log {1,2,3}.0,interval,,hits,100,,exact 4.3,interval,,hits,30,,exact 4.3,total,,hits,430,,exact)
	says '"states":"eee--"'
	exits 0 nhm-uncore report <(log {1.0,2.0}",interval,,hits,100,,exact" 3.6,interval,,hits,160,,exact \
		4.0,interval,,hits,40,,exact {5.0,6.0}",interval,,hits,100,,exact")
	says '"values":\[100,100,100,100,100,100\]'
	exits 0 nhm-uncore report <(log {1,2}.0,interval,,hits,100,,exact 4.0,interval,,hits,200,,exact \
		5.0,interval,,hits,100,,exact 5.0,total,,hits,500,,exact)
	says '"states":"eeee","values":\[100,100,100,100\]'
}

test_many_places() {
	local cpu records=()

	for cpu in {1..40}; do
		records+=({1,2}".0,interval,,hits,$cpu,,exact,,cpu:$cpu")
	done
	exits 0 nhm-uncore report <(log "${records[@]}")
	says 'room for 8 of the 40 series'
	check_eq "$(grep -oP '"name":"cpu:\K\d+' <<<"$said" | sort | xargs)" "$(echo {33..40})"
	check_eq "$(grep -c '<th scope="row">cpu:' <<<"$said")" 40
}

test_output() {
	memory_log >log
	echo old >page.html
	exits 1 nhm-uncore report /dev/null -o page.html
	check_eq "$(<page.html)" old
	exits 2 nhm-uncore report log -o ./log
	exits 1 nhm-uncore report log -o absent/page.html
	exits 1 nhm-uncore report log -o /dev/full
	says 'No space left'
	chmod 600 page.html
	nhm-uncore report -o page.html <log
	check_eq "$(stat -c %a page.html)" 600
	check_eq "$(tail -1 page.html)" '</html>'
}

# For the readings in pages.js.
make_pages_to_read() {
	local -A stalled=([web]=10 [api]=10 [db]=75)
	local name time pid records=()

	printf '%s\n' '1 190 sh 0' '2 190 postgres 1440000000' 'total 190 postgres 1440000000' \
		{2,total}' 200 cron 5000' | top_log | nhm-uncore report -o exec.html
	printf '%s\n' {1,2}' 176 backup 1000000000' '1 142 nightly.sh 0' '3 142 nightly.sh 500000000' \
		'total 142 nightly.sh 2500000000' | top_log | nhm-uncore report -o exit.html
	counts hits 100 100 100 100 100 100 100 100 100 100 100 100 | grep -vE '^(3|8|9)\.' |
		nhm-uncore report -o removed.html
	for name in web api db; do
		records+=("1.0,total,,td_"{retiring_share\,$((80 - stalled[$name])),bad_spec_share\,5,fe_bound_share\,15,be_bound_share\,${stalled[$name]}}",%,exact,,cgroup:$name")
	done
	log "${records[@]}" | nhm-uncore report -o cgroups.html
	log 1.0,total,,tma_{frontend_bound\,10,backend_bound\,60,retiring\,20,bad_speculation\,10},%,partial \
		1.0,total,,tma_fetch_{latency\,5.8,bandwidth\,4.2},%,partial,,,tma_frontend_bound \
		1.0,total,,tma_{core_bound\,10,memory_bound\,50},%,partial,,,tma_backend_bound \
		1.0,total,,tma_{dram_bound\,45\,%\,partial,pmm_bound\,\,%\,missing},,,tma_memory_bound \
		1.0,total,,tma_serializing_operation,1,%,partial,,,tma_core_bound | nhm-uncore report -o imported.html
	mem_log 3600 8 8000 2000 500 100 | nhm-uncore report -o hour.html
	mem_log 60 0 1000 100 300 9000 | nhm-uncore report -o writes.html
	for time in {1..60} total; do
		echo "$time 0 unaccounted $((${time/total/0} ? 2000000 : 120000000))"
		for pid in {101..130}; do
			echo "$time $pid worker_$pid $(((pid * 7 % 30 + 1) * (${time/total/0} ? 1 : 60)))000000"
		done
	done | top_log | nhm-uncore report -o thirty.html
	awk 'BEGIN { for (t = 1; t <= 900; t++) for (i = 0; i < 16; i++) print t, t * 16 + i, "cc1", t == 500 && !i ? 9e8 : 1e6 + t }' |
		top_log | nhm-uncore report -o build.html
	log 1.0,total,,p10_cycles_part,2,cycles/instruction,exact \
		1.0,total,,p10_{dispatch_part\,1.5,issue_part\,0.5},cycles/instruction,exact,,,p10_cycles_part |
		nhm-uncore report -o power.html
	printf '%s\n' {1,2,total}' '{'1 שלום 5000000','2 مرحبا 4000000'} | top_log | nhm-uncore report -o hebrew.html
	log {1.0\,interval,2.0\,interval,2.0\,total},,שלום,12345,,exact | nhm-uncore report -o hebrew_event.html
}

test_in_a_browser() {
	local name='</script><img src=x onerror=alert(1)><!--&amp;'

	slow browser
	memory_log | nhm-uncore report -o memory.html
	topdown_log | nhm-uncore report -o topdown.html
	log {1.0\,interval,2.0\,interval,2.0\,total}",,$name,1,$name,exact,,cgroup:$name" \
		"2.0,total,,part,1,$name,exact,,cgroup:$name,$name" |
		sed "s|db1|${name/&/\\&}|" | nhm-uncore report -o names.html
	counts hits 5 | nhm-uncore report -o single.html
	make_pages_to_read 2>/dev/null
	ODD_NAME=$name in_browser all
}

run_tests "$@"
