// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the ring buffers of a profile.
 *
 * An address means what its task had mapped at that time, and the record of the mapping may be on
 * another CPU. So the records of tasks are sorted by time, and before each is applied, every CPU's
 * samples are taken up to its time. Samples need no order among themselves.
 */
#include <limits.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/events/open.h"
#include "lib/sample/buffers.h"

#define SAMPLE_BYTES	(512 << 10)
#define STACK_BYTES	(2 << 20)
#define TASK_BYTES	(256 << 10)

/* A mapping with the longest path, or a sample with a deep stack. */
#define LARGEST_RECORD	(PATH_MAX + 256)

/* The kernel throttles until the next tick. A task may sleep for long before it says so. */
#define LONGEST_TICK_NS	(10 * NSEC_PER_MSEC)

struct sample_record {
	struct perf_event_header header;
	uint64_t id, ip;
	uint32_t pid, tid;
	uint64_t time;
	uint64_t rest[];	/* perhaps the period; perhaps the length of a chain, and the chain */
};

struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, pgoff;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char name[];
};

struct fork_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, nr;
};

struct throttle_record {
	struct perf_event_header header;
	uint64_t time, id;
};

/* A copy of a record of BUFFER_TASKS. */
struct change {
	uint64_t time_ns;
	size_t order;
	struct perf_event_header *record;
};

void buffers_describe(const struct buffers *buffers, enum buffer_kind kind,
		      struct perf_event_attr *attr)
{
	attr->use_clockid = true;
	attr->clockid = CLOCK_MONOTONIC;
	attr->sample_type |= PERF_SAMPLE_TIME;
	if (kind == BUFFER_TASKS) {
		attr->sample_id_all = true;
		attr->mmap = true;
		attr->mmap2 = true;
		attr->comm = true;
		attr->comm_exec = true;
		attr->task = true;
		return;
	}
	attr->sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
	if (buffers->stacks)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
}

/* The event that owns a buffer is on this thread and never runs, so it outlives any target. */
static int open_ring(struct buffers *buffers, struct cpu_buffers *cpu, enum buffer_kind kind,
		     size_t bytes)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .disabled = true,
		.exclude_kernel = true, .use_clockid = true, .clockid = CLOCK_MONOTONIC,
	};

	cpu->fd[kind] = perf_open(buffers->tasks->machine, &attr, 0, cpu->cpu, -1);
	if (cpu->fd[kind] < 0)
		return cpu->fd[kind];
	return ring_open(&cpu->ring[kind], cpu->fd[kind], MAX(bytes, (size_t)getpagesize()), false);
}

static int open_rings(struct buffers *buffers, const struct ids *cpus, size_t bytes)
{
	int ret = 0;

	for (size_t i = 0; i < cpus->nr && !ret; i++) {
		struct cpu_buffers *cpu = append(buffers->cpu, buffers->nr_cpus);

		*cpu = (struct cpu_buffers){ cpus->id[i], { -1, -1 } };
		ret = open_ring(buffers, cpu, BUFFER_SAMPLES, bytes) ?:
		      open_ring(buffers, cpu, BUFFER_TASKS, MIN(bytes / 2, TASK_BYTES));
	}
	if (ret)
		buffers_close(buffers);
	return ret;
}

int buffers_open(struct buffers *buffers, const struct ids *cpus, struct problem *problem)
{
	size_t bytes = buffers->stacks ? STACK_BYTES : SAMPLE_BYTES;
	int ret;

	new_array(buffers->throttled, buffers->samples->nr_counters);
	do {
		ret = open_rings(buffers, cpus, bytes);
		bytes /= 2;
	} while ((ret == -EPERM || ret == -ENOMEM) && bytes >= (size_t)getpagesize());
	if (ret == -EPERM && may_count_own_tasks(buffers->tasks->machine))
		return fail(problem, "no locked memory is left for the samples: %s",
			    "raise 'ulimit -l' or the sysctl kernel.perf_event_mlock_kb");
	return ret ? fail(problem, "cannot sample: %s", open_error_text(ret)) : 0;
}

static int compare_cpu(const void *cpu, const void *buffers)
{
	return *(const int *)cpu - ((const struct cpu_buffers *)buffers)->cpu;
}

int buffers_join(struct buffers *buffers, int fd, int cpu, const struct sample_source *source)
{
	const struct cpu_buffers *own = bsearch(&cpu, buffers->cpu, buffers->nr_cpus, sizeof(*own),
						compare_cpu);
	uint64_t id;

	if (!own)
		return -ENODEV;
	if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, own->fd[source ? BUFFER_SAMPLES : BUFFER_TASKS]) ||
	    ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return -errno;
	if (source) {
		map_set(&buffers->by_id, &id, sizeof(id), buffers->nr_sources);
		push(buffers->source, buffers->nr_sources, *source);
	}
	return 0;
}

