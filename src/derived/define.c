// SPDX-License-Identifier: GPL-2.0
/* The files `define`, `define_shipped` and `undefine`, through which root manages metrics. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/device.h>
#include <linux/slab.h>

#include "catalog.h"
#include "draft.h"
#include "operand.h"

static struct derived_pmu *to_derived_pmu(struct device *dev)
{
	return container_of(dev_get_drvdata(dev), struct derived_pmu, pmu);
}

static int check_operands(struct derived_pmu *pmu, struct derived_formula *formula)
{
	unsigned int i;
	int err = 0;

	/* Check this first, because a trial open of a derived event would open its operands. */
	for (i = 0; i < formula->nr_terms; i++) {
		u32 type = formula->terms[i].encoding.type;

		if (type == derived_cpu_pmu.pmu.type || type == derived_socket_pmu.pmu.type)
			return derived_refuse(-ELOOP, "a derived event cannot be an operand");
	}
	for (i = 0; !err && i < formula->nr_terms; i++) {
		struct derived_term *term = &formula->terms[i];
		int socket = formula->nr_lists ? formula->sockets[term->list] : DERIVED_ANY_SOCKET;

		err = derived_operand_bind(pmu->kind, term, socket);
	}
	return err;
}

static int finish(struct derived_pmu *pmu, struct derived_parser *parser,
		  enum derived_origin origin)
{
	int err = check_operands(pmu, parser->formula);

	if (err)
		return err;
	if (derived_catalog_is_stale(pmu, parser->formula))
		return derived_refuse(-ESTALE, "there are not %u PMUs named %s*",
				      parser->formula->nr_pmus, parser->formula->prefix);
	return derived_catalog_define(pmu, &parser->label, parser->formula, origin);
}

static ssize_t take_line(struct derived_pmu *pmu, const char *buf, size_t count,
			 enum derived_origin origin)
{
	struct derived_draft *draft = derived_draft_take(pmu->kind);
	int ret;

	if (!draft)
		return -ENOMEM;
	ret = derived_formula_parse(&draft->parser, pmu->kind, buf, count);
	if (ret == DERIVED_UNFINISHED) {
		ret = derived_draft_keep(draft);
		if (!ret)
			return count;
	} else if (!ret) {
		ret = finish(pmu, &draft->parser, origin);
	}
	derived_draft_free(draft);
	return ret ?: count;
}

static ssize_t define_store(struct device *dev, struct device_attribute *attr,
			    const char *buf, size_t count)
{
	return take_line(to_derived_pmu(dev), buf, count, DERIVED_DEFINED);
}
static DEVICE_ATTR_WO(define);

static ssize_t define_shipped_store(struct device *dev, struct device_attribute *attr,
				    const char *buf, size_t count)
{
	return take_line(to_derived_pmu(dev), buf, count, DERIVED_SHIPPED);
}
static DEVICE_ATTR_WO(define_shipped);

static ssize_t undefine_store(struct device *dev, struct device_attribute *attr,
			      const char *buf, size_t count)
{
	struct derived_label label;
	int err;

	err = derived_formula_parse_name(buf, count, &label);
	if (!err)
		err = derived_catalog_undefine(to_derived_pmu(dev), label.name);
	return err ?: count;
}
static DEVICE_ATTR_WO(undefine);

static struct attribute *define_attrs[] = {
	&dev_attr_define.attr,
	&dev_attr_define_shipped.attr,
	&dev_attr_undefine.attr,
	NULL
};

const struct attribute_group derived_define_group = { .attrs = define_attrs };
