// SPDX-License-Identifier: GPL-2.0
/*
 * Getting the PMI to the designated CPU and to no other. It arrives if the
 * CPU's core has its EN_PMI_CORE bit, the thread has bit 13 of DEBUGCTL, and its
 * LVTPC is unmasked. Both siblings would take it if both had bit 13.
 */
#include <linux/delay.h>
#include <asm/apic.h>

#include "uncore/hw/claim.h"
#include "uncore/hw/counter.h"
#include "uncore/hw/poll.h"
#include "route.h"

#define NHM_TRIAL_WAIT_US	200

DEFINE_PER_CPU(struct nhm_receiver, nhm_receivers);

/* The kernel also changes DEBUGCTL, so: interrupts off, no NMI, no cached copy. */
void nhm_route_accept_pmi(bool accept)
{
	u64 debugctl;

	lockdep_assert_irqs_disabled();
	rdmsrq(MSR_IA32_DEBUGCTLMSR, debugctl);
	if (!!(debugctl & NHM_DEBUGCTL_UNCORE_PMI) != accept)
		wrmsrq(MSR_IA32_DEBUGCTLMSR, debugctl ^ NHM_DEBUGCTL_UNCORE_PMI);
}

/* Arms this CPU, or repairs the route. With @route 0 only the timer samples. */
void nhm_route_arm(struct nhm_bank *bank, u64 route)
{
	__this_cpu_write(nhm_receivers.armed, true);
	barrier();

	if (apic->read(APIC_LVTPC) != APIC_DM_NMI)
		apic->write(APIC_LVTPC, APIC_DM_NMI);
	nhm_route_accept_pmi(true);
	bank->route = route;
	nhm_global_enable(bank, NULL);
}

/* LVTPC stays unmasked: the core PMU shares it. */
void nhm_route_disarm(struct nhm_bank *bank)
{
	struct nhm_receiver *cpu = this_cpu_ptr(&nhm_receivers);
	u64 ctrl;

	if (!cpu->armed)
		return;

	rdmsrq(NHM_MSR_GLOBAL_CTRL, ctrl);
	if (ctrl & bank->route)
		wrmsrq(NHM_MSR_GLOBAL_CTRL, ctrl & ~bank->route);
	bank->route = 0;
	nhm_route_accept_pmi(false);

	cpu->listen_until = local_clock() + NHM_NMI_GRACE_MS * NSEC_PER_MSEC;
	barrier();
	cpu->armed = false;
}

/*
 * Overflows the clock with one routing bit set. Those who count it lose a few ticks.
 * Returns 1 if the PMI came here, 0 if not, or an error.
 */
int nhm_route_try(struct nhm_bank *bank, u64 route)
{
	struct nhm_receiver *cpu = this_cpu_ptr(&nhm_receivers);
	struct nhm_counter *clock = nhm_claim_clock(bank);
	int waited = 0;
	bool hit;

	if (!clock || !nhm_counter_poll_anew(bank, clock, local_clock()))
		return -EBUSY;

	nhm_route_arm(bank, route);
	nhm_acknowledge(NHM_GLOBAL_CLOCK);
	WRITE_ONCE(cpu->trial_hit, false);
	WRITE_ONCE(cpu->on_trial, true);
	nhm_counter_load(clock, 1);

	while (!READ_ONCE(cpu->trial_hit) && waited++ < NHM_TRIAL_WAIT_US)
		udelay(1);
	hit = READ_ONCE(cpu->trial_hit);

	WRITE_ONCE(cpu->on_trial, false);
	nhm_route_disarm(bank);
	nhm_acknowledge(NHM_GLOBAL_CLOCK);
	if (nhm_counter_poll(bank, clock, local_clock()))
		nhm_counter_load(clock, 0);
	clock->waiting = clock->pace;
	return hit;
}
