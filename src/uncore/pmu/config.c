// SPDX-License-Identifier: GPL-2.0
/* The terms in format/, and the checks that turn them into an nhm_config. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/bitfield.h>
#include <linux/capability.h>

#include "perf_core/state.h"
#include "uncore/socket/members.h"
#include "config.h"

/* Users may pass any byte address; the register has no room for bits 2:0. */
#define NHM_TERM_ADDR	(NHM_MATCH_ADDR | GENMASK_ULL(2, 0))

struct nhm_term {
	struct device_attribute attr;
	unsigned int word;
	u64 mask;
};

static ssize_t nhm_term_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	static const char * const words[] = { "config", "config1", "config2" };
	struct nhm_term *term = container_of(attr, struct nhm_term, attr);
	unsigned long mask = term->mask;

	return sysfs_emit(buf, "%s:%*pbl\n", words[term->word], BITS_PER_LONG, &mask);
}

#define NHM_TERM(_name, _word, _mask)					\
	(&((struct nhm_term[]) { {					\
		.attr = __ATTR(_name, 0444, nhm_term_show, NULL),	\
		.word = _word,						\
		.mask = _mask,						\
	} })[0].attr.attr)

/* The source of format/, and of the check for undefined bits. */
static struct attribute *nhm_term_attrs[] = {
	NHM_TERM(event,		0, NHM_SEL_EVENT),
	NHM_TERM(umask,		0, NHM_SEL_UMASK),
	NHM_TERM(occ_reset,	0, NHM_SEL_OCC_CTR_RST),
	NHM_TERM(edge,		0, NHM_SEL_EDGE),
	NHM_TERM(inv,		0, NHM_SEL_INV),
	NHM_TERM(cmask,		0, NHM_SEL_CMASK),
	NHM_TERM(addr,		1, NHM_TERM_ADDR),
	NHM_TERM(opcode,	1, NHM_MATCH_OPCODE),
	NHM_TERM(match,		1, NHM_MATCH_MODE),
	NHM_TERM(mesf,		2, NHM_MESF_TO_S | NHM_MESF_TO_I),
	NULL
};

const struct attribute_group nhm_format_group = {
	.name = "format",
	.attrs = nhm_term_attrs,
};

static bool nhm_has_undefined_bits(const struct perf_event_attr *attr)
{
	u64 words[] = { attr->config, attr->config1, attr->config2 };
	struct attribute **a;

	for (a = nhm_term_attrs; *a; a++) {
		struct nhm_term *term = container_of(*a, struct nhm_term, attr.attr);

		words[term->word] &= ~term->mask;
	}
	return memchr_inv(words, 0, sizeof(words));
}

static int nhm_check_match(u64 match)
{
	switch (FIELD_GET(NHM_MATCH_MODE, match)) {
	case 0:
		return nhm_refuse(-EINVAL, "with match=0 the event never counts");
	case NHM_MATCH_OPCODE_ONLY:
		if (match & NHM_MATCH_ADDR)
			return nhm_refuse(-EINVAL, "match=2 would ignore addr");
		return 0;
	case NHM_MATCH_ADDR_ONLY:
		if (match & NHM_MATCH_OPCODE)
			return nhm_refuse(-EINVAL, "match=4 would ignore opcode");
		break;
	case NHM_MATCH_BOTH:
	case NHM_MATCH_EITHER:
		break;
	default:
		return nhm_refuse(-EINVAL, "match must be 1, 2, 4 or 6");
	}

	/* Address matching tells when anyone touches a chosen physical address. */
	if (!perfmon_capable())
		return nhm_refuse(-EACCES, "address match needs CAP_PERFMON");
	return 0;
}

static int nhm_check_mesf(u64 select, u64 mesf)
{
	if ((select & NHM_SEL_SNOOP_TO_S && mesf & NHM_MESF_TO_S) ||
	    (select & NHM_SEL_SNOOP_TO_I && mesf & NHM_MESF_TO_I))
		return 0;
	return nhm_refuse(-EINVAL, "mesf names no state for this umask, so it never counts");
}

/* Clarkdale and Arrandale. Their uncore would count no traffic at all. */
static bool nhm_memory_is_out_of_sight(void)
{
	return boot_cpu_data.x86_model == 0x25;
}

/* The events of the memory controller, and of its commands to DRAM. */
static bool nhm_is_memory_event(u64 config)
{
	u8 event = FIELD_GET(NHM_SEL_EVENT, config);

	return (event >= 0x27 && event <= 0x32) || (event >= 0x60 && event <= 0x67);
}

int nhm_config_parse(const struct perf_event_attr *attr, struct nhm_config *config)
{
	if (nhm_has_undefined_bits(attr))
		return nhm_refuse(-EINVAL, "undefined config bits");
	if (FIELD_GET(NHM_SEL_EVENT, attr->config) == NHM_EVENT_CLOCK &&
	    attr->config != NHM_EVENT_CLOCK)
		return nhm_refuse(-EINVAL, "the fixed clock takes no other term");

	if (nhm_memory_is_out_of_sight() && nhm_is_memory_event(attr->config))
		return nhm_refuse(-EOPNOTSUPP, "this CPU's memory controller is on another die");

	config->select = attr->config & ~NHM_SEL_OCC_CTR_RST;
	config->filter_msr = nhm_filter_msr(config->select);
	config->filter = 0;

	if (attr->config1 && config->filter_msr != NHM_MSR_ADDR_OPCODE_MATCH)
		return nhm_refuse(-EINVAL, "addr, opcode and match need event 0x35");
	if (attr->config2 && config->filter_msr != NHM_MSR_GQ_SNOOP_MESF)
		return nhm_refuse(-EINVAL, "mesf needs event 0x0c with umask 0x04 or 0x08");

	switch (config->filter_msr) {
	case NHM_MSR_ADDR_OPCODE_MATCH:
		config->filter = attr->config1 &
				 (NHM_MATCH_ADDR | NHM_MATCH_OPCODE | NHM_MATCH_MODE);
		return nhm_check_match(config->filter);
	case NHM_MSR_GQ_SNOOP_MESF:
		config->filter = attr->config2;
		return nhm_check_mesf(config->select, config->filter);
	}
	return 0;
}

/* What neither nhm_uncore nor nhm_snapshot can honour. */
int nhm_config_check_common(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* perf itself refuses a cgroup on a PMU without a task context. */
	if (event->cpu < 0 || nhm_perf_follows_task(event))
		return nhm_refuse(-EINVAL, "the uncore cannot tell tasks apart");

	/*
	 * exclude_guest is let through, hence no PERF_PMU_CAP_NO_EXCLUDE: perf
	 * up to 6.12 sets it by default, and on a refusal gives up unrelated
	 * features before it tries without.
	 */
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ||
	    attr->exclude_idle || attr->exclude_host)
		return nhm_refuse(-EINVAL, "the uncore cannot tell privilege levels apart");
	if (attr->precise_ip)
		return nhm_refuse(-EOPNOTSUPP, "uncore samples are never precise");
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		return nhm_refuse(-EOPNOTSUPP, "the uncore has no branch stack");
	if (perf_attr_has_late_config(attr))
		return nhm_refuse(-EINVAL, "undefined config bits");
	return 0;
}
