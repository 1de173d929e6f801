#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck source=tests/demo/show.bash
. /tests/demo/show.bash
# shellcheck source=tests/lib/rates.sh
. /tests/lib/rates.sh

emu reset
use_phases

heading 'Three functions take turns every 200 us: what does each one do with the core?'
show 'nhm-uncore profile --rows 3 -- phases 3000'

heading 'From "it is slow" to the function, in one run'
show 'nhm-uncore why -- phases 2500'
