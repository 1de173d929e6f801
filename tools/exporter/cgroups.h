/* SPDX-License-Identifier: GPL-2.0 */
/* The series of each cgroup that matches, from the accounts that top uses too. */
#ifndef NHM_EXPORTER_CGROUPS_H
#define NHM_EXPORTER_CGROUPS_H

#include "exporter/matches.h"
#include "exporter/source.h"
#include "lib/account/tracker.h"

struct cgroups {
	struct source source;		/* first, for its operations */
	struct sources sources;
	struct tracker tracker;
	int turns_fd;
	struct column *columns;
	struct matches matches;
	struct namer namer;
};

void cgroups_init(struct cgroups *cgroups, const struct settings *settings);
void free_cgroups(struct cgroups *cgroups);

/* Empties the CPUs' buffers. */
void cgroups_drain(struct cgroups *cgroups);

/* After each interval: brings the names of pods, containers and units up to date. */
void cgroups_name(struct cgroups *cgroups);

#endif /* NHM_EXPORTER_CGROUPS_H */
