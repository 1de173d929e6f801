/* SPDX-License-Identifier: GPL-2.0 */
/*
 * State shared by the files of the uncore driver. docs/architecture.md has the
 * overview. Fields are marked with what protects them:
 *
 *   [M] nhm_mutex
 *   [L] the socket's lock, taken with nhm_socket_enter()
 *   [C] nothing: only the CPU itself touches it, with interrupts off
 *
 * Lock order: the hotplug lock, perf's context mutex, nhm_mutex, perf's context
 * lock, the socket's lock.
 */
#ifndef NHM_INTERNAL_H
#define NHM_INTERNAL_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/pm_qos.h>
#include <linux/sched/clock.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "regs.h"

/* What a counter counts. Counting events with equal configurations share one. */
struct nhm_config {
	u32 select;		/* PERFEVTSEL less enable, PMI and reset bits */
	u32 filter_msr;		/* 0 if the event has no filter */
	u64 filter;
};

/* When the next sample is due. [L] */
struct nhm_pace {
	u64 period;
	u64 freq;		/* if not 0, period adapts to give this rate */
	u64 span;		/* events from the last sample to the next */
	s64 left;		/* those of them that are still to come */
	u64 stamp;		/* time of the last sample */
};

/* A hardware counter. [L] */
struct nhm_counter {
	struct nhm_config config;
	struct nhm_pace *pace;	/* set if it interrupts */
	struct list_head events;
	unsigned int users;	/* events, less those that are leaving */
	u32 msr;
	u8 idx;
	bool held;		/* programmed by us; may outlast its events */
	bool waiting;		/* has a pace, but is not loaded to overflow */
	u64 raw;		/* low 48 bits: the register at the last step */
	u64 total;		/* sum of the accepted steps */
	u64 unverified;		/* a step that is neither accepted nor refused */
	u64 polled_at;		/* may lag by as long as a counter is trusted */
	u64 verify_at;		/* TSC from which its controls must be checked */
};

/* For the log, which cannot be written where these things are noticed. */
struct nhm_news {
	u32 taken_msr[NHM_NR_COUNTERS];	/* what was overwritten, by counter */
	unsigned long stuck;		/* counters whose status bit is stuck */
	bool throttled;
};

struct nhm_socket {
	raw_spinlock_t lock;
	int id;				/* physical package id */
	int cpu;			/* designated CPU or -1; [M] and [L] to change */
	int preferred_cpu;		/* [M] root's choice, or -1 */

	/* [M] Open events; each count includes those below it. */
	unsigned int nr_events;
	unsigned int nr_sampling;
	unsigned int nr_clock;
	unsigned int nr_snapshot;
	struct dev_pm_qos_request no_c6;	/* [M] */
	s64 clock_missed;		/* [L] to change; see nhm_clock_missed() */

	/* The rest is [L]. */
	struct nhm_counter counters[NHM_NR_COUNTERS];
	struct nhm_pace clock;
	struct list_head homeless;	/* running events without a counter */
	struct list_head in_transit;	/* events between two CPUs */
	unsigned long unusable;		/* counters that must not be claimed */
	bool dirty;			/* nhm_socket_commit() has work to do */
	bool moving;			/* events are being migrated */
	int departing_cpu;		/* samples wait until it is dead; or -1 */
	u64 route;			/* our EN_PMI_CORE bit while armed */
	u64 budget_until;		/* the rate limit is spent up to this time */
	u64 tick_ns;			/* the timer's interval; 0 if stopped */
	struct hrtimer timer;
	struct irq_work kick;
	struct irq_work defer;		/* starts @replay on behalf of an NMI */
	struct hrtimer replay;

	struct nhm_news news;
	u64 nr_delivered;
	u64 nr_recovered;
	u64 nr_throttled;
};

/* An event of nhm_uncore or nhm_snapshot. */
struct nhm_event {
	struct perf_event *event;
	struct nhm_socket *socket;
	struct list_head open_node;	/* [M] in nhm_events */
	struct nhm_config config;
	struct nhm_pace *pace;		/* NULL, &own_pace or the socket's clock */
	bool snapshot;
	bool orphan;			/* [M] and [L]: its socket went offline */
	bool disguised;			/* perf's context lock; see migrate.c */
	bool leader_disguised;

	/* [L] */
	struct nhm_counter *counter;
	struct list_head counter_node;
	struct list_head wait_node;	/* homeless, leaving or in transit */
	bool leaving;
	bool in_transit;
	bool reset_occupancy;
	u64 seen;			/* the counter's total, as far as credited */
	u64 since;			/* time is counted or in @lost up to here */
	u64 left_at;
	u64 enabled_at_departure;
	u64 lost;			/* time not counted and not yet reported */
	u64 padding;			/* see nhm_event_report_lost() */
	u64 running_floor;		/* [C] for a snapshot */
	struct nhm_pace own_pace;

