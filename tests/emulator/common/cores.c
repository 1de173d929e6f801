// SPDX-License-Identifier: GPL-2.0
/* Making events happen on a CPU: when a test says so, and at steady rates. */
#include "cores.h"
#include "hw/boards.h"
#include "qemu/main-loop.h"
#include "recode.h"

#define MAX_CPUS	64

#define for_each_core(c) for (c = cores; c < cores + nr_cores; c++)

static struct core cores[MAX_CPUS];
static int nr_cores;
static struct rate rates[MAX_RATES];
static int nr_rates;
static struct recodings recodings;

static struct socket {
	uint64_t var[EMU_NR_SOCKET_VARIABLES];
	uint64_t served;			/* of its functions' DRAM rates, in billionths */
} sockets[MAX_CPUS];

static struct socket *socket_of(const struct core *core)
{
	return &sockets[(core - cores) / (current_machine->smp.cores * current_machine->smp.threads)];
}

static uint64_t gain_at(const struct core *core, uint64_t rate, int64_t until)
{
	uint64_t hz = core->var[EMU_CYCLES_HZ];

	return rate_scale(rate_scale(until, hz), rate) -
	       rate_scale(rate_scale(core->synced, hz), rate);
}

static uint64_t gain(void *unit, int n, int64_t until)
{
	const struct core *core = unit;

	return gain_at(core, core->rates[n], until);
}

static void run_function(struct core *core, int64_t until)
{
	struct socket *socket = socket_of(core);

	core->function->cycles += gain_at(core, NANOSECONDS_PER_SECOND, until);
	for (int access = 0; access < EMU_NR_DRAM_ACCESSES; access++)
		socket->var[access == EMU_WRITEBACK ? EMU_DRAM_WRITES : EMU_DRAM_READS] +=
			gain_at(core, rate_scale(core->function->dram[access], socket->served), until);
}

static void share_dram(struct socket *socket)
{
	uint64_t demand = 0;
	struct core *core;

	for_each_core(core)
		if (core->function && socket_of(core) == socket)
			demand += function_demand(core->function, core->var[EMU_CYCLES_HZ]);
	socket->served = demand_served(demand, socket->var[EMU_DRAM_CEILING]);
}

static bool counter_sees(const struct core *core, int n, uint64_t event)
{
	for (int i = 0; i < recodings.nr; i++)
		if (counter_selects(core, n, recodings.entry[i].selected))
			return recodings.entry[i].counted == event;
	return counter_selects(core, n, event);
}

void core_sync(struct core *core)
{
	int64_t now = pmu_now();

	if (now <= core->synced)
		return;
	for (int n = 0; n < nr_counters; n++)
		if (core->rates[n])
			counter_add(core, n, gain(core, n, now));
	if (core->function)
		run_function(core, now);
	core->synced = now;
	counters_advanced(core);
}

static uint64_t rate_of(const struct core *core, int n)
{
	if (core->halted || !counter_runs(core, n, core->user))
		return 0;
	for (int i = 0; core->function && i < core->function->nr_rates; i++)
		if (counter_sees(core, n, core->function->rates[i].event))
			return core->function->rates[i].per_second;
	for (int i = 0; i < nr_rates; i++)
		if (counter_sees(core, n, rates[i].event))
			return rates[i].per_second;
	return 0;
}

void core_rearm(struct core *core)
{
	int64_t deadline = INT64_MAX;

	core->mode_matters = false;
	for (int n = 0; n < nr_counters; n++) {
		uint64_t room = counter_room(core, n);

		core->mode_matters |= counter_runs(core, n, true) != counter_runs(core, n, false);
		core->rates[n] = rate_of(core, n);
		if (core->rates[n] && room != NO_INTERRUPT) {
			int64_t overflow = rate_deadline(gain, core, n, core->synced, room);

			deadline = MIN(deadline, overflow);
		}
	}
	rate_set_timer(core->overflow_timer, deadline);
}

static void catch_up(void *core)
{
	core_sync(core);
	core_rearm(core);
}

/* That changes what the ceiling leaves for the socket's other CPUs. */
static void change_function(struct core *core, struct function *function)
{
	struct core *other;

	for_each_core(other)
		if (other->function)
			core_sync(other);
	core->function = function;
	share_dram(socket_of(core));
}

static struct function *function_now(const struct core *core, bool user)
{
	if (!user || !functions_exist())
		return NULL;
	return function_at(core->cs, CPU_GET_CLASS(core->cs)->get_pc(core->cs));
}

/* The instructions that change these end their block, so the clock may be read. */
static void change_state(struct core *core, bool user, bool halted, struct function *function)
{
	bool locked = qemu_mutex_iothread_locked();
	uint32_t can_do_io = core->cs->can_do_io;

	if (!locked)
		qemu_mutex_lock_iothread();
	core->cs->can_do_io = 1;
	core_sync(core);
	core->user = user;
	core->halted = halted;
	if (core->function != function)
		change_function(core, function);
	core_rearm(core);
	core->cs->can_do_io = can_do_io;
	if (!locked)
		qemu_mutex_unlock_iothread();
}

void core_set_user(struct core *core, bool user)
{
	struct function *function = function_now(core, user);

	if ((core->mode_matters && core->user != user) || core->function != function)
		change_state(core, user, core->halted, function);
	core->user = user;
}

void core_set_halted(struct core *core, bool halted)
{
	struct function *function = function_now(core, core->user && !halted);

	if (core->halted != halted || core->function != function)
		change_state(core, core->user, halted, function);
}

