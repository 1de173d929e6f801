/* SPDX-License-Identifier: GPL-2.0 */
/* Where the command and the exporter's collector meet. */
#ifndef NHM_COLLECTOR_H
#define NHM_COLLECTOR_H

#define COLLECTOR_DIR	"/run/nhm-uncore-collector"

/* A FIFO. From a byte written to it until it is closed, the collector has no event open. */
#define COLLECTOR_PAUSE	COLLECTOR_DIR "/pause"

#endif /* NHM_COLLECTOR_H */
