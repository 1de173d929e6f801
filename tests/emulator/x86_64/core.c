// SPDX-License-Identifier: GPL-2.0
/*
 * What the core counters count. An event is known by its whole encoding, so a
 * counter with a wrong umask or cmask stays at zero. Cycles, and the events that
 * have a rate, advance while a CPU is not halted.
 */
#include "pmu.h"

#define SELECT_USER		BIT_ULL(16)
#define SELECT_KERNEL		BIT_ULL(17)
#define SELECT_ANY_THREAD	BIT_ULL(21)
#define SELECT_ENCODING		0xfff84ffffULL

#define INSTRUCTIONS		0x00c0
#define INTEL_CYCLES		0x003c
#define INTEL_REF_CYCLES	0x0300
#define INTEL_SLOTS		0x01a4
#define AMD_CYCLES		0x0076

#define for_each_counter(n, cpu) \
	for (int n = 0; n < CORE_GENERAL + (cpu)->nr_fixed + (cpu)->nr_parts; n++)

static uint64_t counter_bit(int n)
{
	if (n >= CORE_FIRST_PART)
		return CORE_METRICS_BIT;
	return BIT_ULL(n < CORE_GENERAL ? n : 32 + n - CORE_GENERAL);
}

static uint64_t recoded(uint64_t select)
{
	for (int i = 0; i < pmu.recodings.nr; i++)
		if (pmu.recodings.entry[i].selected == (select & SELECT_ENCODING))
			return (select & ~SELECT_ENCODING) | pmu.recodings.entry[i].counted;
	return select;
}

/* Any counter's configuration in the form of a select, or 0 if it is off. */
static uint64_t configuration(const struct pmu_cpu *cpu, int n)
{
	static const uint64_t fixed_events[] = {
		INSTRUCTIONS, INTEL_CYCLES, INTEL_REF_CYCLES, INTEL_SLOTS,
	};
	const struct core_regs *regs = &cpu->regs;
	unsigned int field;

	if (!(regs->ctrl & counter_bit(n)))
		return 0;
	if (n < CORE_GENERAL)
		return regs->select[n] & SELECT_ENABLE ? recoded(regs->select[n]) : 0;
	if (n >= CORE_FIRST_PART)
		return (configuration(cpu, CORE_SLOTS) & (SELECT_USER | SELECT_KERNEL)) |
		       topdown_event(n - CORE_FIRST_PART);

	field = extract64(regs->fixed_ctrl, 4 * (n - CORE_GENERAL), 4);
	if (!(field & 3))
		return 0;
	return fixed_events[n - CORE_GENERAL] |
	       (field & 1 ? SELECT_KERNEL : 0) | (field & 2 ? SELECT_USER : 0) |
	       (field & 4 ? SELECT_ANY_THREAD : 0) | (field & 8 ? SELECT_PMI : 0);
}

static bool counts(uint64_t select, uint64_t encoding, bool user)
{
	return select & (user ? SELECT_USER : SELECT_KERNEL) &&
	       (select & SELECT_ENCODING) == encoding;
}

/* Returns whether the counter asks for an interrupt. */
static bool add(struct pmu_cpu *cpu, int n, uint64_t amount)
{
	uint64_t *counter = &cpu->regs.counter[n];
	bool wraps = amount >= COUNTER_WRAP - *counter;

	*counter = (*counter + amount) & COUNTER_MASK;
	if (!wraps)
		return false;
	cpu->regs.status |= counter_bit(n);
	return configuration(cpu, n) & SELECT_PMI;
}

/* Does @owner's counter @n see an event that happens on @source? */
static bool sees(const struct pmu_cpu *owner, int n, const struct pmu_cpu *source,
		 uint64_t encoding, uint64_t flags)
{
	uint64_t select = configuration(owner, n);

	return (owner == source || select & SELECT_ANY_THREAD) &&
	       counts(select, encoding, !(flags & EMU_KERNEL));
}

/* Returns how many of the events are left for after an interrupt. */
uint64_t core_events(struct pmu_cpu *cpu, uint64_t encoding, uint64_t flags, uint64_t count)
{
	struct pmu_cpu *threads[] = { cpu, cpu->sibling, NULL };
	uint64_t done = count;

	for (struct pmu_cpu **t = threads; *t && !(flags & EMU_AT_ONCE); t++)
		for_each_counter(n, *t)
			if (sees(*t, n, cpu, encoding, flags) && configuration(*t, n) & SELECT_PMI)
				done = MIN(done, COUNTER_WRAP - (*t)->regs.counter[n]);

	for (struct pmu_cpu **t = threads; *t; t++) {
		bool pmi = false;

		for_each_counter(n, *t)
			if (sees(*t, n, cpu, encoding, flags))
				pmi |= add(*t, n, done);
		if (pmi)
			pmi_from_core(*t);
	}
	return count - done;
}

