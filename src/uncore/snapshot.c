// SPDX-License-Identifier: GPL-2.0
/*
 * The nhm_snapshot PMU: a sample on every CPU of a socket at each period of its
 * clock. A CPU can write only to its own ring buffer, so each has its own event.
 *
 * The designated CPU takes the PMI and passes it on as NMI IPIs. Routing the
 * PMI to all cores would have them race for one status bit, and cannot reach
 * more than four. The events are never migrated; the clock runs from the first
 * open to the last close, wherever the designated CPU is.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/topology.h>
#include <asm/apic.h>

#include "internal.h"

/* How long an IPI may trail the tick that another NMI has already served. */
#define NHM_IPI_CREDIT_NS	(10 * NSEC_PER_MSEC)

struct nhm_subscriber {
	struct hlist_head events;	/* changed by this CPU, read by its NMIs */
	atomic64_t ticks;		/* sent by the designated CPU, not yet sampled */
	u64 credit_until;		/* NMI only */
};

static DEFINE_PER_CPU(struct nhm_subscriber, nhm_subscribers);

static void nhm_snapshot_sample(u64 period, struct pt_regs *regs)
{
	struct perf_event *event;

	rcu_read_lock();
	hlist_for_each_entry_rcu(event, this_cpu_ptr(&nhm_subscribers.events), hlist_entry) {
		struct nhm_event *e = nhm_event_of(event);

		if (e->orphan)
			continue;
		local64_add(period, &event->count);
		e->due += period;
		nhm_output_sample(e, regs);
	}
	rcu_read_unlock();
}

/*
 * Runs on the designated CPU, usually in NMI. Sending from here, and not from
 * an irq_work, keeps the snapshot simultaneous while this CPU has interrupts
 * off. An xAPIC sends an IPI with two writes, which this NMI may have split, so
 * the destination that the first one set is put back.
 */
void nhm_snapshot_tick(u64 period, struct pt_regs *regs)
{
	int cpu, self = smp_processor_id();
	bool xapic = !x2apic_enabled();
	u32 destination = xapic ? apic->read(APIC_ICR2) : 0;

	for_each_cpu(cpu, topology_core_cpumask(self)) {
		struct nhm_subscriber *s = per_cpu_ptr(&nhm_subscribers, cpu);

		if (cpu != self && !hlist_empty(&s->events) &&
		    !atomic64_fetch_add(period, &s->ticks))
			apic->send_IPI(cpu, NMI_VECTOR);
	}

	if (xapic) {
		while (apic->read(APIC_ICR) & APIC_ICR_BUSY)
			cpu_relax();
		apic->write(APIC_ICR2, destination);
	}
	nhm_snapshot_sample(period, regs);
}

bool nhm_snapshot_expected(void)
{
	struct nhm_subscriber *s = this_cpu_ptr(&nhm_subscribers);

	return atomic64_read(&s->ticks) || s->credit_until;
}

/* @pmi: the performance counter interrupt is enough to explain this NMI. */
int nhm_snapshot_nmi(struct pt_regs *regs, bool pmi)
{
	struct nhm_subscriber *s = this_cpu_ptr(&nhm_subscribers);
	u64 period = atomic64_xchg(&s->ticks, 0);
	bool credit;

	if (period) {
		nhm_snapshot_sample(period, regs);
		/* The IPI has either merged with the PMI or is still to come. */
		s->credit_until = pmi ? local_clock() + NHM_IPI_CREDIT_NS : 0;
		return 1;
	}
	if (pmi)
		return 0;

	credit = local_clock() < s->credit_until;
	s->credit_until = 0;
	return credit;
}

/*
 * For how long in all has the socket been without its clock? So that any CPU can
 * tell from one word, a loss that goes on is stored less the time it began.
 */
static u64 nhm_clock_missed(const struct nhm_socket *socket, u64 now)
{
	s64 missed = READ_ONCE(socket->clock_missed);

	return missed < 0 ? missed + now : missed;
}

void nhm_snapshot_clock_lost(struct nhm_socket *socket, u64 when)
{
	WRITE_ONCE(socket->clock_missed, nhm_clock_missed(socket, when) - when);
}

void nhm_snapshot_clock_claimed(struct nhm_socket *socket, u64 when)
{
	WRITE_ONCE(socket->clock_missed, nhm_clock_missed(socket, when));
}

/*
 * The count is the sum of the sampled periods, so it is always up to date. Time
 * without a clock comes out of time_running, down to what was last read.
 */
static void nhm_snapshot_read(struct perf_event *event)
{
	struct nhm_event *e = nhm_event_of(event);
	s64 take;

	/* An NMI may have interrupted perf's own update of the times. */
	if (in_nmi())
		return;

	take = min_t(s64, nhm_clock_missed(e->socket, local_clock()) - e->clock_missed,
		     perf_event_time_running(event) - e->running_floor);
	if (take > 0) {
		event->total_time_running -= take;
		e->clock_missed += take;
	}
	e->running_floor = perf_event_time_running(event);
}

static int nhm_snapshot_event_init(struct perf_event *event)
{
	static const struct nhm_config clock = { .select = NHM_EVENT_CLOCK };
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	if (attr->config != NHM_EVENT_CLOCK || attr->config1 || attr->config2)
		return nhm_refuse(-EINVAL, "nhm_snapshot has one event, tick");
	if (!is_sampling_event(event))
		return nhm_refuse(-EINVAL, "nhm_snapshot only samples");

	return nhm_config_check_common(event) ?: nhm_open(event, &clock);
}

static void nhm_snapshot_start(struct perf_event *event, int flags)
{
	event->hw.state = 0;
}

static void nhm_snapshot_stop(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int nhm_snapshot_add(struct perf_event *event, int flags)
{
	struct nhm_event *e = nhm_event_of(event);

	e->clock_missed = nhm_clock_missed(e->socket, local_clock());
	e->running_floor = event->total_time_running;
	event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED | PERF_HES_UPTODATE;
	hlist_add_head_rcu(&event->hlist_entry, this_cpu_ptr(&nhm_subscribers.events));
	return 0;
}

static void nhm_snapshot_del(struct perf_event *event, int flags)
{
	hlist_del_rcu(&event->hlist_entry);
	nhm_snapshot_read(event);
}

/* perf opens events only on these CPUs. A "cpus" file would mark a core PMU. */
static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(cpu_online_mask));
}
static DEVICE_ATTR_RO(cpumask);

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_EVENT_ATTR_STRING(tick, nhm_snapshot_tick_attr, "event=0xff");

static struct attribute *nhm_snapshot_attrs[] = { &dev_attr_cpumask.attr, NULL };
static struct attribute *nhm_snapshot_formats[] = { &format_attr_event.attr, NULL };
static struct attribute *nhm_snapshot_events[] = { &nhm_snapshot_tick_attr.attr.attr, NULL };

static const struct attribute_group *nhm_snapshot_groups[] = {
	&(const struct attribute_group) { .attrs = nhm_snapshot_attrs },
	&(const struct attribute_group) { .name = "format", .attrs = nhm_snapshot_formats },
	&(const struct attribute_group) { .name = "events", .attrs = nhm_snapshot_events },
	NULL
};

struct pmu nhm_snapshot_pmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_invalid_context,
	.attr_groups	= nhm_snapshot_groups,
	.event_init	= nhm_snapshot_event_init,
	.add		= nhm_snapshot_add,
	.del		= nhm_snapshot_del,
	.start		= nhm_snapshot_start,
	.stop		= nhm_snapshot_stop,
	.read		= nhm_snapshot_read,
	.check_period	= nhm_check_period,
};
