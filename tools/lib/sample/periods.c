// SPDX-License-Identifier: GPL-2.0
/* How many events lie between two samples. */
#include "lib/sample/periods.h"

/* The default of perf record, and what all events together may take. */
#define USUAL_FREQUENCY	4000
#define ALL_FREQUENCY	8000

/* An event comes in bursts, so its mean has to stay well below the kernel's limit. */
#define HEADROOM	4

/* The most frequent events are issue slots, at some 30 billion in a second. */
#define FIRST_PERIOD	2000003

/* A rare event can turn frequent before the next look at its count. */
#define LEAST_PERIOD	1009
#define BLIND_STEP	32

#define FAULT_PERIOD	7

uint64_t default_frequency(const struct plan *plan)
{
	size_t on_pmu = 0, in_kernel = 0;

	/* Only one group is sure to be on a PMU at a time. */
	for (const struct group *group = plan->group; group < plan->group + plan->nr_groups; group++) {
		if (is_software(group_event(plan, group, 0)))
			in_kernel += group->nr;
		else
			on_pmu = MAX(on_pmu, group->nr);
	}
	return MAX(MIN(USUAL_FREQUENCY, ALL_FREQUENCY / (on_pmu + in_kernel)), 1);
}

uint64_t allowed_frequency(struct machine *machine, uint64_t wanted)
{
	long limit = read_number(0, "%s/proc/sys/kernel/perf_event_max_sample_rate", machine->root);

	return limit > 0 ? MIN(wanted, (uint64_t)MAX(limit / HEADROOM, 1)) : wanted;
}

/* A prime does not keep step with a loop. */
static uint64_t prime_from(uint64_t number)
{
	uint64_t divisor = 3;

	for (number |= 1; divisor * divisor <= number; divisor += 2) {
		if (number % divisor == 0) {
			number += 2;
			divisor = 1;
		}
	}
	return number;
}

uint64_t first_period(const struct event *event, uint64_t frequency)
{
	uint64_t config = event->encoding.config[0];

	/* Programs and ticks have round periods, with which a prime next to one keeps step for long. */
	if (is_clock(event))
		return prime_from(MAX(0.9873 * NSEC_PER_SEC / frequency, SHORTEST_CLOCK_PERIOD));
	if (!is_software(event))
		return FIRST_PERIOD;
	if (event->encoding.type == PERF_TYPE_SOFTWARE &&
	    (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN))
		return FAULT_PERIOD;
	return 1;
}

uint64_t next_period(const struct event *event, uint64_t period, const struct reading *reading,
		     uint64_t frequency)
{
	const struct tally *all = &reading->tally;
	double mean = all->running > 0 ? (double)all->count / all->running : 0;
	double wanted = MAX(reading->rate, mean) * NSEC_PER_SEC / frequency;

	if (is_clock(event) || !reading->has_rate)
		return period;
	/* A new period takes new events here, and a sample costs no interrupt. */
	if (is_software(event))
		return wanted > 8 * period ? prime_from(wanted) : period;
	/* An event that has yet to happen may be rare, or the program may only be starting. */
	if (!wanted)
		wanted = (double)period / BLIND_STEP;
	wanted = MAX(wanted, LEAST_PERIOD);
	return wanted > 1.5 * period || wanted < period / 1.5 ? prime_from(wanted) : period;
}
