/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NHM_UNREGISTER_H
#define NHM_UNREGISTER_H

struct pmu;

void nhm_pmu_unregister(struct pmu *pmu);

#endif /* NHM_UNREGISTER_H */
