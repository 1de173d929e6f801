// SPDX-License-Identifier: GPL-2.0
/*
 * The syntax of a metric's expression, which is that of perf's metrics:
 *
 *	formula	= binary [ "if" binary "else" formula ]
 *	binary	= unary { operator unary }	loosest first:  |  ^  &  < >  + -  * / %
 *	unary	= [ "+" | "-" ] operand
 *	operand	= number | "#" constant | event | function "(" arguments ")" | "(" formula ")"
 *	event	= name | name "/" terms "/" modifiers | name "@" terms "@" modifiers
 *
 * Three characters have two meanings. A '-' between two characters of a name belongs to it, as in
 * page-faults. A '/' opens terms only if they are closed, and no operand follows them. A '#'
 * starts a constant where an operand is due, and elsewhere a comment, as a ';' does.
 */
#include <ctype.h>
#include <math.h>

#include "lib/events/event.h"
#include "lib/formula/expr.h"

#define BLANKS	" \t\r\n"

static const char * const constants[NR_CONSTANTS] = {
	[CONSTANT_SMT_ON] = "smt_on",
	[CONSTANT_CORE_WIDE] = "core_wide",
	[CONSTANT_TARGET_CPU] = "target_cpu",
	[CONSTANT_HAS_PMEM] = "has_pmem",
	[CONSTANT_SLOTS] = "slots",
	[CONSTANT_SYSTEM_TSC_FREQ] = "system_tsc_freq",
	[CONSTANT_NUM_PACKAGES] = "num_packages",
	[CONSTANT_NUM_DIES] = "num_dies",
	[CONSTANT_NUM_CORES] = "num_cores",
	[CONSTANT_NUM_CPUS] = "num_cpus",
	[CONSTANT_NUM_CPUS_ONLINE] = "num_cpus_online",
	[CONSTANT_PER_CHANNEL] = "per_channel",
	[CONSTANT_TOPDOWN_GROUP] = "topdown_group",
	[CONSTANT_ANY_THREAD] = "any_thread",
	[CONSTANT_PEAK_READS] = "peak_reads",
	[CONSTANT_PEAK_MIX] = "peak_mix",
	[CONSTANT_PEAK_MEASURED] = "peak_measured",
};

static const struct function {
	const char *name;
	enum op op;
} functions[] = {
	{ "min", OP_MIN }, { "max", OP_MAX }, { "d_ratio", OP_D_RATIO },
	{ "at_least", OP_AT_LEAST }, { "at_most", OP_AT_MOST },
	{ "has_event", OP_HAS_EVENT }, { "source_count", OP_SOURCE_COUNT },
	{ "aggr_nr", OP_AGGR_NR }, { "strcmp_cpuid_str", OP_CPUID },
};

static const struct binary {
	char sign;
	enum op op;
	int tightness;
} binaries[] = {
	{ '|', OP_OR, 1 }, { '^', OP_XOR, 2 }, { '&', OP_AND, 3 },
	{ '<', OP_LESS, 4 }, { '>', OP_GREATER, 4 }, { '+', OP_ADD, 5 }, { '-', OP_SUBTRACT, 5 },
	{ '*', OP_MULTIPLY, 6 }, { '/', OP_DIVIDE, 6 }, { '%', OP_REMAINDER, 6 },
};

/* Each parse function leaves the root of what it has read as the last node. */
struct parser {
	const char *text;
	size_t at;
	int depth;
	struct expr *expr;
	struct problem *problem;
};

static int parse_formula(struct parser *parser);

static bool is_word(char c)
{
	return isascii(c) && (isalnum(c) || c == '_');
}

/* The length of the word at @text, in which the characters of @also may appear too. */
static size_t word_length(const char *text, const char *also)
{
	size_t n = 0;

	for (;;) {
		if (text[n] == '\\' && text[n + 1] && strchr("-,=", text[n + 1]))
			n += 2;
		else if (is_word(text[n]) || (text[n] && strchr(also, text[n])) ||
			 (n && text[n] == '-' && is_word(text[n + 1])))
			n++;
		else
			return n;
	}
}

static bool is_keyword(const char *text, const char *keyword)
{
	size_t length = strlen(keyword);

	return !strncasecmp(text, keyword, length) && word_length(text, ".:@") == length;
}

/* The constant that the '#' at @text starts, or -1. */
static int find_constant(const char *text)
{
	for (int i = 0; i < NR_CONSTANTS; i++) {
		size_t length = strlen(constants[i]);

		if (!strncasecmp(text + 1, constants[i], length) && !is_word(text[1 + length]))
			return i;
	}
	return -1;
}

int constant_named(const char *name)
{
	for (int i = 0; i < NR_CONSTANTS; i++)
		if (same_name(name, constants[i]))
			return i;
	return -1;
}

