/* SPDX-License-Identifier: GPL-2.0 */
/* Groups that compete for the counters of one PMU, with each other and with other programs. */
#ifndef NHM_MULTIPLEX_H
#define NHM_MULTIPLEX_H

#include "lib/plan/plan.h"

/* Sets the groups' turns, and pins those that need it. @may_turn if the caller will give turns. */
void multiplex_prepare(struct plan *plan, const struct target *target, bool may_turn);

/* The caller counts @other at the same time, so that is no other program's doing. */
void multiplex_beside(struct plan *plan, const struct plan *other);

/* Why @group has had to wait for counters, for the user. */
const char *multiplex_reason(const struct plan *plan, const struct group *group);

#define GUESTS_LEFT_OUT	"Core events leave out guests: with KVM's mediated PMU, those own the counters."
bool plan_leaves_out_guests(const struct plan *plan);

#endif /* NHM_MULTIPLEX_H */
