// SPDX-License-Identifier: GPL-2.0
/* Unit tests of the expression parser. usage: expr-test examples | {expressions|bytes} SEED N */
#include <inttypes.h>

#include "lib/expr.h"

/* Parses a copy of exactly the text's size, so that ASan sees any step past its end. */
static int parse(const char *text, struct expr *expr, struct problem *problem)
{
	char *copy __free(text) = must(strdup(text));

	return expr_parse(copy, expr, problem);
}

/* The terms as "COEFFICIENT<event> ...", or the error as "OFFSET: message". */
static char *outcome(const char *text)
{
	struct problem problem;
	struct expr expr;
	char *result;
	size_t size;
	FILE *out;

	if (parse(text, &expr, &problem))
		return format("%zu: %s", problem.offset, problem.text);

	out = must(open_memstream(&result, &size));
	for (const struct expr_term *term = expr.term; term < expr.term + expr.nr; term++)
		fprintf(out, "%" PRId64 "<%.*s> ", term->coefficient, (int)term->length,
			text + term->offset);
	fclose(out);
	return result;
}

static void expect(const char *text, const char *want, bool whole)
{
	char *got __free(text) = outcome(text);

	if (whole ? strcmp(got, want) : strncmp(got, want, strlen(want)))
		errx(EXIT_FAILURE, "'%s' gave '%s', not '%s'", text, got, want);
}

