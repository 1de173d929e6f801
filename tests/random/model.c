// SPDX-License-Identifier: GPL-2.0
/* The expected counts: see model.h. */
#include "model.h"

const struct signal signals[NR_SIGNALS] = {
	[SIG_ISSUED] = { .encoding = 0x010e },
	[SIG_RETIRED] = { .encoding = 0x02c2 },
	[SIG_INSTRUCTIONS] = { .encoding = EMU_INSTRUCTIONS },
	[SIG_READS] = { "qmc_normal_reads_any", .uncore = { 0x2c, 0x01 } },
	[SIG_WRITES] = { "qmc_writes_full_any", .uncore = { 0x2f, 0x02 } },
	[SIG_L3_MISS] = { "l3_miss_any", .uncore = { 0x09, 0x01 } },
	[SIG_OTHER_UNCORE] = { "l3_hits_any", .uncore = { 0x08, 0x01 } },
	{ "l3_lines_in_any", .uncore = { 0x0a, 0x04 } },
	{ "l3_lines_out_any", .uncore = { 0x0b, 0x10 } },
	{ "gq_alloc_read_tracker", .uncore = { 0x03, 0x01 } },
	{ "qhl_requests_local_reads", .uncore = { 0x20, 0x10 } },
	{ "dram_open_ch0", .uncore = { 0x60, 0x01 } },
	{ "dram_refresh_ch2", .uncore = { 0x65, 0x04 } },
	/* Two pairs, each of which needs two values in one filter register. */
	[SIG_FIRST_FILTERED] = { "gq_snoop_goto_s_hit_m", .uncore = { 0x0c, 0x04, .mesf = 0x01 } },
	{ "gq_snoop_goto_s_hit_e", .uncore = { 0x0c, 0x04, .mesf = 0x02 } },
	{ "addr_opcode_match_remote_rspfwdi", .uncore = { 0x35, 0x02, .opcode = 0x19 } },
	{ "addr_opcode_match_remote_rspfwds", .uncore = { 0x35, 0x02, .opcode = 0x1a } },
	[SIG_CLOCK] = { "clockticks", .uncore = { EMU_EVENT_CLOCK } },
};

struct event events[MAX_EVENTS];
int cgroup_fd;
bool in_cgroup;
u64 exact_checks, bounded_checks;

u64 pick(u64 limit)
{
	return ((u64)lrand48() << 31 | lrand48()) % limit;
}

int pick_online_cpu(void)
{
	int cpu;

	do
		cpu = pick(nr_cpus());
	while (!cpu_is_online(cpu));
	return cpu;
}

int pick_socket(void)
{
	return cpu_socket(pick_online_cpu());
}

int socket_online_cpus(int socket)
{
	int n = 0;

	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		n += cpu_socket(cpu) == socket && cpu_is_online(cpu);
	return n;
}

struct event *next_event(struct event *slot)
{
	for (; slot < events + MAX_EVENTS; slot++)
		if (slot->kind != UNUSED)
			return slot;
	return NULL;
}

int nr_events(void)
{
	int n = 0;

	for_each_event(event)
		n++;
	return n;
}

bool is_counting(const struct event *event)
{
	return event->enabled && event->leader->enabled && !event->ended;
}

static bool are_copies(const struct event *a, const struct event *b)
{
	return (a->kind == COUNTER || a->kind == SOCKET_METRIC) && a->socket == b->socket &&
	       !memcmp(&a->attr, &b->attr, sizeof(a->attr));
}

bool is_duplicate(const struct event *event)
{
	const struct event *oldest = event;

	for_each_event(other)
		if (are_copies(other, event) && is_counting(other) &&
		    other->serial < oldest->serial)
			oldest = other;
	return oldest->named_cpu != event->named_cpu;
}

/* What some events need of one uncore. */
struct demand {
	bool wanted[NR_SIGNALS], shared[NR_SIGNALS];
	int counters;
};

static void demand_add(struct demand *demand, const struct event *event)
{
	for (int i = SIG_FIRST_UNCORE; i < SIG_CLOCK; i++) {
		if (!event->weights[i])
			continue;
		demand->wanted[i] = true;
		demand->counters += event->kind == SAMPLER || !demand->shared[i];
		demand->shared[i] |= event->kind != SAMPLER;
	}
}

static bool demand_fits(const struct demand *demand)
{
	for (int i = SIG_FIRST_FILTERED; i < SIG_CLOCK; i += 2)
		if (demand->wanted[i] && demand->wanted[i + 1])
			return false;
	return demand->counters <= UNCORE_COUNTERS;
}

