// SPDX-License-Identifier: GPL-2.0
/* Operations that check one promise by themselves, while the model's events are open. */
#include "model.h"

#define FIXED_ENABLE	1

static int open_wasted(bool is_signed, bool inherit)
{
	struct perf_event_attr attr = event_attr("derived/td_bad_spec,signed=%d/", is_signed);

	attr.inherit = inherit;
	return event_open_attr(&attr, 0, -1, -1);
}

/* A count never falls, and one that is over 1% above its sum shows at most 90% as running. */
void op_falling_sum(void)
{
	bool inherit = pick(2);
	int plain = open_wasted(false, inherit), exact = open_wasted(true, inherit);
	struct event_count last = {}, now;

	for (int steps = 1 + pick(8); steps--; last = now) {
		int signal = pick(2) ? SIG_ISSUED : SIG_RETIRED;
		u64 n = 1 + pick(100 << pick(12));
		s64 deficit;

		if (inherit && pick(2))
			child_happens(signal, n);
		else
			core_happens(signal, n);
		sleep_ms(pick(3));
		if (!steps && pick(2))
			event_disable(plain);
		now = event_read_times(plain);
		deficit = now.value - event_read(exact);

		CHECK(now.value >= last.value && now.running >= last.running && deficit >= 0);
		if (deficit > (s64)now.value / 100)
			CHECK_RANGE(now.running, 0, now.enabled * 9 / 10);
	}
	close(plain);
	close(exact);
}

/* Another driver starts the clock, as intel_uncore does. Nothing of ours may disturb it. */
void op_foreign_clock(void)
{
	int socket = pick_socket();
	u64 start, ticks = 0;

	emu_poke(socket, MSR_UNC_FIXED_CTRL, FIXED_ENABLE);
	emu_poke(socket, MSR_UNC_GLOBAL_CTRL, emu_peek(socket, MSR_UNC_GLOBAL_CTRL) | BIT_ULL(32));
	start = emu_peek(socket, MSR_UNC_FIXED_CTR);
	for_each_event(event) {
		if (event->socket != socket || !event->weights[SIG_CLOCK] || event->ended)
			continue;
		ticks += 100;
		uncore_happens(SIG_CLOCK, socket, 100);
		if (event->leader == event && event->kind == SNAPSHOT && pick(2))
			close_event(event);
		else if (event->kind == COUNTER)
			model_set_enabled(event, pick(2));
	}
	sleep_ms(1100);
	CHECK_EQ(emu_peek(socket, MSR_UNC_FIXED_CTRL), FIXED_ENABLE);
	CHECK_EQ((emu_peek(socket, MSR_UNC_FIXED_CTR) - start) % BIT_ULL(48), ticks);

	emu_poke(socket, MSR_UNC_FIXED_CTRL, 0);
	sleep_ms(1100);
	/* The snapshots' period starts over. */
	for_each_event(event)
		event->samples_due += event->kind == SNAPSHOT;
}
