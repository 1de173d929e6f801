// SPDX-License-Identifier: GPL-2.0
/* Event names that sysfs does not hold: perf's fixed ones, and tracepoints. */
#include <glob.h>
#include <linux/perf_event.h>

#include "lib/events/event.h"

/* Not in the headers of every supported system. */
#define PERF_COUNT_SW_CGROUP_SWITCH	11

#define MAX_SPELLINGS	5

#define HARDWARE(name, id)	{ name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, "" }
#define CYCLES(name, id)	{ name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id, "cycles" }
#define SOFTWARE(name, id)	{ name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, "" }
#define CLOCK(name, id)		{ name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id, "ns" }

static const struct generic {
	const char *name;
	uint32_t type;
	uint64_t config;
	const char *unit;
} generics[] = {
	CYCLES("cycles", CPU_CYCLES),
	CYCLES("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	CYCLES("bus-cycles", BUS_CYCLES),
	CYCLES("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	CYCLES("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	CYCLES("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	CYCLES("idle-cycles-backend", STALLED_CYCLES_BACKEND),
	CYCLES("ref-cycles", REF_CPU_CYCLES),
	CLOCK("cpu-clock", CPU_CLOCK),
	CLOCK("task-clock", TASK_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	SOFTWARE("dummy", DUMMY),
	SOFTWARE("bpf-output", BPF_OUTPUT),
	SOFTWARE("cgroup-switches", CGROUP_SWITCH),
};

const struct uncore_event uncore_events[] = {
#define NHM_EVENT(name, event, umask, models, extra, text) \
	{ #name, event, umask, #models, extra, text },
#include "uncore/event_table.h"
#undef NHM_EVENT
	{}
};

/* In the order of the kernel's ids. The first of each row is the one that perf lists. */
static const char * const caches[][MAX_SPELLINGS] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "branches", "bpu", "btb", "bpc" },
	{ "node" },
}, * const operations[][MAX_SPELLINGS] = {
	{ "loads", "load", "read" },
	{ "stores", "store", "write" },
	{ "prefetches", "prefetch", "speculative-read", "speculative-load" },
}, * const results[][MAX_SPELLINGS] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

/* Takes a word of @table off @name, with the '-' after it. Returns its row, or -1. */
static int take_word(const char **name, const char * const table[][MAX_SPELLINGS], size_t rows,
		     bool loosely)
{
	for (size_t i = 0; i < rows * MAX_SPELLINGS; i++) {
		const char *word = table[i / MAX_SPELLINGS][i % MAX_SPELLINGS];
		size_t length = strlen(word ?: "");
		char start[32] = "";

		memcpy(start, *name, strnlen(*name, length));
		if (!word || !(loosely ? same_name(start, word) : !strcmp(start, word)))
			continue;
		if ((*name)[length] &&
		    !(strchr(loosely ? "-_." : "-", (*name)[length]) && (*name)[length + 1]))
			continue;
		*name += length + !!(*name)[length];
		return i / MAX_SPELLINGS;
	}
	return -1;
}

/* CACHE-OPERATION-RESULT, where the last two can be left out or change places. */
static bool cache_resolve(const char *name, bool loosely, struct event *event)
{
	int cache = take_word(&name, caches, ARRAY_SIZE(caches), loosely);
	int operation, result;

	if (cache < 0)
		return false;
	operation = take_word(&name, operations, ARRAY_SIZE(operations), loosely);
	result = take_word(&name, results, ARRAY_SIZE(results), loosely);
	if (operation < 0)
		operation = take_word(&name, operations, ARRAY_SIZE(operations), loosely);
	if (*name)
		return false;
	event->encoding.type = PERF_TYPE_HW_CACHE;
	event->encoding.config[0] = cache | MAX(operation, 0) << 8 | MAX(result, 0) << 16;
	return true;
}

static void spell_cache_event(char *name, size_t size, size_t cache, size_t operation, bool misses)
{
	snprintf(name, size, "%s-%s%s", caches[cache][0], operations[operation][misses],
		 misses ? "-misses" : "");
}

/*
 * Only the cache events that perf lists may be spelt loosely. Loose spellings of the others would
 * hide vendors' events such as l1d_read_miss.
 */
static bool is_listed_cache_name(const char *name, struct event *event)
{
	struct event found = *event;
	char listed[64];
	uint64_t config;

	if (!cache_resolve(name, true, &found))
		return false;
	config = found.encoding.config[0];
	spell_cache_event(listed, sizeof(listed), config & 0xff, config >> 8 & 0xff, config >> 16);
	if (same_name(name, listed))
		*event = found;
	return same_name(name, listed);
}

bool generic_resolve(const char *name, struct event *event)
{
	char *hex __free(text) = format("0x%s", name + (starts_with(name, "r0x") ? 3 : !!*name));
	uint64_t config;

	for (const struct generic *row = generics; row < generics + ARRAY_SIZE(generics); row++) {
		if (!same_name(row->name, name))
			continue;
		event->encoding = (struct encoding){ row->type, { row->config } };
		snprintf(event->unit, sizeof(event->unit), "%s", row->unit);
		return true;
	}
	if ((*name != 'r' && *name != 'R') || !hex || !parse_u64(hex, &config))
		return cache_resolve(name, false, event) || is_listed_cache_name(name, event);
	event->encoding = (struct encoding){ PERF_TYPE_RAW, { config } };
	event->is_raw = true;
	return true;
}

const char *generic_name(const struct encoding *encoding)
{
	for (size_t i = 0; i < ARRAY_SIZE(generics); i++) {
		struct encoding known = { generics[i].type, { generics[i].config } };

		if (same_encoding(&known, encoding))
			return generics[i].name;
	}
	return NULL;
}

void generic_offer(struct nearest *nearest)
{
	for (size_t i = 0; i < ARRAY_SIZE(generics); i++)
		nearest_offer(nearest, generics[i].name, NULL);
}

void generic_visit(event_visitor *visit, void *data)
{
	char name[64];

	for (const struct generic *row = generics; row < generics + ARRAY_SIZE(generics); row++)
		if (generic_name(&(struct encoding){ row->type, { row->config } }) == row->name)
			visit(data, row->name, row->type == PERF_TYPE_SOFTWARE ?
			      "A software event of the kernel" : "A generic hardware event");
	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t i = 0; i < 2 * ARRAY_SIZE(operations); i++) {
			spell_cache_event(name, sizeof(name), cache, i / 2, i % 2);
			visit(data, name, "A generic cache event");
		}
	}
}

static const char * const mounts[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

/* The colon of @name, or NULL if that cannot be a tracepoint. */
static const char *tracepoint_colon(struct machine *machine, const char *name)
{
	const char *colon = strchr(name, ':');

	if (!colon || strchr(colon + 1, ':') || strpbrk(name, "./=") || machine->pmu_copy)
		return NULL;
	return colon;
}

struct names tracepoints_matching(struct machine *machine, const char *pattern)
{
	const char *colon = strpbrk(pattern, "*?") ? tracepoint_colon(machine, pattern) : NULL;
	struct names names = {};

	for (size_t i = 0; colon && i < ARRAY_SIZE(mounts) && !names.nr; i++) {
		char *paths __free(text) = format("%s/events/%.*s/%s/id", mounts[i],
						  (int)(colon - pattern), pattern, colon + 1);
		glob_t found = {};

		glob(paths ?: "", 0, NULL, &found);
		for (size_t j = 0; j < found.gl_pathc; j++) {
			struct names parts __free(names) = split(found.gl_pathv[j], "/");

			if (parts.nr >= 3)
				names_add(&names, format("%s:%s", parts.name[parts.nr - 3],
							 parts.name[parts.nr - 2]));
		}
		globfree(&found);
	}
	return names;
}

int tracepoint_resolve(struct machine *machine, const char *name, struct event *event,
		       struct problem *problem)
{
	const char *colon = tracepoint_colon(machine, name), *closed = NULL;

	if (!colon)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(mounts); i++) {
		char *id __free(text) = read_text("%s/events/%.*s/%s/id", mounts[i],
						  (int)(colon - name), name, colon + 1);

		if (!id && errno == EACCES && !closed)
			closed = mounts[i];
		if (id) {
			event->encoding = (struct encoding){ PERF_TYPE_TRACEPOINT, { atol(id) } };
			return 1;
		}
	}
	if (closed)
		return fail(problem, "cannot look for the tracepoint '%.80s': %s is closed to you",
			    name, closed);
	return 0;
}
