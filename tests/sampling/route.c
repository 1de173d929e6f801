// SPDX-License-Identifier: GPL-2.0
/*
 * Routing the interrupt to any designated CPU, and designated_cpu itself.
 *
 * machines: smt sparse
 * watchdog: 0 1
 */
#include "sampling.h"

#define DESIGNATED	UNCORE_DIR "/designated_cpu"

static void check_reaches(int cpu)
{
	int socket = cpu_socket(cpu);
	struct nmi_counts before = nmi_counts();
	struct sampler sampler = sampler_open(MISSES, 100, cpu);
	u64 delivered = stats_of(socket).delivered;

	CHECK_EQ(__builtin_popcountll(emu_peek(socket, MSR_UNC_GLOBAL_CTRL) & ROUTING_BITS), 1);
	make_misses(socket, 100 * 20);
	CHECK_EQ(sampler_tally(sampler, cpu).samples, 20);
	CHECK_RANGE(stats_of(socket).delivered - delivered, 19, 20);
	check_only_interrupted(cpu, before);
	sampler_close(sampler);
}

static void try_every_cpu(void)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		struct perf_event_attr attr = sampling_attr(MISSES, 100);

		context("CPU %d", cpu);
		file_write(DESIGNATED, "%d\n", cpu);
		CHECK_EQ(designated(cpu_socket(cpu)), cpu);

		/* The model's four documented bits stand for its first four cores. */
		if (cpu_core(cpu) < 9) {
			check_reaches(cpu);
		} else {
			CHECK_EQ(perf_open(&attr, -1, cpu, -1, 0), -ENXIO);
			CHECK(klog_count(text("CPU %d: no routing bit.*designated_cpu", cpu)));
			close(event_open(MISSES, cpu));
		}
		check_idle();
	}
}

TEST(every_cpu_is_reached_or_refused)
{
	try_every_cpu();
}

TEST(undocumented_routing_bits_are_not_used)
{
	emu_set(EMU_ALL, EMU_ROUTING_BITS, 6);
	try_every_cpu();
}

TEST(core_interrupts_do_not_fool_the_search)
{
	struct perf_event_attr cycles = sampling_attr("cpu/event=0x3c/", 100000);
	int cpu = socket_cpu(0, 1);

	while (!cpu_core(cpu))
		cpu++;
	file_write(DESIGNATED, "%d", cpu);
	/* There, the interrupts would come faster than they can be counted. */
	cpu_pin(0);
	event_open_attr(&cycles, -1, cpu, -1);
	check_reaches(cpu);
}

TEST(moving_needs_an_idle_socket_and_a_real_cpu)
{
	struct perf_event_attr attr = sampling_attr(MISSES, 100);
	int other = socket_cpu(0, 1), fd = event_open_socket(MISSES, 0);

	CHECK_EQ(file_try_write(DESIGNATED, "%d", other), -EBUSY);
	CHECK_EQ(perf_open(&attr, -1, other, -1, 0), -EINVAL);
	close(fd);

	CHECK_EQ(file_try_write(DESIGNATED, "%d", nr_cpus()), -EINVAL);
	CHECK_EQ(file_try_write(DESIGNATED, "-1"), -EINVAL);
	CHECK_EQ(file_try_write(DESIGNATED, "0,1"), -EINVAL);
	cpu_set_online(other, false);
	CHECK_EQ(file_try_write(DESIGNATED, "%d", other), -EINVAL);
	CHECK_EQ(designated(0), 0);
}
