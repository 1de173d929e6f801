/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a profile's events on all of its target. */
#ifndef NHM_FOLLOW_H
#define NHM_FOLLOW_H

#include "lib/sample/profile.h"

/* As profile_open(), once the buffers are open. */
int follow_target(struct profile *profile, pid_t command, struct problem *problem);

/* Whether some task may have inherited its events, and so cannot be given another period. */
bool follows_by_inheritance(const struct profile *profile);

/* Replaces the running samplers by ones with the present periods, if no thread is lost that way. */
bool follow_anew(struct profile *profile);

void follow_nothing(struct profile *profile);

#endif /* NHM_FOLLOW_H */
