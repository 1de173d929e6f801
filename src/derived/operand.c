// SPDX-License-Identifier: GPL-2.0
/*
 * Opens one hidden counter, and checks that it is what a formula means. All of
 * this sleeps, and runs with the caller's credentials, which the perf core and
 * the operand's PMU check as they would for perf_event_open().
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/jhash.h>
#include <linux/topology.h>

#include "perf_core/names.h"
#include "perf_core/references.h"
#include "catalog.h"
#include "operand.h"

/*
 * Yitian 710's memory controllers. Any open there, even of a disabled event, resets all
 * of a controller's counters, and stopping one stops them all. So they get no trials.
 */
#define FRAGILE_PMUS	"ali_drw_"

u32 derived_operand_exclusions(const struct perf_event_attr *attr)
{
	return (attr->exclude_user ? EXCLUDE_USER : 0) |
	       (attr->exclude_kernel ? EXCLUDE_KERNEL : 0) |
	       (attr->exclude_hv ? EXCLUDE_HV : 0) |
	       (attr->exclude_idle ? EXCLUDE_IDLE : 0) |
	       (attr->exclude_host ? EXCLUDE_HOST : 0) |
	       (attr->exclude_guest ? EXCLUDE_GUEST : 0);
}

/* A @trial counter is disabled, so it takes no register from anyone. */
static struct perf_event *create(const struct derived_key *key, unsigned int cpu, bool trial)
{
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.type		= key->encoding.type,
		.config		= key->encoding.config[0],
		.config1	= key->encoding.config[1],
		.config2	= key->encoding.config[2],
		.pinned		= 1,
		.disabled	= trial,
		.exclude_user	= !!(key->exclude & EXCLUDE_USER),
		.exclude_kernel	= !!(key->exclude & EXCLUDE_KERNEL),
		.exclude_hv	= !!(key->exclude & EXCLUDE_HV),
		.exclude_idle	= !!(key->exclude & EXCLUDE_IDLE),
		.exclude_host	= !!(key->exclude & EXCLUDE_HOST),
		.exclude_guest	= !!(key->exclude & EXCLUDE_GUEST),
	};
	struct perf_event *counter;

	if (cpu >= nr_cpu_ids)
		return ERR_PTR(-ENODEV);
	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
	if (IS_ERR(counter))
		pr_debug("operand %u:%#llx on CPU %u: %pe\n", key->encoding.type,
			 key->encoding.config[0], cpu, counter);
	return counter;
}

/* A dynamic type number goes to another PMU once its driver is unloaded. */
static u32 pmu_hash(const struct derived_encoding *encoding, const struct pmu *pmu)
{
	if (encoding->type < PERF_TYPE_MAX)
		return 0;
	return jhash(pmu->name, strlen(pmu->name), 0) | 1;
}

static int check_pmu(const struct derived_key *key, const struct pmu *pmu)
{
	const struct derived_encoding *encoding = &key->encoding;
	bool uncore = pmu->task_ctx_nr == perf_invalid_context;

	if (encoding->pmu_hash && encoding->pmu_hash != pmu_hash(encoding, pmu))
		return derived_refuse(-ENOENT, "type %u is now another PMU", encoding->type);
	if (key->kind != (uncore ? DERIVED_SOCKET : DERIVED_CPU))
		return derived_refuse(-EINVAL, "events of %s belong on %s", pmu->name,
				      uncore ? "derived_socket" : "derived");
	return 0;
}

#ifdef HAVE_PMU_SCOPE
static bool scope_fits(const struct derived_key *key, unsigned int scope, unsigned int cpu)
{
	if (key->die != DERIVED_ALL_DIES)
		return scope == PERF_PMU_SCOPE_DIE;
	switch (scope) {
	case PERF_PMU_SCOPE_PKG:
		return true;
	case PERF_PMU_SCOPE_DIE:
		return cpumask_equal(topology_die_cpumask(cpu), topology_core_cpumask(cpu));
	case PERF_PMU_SCOPE_SYS_WIDE:
		return cpumask_equal(cpu_online_mask, topology_core_cpumask(cpu));
	default:
		return false;
	}
}
#endif

