// SPDX-License-Identifier: GPL-2.0
/* The requests of abi.h. Each returns false if it is refused. */
#include "pmu.h"

#define MAX_ROUTING_BITS	6

static const uint64_t socket_defaults[EMU_NR_SOCKET_VARIABLES] = {
	[EMU_CLOCK_HZ] = 2000000000,
	[EMU_ROUTING_BITS] = 4,
	[EMU_PMI_WAKES] = 1,
};

static const uint64_t cpu_defaults[EMU_NR_CPU_VARIABLES] = {
	[EMU_CYCLES_HZ] = 1000000000,
};

static void sync_all(void)
{
	struct pmu_socket *socket;
	struct pmu_cpu *cpu;

	for_each_socket(socket)
		uncore_sync(socket);
	for_each_cpu(cpu)
		core_sync(cpu);
}

static void rearm_all(void)
{
	struct pmu_socket *socket;
	struct pmu_cpu *cpu;

	for_each_socket(socket) {
		socket->rates[0].per_second = socket->var[EMU_CLOCK_HZ];
		uncore_rearm(socket);
		dram_share(socket);
	}
	for_each_cpu(cpu)
		core_rearm(cpu);
}

void control_reset(void)
{
	struct pmu_socket *socket;
	struct pmu_cpu *cpu;

	sync_all();
	for_each_socket(socket) {
		memcpy(socket->var, socket_defaults, sizeof(socket->var));
		socket->nr_rates = 0;
		rate_find(socket->rates, &socket->nr_rates,
			  EMU_EVENT_CLOCK | BIT_ULL(EMU_DEPTH_SHIFT), 0);
	}
	for_each_cpu(cpu) {
		memcpy(cpu->var, cpu_defaults, sizeof(cpu->var));
		pmi_cancel(cpu);
		cpu->function = NULL;
	}
	pmu.recodings.nr = 0;
	functions_reset();
	cache_reset();
	core_default_rates();
	rearm_all();
}

/* Adds the variable's old value to @sum. */
static void exchange(uint64_t *variable, bool set, uint64_t value, uint64_t *sum)
{
	*sum += *variable;
	if (set)
		*variable = value;
}

static bool socket_variable(int target, bool set, uint64_t which, uint64_t value, uint64_t *sum)
{
	struct pmu_socket *socket;
	bool found = false;

	if (which >= EMU_NR_SOCKET_VARIABLES ||
	    (set && which == EMU_ROUTING_BITS && value > MAX_ROUTING_BITS))
		return false;
	sync_all();
	for_each_socket(socket) {
		if (target == EMU_ALL || target == socket - pmu.sockets) {
			exchange(&socket->var[which], set, value, sum);
			found = true;
		}
	}
	rearm_all();
	return found;
}

static bool cpu_variable(int target, bool set, uint64_t which, uint64_t value, uint64_t *sum)
{
	struct pmu_cpu *cpu;
	bool found = false;

	if (which >= EMU_NR_CPU_VARIABLES)
		return false;
	sync_all();
	for_each_cpu(cpu) {
		if (target == EMU_ALL || target == cpu->x86->apic_id) {
			exchange(&cpu->var[which], set, value, sum);
			found = true;
		}
	}
	rearm_all();
	return found;
}

static bool set_core_rate(uint64_t encoding, uint64_t per_billion)
{
	struct rate *rate = rate_find(pmu.core_rates, &pmu.nr_core_rates, encoding, 0);

	if (!rate)
		return false;
	sync_all();
	rate->per_second = per_billion;
	rearm_all();
	return true;
}

/* Those about functions, and EMU_RECODE. */
static bool machine_request(struct pmu_cpu *caller, uint32_t request, int target,
			    const uint64_t args[3], uint64_t *result)
{
	bool done;

	sync_all();
	if (request == EMU_RECODE)
		done = recode(&pmu.recodings, args[0], args[1]);
	else
		done = function_request(CPU(caller->x86), request, target, args, result);
	rearm_all();
	return done;
}

static bool set_uncore_rate(struct pmu_socket *socket, const uint64_t args[3], uint64_t *total)
{
	struct rate *rate;

	uncore_sync(socket);
	rate = rate_find(socket->rates, &socket->nr_rates, (uint32_t)args[0], args[1]);
	if (!rate)
		return false;
	*total = rate->total;
	rate->total = 0;
	rate->per_second = args[2];
	socket->var[EMU_CLOCK_HZ] = socket->rates[0].per_second;
	uncore_rearm(socket);
	return true;
}

