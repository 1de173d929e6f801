// SPDX-License-Identifier: GPL-2.0
/* Opening and closing events of both PMUs: everything that may sleep. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <asm/tsc.h>

#include "uncore/hw/claim.h"
#include "uncore/hw/poll.h"
#include "members.h"
#include "reach.h"

/* Where a frequency starts on a general event; the first samples correct it. */
#define NHM_FIRST_PERIOD	1000

static void nhm_account(struct nhm_member *m, int n)
{
	struct nhm_pace *pace = m->sampler.counting.pace;
	struct nhm_socket *socket = m->socket;
	unsigned int *nr_snapshot = &socket->sampling.nr_snapshot[m->subscriber.trigger];

	lockdep_assert_held(&nhm_mutex);
	socket->nr_events += n;
	if (pace)
		socket->nr_sampling += n;
	if (pace == &socket->sampling.pace[NHM_ON_CLOCK])
		WRITE_ONCE(socket->nr_clock, socket->nr_clock + n);
	if (m->snapshot)
		WRITE_ONCE(*nr_snapshot, *nr_snapshot + n);
}

/* How many open events have the pace of @m. */
static unsigned int nhm_pace_users(const struct nhm_member *m)
{
	if (nhm_config_is_clock(&m->sampler.counting.config))
		return m->socket->nr_clock;
	return m->snapshot ? m->socket->sampling.nr_snapshot[NHM_ON_EVENT] : 1;
}

static void nhm_release_counters(struct nhm_socket *socket, void *arg)
{
	if (!socket->sampling.nr_snapshot[NHM_ON_EVENT]) {
		socket->sampling.event_wanted = false;
		nhm_end_reservation(&socket->bank);
	}
	nhm_socket_sweep(socket);
	socket->bank.dirty = true;

	/* Give a stuck counter another chance; a reboot in progress stays final. */
	if (!socket->nr_events && system_state == SYSTEM_RUNNING)
		socket->bank.unusable = 0;
}

static void nhm_leave(struct nhm_member *m)
{
	if (m->sampler.counting.socket_lost)
		return;

	list_del(&m->node);
	nhm_account(m, -1);
	nhm_socket_call(m->socket, nhm_release_counters, NULL);
	if (!m->socket->nr_sampling)
		nhm_reach_release(m->socket);
}

static void nhm_close(struct perf_event *event)
{
	struct nhm_member *m = nhm_member_of(event);

	WARN_ON_ONCE(m->sampler.counting.counter);
	nhm_output_exit(&m->sampler);
	mutex_lock(&nhm_mutex);
	nhm_leave(m);
	mutex_unlock(&nhm_mutex);
	nhm_socket_pmu_closed(m->owner, &m->open);
	nhm_duplicate_close(&m->sampler.counting.duplicate);
	kfree(m);
}

/*
 * The socket's last CPU is leaving. Its events stay open but give up all their
 * claims. Runs on that CPU under the lock, for a caller that holds the mutex.
 */
void nhm_members_lose_socket(struct nhm_socket *socket)
{
	struct nhm_member *m;

	list_for_each_entry(m, &socket->members, node)
		nhm_event_lose_socket(&m->sampler.counting);
	INIT_LIST_HEAD(&socket->members);
	socket->nr_events = 0;
	socket->nr_sampling = 0;
	WRITE_ONCE(socket->nr_clock, 0);
	WRITE_ONCE(socket->sampling.nr_snapshot[NHM_ON_CLOCK], 0);
	WRITE_ONCE(socket->sampling.nr_snapshot[NHM_ON_EVENT], 0);
	socket->sampling.event_wanted = false;
}

/* A trigger has one event and one pace, which all that it drives must ask for. */
static int nhm_share_trigger(struct nhm_member *m)
{
	struct nhm_event *e = &m->sampler.counting;
	const struct perf_event_attr *attr = &e->event->attr;
	const struct nhm_config *running = &m->socket->sampling.event;
	u64 freq = attr->freq ? attr->sample_freq : 0;
	bool clock = nhm_config_is_clock(&e->config);
	u64 period = attr->sample_period;

	e->pace = &m->socket->sampling.pace[nhm_trigger_for(&e->config)];
	if (nhm_pace_users(m)) {
		if (!clock && (running->select != e->config.select ||
			       running->filter != e->config.filter))
			return nhm_refuse(-EBUSY, "another event drives the socket's snapshots");
		if (freq != e->pace->freq || (!freq && period != e->pace->period))
			return nhm_refuse(-EBUSY, "the socket is sampling this at another period");
		return 0;
	}

	/* The TSC is a fair first guess at the uncore clock. */
	if (freq)
		period = clock ? max(div64_u64(tsc_khz * 1000ULL, freq), 1ULL) : NHM_FIRST_PERIOD;
	nhm_pace_set(e->pace, period, freq);
	return 0;
}