void core_dram_events(struct pmu_cpu *cpu, int access, bool remote, uint64_t count)
{
	bool pmi = false;

	for (int n = 0; n < CORE_GENERAL; n++) {
		uint64_t select = configuration(cpu, n);

		if (select & SELECT_USER && dram_selects(cpu, select, access, remote))
			pmi |= add(cpu, n, count);
	}
	if (pmi)
		pmi_from_core(cpu);
}

/* From 0.01 to 0.28 in each cycle, by Fibonacci hashing. */
static uint64_t made_up_rate(uint64_t encoding)
{
	return NANOSECONDS_PER_SECOND / 100 + (encoding * 0x9e3779b97f4a7c15ULL >> 36);
}

/* For each 10^9 cycles. */
static uint64_t rate_of(const struct pmu_cpu *thread, uint64_t select)
{
	uint64_t encoding = select & SELECT_ENCODING, lines;
	const struct rate *own;

	if (thread->halted || !counts(select, encoding, thread->user) || encoding == EMU_NO_EVENT)
		return 0;
	own = function_rate(thread->function, encoding);
	lines = dram_rate(thread, select);
	if (own || lines)
		return own ? own->per_second : lines;
	for (int i = 0; i < pmu.nr_core_rates; i++)
		if (pmu.core_rates[i].event == encoding)
			return pmu.core_rates[i].per_second;
	return thread->var[EMU_EVERY_EVENT] ? made_up_rate(encoding) : 0;
}

uint64_t core_gain(const struct pmu_cpu *cpu, uint64_t rate, int64_t from, int64_t until)
{
	uint64_t hz = cpu->var[EMU_CYCLES_HZ];

	if (!rate)
		return 0;
	return rate_scale(rate_scale(until, hz), rate) - rate_scale(rate_scale(from, hz), rate);
}

static uint64_t gain(void *unit, int n, int64_t until)
{
	struct pmu_cpu *cpu = unit;
	uint64_t select = configuration(cpu, n), encoding = select & SELECT_ENCODING;
	uint64_t own, other;

	if (!select)
		return 0;
	own = core_gain(cpu, rate_of(cpu, select), cpu->synced, until);
	if (!cpu->sibling || !(select & SELECT_ANY_THREAD))
		return own;

	/* Two threads have their own events, but run in the same cycles. */
	other = core_gain(cpu->sibling, rate_of(cpu->sibling, select), cpu->synced, until);
	if (encoding == INTEL_CYCLES || encoding == INTEL_REF_CYCLES)
		return MAX(own, other);
	return own + other;
}

static void thread_sync(struct pmu_cpu *cpu, int64_t now)
{
	bool pmi = false;

	if (now <= cpu->synced)
		return;
	for_each_counter(n, cpu)
		pmi |= add(cpu, n, gain(cpu, n, now));
	if (cpu->function) {
		cpu->function->cycles += core_gain(cpu, NANOSECONDS_PER_SECOND, cpu->synced, now);
		dram_run(cpu, now);
	}
	cpu->synced = now;
	if (pmi)
		pmi_from_core(cpu);
}

void core_sync(struct pmu_cpu *cpu)
{
	int64_t now = pmu_now();

	thread_sync(cpu, now);
	if (cpu->sibling)
		thread_sync(cpu->sibling, now);
}

/* Returns whether a counter tells user mode from kernel mode. */
static bool thread_rearm(struct pmu_cpu *cpu)
{
	int64_t deadline = INT64_MAX;
	bool one_mode = false;

	for_each_counter(n, cpu) {
		uint64_t select = configuration(cpu, n);

		one_mode |= !(select & SELECT_USER) != !(select & SELECT_KERNEL);
		if (select & SELECT_PMI)
			deadline = MIN(deadline, rate_deadline(gain, cpu, n, cpu->synced,
							       COUNTER_WRAP - cpu->regs.counter[n]));
	}
	rate_set_timer(cpu->overflow_timer, deadline);
	return one_mode;
}

void core_rearm(struct pmu_cpu *cpu)
{
	cpu->mode_matters = thread_rearm(cpu);
	if (cpu->sibling) {
		cpu->mode_matters |= thread_rearm(cpu->sibling);
		cpu->sibling->mode_matters = cpu->mode_matters;
	}
}

void core_default_rates(void)
{
	const uint64_t events[] = {
		pmu.amd ? AMD_CYCLES : INTEL_CYCLES, INTEL_REF_CYCLES, INSTRUCTIONS,
	};

	pmu.nr_core_rates = ARRAY_SIZE(events);
	for (int i = 0; i < ARRAY_SIZE(events); i++)
		pmu.core_rates[i] = (struct rate){
			.event = events[i],
			.per_second = NANOSECONDS_PER_SECOND,
		};
	if (pmu.width)
		pmu.core_rates[pmu.nr_core_rates++] = (struct rate){
			.event = INTEL_SLOTS,
			.per_second = pmu.width * NANOSECONDS_PER_SECOND,
		};
}
