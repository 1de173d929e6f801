// SPDX-License-Identifier: GPL-2.0
/* Runs the selftest's checks of Nehalem's uncore on each socket and core. */
#include <unistd.h>

#include "cli/module.h"
#include "cli/process.h"
#include "cli/selftest/uncore.h"

static void test_core(struct selftest *test, int cpu, double hertz)
{
	struct ids cpus __free(ids) = online_cpus(this_machine());
	int socket = cpu_socket(this_machine(), cpu), core = cpu_core(this_machine(), cpu);
	int other = cpu;

	for (size_t i = 0; i < cpus.nr; i++)
		if (cpu_socket(this_machine(), cpus.id[i]) != socket ||
		    cpu_core(this_machine(), cpus.id[i]) != core)
			other = cpus.id[i];

	for (int busy = 1; busy >= 0 && !interrupted(test); busy--) {
		char *subject __free(text) = format("interrupt core %d CPU %d %s", core, cpu,
						    busy ? "busy" : "idle");
		struct outcome result;
		int attempts = 0;

		do {
			result = check_interrupt(cpu, other, busy, hertz);
		} while (try_again(test, result, &attempts));
		report(test, result, "socket", socket, subject);
	}
}

static void test_counting(struct selftest *test, int socket, double *hertz)
{
	struct outcome result;
	int attempts = 0;

	report(test, check_clock(socket, hertz), "socket", socket, "clock");
	if (interrupted(test))
		return;
	do {
		result = check_memory(socket);
	} while (try_again(test, result, &attempts));
	report(test, result, "socket", socket, "memory");
}

static void test_socket(struct selftest *test, int designated)
{
	struct ids cpus __free(ids) = online_cpus(this_machine()), cores __free(ids) = {};
	int socket = cpu_socket(this_machine(), designated), ret;
	double hertz = 0;

	if (!move_to(designated)) {
		report(test, outcome(SKIP, "cannot run on CPU %d", designated), "socket", socket,
		       "uncore");
		return;
	}
	test_counting(test, socket, &hertz);

	for (size_t i = 0; i < cpus.nr; i++) {
		int cpu = cpus.id[i];
		size_t seen = cores.nr;

		if (cpu_socket(this_machine(), cpu) == socket)
			ids_add(&cores, cpu_core(this_machine(), cpu));
		if (cores.nr > seen)
			test_core(test, cpu, hertz);
	}

	ret = designate(designated);
	if (ret) {
		test->tally[FAIL]++;
		warnx("cannot make CPU %d designated again (%s): write it to %s", designated,
		      strerror(-ret), UNCORE_DIR "/designated_cpu");
	}
}

static const char *obstacle(void)
{
	if (!has_nehalem_uncore() && !pmu_find(this_machine(), UNCORE_PMU))
		return "this machine does not have the uncore of Nehalem or Westmere";
	if (!module_loaded())
		return MODULE_NAME " is not loaded: run 'nhm-uncore load' as root";
	if (!pmu_find(this_machine(), UNCORE_PMU))
		return "there is no " UNCORE_PMU " PMU: 'nhm-uncore status' says why";
	if (access(UNCORE_DIR "/designated_cpu", W_OK))
		return "only root can check it, as that moves the designated CPUs";
	return NULL;
}

void test_uncore(struct selftest *test)
{
	struct pmu *uncore = pmu_find(this_machine(), UNCORE_PMU);
	struct ids designated __free(ids) = pmu_cpus(this_machine(), uncore);

	if (!test->wanted[UNCORE] || (!test->by_name && !uncore && !has_nehalem_uncore()))
		return;
	if (obstacle()) {
		report(test, outcome(SKIP, "%s", obstacle()), NULL, 0, "uncore");
		return;
	}
	for (size_t i = 0; i < designated.nr && !interrupted(test); i++)
		test_socket(test, designated.id[i]);
}
