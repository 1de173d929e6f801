/* SPDX-License-Identifier: GPL-2.0 */
/* Selecting from a tree of metrics: the parts of one, their thresholds, and what to sample. */
#ifndef NHM_PARTS_H
#define NHM_PARTS_H

#include "lib/plan/selection.h"

/* The members of @group that this @type of core has, as optional items. */
void select_group_on_pmu(struct selection *selection, struct pmu *type, const char *group);

/* Whether @part names @parent, and is not for another type of core. */
bool may_be_part_of(const struct metric *part, const struct metric *parent);

/*
 * The metrics that have @parent as theirs and that this machine has the events for, as optional
 * items on @parent's type of core. Returns 0 or -1.
 */
int select_parts(struct selection *selection, const struct metric *parent, struct problem *problem);

/* Has the records of @item flagged by its metric's threshold, if it has one. Returns 0 or -1. */
int select_threshold(struct selection *selection, struct item *item, struct problem *problem);

#define OWN_THRESHOLDS	"The thresholds for %s are this project's, not the vendor's."

/* Whether the vendor gives the shipped thresholds for @type of core, which may be NULL. */
bool has_vendor_thresholds(struct selection *selection, struct pmu *type);

/*
 * The count whose samples show where @part happens, as the item @name. That is its key "sample",
 * or else what its formula divides. If that is a metric, that metric's "sample" comes first.
 * Returns 0, -ENOENT if there is none or this machine lacks it, or -1.
 */
int select_sample(struct selection *selection, const struct metric *part, const char *name,
		  struct problem *problem);

#endif /* NHM_PARTS_H */
