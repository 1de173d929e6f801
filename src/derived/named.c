// SPDX-License-Identifier: GPL-2.0
/* Named metrics: events whose operands are the pool's hidden counters. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "sum.h"

#define RELEASE_TIMEOUT	(10 * HZ)

static struct workqueue_struct *release_queue;

/*
 * The core brackets a context switch, or the read of a group. Within such a
 * batch each operand is read once, however many metrics use it, which also
 * gives all of them the same instant: parts then add up to their whole.
 */
struct batch {
	u64 number;
	unsigned int depth;
};

static DEFINE_PER_CPU(struct batch, batch);
static DEFINE_PER_CPU(bool, reading_pool);

void derived_batch_begin(void)
{
	if (!__this_cpu_read(batch.depth))
		__this_cpu_inc(batch.number);
	barrier();
	__this_cpu_inc(batch.depth);
}

void derived_batch_end(void)
{
	__this_cpu_dec(batch.depth);
}

static bool read_cpu(const struct derived_family *family, struct derived_reading *reading)
{
	u64 number = __this_cpu_read(batch.depth) ? __this_cpu_read(batch.number) : 0;
	unsigned int i;

	for (i = 0; i < family->nr_inputs; i++, reading++) {
		struct derived_slot *slot = this_cpu_ptr(family->inputs[i].operand->slots);
		struct perf_event *counter = rcu_dereference_sched(slot->counter);

		if (unlikely(!counter || derived_operand_off(counter)))
			return false;
		if (!number || slot->batch != number) {
			derived_operand_refresh(counter);
			slot->batch = number;
		}
		reading->id = counter->id;
		reading->count = local64_read(&counter->count);
	}
	return true;
}

static struct perf_event *socket_counter(const struct derived_family *family, unsigned int i)
{
	struct derived_slot *slot = per_cpu_ptr(family->inputs[i].operand->slots, family->place);

	return rcu_dereference_sched(slot->counter);
}

static bool read_socket(const struct derived_family *family, struct derived_reading *reading)
{
	int cpu = smp_processor_id();
	unsigned int i;

	if (derived_socket_of(cpu) != family->place)
		return false;

	for (i = 0; i < family->nr_inputs; i++, reading++) {
		struct perf_event *counter = socket_counter(family, i);
		bool roams;

		if (!counter || derived_operand_off(counter))
			return false;
		roams = derived_operand_roams(counter);
		if (roams ? !derived_operand_serves(counter, family->place) :
			    READ_ONCE(counter->cpu) != cpu)
			return false;

		derived_operand_refresh(counter);
		reading->id = counter->id;
		reading->count = local64_read(&counter->count);
		/* Another CPU's times cannot be read as a pair. */
		if (!roams)
			reading->idle = counter->total_time_enabled - counter->total_time_running;
	}
	return true;
}

/*
 * An operand whose read was interrupted is behind the others. If it is one to
 * be subtracted, an NMI would publish too high a count, which cannot fall back.
 */
bool derived_named_read(const struct derived_family *family, struct derived_reading *reading)
{
	bool ok;

	if (unlikely(__this_cpu_read(reading_pool)))
		return false;
	__this_cpu_write(reading_pool, true);
	barrier();
	ok = family->source == DERIVED_FROM_CPU ? read_cpu(family, reading) :
						  read_socket(family, reading);
	barrier();
	__this_cpu_write(reading_pool, false);
	return ok;
}

/*
 * Returns the CPU on which a socket's metric can read all its operands,
 * nr_cpu_ids if any will do, or an error. The caller holds off hotplug.
 */
int derived_named_home(const struct derived_family *family)
{
	int home = nr_cpu_ids;
	unsigned int i;

	rcu_read_lock_sched();
	for (i = 0; home >= 0 && i < family->nr_inputs; i++) {
		struct perf_event *counter = socket_counter(family, i);

		if (!derived_operand_serves(counter, family->place))
			home = -ENODEV;
		else if (!derived_operand_roams(counter))
			home = home == nr_cpu_ids || home == counter->cpu ? counter->cpu : -EXDEV;
	}
	rcu_read_unlock_sched();
	return home;
}

static void put_operands(struct derived_family *family)
{
	unsigned int i;

	for (i = 0; i < family->nr_inputs && family->inputs[i].operand; i++)
		derived_pool_put(family->inputs[i].operand, family->place);
}

static int get_operands(struct derived_family *family, const struct derived_formula *formula,
			struct derived_key *key)
{
	unsigned int i;

	for (i = 0; i < formula->nr_terms; i++) {
		struct derived_operand *operand;

		key->encoding = formula->terms[i].encoding;
		operand = derived_pool_get(key, family->place);
		if (IS_ERR(operand))
			return PTR_ERR(operand);
		family->inputs[i].operand = operand;
		family->inputs[i].coefficient = formula->terms[i].coefficient;
	}
	return 0;
}

static int init_family(struct perf_event *event, enum derived_kind kind,
		       const struct derived_formula *formula, int place)
{
	bool socket = kind == DERIVED_SOCKET;
	struct derived_key key = {
		.kind = kind,
		.exclude = socket ? 0 : derived_operand_exclusions(&event->attr),
	};
	struct derived_family *family;
	int err;

	family = derived_family_alloc(event, socket ? DERIVED_FROM_SOCKET : DERIVED_FROM_CPU,
				      formula->nr_terms);
	if (!family)
		return -ENOMEM;
	family->place = place;

	err = get_operands(family, formula, &key) ?: derived_sum_attach(event, family);
	if (err) {
		put_operands(family);
		kfree(family);
	}
	return err;
}

/* On success, the event's destroy() has to call derived_named_destroy(). */
int derived_named_init(struct perf_event *event, struct derived_pmu *pmu, int place)
{
	u64 config = event->attr.config & ~DERIVED_CONFIG_SIGNED;
	struct derived_formula *formula;
	int err;

	if (!config)
		return derived_refuse(-EINVAL, "no metric is named");
	if (config & ~DERIVED_CONFIG_METRIC || event->attr.config1 || event->attr.config2)
		return derived_refuse(-EINVAL, "a named metric takes no term but signed");

	formula = derived_catalog_lookup(pmu, config);
	if (IS_ERR(formula))
		return PTR_ERR(formula);
	err = init_family(event, pmu->kind, formula, place);
	kfree(formula);
	return err;
}

static void free_family(struct kref *ref)
{
	kfree(container_of(ref, struct derived_family, ref));
}

static void release_family(struct work_struct *work)
{
	struct derived_family *family = container_of(work, struct derived_family, release);

	put_operands(family);
	complete(&family->released);
	kref_put(&family->ref, free_family);
}

/*
 * When close() returns, the counters should be free for the next open, and no
 * longer pin their modules, this one included. But the last reference to an
 * event can also go under a context mutex or mmap_lock, for which releasing a
 * counter might have to wait. So a worker does it, and the wait has a limit.
 */
void derived_named_destroy(struct perf_event *event)
{
	struct derived_sum *sum = event->pmu_private;
	struct derived_family *family = sum->family;

	kfree(sum);
	INIT_WORK(&family->release, release_family);
	init_completion(&family->released);
	kref_init(&family->ref);
	kref_get(&family->ref);
	queue_work(release_queue, &family->release);
	wait_for_completion_timeout(&family->released, RELEASE_TIMEOUT);
	kref_put(&family->ref, free_family);
}

int derived_named_setup(void)
{
	release_queue = alloc_ordered_workqueue("derived_release", 0);
	return release_queue ? 0 : -ENOMEM;
}

void derived_named_teardown(void)
{
	destroy_workqueue(release_queue);
}