bool group_fits(const struct event *leader, const struct event *newcomer)
{
	struct demand demand = {};

	for_each_event(event)
		if (event->leader == leader)
			demand_add(&demand, event);
	demand_add(&demand, newcomer);
	return demand_fits(&demand);
}

/* Snapshots on an event share one counter, which they keep for as long as one is open. */
static struct demand socket_demand(int socket)
{
	struct demand demand = {};
	bool trigger = false;

	for_each_event(event) {
		if (event->socket != socket)
			continue;
		if (event->kind == SNAPSHOT)
			trigger |= !event->weights[SIG_CLOCK];
		else if (!event->ended && (is_counting(event) || event->kind == SOCKET_METRIC))
			demand_add(&demand, event);
	}
	demand.counters += trigger;
	return demand;
}

bool has_spare_counter(int socket)
{
	return socket_demand(socket).counters < UNCORE_COUNTERS;
}

bool has_room(const struct event *event)
{
	struct demand demand = socket_demand(event->socket);
	int groups = 0;

	for_each_event(other)
		groups += other->kind == GROUP_SPELLING && other->leader == other && is_counting(other);

	if (event->broken || (event->for_task && event->cpu >= 0 && event->cpu != sched_getcpu()))
		return false;
	/* The kernel may leave an absent cgroup's clock running, for its own events too. */
	if (event->for_cgroup && (!in_cgroup || event->cpu != sched_getcpu()))
		return false;
	/* A member runs only with the uncore events of its group. */
	for_each_event(other)
		if (other->leader == event->leader && other->kind <= SAMPLER && event->socket < 0)
			return is_counting(other) && has_room(other);
	if (event->takes_turns && event->socket < 0)
		return false;

	switch (event->kind) {
	case COUNTER:
	case SAMPLER:
		return demand_fits(&demand);
	case GROUP_SPELLING:
		/* Named metrics may pin two of the core's four counters. */
		return groups <= 1;
	default:
		return true;
	}
}

static bool sees(const struct event *event, enum signal_id signal, int where, bool in_child)
{
	if (signal >= SIG_FIRST_UNCORE)
		return event->socket == where && !is_duplicate(event);
	if ((event->cpu >= 0 && event->cpu != where) || (event->for_cgroup && !in_cgroup))
		return false;
	return !event->for_task || !in_child || event->attr.inherit;
}

static void account_add(struct account *account, s64 step)
{
	if (step > 0)
		account->gain += step;
	else
		account->loss -= step;
}

/* An event whose times claim that it ran throughout must be exact. */
static void account_check(struct event *event, struct account *account, u64 value, bool throughout)
{
	s64 step = value - account->value;
	s64 low = throughout ? account->gain - account->loss : -account->loss;
	s64 high = throughout ? low : account->gain;

	/* The model does not know these, only that they stop with their CPU. */
	if (event->kind == SNAPSHOT ||
	    (event->kind == FOREIGN && (account != &event->own || !event->read_since_end)))
		low = high = step;
	if (step < low || step > high)
		fail("event %td%s: %lld is not in %lld..%lld", event - events,
		     account == &event->own ? "" : ", read with its group", step, low, high);
	if (event->kind != SNAPSHOT && (account->gain || account->loss))
		++*(throughout ? &exact_checks : &bounded_checks);
	*account = (struct account){ .value = value };
}

static bool ran_throughout(struct event_count last, struct event_count now)
{
	return now.enabled - last.enabled == now.running - last.running;
}

void model_happened(enum signal_id signal, int where, u64 n, bool in_child)
{
	for_each_event(event) {
		s64 step = event->weights[signal] * (s64)n;

		event->had_children |= in_child && event->attr.inherit;
		if (!is_counting(event) || !sees(event, signal, where, in_child))
			continue;
		account_add(&event->own, step);
		account_add(&event->in_group, step);
		if (event->attr.sample_period)
			event->samples_due += (double)step / event->attr.sample_period;
	}
}

void uncore_happens(enum signal_id signal, int socket, u64 n)
{
	emu_uncore_event(socket, signals[signal].uncore, n);
	model_happened(signal, socket, n, false);
	/* A snapshot's samples follow the overflow at a distance. */
	if (signal == SIG_CLOCK || signal == SIG_OTHER_UNCORE)
		sleep_ms(1);
}