	u64 clock_missed;		/* [C] the socket's, as far as a snapshot has shown it */

	/* [C] A sample on its way out. */
	struct nhm_event *next_due;
	u64 due;			/* events that the next one stands for */
	bool spent;			/* PERF_EVENT_IOC_REFRESH has run out */
	struct irq_work notify;
	struct work_struct expire;
};

struct nhm_cpu {
	struct nhm_socket *socket;	/* set for good when it first comes online */
	bool online;			/* [M] */
	bool unreachable;		/* [M] the last search for a route failed */
	u64 route;			/* [M] the EN_PMI_CORE bit, if known */

	/* [C] */
	bool busy;			/* inside nhm_socket_enter() */
	bool scheduling;		/* between pmu_disable and pmu_enable */
	bool sampling;			/* inside nhm_sample_overflows() */
	bool armed;
	bool on_trial;
	bool trial_hit;
	u64 listen_until;
	struct list_head leaving;
	struct perf_event_context *arrived;	/* see migrate.c */
};

DECLARE_PER_CPU(struct nhm_cpu, nhm_cpus);
extern struct mutex nhm_mutex;
extern struct list_head nhm_events;
extern struct pmu nhm_pmu;
extern struct pmu nhm_snapshot_pmu;

#define nhm_for_each_counter(c, socket) \
	for (c = (socket)->counters; c < (socket)->counters + NHM_NR_COUNTERS; c++)

static inline bool nhm_config_is_clock(const struct nhm_config *config)
{
	return config->select == NHM_EVENT_CLOCK;
}

static inline struct nhm_event *nhm_event_of(const struct perf_event *event)
{
	return event->pmu_private;
}

/* Logs why an open is refused and yields the errno. */
#define nhm_refuse(err, reason) ({ pr_debug("refused: " reason "\n"); (err); })

/*
 * Takes the socket's lock; interrupts must be off. Only the designated CPU
 * comes here, except while events migrate. It fails only if this CPU is
 * already inside, which takes an NMI or a tracing program, or if an NMI would
 * have to wait. Callers that are neither use nhm_socket_lock().
 */
static inline bool nhm_socket_enter(struct nhm_socket *socket)
{
	if (unlikely(__this_cpu_read(nhm_cpus.busy)))
		return false;

	__this_cpu_write(nhm_cpus.busy, true);
	barrier();
	if (likely(raw_spin_trylock(&socket->lock)))
		return true;
	if (in_nmi()) {
		__this_cpu_write(nhm_cpus.busy, false);
		return false;
	}
	raw_spin_lock(&socket->lock);
	return true;
}

static inline void nhm_socket_lock(struct nhm_socket *socket)
{
	__this_cpu_write(nhm_cpus.busy, true);
	barrier();
	raw_spin_lock(&socket->lock);
}

static inline void nhm_socket_unlock(struct nhm_socket *socket)
{
	raw_spin_unlock(&socket->lock);
	barrier();
	__this_cpu_write(nhm_cpus.busy, false);
}

/* config.c */
extern const struct attribute_group nhm_format_group;
int nhm_config_check_common(const struct perf_event *event);
int nhm_config_parse(const struct perf_event_attr *attr, struct nhm_config *config);
u32 nhm_filter_msr(u64 select);

/* aliases.c */
enum nhm_models {
	NHM_MODELS_NHM = BIT(0),
	NHM_MODELS_WSM = BIT(1),
	NHM_MODELS_BOTH = NHM_MODELS_NHM | NHM_MODELS_WSM,
};

extern struct attribute_group nhm_alias_group;
int nhm_aliases_init(enum nhm_models model);
void nhm_aliases_exit(void);

/* alloc.c */
int nhm_alloc_pick(const struct nhm_counter *bank, const struct nhm_config *config,
		   const struct nhm_pace *pace, unsigned long skip);
bool nhm_alloc_matches(const struct nhm_counter *c, const struct nhm_config *config,
		       const struct nhm_pace *pace);
int nhm_alloc_check_group(struct perf_event *event, const struct nhm_config *config);

/* counter.c */
struct nhm_counter *nhm_counter_get(struct nhm_socket *socket, const struct nhm_config *config,
				    struct nhm_pace *pace, bool reset_occupancy);
