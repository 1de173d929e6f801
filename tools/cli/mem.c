// SPDX-License-Identifier: GPL-2.0
/*
 * nhm-uncore mem: the metrics of the groups mem and mem_channels.
 *
 * On Nehalem they take ten counters, and there are eight. The events behind the bytes are pinned,
 * which keeps the bandwidth exact, and the ratios take turns on the rest.
 */
#include "cli/module.h"
#include "cli/analyze/shipped.h"
#include "cli/peak/measure.h"
#include "lib/events/cores.h"
#include "lib/machine/peak.h"

#define NO_CONTROLLER	"this model's uncore does not see its memory controller"

enum { OPTION_NO_CHANNELS = LONG_ONLY, OPTION_PEAK, OPTION_MEASURE_PEAK };

static int explain_guest(struct problem *problem)
{
	return fail(problem, "this is a virtual machine, and only its host can count %s%s",
		    "the memory controllers", !has_core_pmu(this_machine()) ? "" :
		    "; for a program's own reads from DRAM, try 'nhm-uncore stat -M task_dram'");
}

/* An x86 CPU has one driver for all of its uncore. */
static int explain_driver(const char *name, struct problem *problem)
{
	const char *driver = this_processor()->intel ? "intel_uncore" : "amd_uncore";

	if (file_exists("/sys/module/%s", driver))
		return fail(problem, "%s is loaded, but has no PMU that is known to count %s %s in Bytes",
			    driver, "this CPU's memory traffic: try a newer kernel, or define", name);
	return fail(problem, "no PMU counts the memory traffic: that takes the driver %s, %s",
		    driver, "which root can load with modprobe");
}

static int explain_absence(const char *name, struct problem *problem)
{
	const struct processor *cpu = this_processor();

	if (cpu->arch == ARCH_POWER)
		return fail(problem, "there is no metric %s in Bytes. %s %s", name,
			    "Define it over the PMUs nest_mcs*_imc (bare metal) or hv_24x7 (a partition),",
			    "if this POWER has them; 'nhm-uncore cpi' shows the wait for memory");
	if (cpu->arch == ARCH_ARM)
		return fail(problem, "no PMU counts the memory traffic: %s %s",
			    "a virtual machine has none. On a host, that takes the driver arm_cmn,",
			    "nvidia_cspmu or alibaba_uncore_drw_pmu, by the machine");
	if (cpu->hypervisor)
		return explain_guest(problem);
	if (cpu->uncore == UNCORE_EX)
		return fail(problem, "this Xeon's uncore is of another design, and %s %s in Bytes",
			    "no metric is shipped for its memory controllers: define", name);
	if (cpu->uncore != UNCORE_SUPPORTED)
		return explain_driver(name, problem);
	if (!module_loaded())
		return fail(problem, MODULE_NAME " is not loaded: run 'nhm-uncore load' as root");
	return fail(problem, "there is no " UNCORE_PMU " PMU: 'nhm-uncore status' says why");
}

/* Returns 0, -ENOENT if this machine lacks it, or -1. */
static int select_bytes(struct selection *selection, const char *name, const char *role,
			struct problem *problem)
{
	int ret = select_metric(selection, name, problem);
	struct item *item = selection_find(selection, name);

	if (!item)
		return ret;
	item->prefers_pinned = true;
	snprintf(item->role, sizeof(item->role), "%s", role);
	if (strcasecmp(item->unit, "Bytes"))
		return fail(problem, "there is no metric %s in Bytes: its unit is '%s'", name, item->unit);
	return 0;
}

/* Whether a socket has another PMU of the kind. If not, this one is the whole socket. */
static bool is_channel(const struct pmu *pmu)
{
	struct ids sockets __free(ids) = pmu_sockets(this_machine(), pmu);
	bool shares = false;

	for_each_pmu(this_machine(), other) {
		struct ids theirs __free(ids) = {};

		if (!shares && other != pmu && pmus_are_alike(other, pmu))
			theirs = pmu_sockets(this_machine(), other);
		for (size_t i = 0; i < theirs.nr; i++)
			shares |= ids_has(&sockets, theirs.id[i]);
	}
	return shares;
}

/* Sockets that share their PMUs share the numbers. Otherwise each one's start from 0. */
static int channel_of(const struct pmu *pmu)
{
	struct ids own __free(ids) = pmu_sockets(this_machine(), pmu);
	int overall = 0, in_socket = 0;
	bool shared = false, before = true;

	for_each_pmu(this_machine(), other) {
		struct ids sockets __free(ids) = {};

		if (!pmus_are_alike(other, pmu))
			continue;
		sockets = pmu_sockets(this_machine(), other);
		shared |= sockets.nr > 1;
		before &= other != pmu;
		overall += before;
		in_socket += before && ids_has(&sockets, own.id[0]);
	}
	return shared ? overall : in_socket;
}

/* Where each channel has a PMU, its bandwidth is the socket's formula on that PMU alone. */
static void select_channel_pmus(struct selection *selection, const char *name, const char *role)
{
	const struct graph *graph = &selection->binder.graph;
	struct ids types __free(ids) = {};
	struct problem ignored;

	for (size_t i = 0; selection_find(selection, name) && i < graph->nr_events; i++)
		if (event_per_socket(&graph->event[i].event))
			ids_add(&types, graph->event[i].event.pmu->type);
	for_each_pmu(this_machine(), pmu) {
		size_t nr = selection->nr;

		if (ids_has(&types, pmu->type) && is_channel(pmu))
			select_on_pmu(selection, pmu, name, &ignored);
		if (selection->nr > nr)
			snprintf(selection->item[nr].role, sizeof(selection->item->role),
				 "%s" ROLE_CHANNEL "%d", role, channel_of(pmu));
	}
}

