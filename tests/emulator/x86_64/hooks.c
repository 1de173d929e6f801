// SPDX-License-Identifier: GPL-2.0
/* The instructions and changes of CPU state that QEMU hands to the model. */
#include "pmu.h"
#include "qemu/main-loop.h"
#include "exec/helper-proto.h"
#include "sysemu/cpus.h"
#include "tcg/helper-tcg.h"
#include "traffic.h"

#define PAUSE_INSTRUCTIONS	500

struct visit {
	bool had_lock;
	uint32_t can_do_io;
};

/* NULL on a machine without the model. */
static struct pmu_cpu *cpu_of(CPUX86State *env)
{
	return pmu.nr_slots ? &pmu.cpus[env_cpu(env)->cpu_index] : NULL;
}

/*
 * Under -icount only an instruction that ends its translation block may read
 * the clock or raise an interrupt. qemu.patch sees to it that these do.
 */
static struct visit enter(CPUX86State *env)
{
	struct visit visit = { qemu_mutex_iothread_locked(), env_cpu(env)->can_do_io };

	if (!visit.had_lock)
		qemu_mutex_lock_iothread();
	env_cpu(env)->can_do_io = 1;
	return visit;
}

static void leave(CPUX86State *env, struct visit visit)
{
	env_cpu(env)->can_do_io = visit.can_do_io;
	if (!visit.had_lock)
		qemu_mutex_unlock_iothread();
}

static void set_edx_eax(CPUX86State *env, uint64_t value)
{
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
}

static bool is_uncore_msr(uint32_t msr)
{
	return uncore_has_msr(msr) || umc_has_msr(msr);
}

static bool access_uncore(struct pmu_socket *socket, uint32_t msr, bool write, uint64_t *value)
{
	socket->var[write ? EMU_MSR_WRITES : EMU_MSR_READS]++;
	if (umc_has_msr(msr))
		return umc_access(socket, msr, write, value);
	return write ? uncore_write(socket, msr, *value) : uncore_read(socket, msr, value);
}

static bool access_core(struct pmu_cpu *cpu, uint32_t msr, bool write, uint64_t *value)
{
	cpu->var[msr == MSR_DEBUGCTL ? EMU_DEBUGCTL_ACCESSES : EMU_CORE_ACCESSES]++;
	if (write && core_is_select(msr))
		cpu->var[EMU_SELECT_WRITES]++;
	return write ? core_write(cpu, msr, *value) : core_read(cpu, msr, value);
}

bool pmu_hook_msr(CPUX86State *env, bool write, uintptr_t retaddr)
{
	uint64_t value = deposit64(env->regs[R_EAX], 32, 32, env->regs[R_EDX]);
	struct pmu_cpu *cpu = cpu_of(env);
	uint32_t msr = env->regs[R_ECX];
	struct visit visit;
	bool done;

	if (!cpu || !(is_uncore_msr(msr) || core_has_msr(msr)))
		return false;

	visit = enter(env);
	if (is_uncore_msr(msr))
		done = access_uncore(cpu->socket, msr, write, &value);
	else
		done = access_core(cpu, msr, write, &value);
	cpu->socket->var[EMU_MSR_FAULTS] += !done;
	leave(env, visit);

	if (!done)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, retaddr);
	if (!write)
		set_edx_eax(env, value);
	return true;
}

void pmu_hook_rdpmc(CPUX86State *env, uintptr_t retaddr)
{
	struct pmu_cpu *cpu = cpu_of(env);
	bool done = false;
	uint64_t value;

	if (cpu) {
		struct visit visit = enter(env);

		cpu->var[EMU_RDPMCS]++;
		done = core_rdpmc(cpu, env->regs[R_ECX], &value);
		leave(env, visit);
	}
	if (!done)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, retaddr);
	set_edx_eax(env, value);
}

static void serve_request(struct pmu_cpu *cpu, CPUX86State *env)
{
	uint64_t args[] = { env->regs[R_EDX], env->regs[R_ESI], env->regs[R_EDI] }, result;
	struct visit visit = enter(env);
	bool done = control_request(cpu, env->regs[R_ECX], env->regs[R_EBX], args, &result);

	leave(env, visit);
	env->regs[R_EAX] = result;
	env->regs[R_ECX] = done ? EMU_DONE : EMU_REFUSED;
}

bool pmu_hook_cpuid(CPUX86State *env)
{
	uint32_t leaf = env->regs[R_EAX], regs[4];
	struct pmu_cpu *cpu = cpu_of(env);

	if (!cpu)
		return false;
	if (leaf == EMU_LEAF) {
		serve_request(cpu, env);
		return true;
	}

	cpu_x86_cpuid(env, leaf, env->regs[R_ECX], &regs[0], &regs[1], &regs[2], &regs[3]);
	identity_cpuid(cpu, leaf, env->regs[R_ECX], regs);
	env->regs[R_EAX] = regs[0];
	env->regs[R_EBX] = regs[1];
	env->regs[R_ECX] = regs[2];
	env->regs[R_EDX] = regs[3];
	return true;
}

static struct function *function_now(CPUX86State *env, bool user)
{
	return user && functions_exist() ? function_at(env_cpu(env), env->eip) : NULL;
}

/* Change something that the core counters depend on. */
static void change_state(struct pmu_cpu *cpu, bool *state, bool value, struct function *function)
{
	struct visit visit = enter(&cpu->x86->env);

	core_sync(cpu);
	*state = value;
	if (cpu->function != function)
		dram_set_function(cpu, function);
	core_rearm(cpu);
	if (cpu->pmi_held && !cpu->halted)
		pmi_arrive(cpu);
	leave(&cpu->x86->env, visit);
}

/* Each turn of a CPU starts with this too. */
void pmu_hook_halt(CPUX86State *env, bool halted)
{
	struct pmu_cpu *cpu = cpu_of(env);
	struct function *function = function_now(env, cpu && cpu->user);

	if (cpu && (cpu->halted != halted || cpu->function != function))
		change_state(cpu, &cpu->halted, halted, function);
}

/*
 * A CPU that spins while all others halt is waiting for time to pass. Each PAUSE
 * is slow to emulate, so under -icount let it stand for many instructions.
 */
void pmu_hook_pause(CPUX86State *env)
{
	uint16_t *budget = &cpu_neg(env_cpu(env))->icount_decr.u16.low;
	CPUState *other;

	CPU_FOREACH(other)
		if (other != env_cpu(env) && !cpu_thread_is_idle(other))
			return;
	*budget -= MIN(*budget, PAUSE_INSTRUCTIONS);
}

void pmu_hook_cpl(CPUX86State *env, int cpl)
{
	struct pmu_cpu *cpu = cpu_of(env);
	struct function *function = function_now(env, cpl);

	if (!cpu)
		return;
	if ((cpu->mode_matters && cpu->user != !!cpl) || cpu->function != function)
		change_state(cpu, &cpu->user, cpl, function);
	else
		cpu->user = cpl;
}

void helper_pmu_stream(CPUX86State *env, target_ulong address, uint32_t kind)
{
	struct pmu_cpu *cpu = cpu_of(env);
	struct visit visit;

	/* Translated code outlives a reset, which forgets the functions. */
	if (!cpu || !(kind < TRAFFIC_LOAD ? cpu->socket->var[EMU_COPY_TRAFFIC] : functions_exist()))
		return;

	visit = enter(env);
	cache_access(cpu, address, kind);
	leave(env, visit);
}
