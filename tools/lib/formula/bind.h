/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves the names in metrics, and turns their syntax trees into nodes of one graph. */
#ifndef NHM_BIND_H
#define NHM_BIND_H

#include "lib/formula/catalog.h"
#include "lib/formula/formula.h"
#include "lib/formula/graph.h"

/* How many metrics with a key "valid" one value can rest on. */
#define MAX_CHECKS	64

/* What is known of one node of a syntax tree. */
struct resolved {
	bool done;
	bool constant;
	long double number;		/* if it is constant */
	const struct metric *metric;	/* what a name stands for: this, or @events, or the time */
	struct events events;
};

struct binding {
	size_t value;			/* its node */
	size_t checked;			/* the same, but missing where its counts cannot be true */
	size_t unscaled;		/* as a metric with a scale of its own sees it */
	double scale;			/* @value is @unscaled times this */
	char unit[UNIT_SIZE];
	const char *remark;		/* what became of an event's scale, or NULL */
	unsigned int constants;		/* a bit for each that its formula depends on */

	bool adds_up;			/* over the types of core: it is a count of its type alone */
	bool beyond_type;		/* it is for one type, but uses the events of another PMU */

	bool is_sum;			/* of events alone */
	struct formula *formula;	/* NULL unless the kernel can add it up */
	bool beyond_kernel;		/* it has modifiers, or uses a metric that has */
	struct problem *not_for_kernel;	/* why it cannot, although this is a sum */
	const char *stays_out;		/* why it should not be one, although it could */
	char *clash;			/* why the kernel could never open @formula, or NULL */

	/* For bind.c. */
	struct resolved *resolved;	/* while it is being bound */
	struct ids checks;		/* the metrics with a "valid" that it rests on, by index */
	size_t valid;			/* the node of its own, once there is @invalid */
	char *invalid;			/* the reason to give where that fails */
	bool done;
	int error;
	struct problem *failure;
};

struct binder {
	struct machine *machine;
	struct catalog *catalog;
	struct graph graph;
	struct binding **binding;	/* by the index of the metric */
	size_t nr_bindings;
	struct names reasons;		/* of estimates, for the graph */
	bool for_kernel;		/* there are no records, so constants are the machine's */
	bool failed;			/* memory has run out */
	struct binding condition;	/* while one is being bound */
};

/*
 * Binds @metric and those that it uses, each once. Returns 0, -ENOENT if this machine lacks one of
 * its events, or -1. The catalog must not change afterwards.
 */
int bind_metric(struct binder *binder, const struct metric *metric,
		const struct binding **binding, struct problem *problem);

/* The node of @metric's valid, threshold or sample, which it must have. Returns as above. */
int bind_condition(struct binder *binder, const struct metric *metric, enum field_id id,
		   size_t *node, struct problem *problem);

/* The same for @expr, which is the field @id or a start of its nodes. */
int bind_expr(struct binder *binder, const struct metric *metric, enum field_id id,
	      const struct expr *expr, size_t *node, struct problem *problem);

/* The node of @constant. One that counts CPUs or their like does so in the record's socket. */
size_t bind_constant(struct binder *binder, enum constant constant);

/* Why the kernel's metric @name is approximate, or NULL. */
const char *bind_kernel_estimate(struct binder *binder, const char *name);

/* The kernel's formula for @node, a sum without time in it. Sets all but its name. */
int bind_part(const struct binder *binder, size_t node, struct formula *formula,
	      struct problem *problem);

void free_binder(struct binder *binder);

/* The last step of binding, in build.c, once every name has been resolved. Returns as above. */
int build_metric(struct binder *binder, const struct metric *metric, struct binding *binding,
		 struct problem *problem);

#endif /* NHM_BIND_H */