/*
 * A PMU with an instance for each core or cache would give a part of the socket
 * or die as the whole; one for the machine would be counted on every socket.
 * Without a scope, the only sign is the CPU to which it sends an event.
 */
static int check_span(const struct derived_key *key, struct perf_event *counter, unsigned int cpu)
{
	int socket = derived_socket_of(cpu);
	unsigned int core;

#ifdef HAVE_PMU_SCOPE
	if (counter->pmu->scope != PERF_PMU_SCOPE_NONE)
		return scope_fits(key, counter->pmu->scope, cpu) ? 0 : -EOPNOTSUPP;
#endif
	if (!derived_cpu_is_in(counter->cpu, socket, key->die))
		return -EOPNOTSUPP;
	if (key->fragile)
		return 0;

	for_each_cpu(core, topology_core_cpumask(cpu)) {
		struct perf_event *trial;
		bool same;

		if (core == cpu || !derived_cpu_is_in(core, socket, key->die) ||
		    core != cpumask_first(topology_sibling_cpumask(core)))
			continue;
		trial = create(key, core, true);
		if (IS_ERR(trial))
			return PTR_ERR(trial);
		same = trial->cpu == counter->cpu;
		perf_event_release_kernel(trial);
		if (!same)
			return -EOPNOTSUPP;
	}
	return 0;
}

static int check_counter(const struct derived_key *key, struct perf_event *counter,
			 unsigned int cpu, bool span_known)
{
	int err = check_pmu(key, counter->pmu);

	if (err)
		return err;
	if (nhm_perf_failed_to_pin(counter))
		return derived_refuse(-EBUSY, "%s has no free counter on CPU %u",
				      counter->pmu->name, cpu);
	if (key->kind == DERIVED_SOCKET && !span_known)
		err = check_span(key, counter, cpu);
	if (err == -EOPNOTSUPP)
		return derived_refuse(err, "%s does not count per socket", counter->pmu->name);
	return err;
}

/*
 * Returns a running counter for @cpu, or for its socket or die, and the CPU that
 * its PMU chose. With @span_known, another counter has shown that the PMU fits.
 */
struct perf_event *derived_operand_open(const struct derived_key *key, unsigned int cpu,
					bool span_known, int *opened_on)
{
	struct perf_event *counter = create(key, cpu, false);
	int err;

	if (IS_ERR(counter))
		return counter;
	*opened_on = READ_ONCE(counter->cpu);
	err = check_counter(key, counter, cpu, span_known);
	if (err) {
		nhm_references_release_counter(counter, *opened_on);
		return ERR_PTR(err);
	}
	return counter;
}

/* Could the caller open this operand? Only trying asks every policy there is. */
int derived_operand_permitted(const struct derived_key *key, unsigned int cpu)
{
	struct perf_event *trial;

	/* That driver checks no rights, and the perf core checks its own for the metric. */
	if (key->fragile)
		return 0;
	trial = create(key, cpu, true);
	if (IS_ERR(trial))
		return PTR_ERR(trial);
	perf_event_release_kernel(trial);
	return 0;
}

/* Checks that a fragile PMU has no user but the pool, which has @ours counters on it. */
int derived_operand_check_alone(const struct derived_key *key, unsigned int ours)
{
	struct pmu *pmu = nhm_perf_get_pmu(&derived_cpu_pmu.pmu, key->encoding.type);
	int err;

	if (!pmu)
		return -ENOENT;
	err = check_pmu(key, pmu);
	if (!err && nhm_socket_pmu_events(pmu) > ours)
		err = derived_refuse(-EBUSY, "an open would reset another reader's counts on %s",
				     pmu->name);
	module_put(pmu->module);
	return err;
}

