// SPDX-License-Identifier: GPL-2.0
/*
 * Tests of the expression parser.
 *
 * usage: expr-test examples | expressions SEED ROUNDS | bytes SEED ROUNDS
 */
#include <math.h>

#include "lib/formula/expr.h"

#define TEXT_SIZE	65536

static unsigned int seed;

static int pick(int nr)
{
	return rand_r(&seed) % nr;
}

/* The tree in postfix order, which is that of its nodes. */
static char *postfix(const char *text, const struct expr *expr)
{
	char *all = format("%s", "");

	for (const struct expr_node *node = expr->node; node < expr->node + expr->nr; node++) {
		char *word __free(text) = expr_name(text, node);
		char *before __free(text) = all;

		all = format("%s%s%s", before, *before ? " " : "", node->op == OP_NEGATE ? "neg" : word);
	}
	return all;
}

static int examples(void)
{
	/* A result that starts with a digit and a colon is an error at that offset. */
	static const char * const rows[][2] = {
		{ "a + 2 * (b - c)", "a 2 b c - * +" },
		{ "a - b - c", "a b - c -" },
		{ "-a * b", "a neg b *" },
		{ "page-faults - x.y:u", "page-faults x.y:u -" },
		{ "a/b", "a b /" },
		{ "a/b/c", "a b / c /" },
		{ "a / b / -c", "a b / c neg /" },
		{ "a/b/ -c", "a/b/ c -" },
		{ "a / b / 2", "a b / 2 /" },
		{ "cpu/event=1,umask=2/k / x", "cpu/event=1,umask=2/k x /" },
		{ "imc_*/read/ * 64", "imc_*/read/ 64 *" },
		{ "cpu@X.Y\\,cmask\\=1@k / z", "cpu/X.Y,cmask=1/k z /" },
		{ "topdown\\-retiring", "topdown-retiring" },
		{ "a | b ^ c & d < e + f % g", "a b c d e f g % + < & ^ |" },
		{ "a if #SMT_on else b if c else d", "a #SMT_on b c d if if" },
		{ "min(a, max(1e6, .5))", "a 1e6 .5 max min" },
		{ "a / b / #num_cores", "a b / #num_cores /" },
		{ "a #smt_on is a comment here", "a" },
		{ "a + # so is this\n b", "a b +" },
		{ "a + #and this\n b", "a b +" },
		{ "sched:sched_switch / duration_time", "sched:sched_switch duration_time /" },
		{ "", "0:expected an event" },
		{ "a +", "3:expected an event" },
		{ "(a", "0:never closed" },
		{ "a b", "2:expected an operator" },
		{ "a if b", "6:expected 'else'" },
		{ "a * #smt", "4:unknown constant" },
		{ "mean(a, b)", "0:unknown function" },
		{ "min(a)", "5:second argument" },
		{ "a * 0,5", "5:decimal point" },
		{ "2x", "0:not a number" },
		{ "1e999", "0:out of range" },
		{ "cpu/event=1", "3:no closing '/'" },
		{ "cpu@event", "3:no closing '@'" },
	};
	int failed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct expr expr __free(expr) = {};
		char *got __free(text) = NULL;
		const char *want = rows[i][1];
		struct problem problem;
		bool right;

		if (expr_parse(rows[i][0], &expr, &problem)) {
			got = format("%zu:%s", problem.offset, problem.text);
			right = !strncmp(got, want, 2) && strstr(got, want + 2);
		} else {
			got = postfix(rows[i][0], &expr);
			right = !strcmp(got, want);
		}
		if (!right)
			fprintf(stderr, "'%s' gives '%s', not '%s'\n", rows[i][0], got, want);
		failed |= !right;
	}
	return failed;
}

static const struct {
	const char *spelling;
	long double value;
} leaves[] = {
	{ "a", 3 }, { "page-faults", 5 }, { "cpu/event=1,umask=2/", 7 }, { "X.Y:k", 11 },
	{ "cpu@E\\,cmask\\=1@", 13 }, { "#num_cores", 4 }, { "2", 2 }, { "0", 0 }, { "0.25", 0.25 },
	{ "1e3", 1000 },
};

static void put(char **out, const char *text)
{
	static const char * const gaps[] = { " ", "  ", "\t", "\n", " # note\n", " ; note\n" };

	*out = stpcpy(stpcpy(*out, text), gaps[pick(4) ? 0 : pick(ARRAY_SIZE(gaps))]);
}

/* Written apart from op_apply(), so that the two check each other. */
static long double compute(char sign, long double a, long double b)
{
	switch (sign) {
	case '|':
		return a != 0 || b != 0;
	case '^':
		return (a != 0) != (b != 0);
	case '&':
		return a != 0 && b != 0;
	case '<':
		return a < b;
	case '>':
		return a > b;
	case '+':
		return a + b;
	case '-':
		return a - b;
	case '*':
		return a * b;
	default:
		return b == 0 ? NAN : a / b;
	}
}

static long double generate(char **out, int level, int depth);