void nhm_counter_drop(struct nhm_socket *socket, struct nhm_counter *c);
void nhm_counter_suspend(struct nhm_counter *c);
void nhm_counter_resume(struct nhm_socket *socket, struct nhm_counter *c);
void nhm_counter_load(struct nhm_counter *c, u64 events);
void nhm_counter_write_select(const struct nhm_counter *c, bool interrupt);
u64 nhm_counter_select(const struct nhm_counter *c, bool interrupt);
u64 nhm_counter_foreign(const struct nhm_socket *socket, int idx);
void nhm_acknowledge(u64 counters);
void nhm_global_enable(struct nhm_socket *socket, const struct nhm_counter *newcomer);

/* poll.c */
bool nhm_counter_poll(struct nhm_socket *socket, struct nhm_counter *c, u64 now);

/* event.c */
int nhm_event_add(struct nhm_event *e);
void nhm_event_del(struct nhm_event *e);
void nhm_event_credit(struct nhm_event *e);
void nhm_event_read(struct perf_event *event);
void nhm_event_finish_leaving(struct nhm_event *e);
void nhm_event_end_transit(struct nhm_event *e);
void nhm_event_evict(struct nhm_event *e);
void nhm_event_rehome(struct nhm_socket *socket);

/* socket.c */
typedef void nhm_socket_fn(struct nhm_socket *socket, void *arg);

struct nhm_socket *nhm_socket_alloc(unsigned int cpu);
void nhm_socket_free(struct nhm_socket *socket);
void nhm_socket_call(struct nhm_socket *socket, nhm_socket_fn *fn, void *arg);
void nhm_socket_commit(struct nhm_socket *socket);
void nhm_socket_sweep(struct nhm_socket *socket);
void nhm_socket_stop(struct nhm_socket *socket);
void nhm_socket_vacate(struct nhm_socket *socket);
struct nhm_counter *nhm_socket_get_clock(struct nhm_socket *socket);

/* open.c */
int nhm_open(struct perf_event *event, const struct nhm_config *config);
int nhm_check_period(struct perf_event *event, u64 period);
void nhm_orphan_events(struct nhm_socket *socket);

/* hotplug.c */
extern struct cpumask nhm_designated_cpus;
int nhm_hotplug_init(void);
void nhm_hotplug_exit(void);
int nhm_designate(unsigned int cpu);

/* migrate.c */
int nhm_migrate_events(struct nhm_socket *socket, unsigned int from, unsigned int to);
bool nhm_marker_init(struct perf_event *event);
void nhm_move_notice_del(struct perf_event *event);
void nhm_move_notice_add(struct perf_event *event);
void nhm_move_end(struct perf_event_context *ctx);

/* power.c */
void nhm_power_init(void);
void nhm_power_exit(void);

/* route.c */
int nhm_route_prepare(struct nhm_socket *socket);
void nhm_route_release(struct nhm_socket *socket);
void nhm_route_arm(struct nhm_socket *socket, u64 route);
void nhm_route_disarm(struct nhm_socket *socket);
void nhm_route_accept_pmi(bool accept);

/* nmi.c */
#define NHM_NMI_GRACE_MS	100

int nhm_nmi_init(void);
void nhm_nmi_exit(void);

/* pace.c */
void nhm_pace_set(struct nhm_pace *pace, u64 period, u64 freq);
u64 nhm_pace_advance(struct nhm_pace *pace, u64 now);
bool nhm_pace_cut_short(struct nhm_pace *pace, u64 now);

/* sample.c */
enum nhm_cause { NHM_BY_NMI, NHM_BY_REPLAY, NHM_BY_TICK };

void nhm_sample_init(struct nhm_socket *socket);
void nhm_sample_exit(struct nhm_socket *socket);
void nhm_sample_from_timer(struct nhm_socket *socket, enum nhm_cause cause);
void nhm_sample_resume(struct nhm_socket *socket);
int nhm_sample_overflows(struct nhm_socket *socket, struct pt_regs *regs, enum nhm_cause cause);

/* output.c */
void nhm_output_init(struct nhm_event *e);
void nhm_output_exit(struct nhm_event *e);
void nhm_output_sample(struct nhm_event *e, struct pt_regs *regs);

/* snapshot.c */
void nhm_snapshot_clock_lost(struct nhm_socket *socket, u64 when);
void nhm_snapshot_clock_claimed(struct nhm_socket *socket, u64 when);
void nhm_snapshot_tick(u64 period, struct pt_regs *regs);
bool nhm_snapshot_expected(void);
int nhm_snapshot_nmi(struct pt_regs *regs, bool pmi);

/* report.c */
#define NHM_MSR_NAME_SIZE	24

const char *nhm_msr_name(u32 msr, char buf[NHM_MSR_NAME_SIZE]);
void nhm_report_news(int socket_id, const struct nhm_news *news);

/* sysfs.c */
extern const struct attribute_group *nhm_attr_groups[];

#endif /* NHM_INTERNAL_H */