static void good_examples(void)
{
	static const char * const cases[][2] = {
		{ "a", "1<a> " },
		{ " \ta\r\n", "1<a> " },
		{ "-a+b", "-1<a> 1<b> " },
		{ "a - -b", "1<a> 1<b> " },
		{ "page-faults - minor-faults", "1<page-faults> -1<minor-faults> " },
		{ "a -b", "1<a> -1<b> " },
		{ "a-(b)", "1<a> -1<b> " },
		{ "2*a*3", "6<a> " },
		{ "a * -2", "-2<a> " },
		{ "010 * a + 0x10 * b", "10<a> 16<b> " },
		{ "4 * (a - 2 * (b - c))", "4<a> -8<b> 8<c> " },
		{ "64*imc_*/read/*2", "128<imc_*/read/> " },
		{ "*_0/a/", "1<*_0/a/> " },
		{ "cpu/event=1,umask=2/-cpu/a-b/u", "1<cpu/event=1,umask=2/> -1<cpu/a-b/u> " },
		{ "nhm::A.B:c=1 + x", "1<nhm::A.B:c=1> 1<x> " },
		{ "2147483647 * a - 2147483648 * b", "2147483647<a> -2147483648<b> " },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect(cases[i][0], cases[i][1], true);
}

static void bad_examples(void)
{
	static const char * const cases[][2] = {
		{ "", "0: expected an event at the end" },
		{ "a +", "3: expected an event at the end" },
		{ "a b", "2: expected '+' or '-', not 'b'" },
		{ "a * b", "4: an event can only be multiplied by an integer" },
		{ "(a) * (b)", "6: an event can only be multiplied" },
		{ "a + 1", "4: a number must multiply an event" },
		{ "2 a", "2: expected '*', not 'a'" },
		{ "2 ** a", "3: expected an event, not '*'" },
		{ "0.5 * a", "0: '0.5' is not a 32-bit integer; a fraction belongs in the scale" },
		{ "a / 2", "2: a metric cannot divide" },
		{ "(a + b) / c", "8: a metric cannot divide" },
		{ "cpu/event=1", "3: no closing '/'" },
		{ "a + (b", "4: this '(' is never closed" },
		{ "a)", "1: expected '+' or '-', not ')'" },
		{ "()", "1: expected an event, not ')'" },
		{ "2147483648 * a", "0: the multiplier does not fit" },
		{ "65536 * (65536 * a)", "0: the multiplier does not fit" },
		{ "99999999999999999999 * a", "0: '99999999999999999999' is not" },
		{ "a \xe2\x88\x92 b", "2: expected '+' or '-', not a character outside" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect(cases[i][0], cases[i][1], false);
}

static void limits(void)
{
	char text[4 * EXPR_MAX_TERMS] = "a";

	for (int i = 1; i < EXPR_MAX_TERMS; i++)
		strcat(text, "+a");
	expect(text, "1<a> ", false);
	expect(strcat(text, "+a"), "512: more than 256 events", true);

	expect("((((((((((((((((a))))))))))))))))", "1<a> ", true);
	expect("(((((((((((((((((a)))))))))))))))))", "16: more than 16 levels", false);
}

#define PICK(array)	((array)[random() % ARRAY_SIZE(array)])

static void put(FILE *text, const char *token)
{
	static const char * const blanks[] = { "", "", " ", "  ", "\t" };

	fprintf(text, "%s%s", PICK(blanks), token);
}

/* Writes a random sum to @text, and to @want the terms that it has when multiplied by @outer. */
static void generate(FILE *text, FILE *want, int64_t outer, int depth)
{
	static const char * const events[] = {
		"cycles", "page-faults", "r10e", "A.B:c=1", "cpu/event=0x3c,umask=1/", "imc_*/read/",
	};

	for (int i = random() % 3, first = 1; i >= 0; i--, first = 0) {
		int64_t sign = random() % 2 ? -1 : 1, before = random() % 10, after = random() % 10;
		int64_t coefficient = outer * sign * (before ?: 1) * (after ?: 1);
		const char *event = PICK(events);

		put(text, sign < 0 ? " -" : first ? "" : "+");
		if (before) {
			fprintf(text, random() % 2 ? "%" PRId64 : " 0x%" PRIx64, before);
			put(text, "*");
		}
		if (depth && !(random() % 3)) {
			put(text, "(");
			generate(text, want, coefficient, depth - 1);
			put(text, ")");
		} else {
			put(text, event);
			fprintf(want, "%" PRId64 "<%s> ", coefficient, event);
		}
		if (after)
			fprintf(text, " * %" PRId64, after);
	}
}

static void random_expression(void)
{
	char *text __free(text) = NULL;
	char *want __free(text) = NULL;
	size_t text_size, want_size;
	FILE *text_out = must(open_memstream(&text, &text_size));
	FILE *want_out = must(open_memstream(&want, &want_size));

	generate(text_out, want_out, 1, 3);
	fclose(text_out);
	fclose(want_out);
	expect(text, want, true);
}

/* Returns whether the bytes happened to be an expression. */
static bool random_bytes(void)
{
	static const char likely[] = "ab1209x_ +-*/(),.:=?";
	size_t length = random() % 24, end = 0;
	struct problem problem = {};
	char text[24] = {};
	struct expr expr;

	for (size_t i = 0; i < length; i++)
		text[i] = random() % 16 ? likely[random() % strlen(likely)] : 1 + random() % 255;

	if (parse(text, &expr, &problem)) {
		if (problem.offset > length || !*problem.text)
			errx(EXIT_FAILURE, "'%s': no message, or one past the end", text);
		return false;
	}
	for (const struct expr_term *term = expr.term; term < expr.term + expr.nr; term++) {
		if (term->offset < end || !term->length ||
		    term->coefficient != (int32_t)term->coefficient)
			errx(EXIT_FAILURE, "'%s': a bad term", text);
		end = term->offset + term->length;
	}
	if (!expr.nr || end > length)
		errx(EXIT_FAILURE, "'%s': no terms, or one past the end", text);
	return true;
}

int main(int argc, char **argv)
{
	long rounds = argc == 4 ? atol(argv[3]) : 0, accepted = 0;

	if (!rounds) {
		good_examples();
		bad_examples();
		limits();
		return EXIT_SUCCESS;
	}
	srandom(atol(argv[2]));
	if (!strcmp(argv[1], "expressions")) {
		while (rounds--)
			random_expression();
		return EXIT_SUCCESS;
	}
	for (long i = 0; i < rounds; i++)
		accepted += random_bytes();
	if (!accepted || accepted == rounds)
		errx(EXIT_FAILURE, "%ld of %ld random texts were accepted", accepted, rounds);
	return EXIT_SUCCESS;
}
