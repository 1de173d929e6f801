/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ring buffers of a profile. Each CPU has one for the samples of all events, and one for the
 * records of tasks and mappings, which a flood of samples thus cannot crowd out.
 */
#ifndef NHM_BUFFERS_H
#define NHM_BUFFERS_H

#include "lib/events/ring.h"
#include "lib/sample/samples.h"
#include "lib/sample/tasks.h"

enum buffer_kind { BUFFER_SAMPLES, BUFFER_TASKS, NR_BUFFER_KINDS };

struct cpu_buffers {
	int cpu;
	int fd[NR_BUFFER_KINDS];
	struct ring ring[NR_BUFFER_KINDS];
	uint64_t head;		/* of the samples, as this round began */
	uint64_t throttled_ns;	/* since when, or 0 */
	bool owes_loss;		/* its samples filled the buffer, and no record has told the loss yet */
};

/* What the samples of one open event stand for. */
struct sample_source {
	size_t counter;
	uint64_t period;	/* 0 if each sample gives its own */
};

struct throttling {
	uint64_t times, ns;
};

/* A zeroed one with the first three set is ready. */
struct buffers {
	struct tasks *tasks;
	struct samples *samples;
	bool stacks;

	struct cpu_buffers *cpu;
	size_t nr_cpus;
	struct sample_source *source;
	size_t nr_sources;
	struct map by_id;

	uint64_t overflows[NR_BUFFER_KINDS];	/* rises whenever records are lost */
	uint64_t lost_samples;		/* as far as the kernel has told */
	size_t untold_losses;		/* CPUs with @owes_loss */
	struct throttling *throttled;	/* for each counter */
	uint64_t throttles;
	/* Of the last round. */
	double fullest;			/* the largest share of a buffer that was in use */
	uint64_t most_samples;		/* from one CPU */
};

/* As large as the limit on locked memory allows. Returns 0 or -1. */
int buffers_open(struct buffers *buffers, const struct ids *cpus, struct problem *problem);

/* Sets what an event needs for its records to be read here. */
void buffers_describe(const struct buffers *buffers, enum buffer_kind kind,
		      struct perf_event_attr *attr);

/* Sends the records of @fd to a buffer of @cpu. @source is NULL for BUFFER_TASKS. 0 or -errno. */
int buffers_join(struct buffers *buffers, int fd, int cpu, const struct sample_source *source);

/* Takes all records from before @until_ns, which must have passed. */
void buffers_drain(struct buffers *buffers, uint64_t until_ns);

/* Keeps the figures. */
void buffers_close(struct buffers *buffers);
void free_buffers(struct buffers *buffers);

#endif /* NHM_BUFFERS_H */
