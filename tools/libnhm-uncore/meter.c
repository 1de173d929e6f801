// SPDX-License-Identifier: GPL-2.0
/* Reads counters at the two ends of a pass: with RDPMC as linux/perf_event.h describes, or read(). */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/events/cores.h"
#include "lib/machine/assumptions.h"
#include "libnhm-uncore/meter.h"

/* Every type of core has this many general counters. Index 0, less one, is above any limit. */
#define COMMON_GENERAL	4
#define ALL_COUNTERS	UINT32_MAX

#ifdef __x86_64__

/* The kernel changes the page whenever it preempts the thread. */
#define MAX_TRIES	4

/* As RDPMC numbers them, the fixed counters that every type of core has. */
#define FIRST_FIXED	(1U << 30)
#define COMMON_FIXED	3

/*
 * A thread can be moved between finding its counter and reading it. The page's lock shows that
 * afterwards, but RDPMC of a counter that the other type of core lacks is a fault.
 */
static inline bool may_read(const struct source *source, uint32_t counter)
{
	return __builtin_expect(counter < source->limit, true) || counter - FIRST_FIXED < COMMON_FIXED;
}

/* A register holds shares of slots in place of the counts that follow it in a group. */
static bool allows_rdpmc(struct machine *machine, const struct event *leader,
			 const struct event *event)
{
	return !event_per_socket(event) && event->encoding.type != PERF_TYPE_SOFTWARE &&
	       !event_must_lead(machine, leader);
}

static inline uint64_t time_since_update(const struct perf_event_mmap_page *page)
{
	return page->time_offset +
	       (uint64_t)((__uint128_t)__builtin_ia32_rdtsc() * page->time_mult >> page->time_shift);
}

static inline bool read_page(const struct source *source, struct reading *reading)
{
	const struct perf_event_mmap_page *page = source->page;

	for (int tries = 0; tries < MAX_TRIES; tries++) {
		uint32_t sequence = __atomic_load_n(&page->lock, __ATOMIC_ACQUIRE), low, high;
		uint32_t index = __atomic_load_n(&page->index, __ATOMIC_RELAXED);
		uint64_t enabled = page->time_enabled, running = page->time_running, since = 0;
		unsigned int unused = 64 - page->pmc_width;

		if (!may_read(source, index - 1) || !page->cap_user_rdpmc)
			return false;
		reading->kind = page->cap_user_time ? READ_TIMED : READ_UNTIMED;
		if (reading->kind == READ_TIMED)
			since = time_since_update(page);
		else if (enabled != running)
			return false;
		asm volatile("rdpmc" : "=a" (low), "=d" (high) : "c" (index - 1) : "memory");
		reading->count = page->offset + ((int64_t)(((uint64_t)high << 32 | low) << unused) >> unused);
		reading->enabled = enabled + since;
		reading->running = running + since;
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		if (__atomic_load_n(&page->lock, __ATOMIC_RELAXED) == sequence)
			return true;
	}
	return false;
}

#else

static bool allows_rdpmc(struct machine *machine, const struct event *leader,
			 const struct event *event)
{
	return false;
}

static inline bool read_page(const struct source *source, struct reading *reading)
{
	return false;
}

#endif

static void unmap(struct source *source)
{
	if (source->page)
		munmap(source->page, getpagesize());
	source->page = NULL;
}

static void map(struct source *source, bool needs_time)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, source->fd, 0);

	if (page == MAP_FAILED)
		return;
	source->page = page;
	if (!source->page->cap_user_rdpmc || (needs_time && !source->page->cap_user_time))
		unmap(source);
}

/* Unlike read(), this is no place at which the thread can be cancelled with a lock held. */
static void ask_kernel(int fd, struct reading *reading)
{
	int saved = errno;
	uint64_t data[3] = {};
	bool good = syscall(SYS_read, fd, data, sizeof(data)) == sizeof(data);

	*reading = (struct reading){ data[0], data[1], data[2], good ? READ_TIMED : READ_FAILED };
	errno = saved;
}

static void take_reading(const struct source *source, struct reading *reading)
{
	if (!source->page || !read_page(source, reading))
		ask_kernel(source->fd, reading);
}

