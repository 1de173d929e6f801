/* SPDX-License-Identifier: GPL-2.0 */
/*
 * nhm-uncore-exporter is two processes that share one file. "collect" has the rights to count and
 * no network; "serve" has the network and no rights.
 */
#ifndef NHM_EXPORTER_H
#define NHM_EXPORTER_H

#include "lib/util/collector.h"
#include "lib/util/util.h"

#define PAGE_PATH	COLLECTOR_DIR "/metrics.prom"

/* The collector rewrites the page this often even if nothing changed. An older one is not served. */
#define REFRESH_SECONDS	5
#define STALE_SECONDS	30

/* The first line of the page. Unlike the file's time, that clock cannot be set. */
#define PAGE_STAMP	"# Written at %llu s of CLOCK_MONOTONIC."

/* Lists for stat's -e and -M. With neither, those defaults that the machine can count. */
struct choice {
	const char *events, *metrics;
};

/* A text that was not given, or was given empty, is NULL. */
struct settings {
	const char *listen, *textfile, *metric_file, *cgroups, *peak;
	struct choice of_sockets, of_cgroups;
	uint64_t interval_ms;
};

/* Both run until a signal ends them, and return an exit status. */
int collect(const struct settings *settings);
int serve(const struct settings *settings);

#endif /* NHM_EXPORTER_H */
