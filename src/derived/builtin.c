// SPDX-License-Identifier: GPL-2.0
/* Enters this CPU's tables of built-in metrics into the catalogs. */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "arch.h"
#include "builtin.h"
#include "catalog.h"

static const struct derived_alias generic_aliases[] = {
	{ "cycles",		PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions",	PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{}
};

static int add_aliases(const struct derived_alias *alias)
{
	int err = 0;

	for (; !err && alias && alias->name; alias++)
		err = derived_catalog_add_operand(&derived_cpu_pmu, alias->name, alias->type,
						  alias->config);
	return err;
}

static struct derived_formula *to_formula(const struct derived_builtin_term *terms, u32 type,
					  enum derived_smt smt)
{
	struct derived_formula *formula = derived_formula_alloc(DERIVED_BUILTIN_TERMS);
	unsigned int i;

	if (!formula)
		return NULL;
	for (i = 0; i < DERIVED_BUILTIN_TERMS && terms[i].coefficient; i++) {
		formula->terms[i].coefficient = terms[i].coefficient;
		formula->terms[i].per_core = terms[i].per_core;
		formula->terms[i].encoding.type = type;
		formula->terms[i].encoding.config[0] = terms[i].config;
	}
	formula->nr_terms = i;
	formula->smt = smt;
	return formula;
}

static int add_metric(struct derived_pmu *pmu, const struct derived_builtin *metric, u32 type)
{
	bool sensitive = metric->divides_core && cpu_smt_possible();
	bool by_core = sensitive && derived_arch_counts_cores();
	struct derived_formula *plain, *smt;
	struct derived_label label;
	int err = -ENOMEM;

	plain = to_formula(metric->terms, type, sensitive ? DERIVED_SMT_THREAD : DERIVED_SMT_ANY);
	smt = to_formula(metric->smt_terms->coefficient ? metric->smt_terms : metric->terms, type,
			 DERIVED_SMT_CORE);
	strscpy(label.name, metric->name, sizeof(label.name));
	strscpy(label.scale, metric->scale, sizeof(label.scale));
	strscpy(label.unit, metric->unit, sizeof(label.unit));
	if (plain && smt)
		err = derived_catalog_add_builtin(pmu, &label, metric->number, plain,
						  by_core ? smt : NULL);
	kfree(smt);
	kfree(plain);
	return err;
}

static int add_metrics(struct derived_pmu *pmu, const struct derived_builtin *metric, u32 type)
{
	int err = 0;

	for (; !err && metric && metric->name; metric++)
		err = add_metric(pmu, metric, type);
	return err;
}

int derived_add_builtins(int uncore_type)
{
	const struct derived_tables *tables = derived_arch_tables();
	int err = add_aliases(generic_aliases);

	if (err || !tables)
		return err;
	err = add_aliases(tables->aliases);
	if (!err)
		err = add_metrics(&derived_cpu_pmu, tables->cpu, PERF_TYPE_RAW);
	if (!err && uncore_type >= 0)
		err = add_metrics(&derived_socket_pmu, tables->socket, uncore_type);
	return err;
}
