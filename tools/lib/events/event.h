/* SPDX-License-Identifier: GPL-2.0 */
/* From an event as users spell it to what perf_event_open() takes. */
#ifndef NHM_EVENT_H
#define NHM_EVENT_H

#include <nhm_uncore/metric_rules.h>

#include "lib/machine/pmu.h"

#define UNIT_SIZE	(DERIVED_MAX_UNIT + 1)

struct encoding {
	uint32_t type;
	uint64_t config[NR_CONFIGS];
};

static inline bool same_encoding(const struct encoding *a, const struct encoding *b)
{
	return a->type == b->type && !memcmp(a->config, b->config, sizeof(a->config));
}

static inline int configs_used(const struct encoding *encoding)
{
	return encoding->config[2] ? 3 : encoding->config[1] ? 2 : 1;
}

/* What the letters after an event ask for. */
enum {
	EXCLUDE_USER	= 1 << 0,
	EXCLUDE_KERNEL	= 1 << 1,
	EXCLUDE_HV	= 1 << 2,
	EXCLUDE_IDLE	= 1 << 3,
	EXCLUDE_HOST	= 1 << 4,
	EXCLUDE_GUEST	= 1 << 5,
	EVENT_PINNED	= 1 << 6,
	EVENT_WEAK	= 1 << 7,	/* its group may be broken up if it does not fit */
};

#define EXCLUDE_LEVELS		(EXCLUDE_USER | EXCLUDE_KERNEL | EXCLUDE_HV)
#define MODIFIER_LETTERS	"ukhIGHpPDW"

struct event {
	struct encoding encoding;
	struct pmu *pmu;	/* NULL unless the spelling leads to one in sysfs */
	const char *alias;	/* likewise its name there */
	double scale;
	char unit[UNIT_SIZE];
	unsigned int modifiers;
	bool is_raw;		/* spelt rNNN, which names no type of core */
};

static inline bool event_per_socket(const struct event *event)
{
	return event->pmu && event->pmu->per_socket;
}

/* What one spelling stands for: an event for each PMU that it matches. */
struct events {
	struct event *event;
	size_t nr;
	char *label;		/* from a name= term, or NULL */
};

static inline void free_events(struct events *events)
{
	free(events->event);
	free(events->label);
}

/* How far to look for a bare name. Each includes those before it, and takes longer. */
enum search {
	SEARCH_NATIVE,		/* perf's fixed names, tracepoints, and sysfs but for metrics */
	SEARCH_SYSFS,
	SEARCH_ALL,		/* the installed perf and libpfm4; suggests a name if both fail */
};

/*
 * @text is PMU/TERMS/, in which the PMU may hold wildcards, a bare name, or NAME/TERMS/; any may
 * end in modifiers. @events must be empty. Returns 0, -ENOENT if the name is unknown, or -1.
 */
int event_resolve(struct machine *machine, const char *text, enum search search,
		  struct events *events, struct problem *problem);

/* Returns false if @letters are not all modifiers. Levels add to those that @event has named. */
bool event_modify(struct event *event, const char *letters);

/*
 * The event of @pmu that the comma-separated @terms describe. @label may be NULL.
 * Returns 0, -ENOENT if the PMU lacks one of the names, or -1.
 */
int event_from_terms(struct pmu *pmu, const char *terms, struct event *event, char **label,
		     struct problem *problem);

/* Turns an operand spelt through the derived PMU into the event that it stands for. */
void event_unwrap(struct event *event);

/* Whether it adds up a queue's depth, which is wrong unless it is counted without a break. */
bool event_is_occupancy(const struct event *event);

/* The module's table of the uncore's events, on all models. NULL ends it. */
extern const struct uncore_event {
	const char *name;
	unsigned int event, umask;
	const char *models;
	const char *extra, *description;
} uncore_events[];

typedef void event_visitor(void *data, const char *name, const char *description);

/* Names that sysfs does not hold: perf's generic, cache and raw ones, and libpfm4's. */
bool generic_resolve(const char *name, struct event *event);
const char *generic_name(const struct encoding *encoding);
void generic_offer(struct nearest *nearest);

/* The generic and cache events, each by its first name. */
void generic_visit(event_visitor *visit, void *data);

/* SYSTEM:NAME. Returns 1 if found, 0 if it is no tracepoint, and -1 if tracefs is closed to us. */
int tracepoint_resolve(struct machine *machine, const char *name, struct event *event,
		       struct problem *problem);

/* The names that a SYSTEM:NAME with wildcards stands for. None for any other text. */
struct names tracepoints_matching(struct machine *machine, const char *pattern);

/* Returns 1 if found, 0 for an unknown name, and -1 for a known one that is misused. */
int libpfm_resolve(const char *name, struct event *event, struct problem *problem);
void libpfm_offer(struct nearest *nearest);

/* The events of this CPU's cores, each with its unit mask if it has any. */
void libpfm_visit(event_visitor *visit, void *data);

#endif /* NHM_EVENT_H */
