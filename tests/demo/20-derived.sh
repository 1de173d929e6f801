#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source=tests/demo/show.bash
. /tests/demo/show.bash

heading 'Memory traffic of each socket, as one event'
show 'perf stat -a --per-socket -e derived_socket/mem_read_bytes/,derived_socket/mem_write_bytes/ sleep 1'

heading 'TopDown for a command'
show "perf stat -e derived/td_slots/,derived/td_retiring/,derived/td_bad_spec/,derived/td_fe_bound/,derived/td_be_bound/ sh -c 'seq 100000 >/dev/null'"

heading 'A metric defined on the spot, over real page faults'
show "echo 'faulted_bytes 1 Bytes 4096:1:2' >/sys/bus/event_source/devices/derived/define"
show 'perf stat -e page-faults,derived/faulted_bytes/ dd if=/dev/zero of=/dev/null bs=1M count=1 status=none'