static void power_loss(struct pmu_socket *socket)
{
	struct pmu_cpu *cpu;

	uncore_power_loss(socket);
	for_each_cpu(cpu) {
		if (cpu->socket != socket)
			continue;
		cpu->regs.debugctl = 0;
		cpu->regs.status &= ~CORE_STATUS_UNCORE;
	}
}

static bool socket_request(int target, uint32_t request, const uint64_t args[3], uint64_t *result)
{
	struct pmu_socket *socket;

	if (target < 0 || target >= pmu.nr_sockets)
		return false;
	socket = &pmu.sockets[target];

	switch (request) {
	case EMU_SOCKET_PEEK:
		return uncore_read(socket, args[0], result);
	case EMU_SOCKET_POKE:
		return uncore_write(socket, args[0], args[1]);
	case EMU_POWER_LOSS:
		power_loss(socket);
		return true;
	case EMU_UNCORE_EVENTS:
		uncore_sync(socket);
		*result = uncore_events(socket, args[0], args[1], args[2]);
		uncore_rearm(socket);
		return true;
	case EMU_UNCORE_RATE:
		return set_uncore_rate(socket, args, result);
	default:
		return false;
	}
}

static struct pmu_cpu *find_cpu(struct pmu_cpu *caller, int target)
{
	struct pmu_cpu *cpu;

	if (target == EMU_SELF)
		return caller;
	for_each_cpu(cpu)
		if (cpu->x86->apic_id == target)
			return cpu;
	return NULL;
}

static bool cpu_request(struct pmu_cpu *cpu, uint32_t request, const uint64_t args[3],
			uint64_t *result)
{
	if (!cpu)
		return false;

	switch (request) {
	case EMU_CPU_PEEK:
		if (args[0] != EMU_MSR_LVTPC)
			return core_read(cpu, args[0], result);
		*result = *pmi_lvt(cpu);
		return true;
	case EMU_CPU_POKE:
		if (args[0] != EMU_MSR_LVTPC)
			return core_write(cpu, args[0], args[1]);
		*pmi_lvt(cpu) = args[1];
		return true;
	case EMU_CORE_EVENTS:
		core_sync(cpu);
		*result = core_events(cpu, args[0], args[1], args[2]);
		core_rearm(cpu);
		return true;
	case EMU_DRAM_ACCESSES:
		return dram_access(cpu, args[0], args[1], args[2]);
	case EMU_SEND_NMI:
		cpu_interrupt(CPU(cpu->x86), CPU_INTERRUPT_NMI);
		return true;
	default:
		return false;
	}
}

bool control_request(struct pmu_cpu *caller, uint32_t request, int target,
		     const uint64_t args[3], uint64_t *result)
{
	*result = 0;
	switch (request) {
	case EMU_RESET:
		control_reset();
		return true;
	case EMU_SOCKET_GET:
	case EMU_SOCKET_SET:
		return socket_variable(target, request == EMU_SOCKET_SET, args[0], args[1], result);
	case EMU_CPU_GET:
	case EMU_CPU_SET:
		return cpu_variable(target, request == EMU_CPU_SET, args[0], args[1], result);
	case EMU_CORE_RATE:
		return set_core_rate(args[0], args[2]);
	case EMU_FUNCTION_FIND:
	case EMU_FUNCTION_RATE:
	case EMU_FUNCTION_CYCLES:
	case EMU_RECODE:
		return machine_request(caller, request, target, args, result);
	case EMU_FUNCTION_ENTERED:
		core_sync(caller);
		dram_set_function(caller, function_at(CPU(caller->x86), args[0]));
		core_rearm(caller);
		return true;
	case EMU_NMI_BUSY:
		*result = pmi_others_busy(caller);
		return true;
	case EMU_CPU_PEEK:
	case EMU_CPU_POKE:
	case EMU_CORE_EVENTS:
	case EMU_DRAM_ACCESSES:
	case EMU_SEND_NMI:
		return cpu_request(find_cpu(caller, target), request, args, result);
	default:
		return socket_request(target, request, args, result);
	}
}
