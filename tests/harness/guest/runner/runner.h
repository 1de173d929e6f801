/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RUNNER_H
#define RUNNER_H

#include "test.h"

/* reset.c */
void machine_remember(void);
void machine_kill_strays(void);
void machine_restore(void);

/* kernel_log.c */
void log_open(bool from_boot);
char *log_take(void);
char *log_complaint(const char *log);

#endif
