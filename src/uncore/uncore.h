/* SPDX-License-Identifier: GPL-2.0 */
/* All that the rest of the module may know about the uncore. */
#ifndef NHM_UNCORE_H
#define NHM_UNCORE_H

const char *nhm_uncore_why_absent(void);
int nhm_uncore_init(void);
void nhm_uncore_exit(void);
int nhm_uncore_pmu_type(void);

#endif /* NHM_UNCORE_H */
