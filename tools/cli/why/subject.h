/* SPDX-License-Identifier: GPL-2.0 */
/* What 'why' measures, found anew for each window. */
#ifndef NHM_WHY_SUBJECT_H
#define NHM_WHY_SUBJECT_H

#include "cli/measure.h"

struct subject {
	const struct job *job;
	pid_t command;		/* once it runs; else 0 */
	bool started;		/* the tasks that the user has named were there, and may have ended */
};

/* A target for one session to own. */
struct target subject_target(const struct subject *subject);

/*
 * Just before such a @target is attached to, as processes come and go: sets its tasks to those that
 * live now. A command's are its process and all that descend from it. Returns 0 or -1.
 */
int subject_find_tasks(const struct subject *subject, struct target *target, struct problem *problem);

/* Reads the shipped metric files and the user's. Returns 0 or -1. */
int subject_select_files(const struct subject *subject, struct selection *selection,
			 struct problem *problem);

#endif /* NHM_WHY_SUBJECT_H */