static bool starts_operand(const char *text)
{
	return (is_word(*text) || *text == '(' || *text == '.') && !is_keyword(text, "if") &&
	       !is_keyword(text, "else");
}

/*
 * Whether the '#' at @text, where an operand is due, is that operand. In a file from before
 * there were constants it may be a comment, and then the next line has the operand.
 */
static bool is_constant(const char *text)
{
	const char *next = strchrnul(text, '\n');

	if (*text != '#' || !isascii(text[1]) || !isalpha(text[1]))
		return false;
	next += strspn(next, BLANKS);
	return find_constant(text) >= 0 || !starts_operand(next);
}

/* Passes over blanks and comments. */
static char peek(struct parser *parser, bool operand_due)
{
	for (;;) {
		const char *here = parser->text + parser->at;

		here += strspn(here, BLANKS);
		parser->at = here - parser->text;
		if ((*here != '#' && *here != ';') || (parser->at && !strchr(BLANKS, here[-1])) ||
		    (operand_due && is_constant(here)))
			return *here;
		parser->at += strcspn(here, "\n");
	}
}

static int unexpected(struct parser *parser, const char *wanted)
{
	const char *here = parser->text + parser->at;

	if (!*here)
		return fail_at(parser->problem, parser->at, "expected %s at the end", wanted);
	if (!isascii(*here) || !isprint(*here))
		return fail_at(parser->problem, parser->at,
			       "expected %s, not a character outside plain ASCII (byte 0x%02x)",
			       wanted, (unsigned char)*here);
	return fail_at(parser->problem, parser->at, "expected %s, not '%c'%s", wanted, *here,
		       *here == ',' && isdigit((unsigned char)here[1]) ?
		       "; write '.' for the decimal point" : "");
}

static int add(struct parser *parser, struct expr_node node)
{
	if (parser->expr->nr == EXPR_MAX_NODES)
		return fail_at(parser->problem, node.offset, "more than %d operands and operators",
			       EXPR_MAX_NODES);
	return push(parser->expr->node, parser->expr->nr, node) ? 0 : no_memory(parser->problem);
}

/* Adds @node for the @length characters that are next. */
static int take(struct parser *parser, struct expr_node node, size_t length)
{
	node.offset = parser->at;
	node.length = length;
	parser->at += length;
	return add(parser, node);
}

static size_t last(const struct parser *parser)
{
	return parser->expr->nr - 1;
}

static int parse_number(struct parser *parser)
{
	const char *start = parser->text + parser->at;
	struct expr_node node = { .op = OP_NUMBER };
	char *end;

	errno = 0;
	node.number = strtold(start, &end);
	if (end == start || is_word(*end) || *end == '.')
		return fail_at(parser->problem, parser->at, "'%.*s' is not a number",
			       (int)MIN(word_length(start, "."), 40), start);
	if (errno || (node.number && !isnormal((double)node.number)))
		return fail_at(parser->problem, parser->at, "this number is out of range");
	return take(parser, node, end - start);
}

static int parse_constant(struct parser *parser)
{
	const char *start = parser->text + parser->at;
	char *name __free(text) = must(strndup(start + 1, word_length(start + 1, "")));
	struct nearest nearest = { .wanted = name };
	int constant = find_constant(start);

	if (!name)
		return no_memory(parser->problem);
	if (constant >= 0)
		return take(parser, (struct expr_node){ .op = OP_CONSTANT, .constant = constant },
			    1 + strlen(constants[constant]));
	for (int i = 0; i < NR_CONSTANTS; i++) {
		char *spelling __free(text) = format("#%s", constants[i]);

		nearest_offer(&nearest, constants[i], spelling);
	}
	fail_at(parser->problem, parser->at, "unknown constant '#%.80s'", name);
	return suggest(parser->problem, nearest.best);
}

/* Where the terms at @text end: words, each perhaps with a value, and commas between them. */
static const char *skip_terms(const char *text)
{
	for (;; text++) {
		text += strspn(text, BLANKS);
		if (*text == '\'' && strchr(text + 1, '\''))
			text = strchr(text + 1, '\'') + 1;
		else
			text += word_length(text, ".?-");
		text += strspn(text, BLANKS);
		if (*text != ',' && *text != '=')
			return text;
	}
}

static size_t modifiers_length(const char *text)
{
	size_t colon = *text == ':', length = strspn(text + colon, MODIFIER_LETTERS);

	if (colon)
		return word_length(text, ":");
	return is_word(text[length]) || (length && text[length] && strchr("./@", text[length])) ?
	       0 : length;
}

