// SPDX-License-Identifier: GPL-2.0
/* The operations that open events and define metrics, with the outcome each must have. */
#include "model.h"

#define NR_NAMES	6

struct definition {
	bool defined;
	int weights[NR_SIGNALS];
};

static const char *const metric_pmus[] = { "derived", "derived_socket" };
static struct definition definitions[2][NR_NAMES];

static struct event describe(enum kind kind, struct perf_event_attr attr, int socket, int cpu)
{
	struct event event = { .kind = kind, .attr = attr, .socket = socket, .cpu = cpu };

	event.enabled = pick(4);
	return event;
}

static void maybe_read_as_group(struct event *event)
{
	if (pick(2))
		event->attr.read_format |= PERF_FORMAT_GROUP | PERF_FORMAT_ID;
}

/* A task, a CPU, both, or a cgroup on a CPU. */
static void pick_target(struct event *event)
{
	int target = pick(6);

	event->cpu = target < 2 ? -1 : pick_online_cpu();
	event->for_task = target < 3;
	event->for_cgroup = target == 3;
	event->attr.inherit = event->for_task && pick(2);
}

/* Open it on @cpu, or on any for -1, and add it to the model. NULL if refused. */
static struct event *try_open(struct event new, int cpu, struct event *leader)
{
	struct event *slot = events;
	static u64 serial;

	new.named_cpu = cpu;
	new.serial = ++serial;
	new.attr.disabled = !new.enabled;
	new.was_enabled = new.enabled;
	new.seldom_read = !pick(3);
	new.fd = perf_open(&new.attr, new.for_cgroup ? cgroup_fd : new.for_task - 1, cpu,
			   leader ? leader->fd : -1, new.for_cgroup ? PERF_FLAG_PID_CGROUP : 0);
	if (new.fd < 0) {
		errno = -new.fd;
		return NULL;
	}
	while (slot->kind != UNUSED)
		slot++;
	*slot = new;
	slot->leader = leader ?: slot;
	if (leader && (leader->kind == COUNTER || slot->kind == COUNTER))
		slot->takes_turns = leader->takes_turns = true;
	printf("  event %td: kind %d, config %#llx, cpu %d, leader %td, enabled %d\n",
	       slot - events, new.kind, new.attr.config, cpu, slot->leader - events, new.enabled);
	return slot;
}

static struct event *must_open(struct event new, int cpu, struct event *leader)
{
	struct event *event = try_open(new, cpu, leader);

	if (!event)
		fail("kind %d, config %#llx on CPU %d: %m", new.kind, new.attr.config, cpu);
	return event;
}

static struct event uncore_event(enum kind kind, int socket)
{
	int signal = SIG_FIRST_UNCORE + pick(NR_SIGNALS - SIG_FIRST_UNCORE - (kind == SAMPLER));
	struct perf_event_attr attr = event_attr("nhm_uncore/%s/", signals[signal].name);
	struct event event = describe(kind, attr, socket, -1);

	event.weights[signal] = 1;
	if (kind == SAMPLER) {
		event.attr.sample_period = LONGEST_PERIOD >> pick(3);
		event.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CPU;
	}
	return event;
}

void op_open_counter(void)
{
	int cpu = pick_online_cpu();
	struct event event = uncore_event(COUNTER, cpu_socket(cpu));

	maybe_read_as_group(&event);
	/* These always find a counter. */
	for (int i = SIG_FIRST_UNCORE; i < SIG_OTHER_UNCORE; i++)
		event.attr.pinned |= event.weights[i] && pick(2);
	must_open(event, cpu, NULL);
}

/* As perf stat -C does, which is a duplicate if the CPU is another. */
void op_open_copy(void)
{
	u32 mem_bytes = event_attr("derived_socket/mem_bytes/").config;
	int cpu = pick_online_cpu();

	for_each_event(old) {
		struct event event = describe(old->kind, old->attr, old->socket, -1);

		/* Any metric but the built-in one may have been undefined since. */
		if (old->kind == SOCKET_METRIC ? (u32)old->attr.config != mem_bytes :
						 old->kind != COUNTER)
			continue;
		if (old->socket != cpu_socket(cpu) || pick(2))
			continue;
		event.enabled = !old->attr.disabled;
		memcpy(event.weights, old->weights, sizeof(event.weights));
		must_open(event, cpu, NULL);
		return;
	}
}

/* An event that counts one CPU, to share a group with one that counts a socket. */
static struct event cpu_event(int cpu)
{
	struct event event = describe(METRIC, event_attr("derived/td_retiring/"), -1, cpu);

	if (pick(2))
		return describe(FOREIGN, event_attr_raw(PERF_TYPE_SOFTWARE,
							PERF_COUNT_SW_CONTEXT_SWITCHES), -1, cpu);
	event.weights[SIG_RETIRED] = 1;
	return event;
}

