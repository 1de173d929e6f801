// SPDX-License-Identifier: GPL-2.0
/*
 * nhm-uncore mem: the memory traffic of each socket.
 *
 * Reads and writes of three channels and two ratios take ten counters, and there are eight.
 * The channels are pinned, which keeps the bandwidth exact. The ratios take turns on the other
 * two counters, each as a group, so that both of its parts come from the same time.
 */
#include "cmd/cmd.h"
#include "cmd/mem.h"
#include "lib/module.h"

#define LINE_BYTES	64

enum {
	BANDWIDTH,		/* for each channel, or for the socket: reads, then writes */
	LOCAL_READS = NR_CHANNELS * NR_DIRECTIONS,
	REMOTE_READS,
	LLC_HITS,
	LLC_MISSES,
	NR_COUNTERS
};

enum { OPTION_NO_CHANNELS = 256 };

struct mem {
	struct counter counter[NR_COUNTERS];
	struct ids sockets;
	struct mem_view view;
};

static const char * const byte_metrics[NR_DIRECTIONS] = { "mem_read_bytes", "mem_write_bytes" };

static void open_or_exit(struct mem *mem, struct counter *counter)
{
	int ret = counter->events.nr ? counter_open(counter) : -ENOENT;

	if (ret)
		errx(EXIT_FAILURE, "cannot count memory traffic: %s", counter_explain(ret));
	for (size_t i = 0; i < counter->sockets.nr; i++)
		ids_add(&mem->sockets, counter->sockets.id[i]);
}

/* Returns whether the events fit. */
static bool open_controller(struct mem *mem, bool pinned)
{
	static const char * const events[NR_DIRECTIONS] = { "qmc_normal_reads", "qmc_writes_full" };
	static const char * const channels[NR_CHANNELS] = { "ch0", "ch1", "ch2" };
	int nr = (mem->view.channels ? NR_CHANNELS : 1) * NR_DIRECTIONS;
	bool fits = true;

	for (int i = 0; i < nr; i++) {
		struct counter *counter = &mem->counter[BANDWIDTH + i];

		free_counter(counter);
		counter->pinned = pinned;
		counter_name(counter, UNCORE_PMU "/%s_%s/", events[i % NR_DIRECTIONS],
			     mem->view.channels ? channels[i / NR_DIRECTIONS] : "any");
		open_or_exit(mem, counter);
		counter->events.event->scale = LINE_BYTES;
		fits &= !pinned || counter_fits(counter);
	}
	return fits;
}

static void open_ratio(struct mem *mem, int index, const char *first, const char *second)
{
	struct counter *pair = &mem->counter[index];

	counter_name(&pair[0], UNCORE_PMU "/%s/", first);
	counter_name(&pair[1], UNCORE_PMU "/%s/", second);
	pair[1].leader = &pair[0];
	open_or_exit(mem, &pair[0]);
	open_or_exit(mem, &pair[1]);
}

static void open_uncore(struct mem *mem)
{
	/* The module has the metric only where the memory controller is on the die. */
	if (!pmu_alias(pmu_find(SOCKET_PMU), byte_metrics[READS])) {
		warnx("note: this model's uncore does not see its memory controller");
		mem->view.channels = false;
	} else if (!open_controller(mem, true)) {
		open_controller(mem, false);
	}
	open_ratio(mem, LOCAL_READS, "qhl_requests_local_reads", "qhl_requests_remote_reads");
	open_ratio(mem, LLC_HITS, "l3_hits_any", "l3_miss_any");
}

/* On any other CPU, the user may have defined the two metrics over the kernel's own PMUs. */
static void open_metrics(struct mem *mem)
{
	mem->view.channels = false;
	for (int i = 0; i < NR_DIRECTIONS; i++) {
		struct counter *counter = &mem->counter[BANDWIDTH + i];

		if (!counter_name(counter, SOCKET_PMU "/%s/", byte_metrics[i]) ||
		    strcasecmp(counter->events.event->unit, "Bytes"))
			errx(EXIT_FAILURE, "there is no %s PMU (see '%s'), and no metric %s in Bytes",
			     UNCORE_PMU, "nhm-uncore status", byte_metrics[i]);
		open_or_exit(mem, counter);
	}
}

/* The share of the second counter of a pair in their sum. */
static struct value share(const struct counter *pair, int socket, enum span span)
{
	struct value part = counter_value(&pair[1], socket, span);

	return value_ratio(part, value_sum(part, counter_value(&pair[0], socket, span)));
}

static struct traffic socket_traffic(const struct mem *mem, int socket, enum span span)
{
	struct traffic traffic = {
		.socket = socket,
		.remote_share = share(&mem->counter[LOCAL_READS], socket, span),
		.miss_ratio = share(&mem->counter[LLC_HITS], socket, span),
	};

	for (int channel = 0; channel < (mem->view.channels ? NR_CHANNELS : 1); channel++) {
		for (int way = 0; way < NR_DIRECTIONS; way++) {
			int index = BANDWIDTH + channel * NR_DIRECTIONS + way;
			struct value bytes = counter_value(&mem->counter[index], socket, span);

			traffic.channel_bytes[channel][way] = bytes;
			traffic.bytes[way] = channel ? value_sum(traffic.bytes[way], bytes) : bytes;
		}
	}
	return traffic;
}

static int report(void *context, enum span span, double seconds)
{
	struct mem *mem = context;
	struct traffic *traffic = must(calloc(mem->sockets.nr, sizeof(*traffic)));
	int ret;

	for (size_t i = 0; i < mem->sockets.nr; i++)
		traffic[i] = socket_traffic(mem, mem->sockets.id[i], span);
	ret = mem_show(&mem->view, traffic, mem->sockets.nr, span, seconds);
	free(traffic);
	return ret;
}

int cmd_mem(int argc, char **argv)
{
	static const struct option options[] = {
		{ "no-channels", no_argument, NULL, OPTION_NO_CHANNELS },
		INTERVAL_OPTION, COUNT_OPTION, OUTPUT_OPTION, HELP_OPTION, {}
	};
	struct mem mem = { .view.channels = true };
	struct run run = { .report = report, .context = &mem };
	const char *output = NULL;
	int option, status;

	while ((option = next_option(argc, argv, "+I:n:o:h", options)) >= 0) {
		if (option == OPTION_NO_CHANNELS)
			mem.view.channels = false;
		else if (option == 'o')
			output = optarg;
		else
			run_option(&run, option, optarg);
	}
	run_arguments(&run, argc, argv);
	module_require();

	run_prepare(&run);
	if (pmu_find(UNCORE_PMU))
		open_uncore(&mem);
	else
		open_metrics(&mem);
	mem.view.display = display_open(output);
	mem.view.in_place = !run.command;
	status = run_measure(&run, mem.counter, NR_COUNTERS);

	for (int i = NR_COUNTERS; i--;)
		free_counter(&mem.counter[i]);
	free_ids(&mem.sockets);
	return status;
}
