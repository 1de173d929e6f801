/* SPDX-License-Identifier: GPL-2.0 */
/* The running events whose steps have to end between reads. */
#ifndef DERIVED_ACTIVE_H
#define DERIVED_ACTIVE_H

#include <linux/perf_event.h>

enum derived_occasion {
	DERIVED_TICK,
	DERIVED_CHANGE,		/* of the sibling, or of its events */
	DERIVED_SPOILT,		/* the sibling has run unseen */
};

struct derived_active {
	struct list_head node;
	struct perf_event *event;
};

/* Called on the event's CPU, with interrupts off. */
struct derived_active_ops {
	void (*end_step)(struct perf_event *event, enum derived_occasion occasion);
	/* Returns whether the event needs ticks. */
	bool (*begin_step)(struct perf_event *event);
	void (*switch_operands)(struct perf_event *event, bool on);
};

/* From add() and del(). */
void derived_active_add(struct derived_active *active, bool needs_ticks);
void derived_active_del(struct derived_active *active);
void derived_active_tell_sibling(void);

/* Hotplug. */
void derived_active_cpu_starting(void);
void derived_active_cpu_online(unsigned int cpu);
void derived_active_cpu_dead(unsigned int cpu);

void derived_active_init(const struct derived_active_ops *ops);
void derived_active_exit(void);

#endif /* DERIVED_ACTIVE_H */
