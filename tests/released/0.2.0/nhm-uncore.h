/* SPDX-License-Identifier: GPL-2.0 */
/* Counts perf events and metrics in named regions of a program. See libnhm-uncore(3). */
#ifndef NHM_UNCORE_H
#define NHM_UNCORE_H

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define NHM_MAX_REGIONS		1024
#define NHM_MAX_REGION_NAME	255

struct nhm_session;
struct nhm_region;
struct nhm_values;

/* A function that fails returns NULL or one of these. */
enum nhm_error {
	NHM_OK,
	NHM_ERROR_USAGE,	/* a bad argument, or calls in the wrong order */
	NHM_ERROR_UNKNOWN,	/* no such event, metric or group on this machine */
	NHM_ERROR_INPUT,	/* a mistake in a list or in a metric file */
	NHM_ERROR_REFUSED,	/* the kernel will not count it, or not for this user */
	NHM_ERROR_MEMORY,
	NHM_ERROR_FORKED,	/* the session is the parent process's */
	NHM_ERROR_WRITE
};

enum nhm_quality {
	NHM_MISSING,		/* not counted, or a division by zero */
	NHM_PARTIAL,		/* counted for part of the time */
	NHM_ESTIMATE,		/* counted in full, but by an approximate formula */
	NHM_EXACT
};

/* Only the library makes these, so that later versions can add members at the end. */
struct nhm_value {
	const char *name;
	const char *unit;	/* empty if there is none */
	double value;		/* NaN if it is missing */
	double counted;		/* the share of the time, from 0 to 1 */
	enum nhm_quality quality;
	int socket;		/* -1 for what the threads have counted */
};

/* The arguments of "nhm-uncore stat" -e, -M and --metric-file, or NULL. Attaches this thread. */
struct nhm_session *nhm_open(const char *events, const char *metrics, const char *metric_file);

/* Frees it and its regions. No other thread may still be using them. */
void nhm_close(struct nhm_session *session);

/* What has been left out of the measurement and why, a line each. Usually empty. */
const char *nhm_warnings(const struct nhm_session *session);

/* Opens the counters of this thread, until it exits. Further calls do nothing. */
int nhm_attach(struct nhm_session *session);

/* The region of that name, which the first call creates. Any attached thread may use it. */
struct nhm_region *nhm_region_get(struct nhm_session *session, const char *name);

/* Regions may nest, overlap and recurse. Neither function allocates memory. */
int nhm_begin(struct nhm_region *region);
int nhm_end(struct nhm_region *region);

/* The totals of the passes that have ended so far, over all threads. They outlast the session. */
struct nhm_values *nhm_read(struct nhm_region *region);

/* NULL after the last one. */
const struct nhm_value *nhm_values_at(const struct nhm_values *values, size_t index);
unsigned long long nhm_values_passes(const struct nhm_values *values);
void nhm_values_free(struct nhm_values *values);

/* Writes every region's totals as "table", "csv", "json" or "prometheus", and flushes @out. */
int nhm_write(struct nhm_session *session, FILE *out, const char *format);

/* This thread's last failure. The message lasts until its next. */
int nhm_error_code(void);
const char *nhm_error_message(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* NHM_UNCORE_H */