static int select_channels(struct selection *selection, struct problem *problem)
{
	int ret = select_group(selection, "mem_channels", problem);

	if (ret != -ENOENT)
		return ret;
	select_channel_pmus(selection, "mem_read_bandwidth", ROLE_MEMORY_READ);
	select_channel_pmus(selection, "mem_write_bandwidth", ROLE_MEMORY_WRITE);
	select_channel_pmus(selection, "mem_bandwidth", ROLE_MEMORY);
	return 0;
}

/* A file for a CPU that has none of ours need only use the names that ours have. */
static void lend_roles(struct selection *selection)
{
	for (struct item *item = selection->item; item < selection->item + selection->nr; item++)
		if (!*item->role && item->metric && !item->metric->file->shipped &&
		    !metric_place(item->metric, FIELD_ROLE))
			snprintf(item->role, sizeof(item->role), "%s",
				 shipped_text(item->name, FIELD_ROLE) ?: "");
}

static int select_memory(struct job *job, struct problem *problem)
{
	struct selection *selection = &job->session.selection;
	const char *name = "mem_read_bytes";
	int ret;

	constant_set(&selection->catalog.constants, CONSTANT_PER_CHANNEL, !job->no_channels);
	ret = select_bytes(selection, name, ROLE_MEMORY_READ, problem);
	if (!ret) {
		name = "mem_write_bytes";
		ret = select_bytes(selection, name, ROLE_MEMORY_WRITE, problem);
	} else if (ret == -ENOENT) {
		/* Some controllers do not tell reads from writes. */
		ret = select_bytes(selection, "mem_bytes", ROLE_MEMORY, problem) ?:
		      select_metric(selection, "mem_bandwidth", problem);
	}
	if (ret == -ENOENT && !pmu_find(this_machine(), UNCORE_PMU))
		return explain_absence(name, problem);
	if (ret == -ENOENT)
		names_add_copy(&selection->left_out, NO_CONTROLLER);
	else if (ret)
		return ret;
	else if (job->view->for_people && peak_advice(this_machine()))
		names_add_copy(&selection->left_out, peak_advice(this_machine()));

	ret = select_group(selection, "mem", problem);
	if ((!ret || ret == -ENOENT) && !job->no_channels)
		ret = select_channels(selection, problem);
	lend_roles(selection);
	job->times_peak = selection_find(selection, "mem_peak_share");
	if (!job->times_peak && !peak_advice(this_machine()))
		selection_leave_out(selection, "mem_peak_share",
				    "it needs mem_write_bytes, or a mem_mix_weight of your own");
	return ret == -ENOENT && selection->nr ? 0 : ret;
}

const struct measurer mem_measurer = { &memory_view, .select = select_memory };

static int select_bandwidth(struct job *job, struct problem *problem)
{
	struct selection *selection = &job->session.selection;
	int ret = select_bytes(selection, "mem_bytes", ROLE_MEMORY, problem) ?:
		  select_metric(selection, "mem_bandwidth", problem);

	lend_roles(selection);
	if (ret == -ENOENT && pmu_find(this_machine(), UNCORE_PMU))
		return fail(problem, NO_CONTROLLER);
	return ret == -ENOENT ? explain_absence("mem_bytes", problem) : ret;
}

static int run_measure_peak(struct job *job)
{
	static const struct measurer measurer = { &memory_view, .select = select_bandwidth };
	const struct target *target = &job->session.target;

	if (job->command || job->interval_ns || job->max_intervals || job->delay_ns || job->runs ||
	    job->path || job->view != &memory_view || target->kind != TARGET_COMMAND ||
	    target->cpus.nr || target->split != SPLIT_SOCKET || this_machine()->given_peak)
		usage_error("--measure-peak takes no command, and no option but --metric-file");
	job->measurer = &measurer;
	return measure_peak(job);
}

static void take_mem(void *input, int option, const char *value)
{
	struct job *job = input;

	if (option == OPTION_NO_CHANNELS)
		job->no_channels = true;
	else if (option == OPTION_MEASURE_PEAK)
		job->instead = run_measure_peak;
	else if (!peak_give(this_machine(), value))
		usage_error("the peak is a number of MB/s from 1 to %.0f, not '%s'", MAX_PEAK, value);
}

static const struct options mem_options = { take_mem, {
	{ "no-channels", OPTION_NO_CHANNELS, NULL, 0,
	  "leave the channels out, so that nothing is multiplexed" },
	{ "measure-peak", OPTION_MEASURE_PEAK, NULL, 0,
	  "load each socket for a second, and keep the most that its memory carries" },
	{ "peak", OPTION_PEAK, "MB/s", 0, "take this as each socket's peak" },
	{}
} };

static int run_mem(int argc, char **argv)
{
	return job_main(&mem_measurer, argc, argv);
}

const struct command mem_command = {
	"mem", run_mem, "[-- COMMAND]", "Show the memory traffic of each socket",
	{ &mem_options, &target_options, &counting_options, &output_options }, true,
	.examples =
	"-I 1000\tEach socket's reads and writes, each second\n"
	"-- ./app\tThe whole machine's traffic while a command runs\n"
	"--measure-peak\tFind each socket's peak once, as root, so that later runs show the share of it\n",
};
