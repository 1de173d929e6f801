/* SPDX-License-Identifier: GPL-2.0 */
/* The names of PMUs, which the core leaves to sysfs: to keep unique, and to look up. */
#ifndef NHM_PERF_NAMES_H
#define NHM_PERF_NAMES_H

#include <linux/device.h>
#include <linux/module.h>

#include "compat.h"

/* The core's bus is not exported, but the device of any @registered PMU leads to it. */
static inline bool nhm_perf_name_is_taken(const struct pmu *registered, const char *name)
{
	struct device *dev = bus_find_device_by_name(registered->dev->bus, NULL, name);

	put_device(dev);
	return dev;
}

static inline int nhm_perf_device_has_type(struct device *dev, const void *type)
{
	const struct pmu *pmu = dev_get_drvdata(dev);

	return pmu && pmu->type == *(const u32 *)type;
}

/*
 * Finds a PMU without opening an event on it, or returns NULL. The caller has to put its
 * module. A PMU that is unregistered in the microseconds of the search could be freed
 * under it, which the core gives no module a way to prevent.
 */
static inline struct pmu *nhm_perf_get_pmu(const struct pmu *registered, u32 type)
{
	struct device *dev = bus_find_device(registered->dev->bus, NULL, &type,
					     nhm_perf_device_has_type);
	struct pmu *pmu = dev ? dev_get_drvdata(dev) : NULL;

	if (pmu && !try_module_get(pmu->module))
		pmu = NULL;
	put_device(dev);
	return pmu;
}

#endif /* NHM_PERF_NAMES_H */