/* Whether an operand follows the slash at @slash and the modifiers up to @end. */
static bool operand_follows(const char *slash, const char *end)
{
	/* In "pmu/event/ -x" and "pmu/event/ #note" the event is complete; in "a / b / -x" not. */
	bool spaced = strchr(BLANKS, slash[-1]);
	const char *next = end + strspn(end, BLANKS);

	while (*next == ';' || (*next == '#' && find_constant(next) < 0)) {
		next += strcspn(next, "\n");
		next += strspn(next, BLANKS);
	}
	if (*next == '#')
		return spaced || next == end;
	return starts_operand(next + (spaced && *next == '-'));
}

/* The length of NAME/TERMS/ with its modifiers, or 0 if the slashes at @start divide. */
static size_t slashed_length(const char *start)
{
	const char *open = start + word_length(start, ".*?"), *close, *end;

	open += strspn(open, BLANKS);
	if (*open != '/' || open == start || isdigit((unsigned char)open[1 + strspn(open + 1, BLANKS)]))
		return 0;
	close = skip_terms(open + 1);
	if (*close != '/')
		return 0;
	end = close + 1 + modifiers_length(close + 1);
	return operand_follows(close, end) && !memchr(open, '=', close - open) ? 0 : end - start;
}

static int parse_name(struct parser *parser, enum op op)
{
	const char *start = parser->text + parser->at;
	size_t length = slashed_length(start);
	const char *end = start + word_length(start, ".:=?");

	if (!length && end > start && *end == '@') {
		const char *close = skip_terms(end + 1);

		if (*close != '@')
			return fail_at(parser->problem, end - parser->text,
				       "no closing '@' for this event");
		end = close + 1 + modifiers_length(close + 1);
	} else if (!length && *end == '/' && end[1 + word_length(end + 1, "")] == '=') {
		return fail_at(parser->problem, end - parser->text,
			       "no closing '/' for this event");
	}
	length = length ?: (size_t)(end - start);
	if (!length || is_keyword(start, "if") || is_keyword(start, "else"))
		return unexpected(parser, "an event");
	return take(parser, (struct expr_node){ .op = op }, length);
}

static int enter(struct parser *parser)
{
	if (++parser->depth <= EXPR_MAX_DEPTH)
		return 0;
	return fail_at(parser->problem, parser->at, "more than %d levels of nesting",
		       EXPR_MAX_DEPTH);
}

static int close_parenthesis(struct parser *parser, size_t open)
{
	char c = peek(parser, false);

	if (!c)
		return fail_at(parser->problem, open, "this '(' is never closed");
	if (c != ')')
		return unexpected(parser, "an operator or ')'");
	parser->at++;
	parser->depth--;
	return 0;
}

static int parse_two_arguments(struct parser *parser, struct expr_node node)
{
	if (parse_formula(parser))
		return -1;
	node.arg[0] = last(parser);
	if (peek(parser, false) != ',')
		return unexpected(parser, "',' and a second argument");
	parser->at++;
	if (parse_formula(parser))
		return -1;
	node.arg[1] = last(parser);
	return add(parser, node);
}

/* @length is that of the function's name, and @open the place of its '('. */
static int parse_call(struct parser *parser, size_t length, size_t open)
{
	struct expr_node node = { .offset = parser->at, .length = length };
	const struct function *function = functions;
	const char *name = parser->text + parser->at;
	int ret;

	while (!is_keyword(name, function->name))
		if (++function == functions + ARRAY_SIZE(functions))
			return fail_at(parser->problem, parser->at, "unknown function '%.*s'",
				       (int)MIN(length, 80), name);
	node.op = function->op;
	parser->at = open;
	if (enter(parser))
		return -1;
	parser->at++;
	peek(parser, true);
	if (op_arity(node.op))
		ret = parse_two_arguments(parser, node);
	else if (node.op == OP_CPUID)
		ret = take(parser, node, word_length(parser->text + parser->at, ".[]|*"));
	else
		ret = parse_name(parser, node.op);
	return ret ?: close_parenthesis(parser, open);
}

static int parse_operand(struct parser *parser)
{
	char c = peek(parser, true);
	const char *start = parser->text + parser->at;
	size_t length = word_length(start, ""), open = parser->at;

	if (c == '(') {
		if (enter(parser))
			return -1;
		parser->at++;
		return parse_formula(parser) ?: close_parenthesis(parser, open);
	}
	if (isdigit((unsigned char)c) || c == '.')
		return parse_number(parser);
	if (is_constant(start))
		return parse_constant(parser);

	open += length + strspn(start + length, BLANKS);
	if (length && parser->text[open] == '(')
		return parse_call(parser, length, open);
	return parse_name(parser, OP_NAME);
}