static void add_reader(struct meter *meter, const struct context *ctx,
		       const struct instance *instance, size_t member, bool rdpmc)
{
	size_t index = instance->group->counter[member];
	const struct counter *counter = &ctx->plan->counter[index];
	struct reader *reader = append(meter->reader, meter->nr);
	struct reading first;

	if (!reader)
		return;
	*reader = (struct reader){ { instance->member[member].fd }, { instance->type_clock },
				 index, ctx->socket, counter->unbroken };
	if (rdpmc &&
	    allows_rdpmc(ctx->plan->machine, instance_leader(instance), &counter->event->event)) {
		reader->event.limit = next_core_type(ctx->plan->machine, NULL) ? COMMON_GENERAL :
										ALL_COUNTERS;
		reader->clock.limit = COMMON_GENERAL;
		map(&reader->event, reader->clock.fd >= 0);
		if (reader->clock.fd >= 0)
			map(&reader->clock, true);
	}
	/* Takes the page faults now, and not in the first pass. */
	take_reading(&reader->event, &first);
}

void meter_add(struct meter *meter, const struct context *ctx, bool rdpmc)
{
	for_each_instance(ctx, instance)
		for (size_t i = 0; i < instance->group->nr; i++)
			add_reader(meter, ctx, instance, i, rdpmc);
}

void meter_close(struct meter *meter, bool inherited)
{
	for (size_t i = 0; i < meter->nr && !inherited; i++) {
		unmap(&meter->reader[i].event);
		unmap(&meter->reader[i].clock);
	}
	free(meter->reader);
}

/*
 * An event of one type of core is meant to count while the clock of that type runs. The clock is
 * read inside the event's step, so that an event that never waited is seen to be complete.
 */
static void read_with_clock(const struct reader *reader, struct reading *reading, bool clock_first)
{
	struct reading clock;

	if (clock_first)
		take_reading(&reader->clock, &clock);
	take_reading(&reader->event, reading);
	if (!clock_first)
		take_reading(&reader->clock, &clock);
	reading->enabled = clock.running;
	if (clock.kind == READ_FAILED)
		reading->kind = READ_FAILED;
}

static inline void read_reader(const struct reader *reader, struct reading *reading, bool at_end)
{
	if (reader->clock.fd < 0)
		take_reading(&reader->event, reading);
	else
		read_with_clock(reader, reading, at_end);
}

void meter_begin(const struct meter *meter, struct entry *entry)
{
	for (const struct reader *reader = meter->reader; reader < meter->reader + meter->nr; reader++)
		read_reader(reader, &entry++->start, false);
}

void meter_end(const struct meter *meter, struct entry *entry)
{
	for (const struct reader *reader = meter->reader; reader < meter->reader + meter->nr; reader++)
		read_reader(reader, &entry++->end, true);
}

void meter_charge(const struct meter *meter, struct entry *entry, uint64_t elapsed_ns)
{
	for (const struct reader *reader = meter->reader; reader < meter->reader + meter->nr; reader++, entry++) {
		const struct reading *from = &entry->start, *to = &entry->end;
		int64_t enabled = to->enabled - from->enabled, running = to->running - from->running;

		entry->steps++;
		if (from->kind == READ_FAILED || to->kind == READ_FAILED ||
		    (reader->unbroken && to->enabled != to->running)) {
			entry->failures++;
		} else if (from->kind == READ_UNTIMED && enabled == running) {
			entry->untimed += to->count - from->count;
		} else {
			/* The kernel's clock and the thread's reckoning of it can differ a little. */
			int64_t skew = MAX(-enabled, 0);
			struct tally step = {
				to->count - from->count, MAX(enabled, running) + skew, running + skew
			};

			if (elapsed_ns)
				step.absent = time_after_end(step.enabled, elapsed_ns);
			step.reason = step.absent ? WHY_HOTPLUG : NULL;
			tally_add(&entry->timed, &step);
		}
	}
}

void entry_add(struct entry *sum, const struct entry *part)
{
	tally_add(&sum->timed, &part->timed);
	sum->untimed += part->untimed;
	sum->steps += part->steps;
	sum->failures += part->failures;
}

struct tally entry_tally(const struct entry *entry, uint64_t missed)
{
	uint64_t good = entry->steps - entry->failures;
	struct tally tally = entry->timed;

	if (missed)
		tally.reason = "a pass was in a thread that is not attached, or that exited in it";
	else if (entry->failures && !tally.reason)
		tally.reason = "it could not be read, as when other pinned events hold its counter";
	if (!good)
		return (struct tally){ .absent = 1, .reason = tally.reason ?: "no pass has ended" };
	/* Without any times, each step stands for a nanosecond. */
	if (!tally.enabled && !tally.running && !tally.absent)
		tally.running = tally.enabled = good;
	/* The count will be scaled up, and this part of it must come out as it is. */
	if (tally.running > 0 && tally.running < (int64_t)tally.enabled)
		tally.count += llroundl((long double)entry->untimed * tally.running / tally.enabled);
	else
		tally.count += entry->untimed;
	tally.absent += ceill((long double)tally.enabled * (entry->failures + missed) / good);
	return tally;
}
