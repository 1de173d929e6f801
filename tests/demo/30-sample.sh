#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source=tests/demo/show.bash
. /tests/demo/show.bash

report="perf report --stdio -q -F overhead,sample,cpu,sym --percent-limit 2"

heading 'Sampling on L3 misses: one CPU of each socket is interrupted'
show 'perf record -q -a -o perf.data -e nhm_uncore/l3_miss_any/ -c 100000 pinned_loops 400'
show "$report -i perf.data"

heading 'Snapshots: every CPU is sampled at one tick of the uncore clock'
show 'perf record -q -a -o perf.data -e nhm_snapshot/tick/ -c 4000000 pinned_loops 400'
show "$report -i perf.data"