static int parse_unary(struct parser *parser)
{
	char c = peek(parser, true);
	struct expr_node node = { .op = OP_NEGATE, .offset = parser->at, .length = 1 };

	parser->at += c == '+' || c == '-';
	if (parse_operand(parser))
		return -1;
	node.arg[0] = last(parser);
	return c == '-' ? add(parser, node) : 0;
}

static const struct binary *next_binary(struct parser *parser)
{
	char c = peek(parser, false);

	for (size_t i = 0; i < ARRAY_SIZE(binaries); i++)
		if (binaries[i].sign == c)
			return &binaries[i];
	return NULL;
}

/* Operands joined by operators that bind more tightly than @loosest. */
static int parse_binary(struct parser *parser, int loosest)
{
	const struct binary *binary;

	if (parse_unary(parser))
		return -1;
	while ((binary = next_binary(parser)) && binary->tightness > loosest) {
		struct expr_node node = { .op = binary->op, .offset = parser->at++, .length = 1 };

		node.arg[0] = last(parser);
		if (parse_binary(parser, binary->tightness))
			return -1;
		node.arg[1] = last(parser);
		if (add(parser, node))
			return -1;
	}
	return 0;
}

static int parse_formula(struct parser *parser)
{
	struct expr_node node = { .op = OP_IF, .length = strlen("if") };

	if (parse_binary(parser, 0))
		return -1;
	if (!is_keyword(parser->text + parser->at, "if"))
		return 0;
	node.arg[1] = last(parser);
	node.offset = parser->at;
	parser->at += node.length;
	if (enter(parser) || parse_binary(parser, 0))
		return -1;
	node.arg[0] = last(parser);
	for (size_t i = node.arg[1] + 1; i <= node.arg[0]; i++)
		parser->expr->node[i].in_condition = true;
	if (!is_keyword(parser->text + parser->at, "else"))
		return unexpected(parser, "'else'");
	parser->at += strlen("else");
	if (parse_formula(parser))
		return -1;
	node.arg[2] = last(parser);
	parser->depth--;
	return add(parser, node);
}

int expr_parse(const char *text, struct expr *expr, struct problem *problem)
{
	struct parser parser = { .text = text, .expr = expr, .problem = problem };

	if (parse_formula(&parser))
		return -1;
	return peek(&parser, false) ? unexpected(&parser, "an operator") : 0;
}

char *expr_name(const char *text, const struct expr_node *node)
{
	char *name = must(strndup(text + node->offset, node->length)), *out = name;

	if (!name)
		return NULL;
	for (const char *c = name; *c; c++)
		if (*c != '\\')
			*out++ = *c == '@' ? '/' : *c;
	*out = '\0';
	return name;
}

void expr_strip_comments(char *text, const struct expr *expr)
{
	size_t length = strlen(text);
	char *out = text;
	bool *kept;

	if (!new_array(kept, length))
		return;
	for (size_t i = 0; i < expr->nr; i++)
		memset(kept + expr->node[i].offset, true, expr->node[i].length);
	for (size_t at = 0; at < length; at++) {
		if (!kept[at] && strchr("#;", text[at]))
			at += strcspn(text + at, "\n") - 1;
		else if (!strchr(BLANKS, text[at]))
			*out++ = text[at];
		else if (out > text && out[-1] != ' ')
			*out++ = ' ';
	}
	*out = '\0';
	trim(text);
	free(kept);
}

int op_arity(enum op op)
{
	if (op == OP_IF)
		return 3;
	if (op > OP_NEGATE)
		return 2;
	return op >= OP_INSTANCES;
}

long double op_apply(enum op op, const long double *arg)
{
	switch (op) {
	case OP_NEGATE:
		return 0 - arg[0];
	case OP_ADD:
		return arg[0] + arg[1];
	case OP_SUBTRACT:
		return arg[0] - arg[1];
	case OP_MULTIPLY:
		return arg[0] * arg[1];
	case OP_DIVIDE:
		return arg[1] ? arg[0] / arg[1] : NAN;
	case OP_REMAINDER:
		return fmodl(truncl(arg[0]), truncl(arg[1]));
	case OP_LESS:
		return arg[0] < arg[1];
	case OP_GREATER:
		return arg[0] > arg[1];
	case OP_AND:
		return arg[0] && arg[1];
	case OP_OR:
		return arg[0] || arg[1];
	case OP_XOR:
		return !arg[0] != !arg[1];
	case OP_MIN:
	case OP_AT_MOST:
		return MIN(arg[0], arg[1]);
	case OP_MAX:
	case OP_AT_LEAST:
		return MAX(arg[0], arg[1]);
	case OP_D_RATIO:
		return arg[1] ? arg[0] / arg[1] : 0;
	case OP_IF:
		return arg[0] ? arg[1] : arg[2];
	default:
		return arg[0];
	}
}
