#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source=tests/demo/show.bash
. /tests/demo/show.bash

heading 'Counting uncore events on each socket'
show 'modprobe nhm_uncore && dmesg --notime | grep "nhm_uncore: registered"'
show 'perf stat -a --per-socket -e nhm_uncore/qmc_normal_reads_any/,nhm_uncore/clockticks/ sleep 1'
