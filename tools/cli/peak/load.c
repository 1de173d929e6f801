// SPDX-License-Identifier: GPL-2.0
/* A thread on each of some CPUs, each of which streams over memory of its own node. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "cli/peak/load.h"

/* Between two looks at what to do. A thread's memory is whole huge pages of these. */
#define CHUNK_BYTES	(256 << 10)
#define HUGE_PAGE_BYTES	(2 << 20)

struct worker {
	struct load *load;
	pthread_t thread;
	int cpu, error;
	atomic_ullong bytes;
};

struct load {
	struct worker *worker;
	size_t nr, size;		/* threads that were started, and the bytes of each */
	sem_t ready;
	atomic_int stream;
	atomic_bool stop;
};

static void *work(void *argument)
{
	struct buffer buffer __free(buffer) = {};
	struct worker *worker = argument;
	struct load *load = worker->load;

	worker->error = move_to(worker->cpu) ? buffer_map(&buffer, load->size) : -errno;
	sem_post(&load->ready);
	for (size_t at = 0; !worker->error && !load->stop; at = (at + CHUNK_BYTES) % load->size) {
		if (load->stream == STREAM_READS)
			loop_read(buffer.start + at, CHUNK_BYTES);
		else
			loop_update(buffer.start + at, CHUNK_BYTES);
		worker->bytes += CHUNK_BYTES;
	}
	return NULL;
}

static int start_workers(struct load *load, const struct ids *cpus, struct problem *problem)
{
	for (; load->nr < cpus->nr; load->nr++) {
		struct worker *worker = &load->worker[load->nr];
		int error;

		worker->load = load;
		worker->cpu = cpus->id[load->nr];
		error = pthread_create(&worker->thread, NULL, work, worker);
		if (error)
			return fail(problem, "cannot start a thread: %s", strerror(error));
	}
	for (size_t i = 0; i < load->nr; i++)
		while (sem_wait(&load->ready) && errno == EINTR)
			;
	for (size_t i = 0; i < load->nr; i++)
		if (load->worker[i].error)
			return fail(problem, "cannot stream on CPU %d: %s", load->worker[i].cpu,
				    strerror(-load->worker[i].error));
	return 0;
}

struct load *load_start(const struct ids *cpus, size_t size, struct problem *problem)
{
	struct load *load;

	new_array(load, 1);
	new_array(load->worker, cpus->nr);
	load->size = roundup(size / cpus->nr + 1, HUGE_PAGE_BYTES);
	sem_init(&load->ready, 0, 0);
	if (start_workers(load, cpus, problem))
		free_load(&load);
	return load;
}

void load_set(struct load *load, enum stream stream)
{
	load->stream = stream;
}

uint64_t load_progress(const struct load *load)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < load->nr; i++)
		bytes += load->worker[i].bytes;
	return bytes;
}

void free_load(struct load **pointer)
{
	struct load *load = *pointer;

	if (!load)
		return;
	load->stop = true;
	for (size_t i = 0; i < load->nr; i++)
		pthread_join(load->worker[i].thread, NULL);
	sem_destroy(&load->ready);
	free(load->worker);
	free(load);
	*pointer = NULL;
}