/* Does the type still stand for the PMU that it did in the definition? */
bool derived_operand_is_current(const struct derived_encoding *encoding)
{
	struct pmu *pmu;
	bool same;

	if (!encoding->pmu_hash)
		return true;
	pmu = nhm_perf_get_pmu(&derived_cpu_pmu.pmu, encoding->type);
	if (!pmu)
		return false;
	same = encoding->pmu_hash == pmu_hash(encoding, pmu);
	module_put(pmu->module);
	return same;
}

/* Returns true if @term's PMU is a fragile one, which it is then tied to. */
static bool bind_if_fragile(struct derived_term *term)
{
	struct pmu *pmu = nhm_perf_get_pmu(&derived_cpu_pmu.pmu, term->encoding.type);

	if (!pmu)
		return false;
	term->fragile = strstarts(pmu->name, FRAGILE_PMUS);
	if (term->fragile)
		term->encoding.pmu_hash = pmu_hash(&term->encoding, pmu);
	module_put(pmu->module);
	return term->fragile;
}

/* On a hybrid CPU, an event exists only on its own type of core. */
static struct perf_event *create_on_any_type(const struct derived_key *key)
{
	struct perf_event *trial = ERR_PTR(-ENODEV);
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		trial = create(key, cpu, true);
		if (trial != ERR_PTR(-ENOENT))
			break;
	}
	return trial;
}

/*
 * Has the PMU an instance in each die? Without a second die online, we cannot tell and
 * assume so. At worst, the metric is then refused.
 */
static int is_per_die(const struct derived_key *key, const struct perf_event *trial)
{
	int socket = derived_socket_of(trial->cpu), die = derived_die_of(trial->cpu);
	unsigned int cpu;

	if (key->kind != DERIVED_SOCKET || derived_max_dies() == 1)
		return false;
#ifdef HAVE_PMU_SCOPE
	if (trial->pmu->scope != PERF_PMU_SCOPE_NONE)
		return trial->pmu->scope == PERF_PMU_SCOPE_DIE;
#endif
	for_each_online_cpu(cpu) {
		struct perf_event *other;
		bool apart;

		if (derived_socket_of(cpu) != socket || derived_die_of(cpu) == die)
			continue;
		other = create(key, cpu, true);
		if (IS_ERR(other))
			return PTR_ERR(other) == -ENOMEM ? -ENOMEM : true;
		apart = other->cpu != trial->cpu;
		perf_event_release_kernel(other);
		return apart;
	}
	return true;
}

/*
 * Checks a term of a new definition, and ties it to the PMU it names now.
 * @package is the physical id of the socket that it is for, or DERIVED_ANY_SOCKET.
 */
int derived_operand_bind(enum derived_kind kind, struct derived_term *term, int package)
{
	struct derived_key key = { .encoding = term->encoding, .kind = kind };
	struct perf_event *trial;
	int ret;

	if (kind == DERIVED_SOCKET && key.encoding.type < PERF_TYPE_MAX)
		return derived_refuse(-EINVAL, "events of type %u belong on derived",
				      key.encoding.type);
	if (key.encoding.type >= PERF_TYPE_MAX && bind_if_fragile(term))
		return kind == DERIVED_SOCKET ? 0 :
			derived_refuse(-EINVAL, "events of a socket belong on derived_socket");

	if (package == DERIVED_ANY_SOCKET)
		trial = create_on_any_type(&key);
	else
		trial = create(&key, derived_socket_cpu(derived_socket_find(package)), true);
	/* While a guest has KVM's mediated PMU, the core takes only events that leave guests out. */
	if (trial == ERR_PTR(-EOPNOTSUPP) && kind == DERIVED_CPU) {
		key.exclude = EXCLUDE_GUEST;
		trial = create_on_any_type(&key);
	}
	if (IS_ERR(trial))
		return PTR_ERR(trial) == -ENOMEM ? -ENOMEM : -ENODEV;

	ret = check_pmu(&key, trial->pmu);
	if (!ret)
		ret = is_per_die(&key, trial);
	term->per_die = ret > 0;
	term->encoding.pmu_hash = pmu_hash(&key.encoding, trial->pmu);
	perf_event_release_kernel(trial);
	return min(ret, 0);
}
