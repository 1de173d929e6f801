// SPDX-License-Identifier: GPL-2.0
/*
 * Metric names, their numbers, and their files under events/ and formulas/.
 *
 * An entry never changes once its files exist, and removing a file waits for
 * its readers, so the show functions take no lock.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/device.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "catalog.h"
#include "topology.h"

/* From a built-in metric's number to that of its formula for whole cores. */
#define SMT_NUMBERS	0x100

/* In order of creation: perf must not find an event without its scale. */
enum { FILE_FORMULA, FILE_SCALE, FILE_UNIT, FILE_PER_PKG, FILE_EVENT, NR_FILES };

struct entry;

struct entry_file {
	struct device_attribute attr;	/* has a name while the file exists */
	struct entry *entry;
	unsigned int line;		/* of a formula, from 0 */
};

struct variant {
	u32 number;
	struct derived_formula *formula;
};

struct entry {
	struct list_head node;
	enum derived_origin origin;
	struct derived_label label;
	struct variant plain, smt;	/* @smt only where SMT changes the formula */
	u32 operand_type;
	u64 operand_config;
	struct entry_file files[NR_FILES];
	unsigned int nr_more;
	struct entry_file more[];	/* formulas/NAME.01 and on */
};

static struct attribute *no_attrs[] = { NULL };

const struct attribute_group derived_events_group = { .name = "events", .attrs = no_attrs };
const struct attribute_group derived_formulas_group = { .name = "formulas", .attrs = no_attrs };

static struct entry *to_entry(struct device_attribute *attr)
{
	return container_of(attr, struct entry_file, attr)->entry;
}

/* SMT comes and goes at run time. A metric's name follows it, but a number keeps its formula. */
static const struct variant *current_variant(const struct entry *entry)
{
	return entry->smt.formula && derived_smt_active() ? &entry->smt : &entry->plain;
}

static ssize_t formula_show(struct device *dev, struct device_attribute *attr, char *page)
{
	struct entry_file *file = container_of(attr, struct entry_file, attr);

	return derived_formula_show(current_variant(file->entry)->formula, &file->entry->label,
				    file->line, page);
}

static ssize_t scale_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", to_entry(attr)->label.scale);
}

static ssize_t unit_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", to_entry(attr)->label.unit);
}

static ssize_t per_pkg_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "1\n");
}

static ssize_t event_show(struct device *dev, struct device_attribute *attr, char *page)
{
	struct entry *entry = to_entry(attr);

	if (entry->origin == DERIVED_OPERAND)
		return sysfs_emit(page, "operand=1,pmu=%u,event=0x%llx\n",
				  entry->operand_type, entry->operand_config);
	return sysfs_emit(page, "metric=0x%x\n", current_variant(entry)->number);
}

static const struct {
	const char *dir, *suffix;
	ssize_t (*show)(struct device *dev, struct device_attribute *attr, char *page);
} file_types[NR_FILES] = {
	[FILE_FORMULA]	= { "formulas",	"",		formula_show },
	[FILE_SCALE]	= { "events",	".scale",	scale_show },
	[FILE_UNIT]	= { "events",	".unit",	unit_show },
	[FILE_PER_PKG]	= { "events",	".per-pkg",	per_pkg_show },
	[FILE_EVENT]	= { "events",	"",		event_show },
};

static struct entry_file *file_of(struct entry *entry, int type, unsigned int line)
{
	return line ? &entry->more[line - 1] : &entry->files[type];
}

static int add_file(struct derived_pmu *pmu, struct entry *entry, int type, unsigned int line)
{
	struct entry_file *file = file_of(entry, type, line);
	struct device_attribute *attr = &file->attr;
	int err;

	if (type != FILE_EVENT && entry->origin == DERIVED_OPERAND)
		return 0;
	/* perf fails to read a .per-pkg event where CPUs have no die id, as on Arm and POWER. */
	if (type == FILE_PER_PKG && (pmu->kind != DERIVED_SOCKET || topology_die_id(0) < 0))
		return 0;

	file->entry = entry;
	file->line = line;
	sysfs_attr_init(&attr->attr);
	attr->show = file_types[type].show;
	attr->attr.mode = 0444;
	if (line)
		attr->attr.name = kasprintf(GFP_KERNEL, "%s.%02u", entry->label.name, line);
	else
		attr->attr.name = kasprintf(GFP_KERNEL, "%s%s", entry->label.name,
					    file_types[type].suffix);
	if (!attr->attr.name)
		return -ENOMEM;

	err = sysfs_add_file_to_group(&pmu->pmu.dev->kobj, &attr->attr, file_types[type].dir);
	if (err) {
		kfree(attr->attr.name);
		attr->attr.name = NULL;
	}
	return err;
}

