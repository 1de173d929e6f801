// SPDX-License-Identifier: GPL-2.0
/*
 * nhm-uncore mem --measure-peak. It counts at the controllers, which also see the reads that
 * stores cause and whatever other programs do meanwhile, and takes the best of a few passes.
 */
#include <unistd.h>

#include "cli/child.h"
#include "cli/peak/load.h"
#include "cli/peak/measure.h"
#include "lib/machine/peak.h"

#define PASSES		5
#define PASS_MS		50

/* Of the bytes that the threads went over, the controllers must have seen this much. */
#define LEAST_SEEN	0.5

/* And the threads must have had this much of the time of the socket's CPUs. */
#define LEAST_CPU_TIME	0.4

struct socket {
	int id;
	struct ids cpus;	/* to stream on */
	size_t nr_online, size;
};

struct sockets {
	struct socket *socket;
	size_t nr;
};

static void free_sockets(struct sockets *sockets)
{
	for (size_t i = 0; i < sockets->nr; i++)
		free_ids(&sockets->socket[i].cpus);
	free(sockets->socket);
}

/* Isolated CPUs are not among the usable ones, unless the user has started the command there. */
static int find_sockets(struct sockets *sockets, struct problem *problem)
{
	struct ids ids __free(ids) = pmu_sockets(this_machine(), NULL);
	struct ids usable __free(ids) = usable_cpus();

	for (size_t i = 0; i < ids.nr; i++) {
		struct socket *socket = append(sockets->socket, sockets->nr);

		socket->id = ids.id[i];
		socket->nr_online = count_topology(this_machine(), NULL, socket->id);
		for (size_t j = 0; j < usable.nr; j++)
			if (cpu_socket(this_machine(), usable.id[j]) == socket->id)
				ids_add(&socket->cpus, usable.id[j]);
		if (2 * socket->cpus.nr < socket->nr_online)
			return fail(problem, "this process may run on %zu of the %zu CPUs of socket %d, %s",
				    socket->cpus.nr, socket->nr_online, socket->id,
				    "which is too few to reach its peak: see taskset and cpusets");
		socket->size = beyond_caches(&socket->cpus);
		if (!memory_suffices(socket->size))
			return fail(problem, "streaming takes %zu MiB, %s", socket->size >> 20,
				    "which is more than half of the available memory");
	}
	return 0;
}

/* In MB/s, over the session's last interval. */
static struct value bandwidth(struct session *session, int socket)
{
	const struct records *records = session_records(session, SPAN_INTERVAL);

	for (const struct record *row = records->record; row < records->record + records->nr; row++)
		if (row->socket == socket && same_text(row->role, ROLE_MEMORY) && row->kind == KIND_RATE)
			return row->value;
	return (struct value){ .reason = "it has no controller's PMU" };
}

static int best_pass(struct session *session, struct load *load, const struct socket *socket,
		     double *best, struct problem *problem)
{
	uint64_t start_ns = now_ns(), start_cpu_ns = cpu_time_ns(), start_bytes = load_progress(load);
	double streamed, cpu_share;
	struct value value = {};

	*best = 0;
	session_read(session, false, 0);
	for (int pass = 0; pass < PASSES; pass++) {
		usleep(PASS_MS * 1000);
		session_read(session, false, 0);
		value = bandwidth(session, socket->id);
		if (!is_missing(value))
			*best = MAX(*best, value.amount);
	}
	if (!*best && is_missing(value))
		return fail(problem, "the traffic of socket %d was not counted: %s", socket->id,
			    value.reason ?: "see 'nhm-uncore status'");
	cpu_share = (double)(cpu_time_ns() - start_cpu_ns) / (now_ns() - start_ns) / socket->nr_online;
	if (cpu_share < LEAST_CPU_TIME)
		return fail(problem, "the streams got %.0f%% of the CPU time of socket %d, %s",
			    100 * cpu_share, socket->id,
			    "which is too little to reach its peak: stop other work, or lift a CPU limit");
	streamed = 1e3 * (load_progress(load) - start_bytes) / (now_ns() - start_ns);
	if (*best < MAX(LEAST_SEEN * streamed, 1) || *best > MAX_PEAK)
		return fail(problem, "socket %d streamed %.0f MB/s, but its controllers counted %.0f: %s",
			    socket->id, streamed, *best,
			    "its own memory is full or absent, or the counts are wrong");
	return 0;
}

static int measure_socket(struct session *session, const struct socket *socket, struct peak *peak,
			  struct problem *problem)
{
	struct load *load __free(load) = load_start(&socket->cpus, socket->size, problem);

	peak->socket = socket->id;
	if (!load || best_pass(session, load, socket, &peak->reads, problem))
		return -1;
	load_set(load, STREAM_MIX);
	if (best_pass(session, load, socket, &peak->mix, problem))
		return -1;
	printf("socket %d: %.0f MB/s of reads, or %.0f MB/s of an even mix of reads and writes",
	       socket->id, peak->reads, peak->mix);
	if (socket->cpus.nr < socket->nr_online)
		printf(", from only %zu of its %zu CPUs", socket->cpus.nr, socket->nr_online);
	putchar('\n');
	return 0;
}

static int measure_and_keep(struct job *job, struct problem *problem)
{
	struct sockets sockets __free(sockets) = {};
	struct peak *peaks __free(array) = NULL;
	struct rlimit files;
	int ret;

	raise_file_limit(&files);
	job->session.target.kind = TARGET_CPUS;
	if (job_prepare(job, problem) || session_open(&job->session, 0, false, problem) ||
	    find_sockets(&sockets, problem))
		return -1;
	puts("This loads all CPUs and the memory of each socket in turn, for about a second each.\n"
	     "Other programs run slower meanwhile.");
	fflush(stdout);

	new_array(peaks, sockets.nr);
	session_start(&job->session);
	for (size_t i = 0; i < sockets.nr; i++)
		if (measure_socket(&job->session, &sockets.socket[i], &peaks[i], problem))
			return -1;
	fflush(stdout);
	ret = peak_keep(this_machine(), peaks, sockets.nr);
	if (ret)
		return fail(problem, "cannot keep the result in " PEAK_FILE ": %s; %s", strerror(-ret),
			    "run this as root, or pass a figure to --peak");
	puts("The result is kept in " PEAK_FILE ", for mem, top and the exporter.");
	return 0;
}

int measure_peak(struct job *job)
{
	struct problem problem;
	int status = measure_and_keep(job, &problem) ? complain(&problem) : EXIT_SUCCESS;

	free_job(job);
	return status;
}
