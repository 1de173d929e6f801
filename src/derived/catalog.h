/* SPDX-License-Identifier: GPL-2.0 */
/* The names that one of our PMUs offers: built in, or defined by root. */
#ifndef DERIVED_CATALOG_H
#define DERIVED_CATALOG_H

#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/xarray.h>

#include "perf_core/socket_pmu.h"
#include "formula.h"

enum derived_origin {
	DERIVED_OPERAND,	/* op_*: a name for another PMU's event */
	DERIVED_BUILTIN,
	DERIVED_DEFINED,
	DERIVED_SHIPPED,	/* gives way to any other definition of its name */
	DERIVED_NR_ORIGINS
};

struct derived_pmu {
	struct pmu pmu;
	enum derived_kind kind;
	struct nhm_socket_pmu *events;	/* for DERIVED_SOCKET */

	struct mutex lock;		/* for the rest; nothing is opened under it */
	struct list_head entries;
	struct xarray formulas;		/* by metric number */
	u32 last_number[2];		/* without and with DERIVED_CONFIG_SHIPPED; never reused */
	unsigned int nr_entries[DERIVED_NR_ORIGINS];
};

extern struct derived_pmu derived_cpu_pmu, derived_socket_pmu;
extern struct device_attribute derived_format_signed;

/* Both start empty, and have to be among the PMU's attr_groups. */
extern const struct attribute_group derived_events_group, derived_formulas_group;

int derived_catalog_register(struct derived_pmu *pmu, const char *name);
void derived_catalog_unregister(struct derived_pmu *pmu);
int derived_catalog_add_builtin(struct derived_pmu *pmu, const struct derived_label *label,
				u32 number, const struct derived_formula *formula,
				const struct derived_formula *smt_formula);
int derived_catalog_add_operand(struct derived_pmu *pmu, const char *name, u32 type, u64 config);
int derived_catalog_define(struct derived_pmu *pmu, const struct derived_label *label,
			   const struct derived_formula *formula, enum derived_origin origin);
int derived_catalog_undefine(struct derived_pmu *pmu, const char *name);
struct derived_formula *derived_catalog_lookup(struct derived_pmu *pmu, u32 number);
bool derived_catalog_is_stale(struct derived_pmu *pmu, const struct derived_formula *formula);

/* define.c: the files `define`, `define_shipped` and `undefine` */
extern const struct attribute_group derived_define_group;

#endif /* DERIVED_CATALOG_H */