static void remove_file(struct derived_pmu *pmu, struct entry *entry, int type, unsigned int line)
{
	struct attribute *attr = &file_of(entry, type, line)->attr.attr;

	if (attr->name)
		sysfs_remove_file_from_group(&pmu->pmu.dev->kobj, attr, file_types[type].dir);
	kfree(attr->name);
}

static int add_variant(struct derived_pmu *pmu, struct variant *variant,
		       const struct derived_formula *formula, enum derived_origin origin)
{
	bool shipped = origin == DERIVED_SHIPPED;

	if (!formula)
		return 0;
	if (pmu->last_number[shipped] == DERIVED_CONFIG_DEFINED - 1)
		return derived_refuse(-ENOSPC, "no metric number is left");

	variant->formula = derived_formula_dup(formula);
	if (!variant->formula)
		return -ENOMEM;
	if (variant->number)
		pmu->last_number[shipped] = max(pmu->last_number[shipped], variant->number);
	else
		variant->number = ++pmu->last_number[shipped] |
				  (shipped ? DERIVED_CONFIG_SHIPPED : 0) |
				  (origin == DERIVED_DEFINED ? DERIVED_CONFIG_DEFINED : 0);
	return xa_insert(&pmu->formulas, variant->number, variant->formula, GFP_KERNEL);
}

static void remove_variant(struct derived_pmu *pmu, struct variant *variant)
{
	if (variant->formula)
		xa_erase(&pmu->formulas, variant->number);
	kfree(variant->formula);
}

/* Also undoes an add_entry() that stopped half way. */
static void remove_entry(struct derived_pmu *pmu, struct entry *entry)
{
	unsigned int line;
	int type;

	for (type = NR_FILES - 1; type >= 0; type--)
		remove_file(pmu, entry, type, 0);
	for (line = 1; line <= entry->nr_more; line++)
		remove_file(pmu, entry, FILE_FORMULA, line);
	remove_variant(pmu, &entry->plain);
	remove_variant(pmu, &entry->smt);
	pmu->nr_entries[entry->origin]--;
	list_del(&entry->node);
	kfree(entry);
}

static struct entry *find_entry(struct derived_pmu *pmu, const char *name)
{
	struct entry *entry;

	list_for_each_entry(entry, &pmu->entries, node)
		if (!strcmp(entry->label.name, name))
			return entry;
	return NULL;
}

static int check_room(struct derived_pmu *pmu, const struct entry *entry, const struct entry *old)
{
	unsigned int nr = pmu->nr_entries[entry->origin];

	if (old && old->origin != DERIVED_SHIPPED)
		return derived_refuse(-EEXIST, "%s is already defined", entry->label.name);
	if (entry->origin == DERIVED_DEFINED && nr == DERIVED_MAX_METRICS)
		return derived_refuse(-ENOSPC, "%d metrics are defined", DERIVED_MAX_METRICS);
	if (entry->origin == DERIVED_SHIPPED && !old && nr == DERIVED_MAX_SHIPPED)
		return derived_refuse(-ENOSPC, "%d metrics are shipped", DERIVED_MAX_SHIPPED);
	return 0;
}

/* Consumes @entry, and copies the formulas. */
static int add_entry(struct derived_pmu *pmu, struct entry *entry,
		     const struct derived_formula *formula,
		     const struct derived_formula *smt_formula)
{
	struct entry *old;
	unsigned int line;
	int type, err;

	if (!entry)
		return -ENOMEM;

	mutex_lock(&pmu->lock);
	old = find_entry(pmu, entry->label.name);
	err = check_room(pmu, entry, old);
	if (!err)
		err = add_variant(pmu, &entry->plain, formula, entry->origin);
	if (!err)
		err = add_variant(pmu, &entry->smt, smt_formula, entry->origin);
	if (!err && old)
		remove_entry(pmu, old);
	for (line = entry->nr_more; !err && line; line--)
		err = add_file(pmu, entry, FILE_FORMULA, line);
	for (type = 0; !err && type < NR_FILES; type++)
		err = add_file(pmu, entry, type, 0);

	list_add_tail(&entry->node, &pmu->entries);
	pmu->nr_entries[entry->origin]++;
	if (err)
		remove_entry(pmu, entry);
	mutex_unlock(&pmu->lock);
	return err;
}

