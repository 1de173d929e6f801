/* SPDX-License-Identifier: GPL-2.0 */
/* The syntax of a metric's expression. What its names mean is left to bind.h. */
#ifndef NHM_EXPR_H
#define NHM_EXPR_H

#include "lib/util/util.h"

#define EXPR_MAX_NODES	16384
#define EXPR_MAX_DEPTH	200
#define MAX_ARGS	3

enum op {
	OP_NUMBER,
	/* Only in a syntax tree. All but the first have a name. */
	OP_CONSTANT,
	OP_NAME,
	OP_HAS_EVENT,
	OP_SOURCE_COUNT,
	OP_AGGR_NR,
	OP_CPUID,
	/* Only in a graph. */
	OP_EVENT,
	OP_TIME,
	OP_USER_TIME,		/* of a command that has ended, in nanoseconds */
	OP_SYSTEM_TIME,
	OP_SOCKET,		/* that of the record, or -1 */
	OP_INSTANCES,		/* how many counters its argument, an event, is the sum of */
	OP_ESTIMATE,		/* its argument, marked as approximate */
	/* Arithmetic. */
	OP_NEGATE,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_LESS,
	OP_GREATER,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_MIN,
	OP_MAX,
	OP_D_RATIO,
	OP_AT_LEAST,		/* as OP_MAX and OP_MIN, but to the kernel just the first argument */
	OP_AT_MOST,
	OP_VALID,		/* a value, and the condition without which it is missing */
	OP_IF,			/* the condition, then its two results */
};

enum constant {
	CONSTANT_SMT_ON,
	CONSTANT_CORE_WIDE,
	CONSTANT_TARGET_CPU,
	CONSTANT_HAS_PMEM,
	CONSTANT_SLOTS,
	CONSTANT_SYSTEM_TSC_FREQ,
	CONSTANT_NUM_PACKAGES,
	CONSTANT_NUM_DIES,
	CONSTANT_NUM_CORES,
	CONSTANT_NUM_CPUS,
	CONSTANT_NUM_CPUS_ONLINE,
	CONSTANT_PER_CHANNEL,
	CONSTANT_TOPDOWN_GROUP,
	CONSTANT_ANY_THREAD,
	CONSTANT_PEAK_READS,
	CONSTANT_PEAK_MIX,
	CONSTANT_PEAK_MEASURED,
	NR_CONSTANTS
};

struct expr_node {
	enum op op;
	enum constant constant;
	bool in_condition;	/* of an "if" */
	long double number;
	size_t arg[MAX_ARGS];
	size_t offset, length;	/* of its name, number or operator in the text */
};

/* Each node comes after its arguments, so the last is the root. Leaves are in the text's order. */
struct expr {
	struct expr_node *node;
	size_t nr;
};

static inline void free_expr(struct expr *expr)
{
	free(expr->node);
}

/* @expr must be empty, and is to be freed either way. Returns 0 or -1. */
int expr_parse(const char *text, struct expr *expr, struct problem *problem);

/* The name of @node as event_resolve() takes it: without perf's '\' and with '/' for its '@'. */
char *expr_name(const char *text, const struct expr_node *node);

/* Puts @text, which @expr was parsed from, on one line and without its comments. */
void expr_strip_comments(char *text, const struct expr *expr);

/* The constant that #@name is, or -1. */
int constant_named(const char *name);

int op_arity(enum op op);

/* The result of arithmetic, which is not finite after a division by zero. */
long double op_apply(enum op op, const long double *arg);

#endif /* NHM_EXPR_H */