static const struct sample_source *source_of(const struct buffers *buffers, uint64_t id)
{
	size_t *index = map_find(&buffers->by_id, &id, sizeof(id));

	return index ? &buffers->source[*index] : NULL;
}

/* Returns false for an address that is no code: a chain without frame pointers has gone astray. */
static bool add_frame(struct buffers *buffers, struct sampled_process *process,
		      struct sample *sample, uint64_t context, uint64_t address)
{
	struct symbols_ref ref = { SYMBOLS_UNKNOWN };
	const struct symbols_ref *mapped = NULL;

	if (context == PERF_CONTEXT_USER)
		mapped = process_locate(buffers->tasks, process, address);
	if (mapped)
		ref = *mapped;
	else if (context == PERF_CONTEXT_KERNEL)
		ref.object = SYMBOLS_KERNEL;
	else if (sample->depth)
		return false;
	sample->frames[sample->depth++] = samples_address(buffers->samples, ref.object,
							  address - ref.bias);
	return true;
}

/*
 * The first address of each context is where it was interrupted. The others follow a call.
 * A guessed caller that is 0 or no code does not end the chain.
 */
static void add_chain(struct buffers *buffers, struct sampled_process *process,
		      struct sample *sample, bool in_user, const uint64_t *chain, size_t nr)
{
	uint64_t context = 0;
	int level = 0;

	for (size_t i = 0; i < nr && sample->depth < MAX_FRAMES; i++, level++) {
		bool guessed = level && level <= GUESSED_CALLERS;

		if (chain[i] >= PERF_CONTEXT_MAX) {
			context = chain[i];
			level = -1;
		} else if (in_user && context == PERF_CONTEXT_KERNEL) {
			continue;	/* see context_of() */
		} else if (guessed && !chain[i]) {
			continue;
		} else if (!add_frame(buffers, process, sample, context, chain[i] - !!level) &&
			   !guessed) {
			return;
		}
	}
}

/*
 * POWER takes a sample's mode from another register than its address, and the two can disagree.
 * A 64-bit kernel has no code in the lower half of the addresses.
 */
static uint64_t context_of(const struct sample_record *record)
{
	switch (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return sizeof(long) == 8 && record->ip <= INT64_MAX ? PERF_CONTEXT_USER :
								      PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_USER:
		return PERF_CONTEXT_USER;
	default:
		return PERF_CONTEXT_GUEST;
	}
}

static void take_sample(struct buffers *buffers, int cpu, const struct sample_record *record)
{
	struct sampled_process *process = tasks_process(buffers->tasks, record->pid);
	const struct sample_source *source = source_of(buffers, record->id);
	uint64_t context = context_of(record);
	const uint64_t *rest = record->rest;
	struct sample sample;

	if (!source)
		return;
	sample.counter = source->counter;
	sample.period = source->period ?: *rest++;
	sample.time_ns = record->time;
	sample.cpu = cpu;
	sample.depth = 0;
	sample.task = buffers->stacks ? tasks_name_of(buffers->tasks, record->tid) : NULL;
	if (buffers->stacks && context != PERF_CONTEXT_GUEST)
		add_chain(buffers, process, &sample, context == PERF_CONTEXT_USER, rest + 1, *rest);
	if (!sample.depth)
		add_frame(buffers, process, &sample, context,
			  context == PERF_CONTEXT_GUEST ? 0 : record->ip);
	samples_add(buffers->samples, &sample);
}

static void take_throttle(struct buffers *buffers, struct cpu_buffers *cpu,
			  const struct throttle_record *record)
{
	const struct sample_source *source = source_of(buffers, record->id);
	struct throttling *throttled = source ? &buffers->throttled[source->counter] : NULL;

	if (throttled && record->header.type == PERF_RECORD_THROTTLE) {
		buffers->throttles++;
		throttled->times++;
		cpu->throttled_ns = record->time;
	} else if (throttled && cpu->throttled_ns) {
		throttled->ns += MIN(record->time - cpu->throttled_ns, LONGEST_TICK_NS);
	}
}

static void take_samples(struct buffers *buffers, struct cpu_buffers *cpu, uint64_t until_ns)
{
	struct ring *ring = &cpu->ring[BUFFER_SAMPLES];

	while (ring->tail < cpu->head) {
		const struct perf_event_header *header = ring_next(ring);
		const void *record = header;

		switch (header->type) {
		case PERF_RECORD_SAMPLE:
			if (((const struct sample_record *)record)->time >= until_ns) {
				ring->tail -= header->size;
				return;
			}
			take_sample(buffers, cpu->cpu, record);
			break;
		case PERF_RECORD_LOST:
			buffers->lost_samples += ((const struct lost_record *)record)->nr;
			buffers->overflows[BUFFER_SAMPLES]++;
			buffers->untold_losses -= cpu->owes_loss;
			cpu->owes_loss = false;
			break;
		case PERF_RECORD_THROTTLE:
		case PERF_RECORD_UNTHROTTLE:
			take_throttle(buffers, cpu, record);
			break;
		}
	}
}

