// SPDX-License-Identifier: GPL-2.0
/* Named metrics: events whose operands are the pool's hidden counters. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "named.h"
#include "pool_read.h"
#include "remote.h"
#include "sum.h"

#define RELEASE_TIMEOUT	(10 * HZ)

static struct workqueue_struct *release_queue;

static void put_operands(struct derived_inputs *inputs)
{
	unsigned int i;

	for (i = 0; i < inputs->nr && inputs->input[i].operand; i++)
		derived_pool_put(inputs->input[i].operand, inputs->demand);
	if (inputs->smt)
		derived_smt_close(inputs);
}

/* The terms that an event needs, and how many inputs they make. */
struct share {
	const struct derived_term *first, *end;
	unsigned int nr_inputs;
};

static unsigned int instances_of(const struct derived_term *term)
{
	return term->per_die ? derived_max_dies() : 1;
}

static bool list_serves(const struct derived_formula *formula, unsigned int list, int socket)
{
	return formula->sockets[list] == DERIVED_ANY_SOCKET ||
	       derived_socket_find(formula->sockets[list]) == socket;
}

/* A socket's event takes the first list for its socket. Other events take every list. */
static struct share share_of(const struct derived_formula *formula, enum derived_kind kind,
			     int location)
{
	const struct derived_term *term = formula->terms, *end = term + formula->nr_terms;
	bool one_list = kind == DERIVED_SOCKET && formula->nr_lists;
	struct share share = {};

	while (one_list && term < end && !list_serves(formula, term->list, location))
		term++;
	share.first = term;
	for (; term < end && (!one_list || term->list == share.first->list); term++)
		share.nr_inputs += instances_of(term);
	share.end = term;
	return share;
}

static int get_operands(struct derived_inputs *inputs, struct share share, struct derived_key *key)
{
	struct derived_input *input = inputs->input;
	const struct derived_term *term;
	unsigned int n;

	for (term = share.first; term < share.end; term++) {
		for (n = 1; n <= instances_of(term); n++, input++) {
			struct derived_operand *operand;

			key->encoding = term->encoding;
			key->fragile = term->fragile;
			key->die = term->per_die ? n : DERIVED_ALL_DIES;
			operand = derived_pool_get(key, inputs->demand);
			if (IS_ERR(operand))
				return PTR_ERR(operand);
			input->operand = operand;
			input->slots = operand->slots;
			input->coefficient = term->coefficient;
			input->list = term->list;
			input->per_core = term->per_core;
		}
	}
	return 0;
}

static int check_core_types(const struct derived_inputs *inputs)
{
	unsigned int cpu, first, end;

	for_each_online_cpu(cpu) {
		if (inputs->demand.location != DERIVED_EVERYWHERE && inputs->demand.location != cpu)
			continue;
		if (!derived_find_list(inputs, cpu, &first, &end))
			return derived_refuse(-ENOENT, "no list of operands fits CPU %u", cpu);
	}
	return 0;
}

static struct derived_inputs *alloc_inputs(struct perf_event *event, enum derived_kind kind,
					   const struct derived_formula *formula,
					   struct share share)
{
	enum derived_source source = formula->nr_lists ? DERIVED_FROM_CORE_TYPE : DERIVED_FROM_CPU;
	struct derived_inputs *inputs;

	if (kind == DERIVED_CPU)
		return derived_inputs_alloc(event, source, share.nr_inputs);

	inputs = derived_inputs_alloc(event, DERIVED_FROM_SOCKET, share.nr_inputs);
	if (!inputs || (!formula->nr_lists && share.nr_inputs == formula->nr_terms))
		return inputs;
	inputs->remote = kcalloc(inputs->nr, sizeof(*inputs->remote), GFP_KERNEL);
	if (inputs->remote)
		return inputs;
	derived_inputs_free(inputs);
	return NULL;
}

