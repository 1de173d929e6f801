// SPDX-License-Identifier: GPL-2.0
/* Opening and closing events of both PMUs: everything that may sleep. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>
#include <asm/tsc.h>

#include "internal.h"

/* Where a frequency starts on a general event; the first samples correct it. */
#define NHM_FIRST_PERIOD	1000

DEFINE_MUTEX(nhm_mutex);
LIST_HEAD(nhm_events);

static void nhm_account(struct nhm_event *e, int n)
{
	struct nhm_socket *socket = e->socket;

	socket->nr_events += n;
	if (e->pace)
		socket->nr_sampling += n;
	if (e->pace == &socket->clock)
		WRITE_ONCE(socket->nr_clock, socket->nr_clock + n);
	if (e->snapshot)
		WRITE_ONCE(socket->nr_snapshot, socket->nr_snapshot + n);
}

static void nhm_release_counters(struct nhm_socket *socket, void *arg)
{
	nhm_socket_sweep(socket);
	socket->dirty = true;

	/* Give a stuck counter another chance; a reboot in progress stays final. */
	if (!socket->nr_events && system_state == SYSTEM_RUNNING)
		socket->unusable = 0;
}

static void nhm_leave(struct nhm_event *e)
{
	list_del(&e->open_node);
	if (e->orphan)
		return;

	nhm_account(e, -1);
	nhm_socket_call(e->socket, nhm_release_counters, NULL);
	if (!e->socket->nr_sampling)
		nhm_route_release(e->socket);
}

static void nhm_close(struct perf_event *event)
{
	struct nhm_event *e = nhm_event_of(event);

	nhm_output_exit(e);
	mutex_lock(&nhm_mutex);
	nhm_leave(e);
	mutex_unlock(&nhm_mutex);
	kfree(e);
}

/*
 * The socket's last CPU is leaving. Its events stay open but give up all their
 * claims. Runs on that CPU under the lock, for a caller that holds the mutex.
 */
void nhm_orphan_events(struct nhm_socket *socket)
{
	struct nhm_event *e;

	list_for_each_entry(e, &nhm_events, open_node) {
		if (e->socket != socket || e->orphan)
			continue;
		nhm_account(e, -1);
		list_del_init(&e->wait_node);
		e->orphan = true;
	}
}

/* The clock has one pace, which all its sampling events must ask for. */
static int nhm_share_clock(struct nhm_socket *socket, const struct perf_event_attr *attr)
{
	u64 freq = attr->freq ? attr->sample_freq : 0;
	u64 period = attr->sample_period;

	if (socket->nr_clock) {
		if (freq != socket->clock.freq || (!freq && period != socket->clock.period))
			return nhm_refuse(-EBUSY, "the socket's clock is sampling at another period");
		return 0;
	}

	/* The TSC is a fair first guess at the uncore clock. */
	if (freq)
		period = max(div64_u64(tsc_khz * 1000ULL, freq), 1ULL);
	nhm_pace_set(&socket->clock, period, freq);
	return 0;
}

static int nhm_prepare_sampling(struct nhm_event *e)
{
	struct perf_event_attr *attr = &e->event->attr;
	int err;

	if (!e->snapshot && e->event->cpu != e->socket->cpu)
		return nhm_refuse(-EINVAL, "only the CPUs in cpumask can sample");

	if (nhm_config_is_clock(&e->config)) {
		err = nhm_share_clock(e->socket, attr);
		if (err)
			return err;
		e->pace = &e->socket->clock;
	} else {
		e->pace = &e->own_pace;
		nhm_pace_set(e->pace, attr->freq ? NHM_FIRST_PERIOD : attr->sample_period,
			     attr->freq ? attr->sample_freq : 0);
	}
	return nhm_route_prepare(e->socket);
}

static void nhm_start_clock(struct nhm_socket *socket, void *arg)
{
	int *err = arg;

	if (!nhm_socket_get_clock(socket))
		*err = -EBUSY;
	socket->dirty = true;
}

static int nhm_join(struct nhm_event *e)
{
	struct perf_event *event = e->event;
	int err = 0;

	e->socket = per_cpu(nhm_cpus.socket, event->cpu);
	if (!e->socket || e->socket->cpu < 0)
		return nhm_refuse(-ENODEV, "the CPU's socket is offline");

	if (is_sampling_event(event))
		err = nhm_prepare_sampling(e);
	else
		event->cpu = e->socket->cpu;
	if (err)
		return err;

	list_add(&e->open_node, &nhm_events);
	nhm_account(e, 1);

	if (e->snapshot)
		nhm_socket_call(e->socket, nhm_start_clock, &err);
	if (err) {
		nhm_leave(e);
		return nhm_refuse(err, "another tool has the socket's clock");
	}
	return 0;
}

int nhm_open(struct perf_event *event, const struct nhm_config *config)
{
	struct nhm_event *e;
	int err;

	err = nhm_alloc_check_group(event, config);
	if (err)
		return err;

	e = kzalloc_node(sizeof(*e), GFP_KERNEL, cpu_to_node(event->cpu));
	if (!e)
		return -ENOMEM;

	e->event = event;
	e->config = *config;
	e->snapshot = event->pmu == &nhm_snapshot_pmu;
	e->reset_occupancy = event->attr.config & NHM_SEL_OCC_CTR_RST;
	INIT_LIST_HEAD(&e->wait_node);

	mutex_lock(&nhm_mutex);
	err = nhm_join(e);
	mutex_unlock(&nhm_mutex);
	if (err) {
		kfree(e);
		return err;
	}

	/* As with cpu-clock, PERF_EVENT_IOC_PERIOD on the clock means a period. */
	if (e->pace == &e->socket->clock && event->attr.freq) {
		event->attr.freq = 0;
		event->attr.sample_period = READ_ONCE(e->pace->period);
	}

	nhm_output_init(e);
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

	nhm_for_each_counter(c, socket) {
		if (c->pace == new->pace) {
			nhm_counter_poll(socket, c, local_clock());
			c->waiting = true;
		}
	}
	nhm_pace_set(new->pace, new->period, 0);
	socket->dirty = true;
}

/* PERF_EVENT_IOC_PERIOD. Of its callbacks, only this one may sleep or refuse. */
int nhm_check_period(struct perf_event *event, u64 period)
{
	struct nhm_event *e = nhm_event_of(event);
	struct nhm_new_period new = { .pace = e->pace, .period = period };
	struct nhm_socket *socket = e->socket;
	int err = 0;

	/* Only older kernels ask about a frequency, which nhm_pmu_start() picks up. */
	if (event->attr.freq)
		return 0;
	if (period > S64_MAX)
		return -EINVAL;

	mutex_lock(&nhm_mutex);
	if (e->orphan)
		err = nhm_refuse(-ENODEV, "the event's socket has been offline");
	else if (e->pace != &socket->clock || socket->nr_clock == 1)
		nhm_socket_call(socket, nhm_change_period, &new);
	else if (socket->clock.freq || socket->clock.period != period)
		err = nhm_refuse(-EBUSY, "other events share the clock's period");
	mutex_unlock(&nhm_mutex);
	return err;
}
