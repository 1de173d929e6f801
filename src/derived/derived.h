/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module sees of the derived and derived_socket PMUs. */
#ifndef DERIVED_H
#define DERIVED_H

/* @uncore_type: the perf type of the nhm_uncore PMU, or -1 if there is none. */
int derived_init(int uncore_type);
void derived_exit(void);

#endif /* DERIVED_H */