static struct entry *alloc_entry(enum derived_origin origin, const struct derived_label *label,
				 const struct derived_formula *formula)
{
	unsigned int nr_more = formula ? derived_formula_lines(formula) - 1 : 0;
	struct entry *entry = kzalloc(struct_size(entry, more, nr_more), GFP_KERNEL);

	if (entry) {
		entry->nr_more = nr_more;
		entry->origin = origin;
		entry->label = *label;
	}
	return entry;
}

int derived_catalog_add_builtin(struct derived_pmu *pmu, const struct derived_label *label,
				u32 number, const struct derived_formula *formula,
				const struct derived_formula *smt_formula)
{
	struct entry *entry = alloc_entry(DERIVED_BUILTIN, label, formula);

	if (entry) {
		entry->plain.number = number;
		entry->smt.number = smt_formula ? number + SMT_NUMBERS : 0;
	}
	return add_entry(pmu, entry, formula, smt_formula);
}

int derived_catalog_add_operand(struct derived_pmu *pmu, const char *name, u32 type, u64 config)
{
	struct derived_label label = {};
	struct entry *entry;

	snprintf(label.name, sizeof(label.name), "op_%s", name);
	entry = alloc_entry(DERIVED_OPERAND, &label, NULL);
	if (entry) {
		entry->operand_type = type;
		entry->operand_config = config;
	}
	return add_entry(pmu, entry, NULL, NULL);
}

int derived_catalog_define(struct derived_pmu *pmu, const struct derived_label *label,
			   const struct derived_formula *formula, enum derived_origin origin)
{
	return add_entry(pmu, alloc_entry(origin, label, formula), formula, NULL);
}

int derived_catalog_undefine(struct derived_pmu *pmu, const char *name)
{
	struct entry *entry;
	int err = 0;

	mutex_lock(&pmu->lock);
	entry = find_entry(pmu, name);
	if (!entry)
		err = derived_refuse(-ENOENT, "%s is not defined", name);
	else if (entry->origin != DERIVED_DEFINED && entry->origin != DERIVED_SHIPPED)
		err = derived_refuse(-EPERM, "%s is built in", name);
	else
		remove_entry(pmu, entry);
	mutex_unlock(&pmu->lock);
	return err;
}

/* Returns a copy for the caller to free, which no undefine can touch. */
struct derived_formula *derived_catalog_lookup(struct derived_pmu *pmu, u32 number)
{
	struct derived_formula *formula;

	mutex_lock(&pmu->lock);
	formula = xa_load(&pmu->formulas, number);
	if (formula)
		formula = derived_formula_dup(formula) ?: ERR_PTR(-ENOMEM);
	else
		formula = ERR_PTR(derived_refuse(-ENOENT, "no metric has number %u", number));
	mutex_unlock(&pmu->lock);
	return formula;
}

struct pmu_count {
	const char *prefix;
	unsigned int found;
};

static int count_pmu(struct device *dev, void *data)
{
	struct pmu_count *count = data;

	count->found += derived_pmu_is_counted(dev_name(dev), count->prefix);
	return 0;
}

/* @formula may add up all PMUs with a prefix. Has one of those come or gone since? */
bool derived_catalog_is_stale(struct derived_pmu *pmu, const struct derived_formula *formula)
{
	struct pmu_count count = { .prefix = formula->prefix };

	if (!*formula->prefix)
		return false;
	bus_for_each_dev(pmu->pmu.dev->bus, NULL, &count, count_pmu);
	return count.found != formula->nr_pmus;
}

int derived_catalog_register(struct derived_pmu *pmu, const char *name)
{
	mutex_init(&pmu->lock);
	INIT_LIST_HEAD(&pmu->entries);
	xa_init(&pmu->formulas);
	return perf_pmu_register(&pmu->pmu, name, -1);
}

void derived_catalog_unregister(struct derived_pmu *pmu)
{
	struct entry *entry, *next;

	mutex_lock(&pmu->lock);
	list_for_each_entry_safe(entry, next, &pmu->entries, node)
		remove_entry(pmu, entry);
	mutex_unlock(&pmu->lock);
	if (pmu->events)
		nhm_socket_pmu_unregister(pmu->events);
	else
		perf_pmu_unregister(&pmu->pmu);
	xa_destroy(&pmu->formulas);
}