void op_open_foreign_leader(void)
{
	int socket = pick_socket(), cpu = pmu_cpu("nhm_uncore", socket);
	struct event new = cpu_event(cpu), member = uncore_event(COUNTER, socket), *leader;

	maybe_read_as_group(&new);
	new.for_cgroup = !pick(5);
	leader = must_open(new, cpu, NULL);
	if (leader->for_cgroup) {
		CHECK(!try_open(member, cpu, leader));
		CHECK_EQ(errno, EINVAL);
	} else {
		must_open(member, cpu, leader);
	}
}

void op_open_foreign_member(void)
{
	for_each_event(leader) {
		struct event event;
		int cpu;

		if ((leader->kind != COUNTER && leader->kind != SOCKET_METRIC) ||
		    leader->leader != leader || leader->ended || pick(3))
			continue;
		cpu = pmu_cpu("nhm_uncore", leader->socket);
		event = cpu_event(cpu);
		must_open(event, cpu, leader);
		return;
	}
}

void op_open_sampler(void)
{
	int socket = pick_socket();
	struct event *event;

	event = must_open(uncore_event(SAMPLER, socket), pmu_cpu("nhm_uncore", socket), NULL);
	event->ring = ring_open(event->fd, &event->attr, 2);
}

/* The first leader grows, so that groups reach the limit. */
void op_open_sibling(void)
{
	for_each_event(leader) {
		struct event event;
		int cpu;

		if (leader->kind > SAMPLER || leader->leader != leader || leader->ended ||
		    leader->attr.pinned)
			continue;
		event = uncore_event(pick(6) ? COUNTER : SAMPLER, leader->socket);
		event.enabled = true;
		cpu = pmu_cpu("nhm_uncore", leader->socket);
		if (group_fits(leader, &event)) {
			must_open(event, cpu, leader);
		} else {
			CHECK(!try_open(event, cpu, leader));
			CHECK_EQ(errno, EINVAL);
		}
		return;
	}
}

void op_open_snapshot(void)
{
	int cpu = pick_online_cpu();
	enum signal_id signal = pick(2) ? SIG_CLOCK : SIG_OTHER_UNCORE;
	struct event new = describe(SNAPSHOT, event_attr("nhm_snapshot/tick/"),
				    cpu_socket(cpu), cpu);
	struct event *event;

	new.attr.config = event_attr("nhm_uncore/%s/", signals[signal].name).config;
	new.weights[signal] = 1;
	new.attr.sample_period = LONGEST_PERIOD;
	new.attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CPU;
	/* It joins a period that may be nearly over. */
	new.samples_due = 1;
	event = signal == SIG_CLOCK || has_spare_counter(new.socket) ? must_open(new, cpu, NULL) :
								       try_open(new, cpu, NULL);
	if (!event) {
		CHECK_EQ(errno, EBUSY);
		return;
	}
	event->ring = ring_open(event->fd, &event->attr, 2);
}

void op_open_metric(void)
{
	int per_socket = pick(2), name = pick(NR_NAMES), cpu = pick_online_cpu();
	struct definition metric = definitions[per_socket][name];
	char *spelling = text("random%d", name);
	bool can_fall = false;
	struct event event;

	if (!metric.defined) {
		CHECK(!file_exists(PMU_DIR "/%s/events/%s", metric_pmus[per_socket], spelling));
		free(spelling);
		spelling = strdup(per_socket ? "mem_bytes" : "td_retiring");
		metric = per_socket ?
			(struct definition){ .weights = { [SIG_READS] = 64, [SIG_WRITES] = 64 } } :
			(struct definition){ .weights = { [SIG_RETIRED] = 1 } };
	}
	for (int i = 0; i < NR_SIGNALS; i++)
		can_fall |= metric.weights[i] < 0;

	event = describe(per_socket ? SOCKET_METRIC : METRIC,
			 event_attr("%s/%s,signed=%d/", metric_pmus[per_socket], spelling,
				    can_fall || pick(2)),
			 per_socket ? cpu_socket(cpu) : -1, -1);
	event.attr.pinned = !pick(4);
	if (!per_socket) {
		pick_target(&event);
		cpu = event.cpu;
	}
	memcpy(event.weights, metric.weights, sizeof(event.weights));
	must_open(event, cpu, NULL);
	free(spelling);
}

/* As perf does, the leader is opened disabled and the others enabled. */
void op_open_group_spelling(void)
{
	int add = 1 + pick(255), sub = 1 + pick(255);
	struct event target = {}, *leader = NULL;
	struct event members[] = {
		{ .attr = event_attr("derived/op_uops_issued_any/"), .weights[SIG_ISSUED] = 1 },
		{ .attr = event_attr("derived/op_uops_retired_retire_slots/"),
		  .weights[SIG_RETIRED] = 1 },
		{ .attr = event_attr("derived/add0=%d,sub1=%d,signed=1/", add, sub),
		  .weights = { [SIG_ISSUED] = add, [SIG_RETIRED] = -sub } },
	};

	pick_target(&target);
	maybe_read_as_group(&members[0]);
	for (struct event *new = members; new < members + ARRAY_SIZE(members); new++) {
		struct event *event;

		new->kind = GROUP_SPELLING;
		new->socket = -1;
		new->cpu = target.cpu;
		new->for_task = target.for_task;
		new->for_cgroup = target.for_cgroup;
		new->enabled = leader;
		new->attr.inherit = target.attr.inherit;
		event = must_open(*new, target.cpu, leader);
		leader = leader ?: event;
	}
	model_set_enabled(leader, true);
}

