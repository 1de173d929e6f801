/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The most that each socket's memory can carry: as "mem --measure-peak" has found it on this
 * machine, or as the user gives it. metrics/memory.ini makes mem_peak_share of it.
 */
#ifndef NHM_PEAK_H
#define NHM_PEAK_H

#include "lib/machine/machine.h"

#define PEAK_FOLDER	"/var/lib/nhm-uncore"
#define PEAK_FILE	PEAK_FOLDER "/peak"

/* In MB/s, as all rates here. */
#define MAX_PEAK	1e8

enum peak_source {
	PEAK_NONE,
	PEAK_UNREADABLE,	/* PEAK_FILE is there, but closed or damaged */
	PEAK_OTHER_MACHINE,	/* it was measured with other CPUs or another amount of memory */
	PEAK_MEASURED,
	PEAK_GIVEN,
};

struct peak {
	int socket;
	double reads;
	double mix;		/* reads and writes together, where they are as many */
};

/* Makes @text each socket's peak, in place of a measured one. False if it is no such rate. */
bool peak_give(struct machine *machine, const char *text);

/* For a socket of -1, any one's. Where there is no peak, the rates are NaN. */
enum peak_source peak_find(struct machine *machine, int socket, struct peak *peak);

/* A sentence that says why there is no peak and how to get one; NULL if there is one. */
const char *peak_advice(struct machine *machine);

/* Replaces PEAK_FILE. Returns 0 or a negative errno. */
int peak_keep(struct machine *machine, const struct peak *peaks, size_t nr);

#endif /* NHM_PEAK_H */
