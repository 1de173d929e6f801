// SPDX-License-Identifier: GPL-2.0
/*
 * The selftest's check that the overflow interrupt reaches a core.
 *
 * Samples alone would prove nothing, as the driver's timer makes up for a lost interrupt.
 * sampling_stats tells the two apart. An interrupt that does not wake an idle core is still
 * delivered, when a timer next does. So the period is shorter than any timer's, and most of the
 * overflows must arrive, not just some.
 */
#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/process.h"
#include "cli/selftest/uncore.h"

/* Not a round number, or overflows would fall together with the timer time after time. */
#define PERIOD_NS	470000ULL
#define PERIODS		60
#define MIN_DELIVERED	(PERIODS * 3 / 4)

/* The timer can come upon an overflow whose interrupt is on its way. */
#define MAX_RECOVERED	1

/* For a clock whose rate could not be measured. */
#define USUAL_HERTZ	2.4e9

struct stats {
	uint64_t delivered, recovered, throttled;
};

static struct stats read_stats(int socket)
{
	char *text __free(text) = read_text(UNCORE_DIR "/sampling_stats");
	char *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		struct stats stats;
		int id;

		if (sscanf(line, "%d %" SCNu64 " %" SCNu64 " %" SCNu64, &id, &stats.delivered,
			   &stats.recovered, &stats.throttled) == 4 && id == socket)
			return stats;
	}
	return (struct stats){};
}

int designate(int cpu)
{
	struct ids designated __free(ids) = pmu_cpus(this_machine(),
						     pmu_find(this_machine(), UNCORE_PMU));
	char *number __free(text) = format("%d", cpu);

	if (cpu_in_socket(this_machine(), &designated, cpu_socket(this_machine(), cpu)) == cpu)
		return 0;
	return write_text(number, UNCORE_DIR "/designated_cpu");
}

static int open_sampler(int cpu, double hertz)
{
	struct perf_event_attr attr;
	struct problem ignored;
	struct event clock;

	if (event_from_terms(pmu_find(this_machine(), UNCORE_PMU), "clockticks", &clock, NULL,
			     &ignored))
		return -ENOENT;
	attr = event_attr(&clock);
	attr.sample_period = (hertz >= 1e6 ? hertz : USUAL_HERTZ) * PERIOD_NS / NSEC_PER_SEC;
	attr.sample_type = PERF_SAMPLE_IP;
	attr.pinned = true;
	attr.disabled = true;
	return perf_open(this_machine(), &attr, -1, cpu, -1);
}

static struct outcome watch(int fd, int socket, bool busy)
{
	struct stats before = read_stats(socket), after;
	uint64_t duration = PERIODS * PERIOD_NS + PERIOD_NS / 2, delivered, recovered;

	ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
	if (busy)
		spin_ns(duration);
	else
		usleep(duration / 1000);
	ioctl(fd, PERF_EVENT_IOC_DISABLE, 0);

	after = read_stats(socket);
	delivered = after.delivered - before.delivered;
	recovered = after.recovered - before.recovered;
	if (after.throttled != before.throttled)
		return outcome(SKIP, "throttled: it needs a max_sample_rate above %llu",
			       NSEC_PER_SEC / PERIOD_NS);
	return outcome(delivered >= MIN_DELIVERED && recovered <= MAX_RECOVERED ? PASS : FAIL,
		       "%" PRIu64 " delivered of about %d, %" PRIu64 " recovered by the timer",
		       delivered, PERIODS, recovered);
}

struct outcome check_interrupt(int cpu, int other_cpu, bool busy, double hertz)
{
	struct outcome result;
	int fd, ret;

	if (!move_to(busy ? cpu : other_cpu))
		return outcome(SKIP, "cannot run on CPU %d", busy ? cpu : other_cpu);
	ret = designate(cpu);
	if (ret == -EBUSY)
		return outcome(SKIP, "another program has events open on this socket");
	if (ret)
		return outcome(FAIL, "cannot designate this CPU: %s", strerror(-ret));

	fd = open_sampler(cpu, hertz);
	if (fd == -ENXIO)
		return outcome(FAIL, "no routing bit reaches this core");
	if (fd == -EBUSY)
		return outcome(SKIP, "another program samples this socket's clock");
	if (fd < 0)
		return outcome(FAIL, "cannot sample clockticks: %s", strerror(-fd));
	result = watch(fd, cpu_socket(this_machine(), cpu), busy);
	close(fd);
	return result;
}