static void set_defaults(struct core *core)
{
	memset(core->var, 0, sizeof(core->var));
	core->var[EMU_CYCLES_HZ] = NANOSECONDS_PER_SECOND;
	core->function = NULL;
	nr_rates = 0;
	for (int i = 0; i < ARRAY_SIZE(free_running_events); i++)
		rate_find(rates, &nr_rates, free_running_events[i], 0)->per_second =
			NANOSECONDS_PER_SECOND;
}

struct core *core_of(CPUState *cs)
{
	struct core *core = &cores[cs->cpu_index];

	if (likely(core->cs))
		return core;
	assert(cs->cpu_index == nr_cores && nr_cores < MAX_CPUS);
	nr_cores++;
	core->cs = cs;
	core->halted = true;
	core->overflow_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, catch_up, core);
	set_defaults(core);
	return core;
}

/* Returns how many of the events are left for after an interrupt. */
static uint64_t make_events(struct core *core, uint64_t encoding, uint64_t flags, uint64_t count)
{
	uint64_t event = canonical_event(core, encoding), done = count;
	bool sees[MAX_COUNTERS];

	for (int n = 0; n < nr_counters; n++) {
		sees[n] = counter_runs(core, n, !(flags & EMU_KERNEL)) &&
			  counter_sees(core, n, event);
		if (sees[n] && !(flags & EMU_AT_ONCE))
			done = MIN(done, counter_room(core, n));
	}
	for (int n = 0; n < nr_counters; n++)
		if (sees[n])
			counter_add(core, n, done);
	counters_advanced(core);
	return count - done;
}

static bool variable(int target, bool set, uint64_t which, uint64_t value, uint64_t *sum)
{
	struct core *core;

	if (which >= EMU_NR_CPU_VARIABLES || target < EMU_ALL || target >= nr_cores)
		return false;
	for_each_core(core) {
		if (target != EMU_ALL && target != core - cores)
			continue;
		*sum += core->var[which];
		if (set)
			core->var[which] = value;
	}
	return true;
}

static bool socket_variable(int target, bool set, uint64_t which, uint64_t value, uint64_t *sum)
{
	int nr_sockets = socket_of(&cores[nr_cores - 1]) - sockets + 1;

	if (which >= EMU_NR_SOCKET_VARIABLES || target < EMU_ALL || target >= nr_sockets)
		return false;
	for (int id = 0; id < nr_sockets; id++) {
		if (target != EMU_ALL && target != id)
			continue;
		*sum += sockets[id].var[which];
		if (set)
			sockets[id].var[which] = value;
	}
	return true;
}

static bool set_function_rate(struct core *caller, int target, const uint64_t args[3])
{
	uint64_t event = args[0] < EMU_DRAM_RATE(0) ? canonical_event(caller, args[0]) : args[0];
	uint64_t request[3] = { event, 0, args[2] };

	return function_request(caller->cs, EMU_FUNCTION_RATE, target, request, NULL);
}

static bool set_rate(uint64_t event, uint64_t per_billion)
{
	struct rate *rate = rate_find(rates, &nr_rates, event, 0);

	if (rate)
		rate->per_second = per_billion;
	return rate;
}

static bool others_busy(struct core *caller)
{
	struct core *core;

	for_each_core(core) {
		if (core != caller && interrupt_pending(core)) {
			/* Give it the rest of this turn. */
			cpu_exit(caller->cs);
			return true;
		}
	}
	return false;
}

static bool serve(struct core *caller, uint32_t request, int target, const uint64_t args[3],
		  uint64_t *result)
{
	struct core *core = NULL;

	if (target == EMU_SELF)
		core = caller;
	else if (target >= 0 && target < nr_cores)
		core = &cores[target];

	switch (request) {
	case EMU_RESET:
		for_each_core(core)
			set_defaults(core);
		memset(sockets, 0, sizeof(sockets));
		recodings.nr = 0;
		functions_reset();
		return true;
	case EMU_POWER_LOSS:
		/* A socket has no registers to lose. */
		return true;
	case EMU_SOCKET_GET:
	case EMU_SOCKET_SET:
		return socket_variable(target, request == EMU_SOCKET_SET, args[0], args[1], result);
	case EMU_CPU_GET:
	case EMU_CPU_SET:
		return variable(target, request == EMU_CPU_SET, args[0], args[1], result);
	case EMU_CPU_PEEK:
		return core && register_peek(core, args[0], result);
	case EMU_CORE_EVENTS:
		if (core)
			*result = make_events(core, args[0], args[1], args[2]);
		return core;
	case EMU_CORE_RATE:
		return set_rate(canonical_event(caller, args[0]), args[2]);
	case EMU_FUNCTION_FIND:
	case EMU_FUNCTION_CYCLES:
		return function_request(caller->cs, request, target, args, result);
	case EMU_FUNCTION_RATE:
		return set_function_rate(caller, target, args);
	case EMU_FUNCTION_ENTERED:
		caller->function = function_at(caller->cs, args[0]);
		return true;
	case EMU_RECODE:
		return recode(&recodings, canonical_event(caller, args[0]),
			      canonical_event(caller, args[1]));
	case EMU_NMI_BUSY:
		*result = others_busy(caller);
		return true;
	default:
		return false;
	}
}

bool core_request(struct core *caller, uint32_t request, int target, const uint64_t args[3],
		  uint64_t *result)
{
	struct core *core;
	bool done;

	*result = 0;
	for_each_core(core)
		core_sync(core);
	done = serve(caller, request, target, args, result);
	for_each_core(core) {
		share_dram(socket_of(core));
		core_rearm(core);
	}
	return done;
}