static long double generate_operand(char **out, int depth)
{
	int kind = depth ? pick(8) : 7, leaf = pick(ARRAY_SIZE(leaves));
	long double a, b;

	if (kind > 3) {
		put(out, leaves[leaf].spelling);
		return leaves[leaf].value;
	}
	put(out, kind == 0 ? "-(" : kind == 1 ? "d_ratio(" : "(");
	a = generate(out, 0, depth - 1);
	if (kind == 1) {
		put(out, ",");
		b = generate(out, 0, depth - 1);
		a = b == 0 ? 0 : a / b;
	}
	put(out, ")");
	return kind == 0 ? -a : a;
}

/* Writes a formula whose loosest operator is of @level, and returns its value. */
static long double generate(char **out, int level, int depth)
{
	static const char * const signs[] = { NULL, "|", "^", "&", "<>", "+-", "*/" };
	long double value, condition, other;

	if (level == ARRAY_SIZE(signs))
		return generate_operand(out, depth);
	value = generate(out, level + 1, depth);
	if (!level && depth && !pick(6)) {
		put(out, "if");
		condition = generate(out, 1, depth - 1);
		put(out, "else");
		other = generate(out, 0, depth - 1);
		return condition != 0 ? value : other;
	}
	for (int i = 0; level && i < 2 && !pick(level < 5 ? 12 : 3); i++) {
		char sign[] = { signs[level][pick(strlen(signs[level]))], '\0' };

		put(out, sign);
		value = compute(*sign, value, generate(out, level + 1, depth));
	}
	return value;
}

static long double evaluate(const char *text, const struct expr *expr)
{
	static long double value[EXPR_MAX_NODES];

	for (size_t i = 0; i < expr->nr; i++) {
		const struct expr_node *node = &expr->node[i];
		long double arg[] = { value[node->arg[0]], value[node->arg[1]], value[node->arg[2]] };

		value[i] = node->op == OP_NUMBER ? node->number : op_apply(node->op, arg);
		if (node->op != OP_NAME && node->op != OP_CONSTANT)
			continue;
		value[i] = INFINITY;
		for (size_t j = 0; j < ARRAY_SIZE(leaves); j++)
			if (strlen(leaves[j].spelling) == node->length &&
			    !strncmp(leaves[j].spelling, text + node->offset, node->length))
				value[i] = leaves[j].value;
	}
	return value[expr->nr - 1];
}

static bool has_value(const char *text, long double want, struct expr *expr)
{
	struct problem problem;
	long double got;

	if (expr_parse(text, expr, &problem))
		return !fprintf(stderr, "%s at %zu of:\n%s\n", problem.text, problem.offset, text);
	got = evaluate(text, expr);
	if (got == want || (isnan(got) && isnan(want)))
		return true;
	return !fprintf(stderr, "%Lg, not %Lg, from:\n%s\n", got, want, text);
}

/* A formula has the value that it was built with, and keeps it without its comments. */
static int expressions(int rounds)
{
	static char text[TEXT_SIZE];

	while (rounds--) {
		struct expr expr __free(expr) = {};
		struct expr stripped __free(expr) = {};
		char *out = text;
		long double want = generate(&out, 0, 3);

		if (!has_value(text, want, &expr))
			return 1;
		expr_strip_comments(text, &expr);
		if (strstr(text, "note") || !has_value(text, want, &stripped))
			return 1;
	}
	return 0;
}

/* Any text is either a tree within it, or an error that points into it. */
static int bytes(int rounds)
{
	static const char * const bits[] = {
		"a", "1", ".", "e", "-", "+", "*", "/", "%", "(", ")", ",", "=", "@", "\\", "'", ":",
		"#", ";", " ", "\n", "?", "<", "&", " if ", " else ", "min(", "#smt_on", "has_event(",
		"strcmp_cpuid_str(", "cpu/", "u", "\xc3", "\x01",
	};

	while (rounds--) {
		char buffer[512] = "", *out = buffer;
		struct expr expr __free(expr) = {};
		char *text __free(text) = NULL;
		struct problem problem;
		bool sound = true;

		for (int i = pick(14); i; i--)
			out = stpcpy(out, bits[pick(ARRAY_SIZE(bits))]);
		/* On the heap and no longer than it is, for ASan to watch its end. */
		text = must(strdup(buffer));
		if (expr_parse(text, &expr, &problem))
			sound = problem.offset <= strlen(text) && *problem.text;
		else
			free(postfix(text, &expr));
		for (size_t i = 0; i < expr.nr; i++) {
			sound &= expr.node[i].offset + expr.node[i].length <= strlen(text);
			for (int j = 0; j < op_arity(expr.node[i].op); j++)
				sound &= expr.node[i].arg[j] < i;
		}
		if (!sound)
			errx(1, "unsound result for: %s", text);
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc == 2)
		return examples();
	if (argc != 4)
		errx(2, "see the comment at the top");
	seed = atoi(argv[2]);
	return strcmp(argv[1], "bytes") ? expressions(atoi(argv[3])) : bytes(atoi(argv[3]));
}
