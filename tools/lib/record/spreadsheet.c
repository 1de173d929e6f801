// SPDX-License-Identifier: GPL-2.0
/* Undoes what a spreadsheet does to a log: empty cells, decimal commas, groups of digits. */
#include "lib/record/reader.h"

#define DIGITS		"0123456789"
#define MAX_BYTES	128

bool is_filler(const char *line, size_t number)
{
	return !line[strspn(line, SEPARATORS " \"\n")] || (number == 1 && starts_with(line, "sep="));
}

size_t filled_cells(const struct cells *cells, size_t nr_columns)
{
	size_t nr = cells->nr;

	while (nr > nr_columns && !*cells->cell[nr - 1])
		nr--;
	return nr;
}

/* A long number is saved as it is shown, such as 1.23457E+11. */
bool is_rounded(struct reader *reader, const char *text)
{
	if (!strstr(text, "E+"))
		return false;
	if (!reader->rounded)
		names_add(&reader->log->notes, format("values that a spreadsheet has rounded, %s",
						      "such as 1.23457E+11, count as estimates"));
	reader->rounded = true;
	return true;
}

void learn_decimal_mark(struct reader *reader, const char *text)
{
	const char *mark = text + strspn(text, DIGITS);

	if (!reader->decimal_mark && (*mark == '.' || *mark == ',') && !strpbrk(mark + 1, ".,"))
		reader->decimal_mark = *mark;
}

/* The length of what parts two groups of digits at @text, or 0. */
static size_t group_mark(const char *text, char decimal_mark)
{
	static const char * const marks[] = { ",", ".", " ", "'", "\u00a0", "\u202f", "\u2019" };

	for (size_t i = 0; i < ARRAY_SIZE(marks) && *text && *text != decimal_mark; i++) {
		size_t length = strlen(marks[i]);

		if (!strncmp(text, marks[i], length) && strspn(text + length, DIGITS) == 3)
			return length;
	}
	return 0;
}

static bool parse_with(char decimal_mark, const char *text, long double *amount)
{
	char plain[MAX_BYTES], *out = plain, *end;
	size_t digits, skip;

	if (strlen(text) >= sizeof(plain))
		return false;
	if (*text == '-' || *text == '+')
		*out++ = *text++;
	digits = strspn(text, DIGITS);
	out = mempcpy(out, text, digits);
	if (digits && digits <= 3 && *text != '0')
		for (; (skip = group_mark(text + digits, decimal_mark)); digits += skip + 3)
			out = mempcpy(out, text + digits + skip, 3);
	text += digits;
	if (*text == decimal_mark) {
		*out++ = '.';
		text++;
	}
	if (text[strspn(text, DIGITS "eE+-")])
		return false;
	memcpy(out, text, strlen(text) + 1);
	*amount = strtold(plain, &end);
	return end > plain && !*end;
}

int read_amount(struct reader *reader, const char *what, const char *text, long double *amount)
{
	bool valid = parse_with(reader->decimal_mark ?: '.', text, amount);
	long double other;

	/* A comma between the cells goes with a decimal point, unless the log shows otherwise. */
	if (!reader->decimal_mark && (reader->separator != ',' || strchr(text, ',')) &&
	    parse_with(',', text, &other)) {
		if (valid && other != *amount)
			return fail(reader->problem, "the %s '%.40s' may be %.15Lg or %.15Lg: %s", what,
				    text, *amount, other,
				    "save the log with a decimal point and without groups of digits");
		*amount = other;
		valid = true;
	}
	if (!valid)
		return fail(reader->problem, "the %s '%.40s' is not a number", what, text);
	if (fabsl(*amount) > LOG_MAX_NUMBER)
		return fail(reader->problem, "the %s '%.40s' is too large", what, text);
	return 0;
}