static int init_inputs(struct perf_event *event, enum derived_kind kind,
		       const struct derived_formula *formula, int location)
{
	struct share share = share_of(formula, kind, location);
	bool socket = kind == DERIVED_SOCKET;
	struct derived_key key = {
		.kind = kind,
		.exclude = socket ? 0 : derived_operand_exclusions(&event->attr),
	};
	struct derived_inputs *inputs;
	int err;

	if (!share.nr_inputs)
		return derived_refuse(-ENOENT, "the metric has no list for this socket");
	inputs = alloc_inputs(event, kind, formula, share);
	if (!inputs)
		return -ENOMEM;
	inputs->demand.location = location;
	inputs->demand.lasting = socket || nhm_perf_follows_task(event);
	inputs->demand.by_core_type = inputs->source == DERIVED_FROM_CORE_TYPE;

	err = get_operands(inputs, share, &key);
	if (!err && inputs->demand.by_core_type)
		err = check_core_types(inputs);
	if (!err && formula->smt) {
		inputs->smt = formula->smt;
		err = derived_smt_open(event, inputs);
		if (err)
			inputs->smt = DERIVED_SMT_ANY;
	}
	if (!err)
		err = derived_sum_attach(event, inputs);
	if (err) {
		put_operands(inputs);
		derived_inputs_free(inputs);
	}
	return err;
}

/* Returns the formula of the metric that @event names, for the caller to free. */
static struct derived_formula *formula_of(struct perf_event *event, struct derived_pmu *pmu)
{
	u64 config = event->attr.config & ~DERIVED_CONFIG_SIGNED;
	struct derived_formula *formula;

	if (!config)
		return ERR_PTR(derived_refuse(-EINVAL, "no metric is named"));
	if (config & ~DERIVED_CONFIG_METRIC || event->attr.config1 || event->attr.config2)
		return ERR_PTR(derived_refuse(-EINVAL, "a named metric takes no term but signed"));

	formula = derived_catalog_lookup(pmu, config);
	if (IS_ERR(formula) || !derived_catalog_is_stale(pmu, formula))
		return formula;
	pr_debug("refused: the PMUs named %s* have changed since the definition\n", formula->prefix);
	kfree(formula);
	return ERR_PTR(-ENOENT);
}

/* On success, the event's destroy() has to call derived_named_destroy(). */
int derived_named_init(struct perf_event *event, struct derived_pmu *pmu, int location)
{
	struct derived_formula *formula = formula_of(event, pmu);
	int err;

	if (IS_ERR(formula))
		return PTR_ERR(formula);
	err = init_inputs(event, pmu->kind, formula, location);
	kfree(formula);
	return err;
}

static int become_operand(struct perf_event *event, struct derived_pmu *pmu,
			  const struct derived_formula *formula, struct share share, int refusal)
{
	const struct derived_encoding *encoding = &share.first->encoding;

	if (pmu->kind == DERIVED_CPU && formula->nr_lists > 1)
		return derived_refuse(refusal, "the metric is another event on each type of core");
	if (share.nr_inputs != 1 || share.first->coefficient != 1 || formula->smt)
		return derived_refuse(refusal, "the metric is a sum, and not one plain event");
	if (!derived_operand_is_current(encoding))
		return derived_refuse(-ENODEV, "type %u is now another PMU", encoding->type);

	event->attr.type = encoding->type;
	event->attr.config = encoding->config[0];
	event->attr.config1 = encoding->config[1];
	event->attr.config2 = encoding->config[2];
	return -ENOENT;
}

/*
 * Called when an open as a sum has failed with @refusal. A metric that is a single event is
 * turned into that event, as in derived_group_forward(). Returns the result of event_init().
 */
int derived_named_forward(struct perf_event *event, struct derived_pmu *pmu, int location,
			  int refusal)
{
	struct derived_formula *formula = formula_of(event, pmu);
	int err;

	if (IS_ERR(formula))
		return PTR_ERR(formula);
	err = become_operand(event, pmu, formula, share_of(formula, pmu->kind, location), refusal);
	kfree(formula);
	return err;
}

static void free_inputs(struct kref *ref)
{
	derived_inputs_free(container_of(ref, struct derived_inputs, ref));
}

static void release_inputs(struct work_struct *work)
{
	struct derived_inputs *inputs = container_of(work, struct derived_inputs, release);

	if (WARN_ON_ONCE(!derived_remote_drain(inputs)))
		return;
	put_operands(inputs);
	complete(&inputs->released);
	kref_put(&inputs->ref, free_inputs);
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
	struct derived_inputs *inputs = sum->inputs;

	kfree(sum);
	INIT_WORK(&inputs->release, release_inputs);
	init_completion(&inputs->released);
	kref_init(&inputs->ref);
	kref_get(&inputs->ref);
	queue_work(release_queue, &inputs->release);
	wait_for_completion_timeout(&inputs->released, RELEASE_TIMEOUT);
	kref_put(&inputs->ref, free_inputs);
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
