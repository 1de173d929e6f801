// SPDX-License-Identifier: GPL-2.0
/*
 * stacks-test folded|pprof|html [plain]: writes the stacks on standard input in that format.
 *
 * A line has fields between tabs: the task, six counts, and the addresses from the outermost on.
 * The counts are nanoseconds, lines from DRAM, and the slots of four TopDown parts, of which "plain"
 * shows none. An address is OBJECT|FUNCTION, and then |FUNCTION for each call inlined in that.
 */
#include <math.h>

#include "cli/stacks/stacks.h"
#include "lib/util/map.h"

#define NR_COUNTS	6
#define FIRST_PART	2
#define MIN_SLOTS	10

static struct symbols_address *addresses;
static struct call_stack *list;
static const char **cells;
static size_t nr_addresses, nr_cells;

static const char *one_copy(const char *text)
{
	static struct map copies;

	if (!map_find(&copies, text, strlen(text)))
		map_set(&copies, text, strlen(text), (size_t)strdup(text));
	return (const char *)*map_find(&copies, text, strlen(text));
}

static uint32_t add_address(char *text)
{
	struct symbols_address *address = append(addresses, nr_addresses);
	struct symbols_frame *frames;

	for (const char *c = text; *c; c++)
		address->nr_frames += *c == '|';
	address->frames = new_array(frames, address->nr_frames);
	address->offset = 0x1000 + nr_addresses;
	address->path = one_copy(strsep(&text, "|"));
	for (size_t i = address->nr_frames; i--;) {
		const char *name = one_copy(strsep(&text, "|"));

		frames[i] = (struct symbols_frame){ name, name, one_copy("/src/app.c"), 10 + i };
	}
	return nr_addresses - 1;
}

static void add_stack(struct call_stack *stack, char *line)
{
	uint32_t *indexes;
	double *counts;

	stack->task = one_copy(strsep(&line, "\t"));
	stack->counts = new_array(counts, NR_COUNTS);
	for (size_t i = 0; i < NR_COUNTS; i++)
		counts[i] = atof(strsep(&line, "\t"));
	stack->depth = 1;
	for (const char *c = line; *c; c++)
		stack->depth += *c == '\t';
	stack->addresses = new_array(indexes, stack->depth);
	for (size_t i = stack->depth; i--;)
		indexes[i] = add_address(strsep(&line, "\t"));

	push(cells, nr_cells, format("%.1f ms", counts[0] / 1e6));
	push(cells, nr_cells, counts[1] < 0 ? "n/a" : counts[1] < 1e6 ?
			      format("%.0f kB", counts[1] * 64e-3) : format("%.0f MB", counts[1] * 64e-6));
	push(cells, nr_cells, addresses[indexes[0]].frames[0].function);
	push(cells, nr_cells, addresses[indexes[0]].path);
}

/* A negative count stands for a part that is not known. */
static void get_shares(void *data, const double *counts, struct stacks_share *shares)
{
	double slots = 0;

	for (size_t i = FIRST_PART; i < NR_COUNTS; i++)
		slots += fabs(counts[i]);
	for (size_t i = FIRST_PART; i < NR_COUNTS; i++)
		*shares++ = slots < MIN_SLOTS || counts[i] < 0 ? (struct stacks_share){ NAN, NAN } :
			    (struct stacks_share){ 100 * counts[i] / slots, 100 * sqrt(counts[i]) / slots };
}

int main(int argc, char **argv)
{
	static const double time[NR_COUNTS] = { 1 }, dram[NR_COUNTS] = { 0, 64 };
	const struct stacks_value values[] = {
		{ "time", "nanoseconds", time },
		{ "dram", "bytes", dram },
	};
	const char *title = getenv("TITLE") ?: "./app --made-up";
	struct stacks stacks = {
		.nr_counts = NR_COUNTS, .values = values, .nr_values = ARRAY_SIZE(values),
		.title = title, .notes = (const char *[]){ getenv("NOTE") }, .nr_notes = !!getenv("NOTE"),
		.started_ns = 1767323045 * NSEC_PER_SEC, .duration_ns = 2 * NSEC_PER_SEC,
		.facts = &(struct stacks_fact){ "Processor", "Made up" }, .nr_facts = 1,
		.parts = { "retiring", "bad speculation", "front-end bound", "back-end bound" },
		.nr_parts = argc > 2 ? 0 : 4, .get_shares = get_shares,
	};
	char *line __free(text) = NULL;
	size_t room = 0;

	push(cells, nr_cells, "TIME");
	push(cells, nr_cells, "DRAM");
	push(cells, nr_cells, "FUNCTION");
	push(cells, nr_cells, "OBJECT");
	while (getline(&line, &room, stdin) > 0) {
		line[strcspn(line, "\n")] = '\0';
		add_stack(append(list, stacks.nr), line);
	}
	stacks.stack = list;
	stacks.addresses = addresses;
	stacks.nr_addresses = nr_addresses;
	stacks.table = (struct stacks_table){ cells, nr_cells / 4, 4, 2 };
	if (!strcmp(argv[1], "folded"))
		stacks_write_folded(stdout, &stacks);
	else if (!strcmp(argv[1], "pprof"))
		stacks_write_pprof(stdout, &stacks);
	else
		stacks_write_html(stdout, &stacks);
	return fclose(stdout) != 0;
}
