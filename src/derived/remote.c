// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a socket's counter that only another CPU can reach, as in another die.
 *
 * The reader has interrupts off, and the other CPU may be waiting for it in the
 * same state. So it asks without blocking, and gives up after a moment. Its step
 * then stays open for the next read.
 */
#include <linux/delay.h>
#include <linux/jiffies.h>

#include "perf_core/times.h"
#include "pool_read.h"
#include "remote.h"

/* Longer than a CPU takes to wake from its deepest idle state. */
#define ANSWER_TIMEOUT_US	2000
#define DRAIN_TIMEOUT		(10 * HZ)

static void answer(void *info)
{
	struct derived_remote *remote = info;
	struct perf_event *counter = rcu_dereference_sched(remote->slot->counter);

	remote->reading.id = 0;
	if (counter && !nhm_perf_is_off(counter) && READ_ONCE(counter->cpu) == smp_processor_id() &&
	    derived_pool_enter()) {
		nhm_perf_refresh(counter);
		remote->reading.id = derived_slot_id(remote->slot, counter);
		remote->reading.count = local64_read(&counter->count);
		if (!nhm_perf_reads_on_any_cpu(counter))
			remote->reading.idle = nhm_time_not_running(counter);
		derived_pool_leave();
	}
	/* Pairs with is_pending(). */
	smp_store_release(&remote->pending, false);
}

static bool is_pending(const struct derived_remote *remote)
{
	/* Pairs with answer(). */
	return smp_load_acquire(&remote->pending);
}

/* An answer to an earlier read would be out of date, so this one then fails too. */
bool derived_remote_ask(struct derived_remote *remote, struct derived_slot *slot, int cpu)
{
	if (in_nmi() || is_pending(remote))
		return false;
	remote->call.func = answer;
	remote->call.info = remote;
	remote->slot = slot;
	remote->pending = true;
	remote->asked = !smp_call_function_single_async(cpu, &remote->call);
	if (!remote->asked)
		remote->pending = false;
	return remote->asked;
}

/*
 * Fills in the readings of the inputs that were asked for. The wait is not timed by
 * local_clock(): without a stable TSC, that stops a tick after interrupts went off.
 */
bool derived_remote_collect(const struct derived_inputs *inputs, struct derived_reading *readings)
{
	unsigned int i, waited = 0;

	for (i = 0; i < inputs->nr; i++) {
		const struct derived_remote *remote = &inputs->remote[i];

		if (!remote->asked)
			continue;
		while (is_pending(remote) && waited++ < ANSWER_TIMEOUT_US)
			udelay(1);
		if (is_pending(remote) || !remote->reading.id)
			return false;
		readings[i] = remote->reading;
	}
	return true;
}

/* After the last read. Returns false if another CPU may still touch @inputs. */
bool derived_remote_drain(const struct derived_inputs *inputs)
{
	unsigned long deadline = jiffies + DRAIN_TIMEOUT;
	unsigned int i;

	for (i = 0; inputs->remote && i < inputs->nr; i++) {
		while (is_pending(&inputs->remote[i]) && time_before(jiffies, deadline))
			usleep_range(500, 1000);
		if (is_pending(&inputs->remote[i]))
			return false;
	}
	return true;
}
