// SPDX-License-Identifier: GPL-2.0
/*
 * Getting the PMI to the designated CPU and to no other. It arrives if the
 * CPU's core has its EN_PMI_CORE bit, the thread has bit 13 of DEBUGCTL, and its
 * LVTPC is unmasked. Both siblings would take it if both had bit 13.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/topology.h>
#include <asm/apic.h>

#include "internal.h"

/* Allows C1 and C1E. intel_idle gives these CPUs 20 us for C3 and 200 for C6. */
#define NHM_RESUME_LATENCY_US	10

/* A trial can merge with a core PMI and be missed, and a stray one can pass. */
#define NHM_TRIALS		4
#define NHM_TRIAL_HITS		2
#define NHM_TRIAL_WAIT_US	200

/* The kernel also changes DEBUGCTL, so: interrupts off, no NMI, no cached copy. */
void nhm_route_accept_pmi(bool accept)
{
	u64 debugctl;

	rdmsrq(MSR_IA32_DEBUGCTLMSR, debugctl);
	if (!!(debugctl & NHM_DEBUGCTL_UNCORE_PMI) != accept)
		wrmsrq(MSR_IA32_DEBUGCTLMSR, debugctl ^ NHM_DEBUGCTL_UNCORE_PMI);
}

/* Arms this CPU, or repairs the route. With @route 0 only the timer samples. */
void nhm_route_arm(struct nhm_socket *socket, u64 route)
{
	__this_cpu_write(nhm_cpus.armed, true);
	barrier();

	if (apic->read(APIC_LVTPC) != APIC_DM_NMI)
		apic->write(APIC_LVTPC, APIC_DM_NMI);
	nhm_route_accept_pmi(true);
	socket->route = route;
	nhm_global_enable(socket, NULL);
}

/* LVTPC stays unmasked: the core PMU shares it. */
void nhm_route_disarm(struct nhm_socket *socket)
{
	struct nhm_cpu *cpu = this_cpu_ptr(&nhm_cpus);
	u64 ctrl;

	if (!cpu->armed)
		return;

	rdmsrq(NHM_MSR_GLOBAL_CTRL, ctrl);
	if (ctrl & socket->route)
		wrmsrq(NHM_MSR_GLOBAL_CTRL, ctrl & ~socket->route);
	socket->route = 0;
	nhm_route_accept_pmi(false);

	cpu->listen_until = local_clock() + NHM_NMI_GRACE_MS * NSEC_PER_MSEC;
	barrier();
	cpu->armed = false;
}

struct nhm_trial {
	u64 route;
	int hits;
	int err;
};

/* Overflows the clock with one routing bit set. Those who count it lose a few ticks. */
static void nhm_try_route(struct nhm_socket *socket, void *arg)
{
	struct nhm_cpu *cpu = this_cpu_ptr(&nhm_cpus);
	struct nhm_counter *clock = nhm_socket_get_clock(socket);
	struct nhm_trial *trial = arg;
	int waited = 0;

	if (!clock || clock->unverified) {
		trial->err = -EBUSY;
		return;
	}

	nhm_route_arm(socket, trial->route);
	nhm_acknowledge(NHM_GLOBAL_CLOCK);
	WRITE_ONCE(cpu->trial_hit, false);
	WRITE_ONCE(cpu->on_trial, true);
	nhm_counter_write_select(clock, true);
	nhm_counter_load(clock, 1);

	while (!READ_ONCE(cpu->trial_hit) && waited++ < NHM_TRIAL_WAIT_US)
		udelay(1);
	trial->hits += READ_ONCE(cpu->trial_hit);

	WRITE_ONCE(cpu->on_trial, false);
	nhm_route_disarm(socket);
	nhm_counter_write_select(clock, clock->pace);
	nhm_acknowledge(NHM_GLOBAL_CLOCK);
	if (nhm_counter_poll(socket, clock, local_clock()))
		nhm_counter_load(clock, 0);
	clock->waiting = clock->pace;
	nhm_socket_sweep(socket);
	socket->dirty = true;
}

/*
 * Only four routing bits are documented, but core ids go up to 10, and nothing
 * says how they map on such parts. 48 + id could be a reserved bit.
 */
static int nhm_find_route(struct nhm_socket *socket, u64 *route)
{
	struct nhm_trial trial = { .route = NHM_GLOBAL_EN_PMI_CORE0 };
	int i;

	if (!topology_core_id(socket->cpu)) {
		*route = trial.route;
		return 0;
	}

	for (; trial.route & NHM_GLOBAL_EN_PMI_CORES; trial.route <<= 1) {
		trial.hits = 0;
		for (i = 0; i < NHM_TRIALS && !trial.err; i++) {
			nhm_socket_call(socket, nhm_try_route, &trial);
			if (trial.hits == NHM_TRIAL_HITS) {
				*route = trial.route;
				return 0;
			}
		}
	}

	pr_warn_ratelimited("socket %d: cannot sample on CPU %d: %s; write a CPU of core 0 to designated_cpu\n",
			    socket->id, socket->cpu,
			    trial.err ? "finding its routing bit needs the clock, which another tool has" :
					"no routing bit reaches it");
	return trial.err ?: -ENXIO;
}

static void nhm_rearm(struct nhm_socket *socket, void *arg)
{
	nhm_route_disarm(socket);
	socket->dirty = true;
}

/*
 * Readies the designated CPU for sampling. A PMI that meets a core entering C6
 * may be lost or hang the machine (errata AAJ113 and AAJ134), and the uncore
 * overflows whether or not this CPU is idle.
 */
int nhm_route_prepare(struct nhm_socket *socket)
{
	struct nhm_cpu *cpu = per_cpu_ptr(&nhm_cpus, socket->cpu);
	int err = 0;

	lockdep_assert_held(&nhm_mutex);
	if (!cpu->route) {
		err = nhm_find_route(socket, &cpu->route);
		/* Events that are already sampling were armed without a route. */
		nhm_socket_call(socket, nhm_rearm, NULL);
	}
	cpu->unreachable = err;
	if (err || dev_pm_qos_request_active(&socket->no_c6))
		return err;

	err = dev_pm_qos_add_request(get_cpu_device(socket->cpu), &socket->no_c6,
				     DEV_PM_QOS_RESUME_LATENCY, NHM_RESUME_LATENCY_US);
	return min(err, 0);
}

void nhm_route_release(struct nhm_socket *socket)
{
	if (dev_pm_qos_request_active(&socket->no_c6))
		dev_pm_qos_remove_request(&socket->no_c6);
}
