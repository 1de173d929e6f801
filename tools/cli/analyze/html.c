// SPDX-License-Identifier: GPL-2.0
/* Text and numbers in HTML. */
#include <json.h>
#include <stdarg.h>

#include "cli/analyze/html.h"
#include "lib/record/number.h"

/* On a phone, a longer name may not fit a line. */
#define LONG_NAME	30

static void write_text_in(FILE *out, const char *text, const char *breaks_after)
{
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
		if (strchr(breaks_after, *text) && text[1])
			fputs("<wbr>", out);
	}
}

void html_text(FILE *out, const char *text)
{
	write_text_in(out, text, "");
}

/* Only a text with more than ASCII can run from right to left. */
static void write_name(FILE *out, const char *text, bool is_breakable)
{
	bool is_ascii = true;

	for (const char *c = text, *word = text; *c; c++) {
		is_ascii &= !(*c & 0x80);
		word = *c == ' ' ? c + 1 : word;
		is_breakable |= c - word >= LONG_NAME;
	}
	fputs(is_ascii ? "" : "<bdi>", out);
	write_text_in(out, text, is_breakable ? "_/.,:" : "");
	fputs(is_ascii ? "" : "</bdi>", out);
}

void html_breakable(FILE *out, const char *text)
{
	write_name(out, text, true);
}

void html(FILE *out, const char *markup, ...)
{
	bool in_tag = false;
	va_list args;

	va_start(args, markup);
	for (; *markup; markup++) {
		if (*markup != '%' || *++markup == '%') {
			in_tag = *markup == '<' || (in_tag && *markup != '>');
			fputc(*markup, out);
		} else if (in_tag) {
			html_text(out, va_arg(args, const char *));
		} else {
			write_name(out, va_arg(args, const char *), false);
		}
	}
	va_end(args);
}

void html_json(FILE *out, const char *text)
{
	struct json_object *string = must(json_object_new_string(text));

	for (const char *c = json_object_to_json_string(string); *c; c++) {
		if (*c == '<')
			fputs("\\u003c", out);
		else
			fputc(*c, out);
	}
	json_object_put(string);
}

static void write_number(FILE *out, long double amount, int decimals)
{
	char text[NUMBER_SIZE];
	const char *digits = amount_text(text, amount, decimals, DIGITS_SHOWN);

	if (*digits == '-')
		fputc(*digits++, out);
	for (size_t left = strspn(digits, "0123456789"); left > 1; left--) {
		fputc(*digits++, out);
		if (left % 3 == 1)
			fputc(',', out);
	}
	fputs(digits, out);
}

static void write_reading(FILE *out, struct reading reading, const char *prefix, const char *unit)
{
	bool whole = reading.amount == floorl(reading.amount), is_share = !strcmp(unit, "%");

	if (reading.quality == QUALITY_MISSING) {
		fputs("n/a", out);
		return;
	}
	if (reading.quality != QUALITY_EXACT)
		fputc('~', out);
	write_number(out, reading.amount, is_share ? 1 : whole ? 0 : -1);
	if (is_share || *unit == '/')
		html(out, "%s", unit);
	else if (*unit)
		html(out, " %s%s", prefix, unit);
}

void html_reading(FILE *out, struct reading reading, const char *unit)
{
	write_reading(out, reading, "", unit);
}

void html_rounded(FILE *out, struct reading reading, const char *unit)
{
	static const char * const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t power = 0;

	if (strcasecmp(unit, "Bytes") && strcasecmp(unit, "Bytes/s")) {
		html_reading(out, reading, unit);
		return;
	}
	for (; fabsl(reading.amount) >= 1000 && power + 1 < ARRAY_SIZE(prefixes); power++)
		reading.amount /= 1000;
	write_reading(out, reading, prefixes[power], strchr(unit, '/') ? "B/s" : "B");
}

void html_time(FILE *out, double seconds)
{
	double whole = round(seconds);

	if (seconds < 120)
		fprintf(out, "%.4g s", seconds);
	else
		fprintf(out, "%.0f:%02.0f:%02.0f", floor(whole / 3600), floor(fmod(whole, 3600) / 60),
			fmod(whole, 60));
}

char *sample_unit(const struct series *series)
{
	return format("%s%s", series->unit, series->kind == KIND_COUNT ? "/s" : "");
}
