// SPDX-License-Identifier: GPL-2.0
/*
 * Reads lines of "count enabled running", as the kernel gives them for one event,
 * and prints after each the count so far, which Prometheus' counters show.
 */
#include "lib/count/instance.h"

static bool read_line(struct machine *machine, int fd, uint64_t *words, size_t nr)
{
	return scanf("%lu %lu %lu", &words[0], &words[1], &words[2]) == 3;
}

int main(void)
{
	struct machine machine = { .ops = &(struct machine_ops){ .read = read_line } };
	struct plan plan = { &machine, &(struct counter){} };
	struct group group = { .counter = &(size_t){ 0 }, .nr = 1 };
	struct instance instance = { &plan, &group, &(struct member){}, .type_clock = -1 };

	while (instance_fetch(&instance)) {
		struct sum sum = {};

		instance_end_step(&instance);
		instance_end_interval(&instance, false);
		instance_add(&instance, SPAN_SO_FAR, &(struct extent){ 1 }, &sum);
		printf("%.0Lf\n", sum.amount);
	}
	return 0;
}
