// SPDX-License-Identifier: GPL-2.0
/*
 * The syntax of a metric's expression:
 *
 *	sum	= product { ("+" | "-") product }
 *	product	= [ "+" | "-" ] factor { "*" [ "+" | "-" ] factor }
 *	factor	= integer | event | "(" sum ")"
 *	event	= name | pmu "/" terms "/"
 *
 * Exactly one factor of a product is not an integer, which keeps the sum linear.
 * A '-' between two characters of a name belongs to it, as in page-faults.
 */
#include <ctype.h>

#include "lib/expr.h"

#define NO_DIVISION	"a metric cannot divide: define both parts, and divide their counts"

struct parser {
	const char *text;
	size_t at;
	int depth;
	struct expr *expr;
	struct problem *problem;
};

static int parse_sum(struct parser *parser);

static bool is_word(char c)
{
	return isascii(c) && (isalnum(c) || c == '_');
}

static size_t blanks(const char *text)
{
	return strspn(text, " \t\r\n");
}

/* The length of the word at @text, in which the characters of @also may appear too. */
static size_t word_length(const char *text, const char *also)
{
	size_t n = 0;

	while (is_word(text[n]) || (text[n] && strchr(also, text[n])) ||
	       (n && text[n] == '-' && is_word(text[n + 1])))
		n++;
	return n;
}

static char peek(struct parser *parser)
{
	parser->at += blanks(parser->text + parser->at);
	return parser->text[parser->at];
}

static int unexpected(struct parser *parser, const char *wanted)
{
	char c = peek(parser);

	if (!c)
		return fail_at(parser->problem, parser->at, "expected %s at the end", wanted);
	if (c == '/')
		return fail_at(parser->problem, parser->at, NO_DIVISION);
	if (!isascii(c) || !isprint(c))
		return fail_at(parser->problem, parser->at,
			       "expected %s, not a character outside plain ASCII (byte 0x%02x)",
			       wanted, (unsigned char)c);
	return fail_at(parser->problem, parser->at, "expected %s, not '%c'", wanted, c);
}

static int multiply(struct parser *parser, int64_t *value, int64_t by, size_t at)
{
	if (__builtin_mul_overflow(*value, by, value) || *value > INT32_MAX || *value < INT32_MIN)
		return fail_at(parser->problem, at, "the multiplier does not fit in 32 bits");
	return 0;
}

static int parse_integer(struct parser *parser, int64_t *multiplier)
{
	char *digits __free(text) = NULL;
	size_t at = parser->at, length = word_length(parser->text + at, ".,");
	uint64_t value;

	digits = must(strndup(parser->text + at, length));
	parser->at += length;
	if (!parse_u64(digits, &value) || value > INT64_MAX)
		return fail_at(parser->problem, at, "'%.40s' is not a 32-bit integer%s", digits,
			       strpbrk(digits, ".,") ? "; a fraction belongs in the scale" : "");
	return multiply(parser, multiplier, value, at);
}

static int parse_event(struct parser *parser)
{
	const char *start = parser->text + parser->at;
	size_t length = word_length(start, ".*?");
	const char *slash = start + length + blanks(start + length);

	if (*slash == '/') {
		const char *end = strchr(slash + 1, '/');

		if (!end)
			return fail_at(parser->problem, slash - parser->text, "%s",
				       slash > start + length ? NO_DIVISION :
				       "no closing '/' for this event (a metric cannot divide)");
		length = end + 1 - start;
		length += word_length(end + 1, ":");
	} else {
		length = word_length(start, ".:=");
	}
	if (!length)
		return unexpected(parser, "an event");
	if (parser->expr->nr == EXPR_MAX_TERMS)
		return fail_at(parser->problem, parser->at, "more than %d events", EXPR_MAX_TERMS);

	parser->expr->term[parser->expr->nr++] = (struct expr_term){ 1, parser->at, length };
	parser->at += length;
	return 0;
}

static int parse_parentheses(struct parser *parser)
{
	size_t open = parser->at++;

	if (++parser->depth > EXPR_MAX_DEPTH)
		return fail_at(parser->problem, open, "more than %d levels of parentheses",
			       EXPR_MAX_DEPTH);
	if (parse_sum(parser))
		return -1;
	if (!peek(parser))
		return fail_at(parser->problem, open, "this '(' is never closed");
	if (peek(parser) != ')')
		return unexpected(parser, "'+', '-' or ')'");
	parser->at++;
	parser->depth--;
	return 0;
}

static int parse_factor(struct parser *parser, int64_t *multiplier, bool has_event)
{
	char c = peek(parser);

	if (c == '+' || c == '-') {
		if (multiply(parser, multiplier, c == '-' ? -1 : 1, parser->at++))
			return -1;
		c = peek(parser);
	}
	if (isdigit((unsigned char)c))
		return parse_integer(parser, multiplier);
	if (c != '(' && c != '*' && !is_word(c))
		return unexpected(parser, "an event");
	if (has_event)
		return fail_at(parser->problem, parser->at,
			       "an event can only be multiplied by an integer");
	return c == '(' ? parse_parentheses(parser) : parse_event(parser);
}

static int parse_product(struct parser *parser, int64_t multiplier)
{
	struct expr *expr = parser->expr;
	size_t first = expr->nr, start;

	peek(parser);
	start = parser->at;
	for (;; parser->at++) {
		if (parse_factor(parser, &multiplier, expr->nr > first))
			return -1;
		if (peek(parser) != '*')
			break;
	}
	if (expr->nr == first && (!peek(parser) || strchr("+-)", peek(parser))))
		return fail_at(parser->problem, start, "a number must multiply an event");
	if (expr->nr == first)
		return unexpected(parser, "'*'");

	for (size_t i = first; i < expr->nr; i++)
		if (multiply(parser, &expr->term[i].coefficient, multiplier, start))
			return -1;
	return 0;
}

static int parse_sum(struct parser *parser)
{
	for (int sign = 1; !parse_product(parser, sign); parser->at++) {
		char c = peek(parser);

		if (c != '+' && c != '-')
			return 0;
		sign = c == '-' ? -1 : 1;
	}
	return -1;
}

int expr_parse(const char *text, struct expr *expr, struct problem *problem)
{
	struct parser parser = { .text = text, .expr = expr, .problem = problem };

	expr->nr = 0;
	if (parse_sum(&parser))
		return -1;
	return peek(&parser) ? unexpected(&parser, "'+' or '-'") : 0;
}