void op_open_invalid(void)
{
	struct perf_event_attr attr = event_attr("nhm_uncore/l3_miss_any/");
	int cpu = pick_online_cpu(), pid = -1, fault = pick(9), fd;

	switch (fault) {
	case 0:
		attr.config |= BIT_ULL(32 + pick(32));
		break;
	case 1:
		attr.config1 = BIT_ULL(3 + pick(61));
		break;
	case 2:
		attr.config2 = BIT_ULL(pick(64));
		break;
	case 3:
		attr.exclude_user = 1;
		break;
	case 4:
		attr.precise_ip = 1 + pick(3);
		break;
	case 5:
		attr = event_attr("nhm_uncore/addr_opcode_match_local/");
		break;
	case 6:
		attr = event_attr("nhm_snapshot/tick/");
		break;
	case 7:
		attr = event_attr("derived/add0=1/");
		break;
	default:
		if (pick(2))
			attr = event_attr("derived_socket/mem_bytes/");
		pid = 0;
		cpu = -1;
	}
	fd = perf_open(&attr, pid, cpu, -1, 0);
	if (fd != -EINVAL && fd != -EOPNOTSUPP)
		fail("invalid open %d returned %d", fault, fd);
}

static u64 random_bits(void)
{
	switch (pick(4)) {
	case 0:
		return BIT_ULL(pick(64));
	case 1:
		return pick(BIT_ULL(1 + pick(61)));
	default:
		return 0;
	}
}

/* Whether or not this opens, it must disturb no other event's count. */
void op_open_noise(void)
{
	static const char *const pmus[] = {
		"nhm_uncore", "nhm_snapshot", "derived", "derived_socket"
	};
	struct perf_event_attr attr = event_attr_raw(pmu_type(pmus[pick(4)]), random_bits());
	int pid = pick(4) ? -1 : 0, cpu = pick_online_cpu(), fd;
	struct event_count count;

	attr.config1 = random_bits();
	attr.config2 = random_bits();
	attr.sample_period = random_bits();
	attr.freq = !pick(4);
	attr.pinned = !pick(4);
	attr.inherit = !pick(4);
	attr.exclude_kernel = !pick(8);
	fd = perf_open(&attr, pid, cpu, -1, 0);
	if (fd < 0)
		return;
	MUST(read(fd, &count, sizeof(count)));
	close(fd);
}

static int write_metric_file(int per_socket, const char *file, const char *line)
{
	char *path = text(PMU_DIR "/%s/%s", metric_pmus[per_socket], file);
	int result = file_try_write(path, "%s\n", line);

	printf("  %s: %s: %d\n", path, line, result);
	free(path);
	return result;
}

void op_define(void)
{
	int per_socket = pick(2), name = pick(NR_NAMES), terms = 1 + pick(3), first = pick(3);
	struct definition new = { .defined = true }, *old = &definitions[per_socket][name];
	bool malformed = !pick(5);
	char line[256], *end = line + sprintf(line, "random%d 1 events", name);
	int result;

	for (int i = 0; i < terms; i++) {
		int signal = (first + i) % 3 + (per_socket ? SIG_FIRST_UNCORE : 0);
		struct perf_event_attr attr = per_socket ?
			event_attr("nhm_uncore/%s/", signals[signal].name) :
			event_attr_raw(PERF_TYPE_RAW, signals[signal].encoding);

		new.weights[signal] = (1 + (int)pick(100)) * (pick(3) ? 1 : -1);
		end += sprintf(end, " %d:%u:%#llx", new.weights[signal], attr.type, attr.config);
	}
	if (malformed)
		sprintf(end, "%s", pick(2) ? " 1:4" : "?");

	result = write_metric_file(per_socket, "define", line);
	if (malformed) {
		CHECK(result < 0);
	} else if (old->defined) {
		CHECK_EQ(result, -EEXIST);
	} else {
		CHECK_EQ(result, 0);
		*old = new;
	}
}

void op_undefine(void)
{
	int per_socket = pick(2), name = pick(NR_NAMES);
	struct definition *metric = &definitions[per_socket][name];
	char line[16];

	sprintf(line, "random%d", name);
	CHECK_EQ(write_metric_file(per_socket, "undefine", line), metric->defined ? 0 : -ENOENT);
	metric->defined = false;
}