void core_happens(enum signal_id signal, u64 n)
{
	emu_core(signals[signal].encoding, n, EMU_USER);
	model_happened(signal, sched_getcpu(), n, false);
}

void child_happens(enum signal_id signal, u64 n)
{
	int cpu = pick_online_cpu(), status;
	pid_t child = MUST(fork());

	if (!child) {
		cpu_pin(cpu);
		emu_core(signals[signal].encoding, n, EMU_USER);
		_exit(0);
	}
	MUST(waitpid(child, &status, 0));
	CHECK_EQ(status, 0);
	model_happened(signal, cpu, n, true);
}

/* A leader that reads as a group. Its times have to speak for every member. */
static struct event_count read_group(struct event *leader)
{
	struct {
		u64 nr, enabled, running;
		struct { u64 value, id; } members[MAX_EVENTS];
	} data;
	struct event_count count;

	MUST(read(leader->fd, &data, sizeof(data)));
	count = (struct event_count){ data.members[0].value, data.enabled, data.running };
	for_each_event(event) {
		u64 id, i = 1;

		/* Going offline takes a group apart. */
		if (event->leader != leader || event == leader || event->ended)
			continue;
		MUST(ioctl(event->fd, PERF_EVENT_IOC_ID, &id));
		while (i < data.nr && data.members[i].id != id)
			i++;
		CHECK(i < data.nr);
		account_check(event, &event->in_group, data.members[i].value,
			      ran_throughout(leader->last, count));
	}
	return count;
}

static struct event_count read_event(struct event *event)
{
	struct event_count count;

	if (event->attr.read_format & PERF_FORMAT_GROUP)
		return read_group(event);
	/* The kernel copies the two times with no lock, and can be preempted between them. */
	count = event_read_times(event->fd);
	return count.running <= count.enabled ? count : event_read_times(event->fd);
}

static void check_times(struct event *event, struct event_count last, struct event_count now)
{
	const char *fault = NULL;

	if (now.running < last.running || now.enabled < last.enabled)
		fault = "went back";
	else if (now.running > now.enabled)
		fault = "ran for longer than it was enabled";
	else if (!event->was_enabled && now.running != last.running)
		fault = "ran while it was disabled";
	if (fault)
		fail("event %td %s: %llu of %llu ns, then %llu of %llu", event - events, fault,
		     last.running, last.enabled, now.running, now.enabled);
}

bool model_check(struct event *event)
{
	struct event_count now = read_event(event);
	bool throughout = ran_throughout(event->last, now);

	check_times(event, event->last, now);
	event->last = now;
	account_check(event, &event->own, now.value, throughout);
	event->was_enabled = event->enabled;
	event->read_since_end = event->ended;
	return throughout;
}

/* A duplicate learns when it is next read that it has to count, and shows the time till then. */
static void read_copies(const struct event *changed)
{
	u64 ignored[3 + 2 * MAX_EVENTS];

	for_each_event(event) {
		bool affected = false;

		for_each_event(member)
			affected |= member->leader == changed && are_copies(member, event);
		if (event != changed && (affected || are_copies(changed, event)))
			MUST(read(event->fd, ignored, sizeof(ignored)));
	}
}

void model_set_enabled(struct event *event, bool enabled)
{
	MUST(ioctl(event->fd, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0));
	event->enabled = enabled;
	event->was_enabled |= enabled;
	read_copies(event);
}

void close_event(struct event *event)
{
	close(event->fd);
	/* Until here the mapping keeps the event alive. */
	if (event->ring)
		ring_close(event->ring);
	read_copies(event);
	event->kind = UNUSED;
}

void close_group(struct event *leader)
{
	for_each_event(event)
		if (event->leader == leader)
			close_event(event);
}

u64 model_check_samples(struct event *event)
{
	struct sample sample;
	u64 n = 0;

	for (; ring_sample(event->ring, &sample); n++) {
		CHECK_EQ(cpu_socket(sample.cpu), event->socket);
		CHECK(event->cpu < 0 || event->cpu == (int)sample.cpu);
	}
	event->samples_due -= n;
	if (event->samples_due < -0.001)
		fail("event %td (kind %d) has %.3f samples too many", event - events, event->kind,
		     -event->samples_due);
	return n;
}

/* The kernel does not reset what children that have exited handed back. */
void model_reset(struct event *event)
{
	model_check(event);
	MUST(ioctl(event->fd, PERF_EVENT_IOC_RESET, 0));
	event->own.value = event->had_children ? read_event(event).value : 0;
	event->in_group = event->own;
}
