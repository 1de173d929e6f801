/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counts behind a loop's TopDown shares, as a row of tests/cpus/recordings.tsv. It has four
 * cells with tabs between them:
 *
 *	GenuineIntel-6-97-2 threads=2 type=cpu_core
 *	selftest chase, 0.3.0
 *	0x1a4=1800000000 slots:0x400=1800000000 instructions=2100000
 *	*8.0 2.0 5.0 85.0; memory 80.0
 *
 * An event is its config, after its name if sysfs has one; a generic event is its name alone.
 */
#ifndef NHM_SELFTEST_RECORDING_H
#define NHM_SELFTEST_RECORDING_H

#include "cli/selftest/shares.h"

/* @sum has one for each counter of the session's plan. NULL if one of them is missing. */
char *recording_row(const struct session *session, const struct sum *sum, const struct pmu *type,
		    enum topic loop);

/* What the session's formulas make of the third cell of a row. An event that it lacks is missing. */
struct shares recording_shares(const struct session *session, const char *counts,
			       const struct pmu *type);

/* The fourth cell. */
char *recording_cell(const struct shares *shares);

#endif /* NHM_SELFTEST_RECORDING_H */
