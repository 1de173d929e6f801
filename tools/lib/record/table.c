// SPDX-License-Identifier: GPL-2.0
/*
 * Records as a table. Its columns have the same widths in each interval, so it is written line by
 * line: libsmartcols would take several times as long as reading the counters does.
 */
#include "lib/record/number.h"
#include "lib/record/write.h"

/* A deeper tree is drawn as if it were this deep. */
#define MAX_DEPTH	16

enum { TIME, SOCKET, TARGET, VALUE, UNIT, SPREAD, COUNTED, EVENT, NR_COLUMNS };

/* A negative width aligns to the left. */
static const struct column {
	const char *title;
	int width;
} columns[NR_COLUMNS] = {
	{ "TIME", 9 }, { "SOCKET", 6 }, { "TARGET", -6 }, { "VALUE", 16 }, { "UNIT", -6 },
	{ "STDDEV", 12 }, { "COUNTED", 7 }, { "EVENT", -1 },
};

/* Room for every column but the two that may be of any length. A unit is cut to UNIT_BYTES. */
#define UNIT_BYTES	64
#define LINE_SIZE	(NR_COLUMNS * (NUMBER_SIZE + UNIT_BYTES))

/* The line is put together first, as a call to stdio for each cell costs more than the rest. */
static void print_line(FILE *out, const int *width, const char * const *cell)
{
	char line[LINE_SIZE], *end = line;

	memset(line, ' ', sizeof(line));
	for (int i = 0; i < EVENT; i++) {
		size_t length, room;

		if (!width[i])
			continue;
		if (i == TARGET) {
			fprintf(out, "%.*s%*s  ", (int)(end - line), line, width[i], cell[i]);
			end = memset(line, ' ', end - line);
			continue;
		}
		length = MIN(strlen(cell[i]), UNIT_BYTES);
		room = MAX((size_t)abs(width[i]), length);
		memcpy(width[i] > 0 ? end + room - length : end, cell[i], length);
		end += room + 2;
	}
	fwrite_unlocked(line, 1, end - line, out);
	fputs_unlocked(cell[EVENT], out);
	putc_unlocked('\n', out);
}

/* Bit N of @more says that a later record at depth N has the same parent as this one, or as its own. */
static char *tree_name(const struct record *record, unsigned int more, bool unicode)
{
	static const char * const marks[2][2][2] = {
		{ { "  ", "| " }, { "`-", "|-" } },
		{ { "  ", "│ " }, { "└─", "├─" } },
	};
	char *name __free(text) = printable(record->event);
	char branches[MAX_DEPTH * sizeof("└─")] = "", *end = branches;
	int depth = MIN(record->depth, MAX_DEPTH);

	for (int level = 1; level <= depth; level++)
		end = stpcpy(end, marks[unicode][level == depth][more >> level & 1]);
	return format("%s%s", branches, name ?: "");
}

static const char *unit_of(const struct record *record)
{
	if (has_text(record->unit))
		return record->unit;
	return record->is_sum ? "events" : "-";
}

/* The writer keeps two texts for each row, the last row first: its name and its target. */
static void lay_out(struct writer *writer, const struct records *records)
{
	bool sockets = false, repeated = false;
	const char *titles[NR_COLUMNS];
	unsigned int more = 0;
	int *width, target = 0;

	free_writer(writer);
	writer->state = new_array(width, NR_COLUMNS);
	if (!width)
		return;
	for (int i = 0; i < NR_COLUMNS; i++) {
		titles[i] = columns[i].title;
		width[i] = columns[i].width;
	}
	for (size_t i = records->nr; i--;) {
		const struct record *record = &records->record[i];
		unsigned int level = 1U << MIN(record->depth, MAX_DEPTH);

		names_add(&writer->texts, tree_name(record, more, writer->unicode));
		names_add(&writer->texts, printable(record->target ?: ""));
		more = (more & (level - 1)) | level;
		target = MAX(target, (int)strlen(record->target ?: ""));
		width[UNIT] = MIN(width[UNIT], -(int)MIN(strlen(unit_of(record)), UNIT_BYTES));
		sockets |= record->socket != NO_SOCKET;
		repeated |= record->repeated;
	}
	width[TARGET] = target ? MIN(width[TARGET], -target) : 0;
	if (target && !sockets)
		width[SOCKET] = 0;
	if (!repeated)
		width[SPREAD] = 0;
	print_line(writer->out, width, titles);
}

static bool is_laid_out(const struct writer *writer, const struct records *records)
{
	return writer->state && writer->texts.nr == 2 * records->nr;
}

static const char *value_text(struct legend *legend, char *text, struct value value, int decimals)
{
	const char *mark = legend_mark(legend, value);

	if (is_missing(value))
		return MISSING;
	amount_text(stpcpy(text, mark), value.amount, decimals, DIGITS_SHOWN);
	return text;
}

void write_table(struct writer *writer, const struct records *records)
{
	char text[NR_COLUMNS][NUMBER_SIZE + 1];
	const char *cell[NR_COLUMNS] = { [SPREAD] = "" };

	if (!is_laid_out(writer, records))
		lay_out(writer, records);
	if (!is_laid_out(writer, records))
		return;
	cell[TIME] = records->is_total ? "total" : number_text(text[TIME], records->time, 3);
	for (size_t i = 0; i < records->nr; i++) {
		const struct record *record = &records->record[i];
		char * const *kept = &writer->texts.name[2 * (records->nr - 1 - i)];
		int decimals = record->repeated ? ANY_DECIMALS : record->decimals;

		cell[SOCKET] = record->socket == NO_SOCKET ? "task" :
			       number_text(text[SOCKET], record->socket, 0);
		cell[TARGET] = kept[1];
		cell[VALUE] = value_text(&writer->legend, text[VALUE], record->value, decimals);
		cell[UNIT] = unit_of(record);
		if (record->repeated)
			cell[SPREAD] = value_text(&writer->legend, text[SPREAD], record->stddev, decimals);
		cell[COUNTED] = record->value.counted == 1 ? "100.0%" :
				strcat(counted_text(text[COUNTED], record->value, 100, 1), "%");
		cell[EVENT] = kept[0];
		print_line(writer->out, writer->state, cell);
	}
	if (records->is_total) {
		write_legend(writer->out, &writer->legend);
		write_notes(writer->out, records);
	}
}
