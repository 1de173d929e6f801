// SPDX-License-Identifier: GPL-2.0
/*
 * make bench: the module's overhead beside intel_uncore's, and against its goals.
 * VARS=PART=NAME,... runs only those parts.
 *
 * PAPI is linked in, as the guest's suite has another version than the host's.
 * libs: -lnhm-uncore -l:libpapi.a -lpfm
 */
#include <math.h>
#include <sys/utsname.h>

#include "bench.h"

static int goals, goals_met;

void heading(const char *title, const char *other)
{
	printf("\n%-44s %10s %12s %6s  %s\n", title, OURS, other, *other ? "ratio" : "", "goal");
}

static const char *figure(double value)
{
	if (value == NONE)
		return "";
	return text("%.*f", value < 100 && value != round(value) ? 2 : 0, value);
}

void row(const char *what, double ours, double other, const char *goal, bool met)
{
	printf("  %-42s %10s %12s %6s", what, figure(ours), figure(other),
	       other > 0 ? text("%.2f", ours / other) : "");
	if (goal) {
		printf("  %s: %s", goal, met ? "met" : "MISSED");
		goals++;
		goals_met += met;
	}
	putchar('\n');
}

static void bench_nehalem(void)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "counting", bench_counting }, { "sampling", bench_sampling },
		{ "metrics", bench_metrics }, { "regions", bench_regions }, { "idle", bench_idle },
		{ "memory", bench_memory }, { "command", bench_command }, { "top", bench_top },
		{ "exporter", bench_exporter },
	};
	const char *only = getenv("PART");

	module_load("intel_uncore");
	module_load(OURS);
	/* Reading from another CPU would add the same cross-call to both drivers. */
	CHECK_EQ(pmu_cpu(OURS, 0), 0);
	CHECK_EQ(pmu_cpu(THEIRS, 0), 0);
	cpu_pin(0);

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (!only || strstr(only, parts[i].name))
			parts[i].run();
}

int main(void)
{
	bool sapphire_rapids = machine_is("bench-sapphirerapids");
	struct utsname system;

	MUST(uname(&system));
	printf("Linux %s on an EMULATED %s: counts of operations, not times on silicon.\n",
	       system.release, sapphire_rapids ? "Sapphire Rapids" : "Nehalem");
	if (sapphire_rapids)
		bench_sapphire_rapids();
	else if (machine_is("bench-smt"))
		bench_smt();
	else
		bench_nehalem();
	printf("\n%d of %d goals met.\n", goals_met, goals);
	return 0;
}
