/* SPDX-License-Identifier: GPL-2.0 */
/* All series as one page of Prometheus' text format. */
#ifndef NHM_EXPORTER_PAGE_H
#define NHM_EXPORTER_PAGE_H

#include "exporter/cgroups.h"
#include "exporter/sockets.h"

struct page {
	const struct sockets *sockets;
	const struct cgroups *cgroups;
};

/* As replace_file(). */
int page_write(const struct page *page, const char *path);

#endif /* NHM_EXPORTER_PAGE_H */
