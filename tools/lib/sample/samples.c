// SPDX-License-Identifier: GPL-2.0
/* Samples, added up for each distinct stack. */
#include "lib/sample/samples.h"

void samples_init(struct samples *samples, size_t nr_counters, size_t clock, uint64_t turn_ns)
{
	*samples = (struct samples){
		nr_counters, 2 * nr_counters + (turn_ns ? NR_BURSTS : 0), clock, turn_ns
	};
	new_array(samples->total, samples->nr_counts);
}

uint32_t samples_address(struct samples *samples, size_t object, uint64_t offset)
{
	uint64_t key[] = { object, offset };
	size_t *known = map_find(&samples->addresses, key, sizeof(key));

	if (known)
		return *known;
	map_set(&samples->addresses, key, sizeof(key), samples->nr_addresses);
	push(samples->address, samples->nr_addresses, { object, offset });
	return samples->nr_addresses - 1;
}

static struct stack *find_stack(struct samples *samples, const struct sample *sample)
{
	size_t length = sizeof(sample->task) + sample->depth * sizeof(*sample->frames);
	size_t *known = map_find(&samples->stacks, &sample->task, length);
	struct stack stack = { sample->task, .depth = sample->depth };

	if (known)
		return &samples->stack[*known];
	new_array(stack.counts, samples->nr_counts);
	map_set(&samples->stacks, &sample->task, length, samples->nr_stacks);
	stack.frames = map_key(map_find(&samples->stacks, &sample->task, length)) + sizeof(sample->task);
	push(samples->stack, samples->nr_stacks, stack);
	return &samples->stack[samples->nr_stacks - 1];
}

/* A random bit for each of the bursts, which flips between the two turns of a pair. */
static uint64_t signs_of(const struct samples *samples, const struct sample *sample)
{
	uint64_t turn = sample->time_ns / samples->turn_ns, bits = turn / 2 << 16 | sample->cpu;

	for (int round = 0; round < 3; round++) {
		bits *= 0x9e3779b97f4a7c15ULL;
		bits ^= bits >> 32;
	}
	return turn % 2 ? ~bits : bits;
}

static void add_to(const struct samples *samples, const struct sample *sample, double *counts)
{
	double period = sample->period, *bursts = counts + 2 * samples->nr_counters;
	uint64_t signs;

	counts[sample->counter] += period;
	/* With a period of 1, every event is a sample and nothing is left to chance. */
	counts[samples->nr_counters + sample->counter] += period * (period - 1);
	if (!samples->turn_ns || sample->counter != samples->clock)
		return;
	signs = signs_of(samples, sample);
	for (int i = 0; i < NR_BURSTS; i++)
		bursts[i] += signs >> i & 1 ? period : -period;
}

void samples_add(struct samples *samples, const struct sample *sample)
{
	add_to(samples, sample, find_stack(samples, sample)->counts);
	add_to(samples, sample, samples->total);
	samples->nr++;
}

static const char *function_at(const struct symbols_address *address)
{
	return address->frames[address->nr_frames - 1].function;
}

size_t samples_true_frames(const struct samples *samples, const struct stack *stack,
			   uint32_t *frames)
{
	const struct symbols_address *inner = NULL;
	size_t nr = 0, level = 0;

	for (size_t i = 0; i < stack->depth; i++, level++) {
		const struct symbols_address *address = &samples->address[stack->frames[i]];

		if (inner && inner->object == SYMBOLS_KERNEL && address->object != SYMBOLS_KERNEL)
			level = 0;
		if (!level || level > GUESSED_CALLERS || address->object != inner->object ||
		    function_at(address) != function_at(inner))
			frames[nr++] = stack->frames[i];
		inner = address;
	}
	return nr;
}

void free_samples(struct samples *samples)
{
	for (size_t i = 0; i < samples->nr_stacks; i++)
		free(samples->stack[i].counts);
	free(samples->stack);
	free(samples->address);
	free(samples->total);
	free_map(&samples->stacks);
	free_map(&samples->addresses);
}
