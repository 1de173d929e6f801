// SPDX-License-Identifier: GPL-2.0
/* The names of core events that libpfm4 knows. */
#include <perfmon/pfmlib_perf_event.h>

#include "lib/events/event.h"

#define EVENT_BITS	0x0000ffffULL
#define COUNTER_MASK	0xff000000ULL

/*
 * Intel's events to which libpfm4 4.13 gives another encoding than perf, on the PMUs whose names
 * start so. Some are of fixed counters, with codes that the kernel does not know and counts 0 for.
 */
static const struct correction {
	const char *pmu, *name;
	uint64_t config, config1;
} corrections[] = {
	{ "", "INST_RETIRED.ANY", 0xc0 },
	{ "", "INST_RETIRED.ANY_P", 0xc0 },
	{ "", "CPU_CLK_UNHALTED.THREAD", 0x3c },
	{ "", "CPU_CLK_UNHALTED.CORE", 0x3c },
	{ "", "CPU_CLK_UNHALTED.CORE_P", 0x3c },
	{ "", "CPU_CLK_UNHALTED.REF_TSC", 0x300 },
	{ "", "TOPDOWN.BACKEND_BOUND_SLOTS", 0x2a4 },
	{ "", "TOPDOWN.BAD_SPEC_SLOTS", 0x4a4 },
	{ "", "TOPDOWN.BR_MISPREDICT_SLOTS", 0x8a4 },
	{ "", "TOPDOWN.MEMORY_BOUND_SLOTS", 0x10a4 },
	{ "nhm", "BR_INST_RETIRED.ALL_BRANCHES", 0x4c4 },
	{ "nhm", "MACRO_INSTS.FUSIONS_DECODED", 0x1a6 },
	{ "wsm", "BR_INST_RETIRED.ALL_BRANCHES", 0x4c4 },
	{ "wsm", "BR_MISP_RETIRED.ALL_BRANCHES", 0x4c5 },
	{ "snb", "BR_INST_RETIRED.ALL_BRANCHES", 0xc4 },
	{ "snb", "BR_MISP_RETIRED.ALL_BRANCHES", 0xc5 },
	{ "ivb", "MOVE_ELIMINATION.INT_ELIMINATED", 0x158 },
	{ "ivb", "MOVE_ELIMINATION.INT_NOT_ELIMINATED", 0x458 },
	{ "ivb_ep", "MEM_LOAD_UOPS_LLC_MISS_RETIRED.LOCAL_DRAM", 0x3d3 },
	{ "hsw", "L2_RQSTS.CODE_RD_HIT", 0xc424 },
	{ "hsw", "L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124 },
	{ "hsw", "L2_RQSTS.L2_PF_HIT", 0xd024 },
	{ "hsw", "L2_RQSTS.L2_PF_MISS", 0x3024 },
	{ "hsw", "L2_RQSTS.RFO_HIT", 0xc224 },
	{ "bdw", "L2_RQSTS.CODE_RD_HIT", 0xc424 },
	{ "bdw", "L2_RQSTS.DEMAND_DATA_RD_HIT", 0xc124 },
	{ "bdw", "L2_RQSTS.L2_PF_HIT", 0xd024 },
	{ "bdw", "L2_RQSTS.L2_PF_MISS", 0x3024 },
	{ "bdw", "L2_RQSTS.RFO_HIT", 0xc224 },
	{ "hsw", "UOPS_RETIRED.TOTAL_CYCLES", 0x100001c2 },
	{ "bdw", "UOPS_RETIRED.TOTAL_CYCLES", 0x100001c2 },
	{ "sk", "UOPS_RETIRED.TOTAL_CYCLES", 0x100002c2 },
	{ "clx", "UOPS_RETIRED.TOTAL_CYCLES", 0x100002c2 },
	{ "sk", "UOPS_RETIRED.STALL_CYCLES", 0x2c2 },
	{ "clx", "UOPS_RETIRED.STALL_CYCLES", 0x2c2 },
	{ "ic", "MEM_LOAD_MISC_RETIRED.UC", 0x4d4 },
	{ "spr", "ARITH.IDIV_ACTIVE", 0x10008b0 },
	{ "spr", "ARITH.INT_DIVIDER_ACTIVE", 0x10008b0 },
	{ "spr", "EXE.AMX_BUSY", 0x2b7 },
	{ "spr", "INT_MISC.UNKNOWN_BRANCH_CYCLES", 0x40ad, 7 },
	{ "spr", "MEM_TRANS_RETIRED.STORE_SAMPLE", 0x2cd },
	{ "spr", "UOPS_RETIRED.MS", 0x4c2, 8 },
	{ "adl_glc", "CPU_CLK_UNHALTED.C01", 0x10ec },
	{ "adl_glc", "CPU_CLK_UNHALTED.C02", 0x20ec },
	{ "adl_glc", "CPU_CLK_UNHALTED.C0_WAIT", 0x70ec },
	{ "adl_glc", "CPU_CLK_UNHALTED.DISTRIBUTED", 0x2ec },
	{ "adl_glc", "CPU_CLK_UNHALTED.PAUSE", 0x40ec },
	{ "adl_glc", "CPU_CLK_UNHALTED.PAUSE_INST", 0x10040ec },
	{ "adl_glc", "INST_RETIRED.PREC_DIST", 0x100 },
	{ "adl_glc", "INT_MISC.UNKNOWN_BRANCH_CYCLES", 0x40ad, 7 },
	{ "adl_glc", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_512", 0x1cd, 0x200 },
	{ "adl_glc", "MEM_TRANS_RETIRED.STORE_SAMPLE", 0x2cd },
	{ "adl_glc", "UOPS_RETIRED.MS", 0x4c2, 8 },
	{ "slm", "CPU_CLK_UNHALTED.REF", 0x300 },
	{ "glm", "CPU_CLK_UNHALTED.REF", 0x300 },
	{ "tmt", "CPU_CLK_UNHALTED.REF", 0x300 },
	{}
};

/* Uncore events come from sysfs, which knows the running kernel's PMUs. */
static bool is_core_pmu(pfm_pmu_t id, pfm_pmu_info_t *pmu)
{
	*pmu = (pfm_pmu_info_t){ .size = sizeof(*pmu) };
	return pfm_get_pmu_info(id, pmu) == PFM_SUCCESS && pmu->is_present &&
	       (pmu->type == PFM_PMU_TYPE_CORE || pmu->type == PFM_PMU_TYPE_OS_GENERIC);
}

static bool describe(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){ .size = sizeof(*info) };
	return index >= 0 && pfm_get_event_info(index, PFM_OS_NONE, info) == PFM_SUCCESS;
}

/* Whether @name is @wanted, whatever PMU is before it and whatever modifiers follow. */
static bool is_event(const char *name, const char *wanted)
{
	const char *pmu = strstr(name, "::");
	struct names words __free(names) = split(pmu ? pmu + 2 : name, ":.");
	char *event __free(text) = words.nr > 1 ? format("%s.%s", words.name[0], words.name[1]) : NULL;

	for (size_t i = 2; i < words.nr; i++)
		if (words.name[i][1] && !strchr(words.name[i], '='))
			return false;
	return event && same_name(event, wanted);
}

static void correct(const char *name, const char *pmu, struct encoding *encoding)
{
	for (const struct correction *row = corrections; row->name; row++) {
		uint64_t bits = row->config & COUNTER_MASK ? EVENT_BITS | COUNTER_MASK : EVENT_BITS;

		if (!starts_with(pmu, row->pmu) || !is_event(name, row->name))
			continue;
		encoding->config[0] = (encoding->config[0] & ~bits) | row->config;
		encoding->config[1] = row->config1;
	}
}

int libpfm_resolve(const char *name, struct event *event, struct problem *problem)
{
	struct perf_event_attr attr = { .size = sizeof(attr) };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof(arg) };
	pfm_event_info_t info;
	pfm_pmu_info_t pmu;
	int ret;

	if (pfm_initialize() != PFM_SUCCESS)
		return 0;
	ret = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &arg);
	if (ret == PFM_ERR_NOTFOUND || ret == PFM_ERR_INVAL)
		return 0;
	if (ret != PFM_SUCCESS) {
		struct nearest nearest = { .wanted = name };

		libpfm_offer(&nearest);
		fail_at(problem, 0, "libpfm4 cannot encode '%.80s': %s", name, pfm_strerror(ret));
		return suggest(problem, nearest.distance ? nearest.best : "");
	}
	if (!describe(arg.idx, &info) || !is_core_pmu(info.pmu, &pmu))
		return 0;

	event->encoding.type = attr.type;
	event->encoding.config[0] = attr.config;
	event->encoding.config[1] = attr.config1;
	event->encoding.config[2] = attr.config2;
	correct(name, pmu.name, &event->encoding);
	event->modifiers = (attr.exclude_user ? EXCLUDE_USER : 0) |
			   (attr.exclude_kernel ? EXCLUDE_KERNEL : 0);
	return 1;
}