static int nhm_prepare_sampling(struct nhm_member *m)
{
	struct nhm_event *e = &m->sampler.counting;
	struct perf_event_attr *attr = &e->event->attr;
	int err;

	if (!m->snapshot && e->event->cpu != m->socket->cpu)
		return nhm_refuse(-EINVAL, "only the CPUs in cpumask can sample");

	if (m->snapshot || nhm_config_is_clock(&e->config)) {
		err = nhm_share_trigger(m);
		if (err)
			return err;
	} else {
		e->pace = &m->sampler.own_pace;
		nhm_pace_set(e->pace, attr->freq ? NHM_FIRST_PERIOD : attr->sample_period,
			     attr->freq ? attr->sample_freq : 0);
	}
	return nhm_reach_prepare(m->socket);
}

struct nhm_start {
	struct nhm_event *e;
	bool running;
};

static void nhm_start_trigger(struct nhm_socket *socket, void *arg)
{
	struct nhm_start *start = arg;
	struct nhm_event *e = start->e;

	if (nhm_config_is_clock(&e->config)) {
		start->running = nhm_claim_clock(&socket->bank);
	} else if (nhm_reserve_counter(&socket->bank, &e->config, e->pace, e->reset_occupancy)) {
		socket->sampling.event = e->config;
		socket->sampling.event_wanted = true;
		start->running = true;
	}
	socket->bank.dirty = true;
}

static int nhm_join(struct nhm_member *m)
{
	struct nhm_event *e = &m->sampler.counting;
	struct perf_event *event = e->event;
	struct nhm_start start = { .e = e };
	int err = 0;

	m->socket = per_cpu(nhm_cpus.socket, event->cpu);
	if (!m->socket || m->socket->cpu < 0)
		return nhm_refuse(-ENODEV, "the CPU's socket is offline");
	e->bank = &m->socket->bank;

	if (is_sampling_event(event)) {
		err = nhm_prepare_sampling(m);
	} else {
		err = nhm_duplicate_open(&e->duplicate, event, event->cpu);
		event->cpu = m->socket->cpu;
	}
	if (err)
		return err;

	list_add(&m->node, &m->socket->members);
	nhm_account(m, 1);

	if (!m->snapshot)
		return 0;

	nhm_socket_call(m->socket, nhm_start_trigger, &start);
	if (!start.running) {
		nhm_leave(m);
		return nhm_refuse(-EBUSY, "no counter is free to drive the snapshots");
	}
	return 0;
}

int nhm_member_open(struct perf_event *event, struct nhm_socket_pmu *owner,
		    const struct nhm_config *config, bool snapshot)
{
	struct nhm_member *m = kzalloc_node(sizeof(*m), GFP_KERNEL, cpu_to_node(event->cpu));
	struct nhm_event *e;
	int err;

	if (!m)
		return -ENOMEM;
	m->owner = owner;
	m->snapshot = snapshot;
	m->subscriber.sampler = &m->sampler;
	m->subscriber.trigger = nhm_trigger_for(config);

	e = &m->sampler.counting;
	e->event = event;
	e->config = *config;
	e->reset_occupancy = event->attr.config & NHM_SEL_OCC_CTR_RST;
	INIT_LIST_HEAD(&e->wait_node);

	mutex_lock(&nhm_mutex);
	err = nhm_join(m);
	/* Before the CPU that it has chosen can start to leave. */
	if (!err)
		nhm_socket_pmu_opened(owner, &m->open, event);
	mutex_unlock(&nhm_mutex);
	if (err) {
		kfree(m);
		return err;
	}

	/* As with cpu-clock, PERF_EVENT_IOC_PERIOD on a trigger means a period. */
	if (e->pace && e->pace != &m->sampler.own_pace && event->attr.freq) {
		event->attr.freq = 0;
		event->attr.sample_period = READ_ONCE(e->pace->period);
	}

	nhm_output_init(&m->sampler);
	event->pmu_private = e;
	event->destroy = nhm_close;
	return 0;
}

struct nhm_new_period {
	struct nhm_pace *pace;
	u64 period;
};

static void nhm_change_period(struct nhm_socket *socket, void *arg)
{
	struct nhm_new_period *new = arg;
	struct nhm_counter *c;

	nhm_for_each_counter(c, &socket->bank) {
		if (c->pace == new->pace) {
			nhm_counter_poll(&socket->bank, c, local_clock());
			c->waiting = true;
		}
	}
	nhm_pace_set(new->pace, new->period, 0);
	socket->bank.dirty = true;
}

/* PERF_EVENT_IOC_PERIOD. Of its callbacks, only this one may sleep or refuse. */
int nhm_member_check_period(struct perf_event *event, u64 period)
{
	struct nhm_event *e = nhm_event_of(event);
	struct nhm_new_period new = { .pace = e->pace, .period = period };
	struct nhm_member *m = nhm_member_of(event);
	int err = 0;

	/* Only older kernels ask about a frequency, which nhm_pmu_start() picks up. */
	if (event->attr.freq)
		return 0;
	if (period > S64_MAX)
		return -EINVAL;

	mutex_lock(&nhm_mutex);
	if (e->socket_lost)
		err = nhm_refuse(-ENODEV, "the event's socket has been offline");
	else if (nhm_pace_users(m) == 1)
		nhm_socket_call(m->socket, nhm_change_period, &new);
	else if (e->pace->freq || e->pace->period != period)
		err = nhm_refuse(-EBUSY, "other events share the period");
	mutex_unlock(&nhm_mutex);
	return err;
}
