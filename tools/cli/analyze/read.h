/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a log, whichever program wrote it. */
#ifndef NHM_READ_H
#define NHM_READ_H

#include "lib/record/log.h"

/* From the file @path, or standard input for "-". @log is to be freed either way. Returns 0 or -1. */
int log_read(struct log *log, const char *path, struct problem *problem);
int log_read_stream(struct log *log, FILE *in, const char *name, struct problem *problem);

#endif /* NHM_READ_H */