/* Returns how many unit masks the event has. */
static int visit_masks(const pfm_event_info_t *info, event_visitor *visit, void *data)
{
	int nr = 0;

	for (int i = 0; i < info->nattrs; i++) {
		char *name __free(text) = NULL;
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		if (pfm_get_event_attr_info(info->idx, i, PFM_OS_NONE, &attr) != PFM_SUCCESS ||
		    attr.type != PFM_ATTR_UMASK)
			continue;
		name = format("%s.%s", info->name, attr.name);
		if (name)
			visit(data, name, attr.desc);
		nr++;
	}
	return nr;
}

/* With @every_name, also libpfm4's names for generic events, and events without their masks. */
static void visit_events(bool every_name, event_visitor *visit, void *data)
{
	pfm_event_info_t info;
	pfm_pmu_info_t pmu;

	if (pfm_initialize() != PFM_SUCCESS)
		return;
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		if (!is_core_pmu(id, &pmu) || !(every_name || pmu.type == PFM_PMU_TYPE_CORE))
			continue;
		for (int i = pmu.first_event; describe(i, &info); i = pfm_get_event_next(i)) {
			if (every_name)
				visit(data, info.name, info.desc);
			if (!visit_masks(&info, visit, data) && !every_name)
				visit(data, info.name, info.desc);
		}
	}
}

void libpfm_visit(event_visitor *visit, void *data)
{
	visit_events(false, visit, data);
}

static void offer(void *nearest, const char *name, const char *description)
{
	nearest_offer(nearest, name, NULL);
}

void libpfm_offer(struct nearest *nearest)
{
	visit_events(true, offer, nearest);
}
