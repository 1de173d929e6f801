#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source=tests/demo/show.bash
. /tests/demo/show.bash

p=p${MACHINE#power}
case $MACHINE in
power10) nodes=(exec exec_load_memory remainder) apart=exec_other ;;
*) nodes=(stall stall_lsu empty) apart=stall_other ;;
esac
work='spin 300'

heading 'Loading the module, which makes the nodes of the CPI stack kernel metrics'
show 'nhm-uncore load && dmesg --notime | grep "nhm_uncore: registered"'

heading 'The whole CPI stack of a command'
show "nhm-uncore cpi -- $work"

heading 'Nodes by name, in stock perf'
for node in "${nodes[@]}"; do
	show "perf stat -e derived/${p}_$node/ $work 2>&1 | grep derived/"
done

heading 'A node whose events cannot be counted at once'
show "nhm-uncore list ${p}_$apart"
show "nhm-uncore stat -M ${p}_$apart -- $work"