static void apply_change(struct buffers *buffers, const struct change *change)
{
	const void *record = change->record;
	const struct mmap_record *map = record;
	const struct comm_record *comm = record;
	const struct fork_record *task = record;

	switch (change->record->type) {
	case PERF_RECORD_MMAP2:
		tasks_map(buffers->tasks, &(struct symbols_mapping){
			map->pid, map->start, map->length, map->pgoff, map->path, map->major,
			map->minor, map->inode, map->generation, .time_ns = change->time_ns,
		});
		break;
	case PERF_RECORD_COMM:
		tasks_name(buffers->tasks, comm->pid, comm->tid, comm->name,
			   comm->header.misc & PERF_RECORD_MISC_COMM_EXEC);
		break;
	case PERF_RECORD_FORK:
		tasks_fork(buffers->tasks, task->pid, task->tid, task->parent_pid, task->parent_tid);
		break;
	case PERF_RECORD_EXIT:
		tasks_exit(buffers->tasks, task->tid);
		break;
	case PERF_RECORD_LOST:
		buffers->overflows[BUFFER_TASKS]++;
		break;
	}
}

static void note_use(struct buffers *buffers, const struct ring *ring, uint64_t head)
{
	buffers->fullest = MAX(buffers->fullest, (double)(head - ring->tail) / ring->page->data_size);
}

/*
 * The kernel tells of a loss only along with the buffer's next record, and none may come, as when
 * the task has ended or moved to another CPU. So a buffer that was full counts as a loss.
 */
static void release(struct buffers *buffers, struct cpu_buffers *cpu, enum buffer_kind kind)
{
	struct ring *ring = &cpu->ring[kind];
	uint64_t size = ring->page->data_size, released = ring->page->data_tail;

	ring_release(ring);
	if (ring_head(ring) - released + MIN(size / 8, LARGEST_RECORD) <= size)
		return;
	buffers->overflows[kind]++;
	if (kind == BUFFER_SAMPLES && !cpu->owes_loss) {
		cpu->owes_loss = true;
		buffers->untold_losses++;
	}
}

static void copy_changes(struct buffers *buffers, struct cpu_buffers *cpu, uint64_t until_ns,
			 struct change **changes, size_t *nr)
{
	struct ring *ring = &cpu->ring[BUFFER_TASKS];
	uint64_t head = ring_head(ring);

	note_use(buffers, ring, head);
	while (ring->tail < head) {
		const struct perf_event_header *record = ring_next(ring);
		struct change change = { ((const uint64_t *)record)[record->size / 8 - 1], *nr };

		if (change.time_ns >= until_ns) {
			ring->tail -= record->size;
			break;
		}
		change.record = memcpy(must(malloc(record->size)), record, record->size);
		push(*changes, *nr, change);
	}
	release(buffers, cpu, BUFFER_TASKS);
}

static int compare_changes(const void *first, const void *second)
{
	const struct change *a = first, *b = second;

	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

void buffers_drain(struct buffers *buffers, uint64_t until_ns)
{
	struct cpu_buffers *cpu, *end = buffers->cpu + buffers->nr_cpus;
	struct change *changes __free(array) = NULL;
	size_t nr = 0;

	buffers->fullest = 0;
	buffers->most_samples = 0;
	for (cpu = buffers->cpu; cpu < end; cpu++) {
		copy_changes(buffers, cpu, until_ns, &changes, &nr);
		cpu->head = ring_head(&cpu->ring[BUFFER_SAMPLES]);
		note_use(buffers, &cpu->ring[BUFFER_SAMPLES], cpu->head);
	}
	if (nr)
		qsort(changes, nr, sizeof(*changes), compare_changes);
	for (size_t i = 0; i < nr; i++) {
		for (cpu = buffers->cpu; cpu < end; cpu++)
			take_samples(buffers, cpu, changes[i].time_ns);
		apply_change(buffers, &changes[i]);
		free(changes[i].record);
	}
	for (cpu = buffers->cpu; cpu < end; cpu++) {
		uint64_t before = buffers->samples->nr;

		take_samples(buffers, cpu, until_ns);
		release(buffers, cpu, BUFFER_SAMPLES);
		buffers->most_samples = MAX(buffers->most_samples, buffers->samples->nr - before);
	}
}

void buffers_close(struct buffers *buffers)
{
	while (buffers->nr_cpus) {
		struct cpu_buffers *cpu = &buffers->cpu[--buffers->nr_cpus];

		for (int kind = 0; kind < NR_BUFFER_KINDS; kind++) {
			ring_close(&cpu->ring[kind]);
			close_fd(cpu->fd[kind]);
		}
	}
}

void free_buffers(struct buffers *buffers)
{
	buffers_close(buffers);
	free(buffers->cpu);
	free(buffers->source);
	free(buffers->throttled);
	free_map(&buffers->by_id);
}
