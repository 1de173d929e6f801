/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out afterwards since when a socket has been offline. */
#ifndef NHM_PRESENCE_H
#define NHM_PRESENCE_H

#include "lib/machine/assumptions.h"
#include "lib/plan/target.h"

/* A zeroed one watches nothing. */
struct presence {
	struct dummy *dummy;	/* by CPU */
	size_t nr;
};

/* Starts afresh on those of @cpus that are online. */
void presence_watch(struct presence *presence, struct target *target, const struct ids *cpus);

/* Whether each CPU of @socket is offline or among @changes; if so, when the last one left. */
bool presence_socket_left(const struct presence *presence, const struct assumptions *assumptions,
			  const struct machine_changes *changes, int socket, uint64_t *left_ns);

void free_presence(struct presence *presence);

#endif /* NHM_PRESENCE_H */
