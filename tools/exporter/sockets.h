/* SPDX-License-Identifier: GPL-2.0 */
/* The series of each socket, from a session like that of "stat -a". */
#ifndef NHM_EXPORTER_SOCKETS_H
#define NHM_EXPORTER_SOCKETS_H

#include "exporter/series.h"
#include "exporter/source.h"
#include "lib/record/saturation.h"

struct sockets {
	struct source source;		/* first, for its operations */
	struct session session;
	double share;			/* of this interval, that the session has */
	struct saturation saturation;
	struct column *columns;
	struct place *place;		/* by socket, after that for NO_SOCKET */
	size_t nr;
};

void sockets_init(struct sockets *sockets, const struct settings *settings);
void free_sockets(struct sockets *sockets);

/* Adds those that belong on the page. */
void sockets_list(const struct sockets *sockets, struct places *places);

#endif /* NHM_EXPORTER_SOCKETS_H */
