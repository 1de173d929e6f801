// SPDX-License-Identifier: GPL-2.0
/* A sum is a counter, a ratio two counters that a query divides, and any other formula a gauge. */
#include "exporter/series.h"
#include "lib/record/number.h"
#include "lib/record/write.h"

#define COUNTER	"nhm_uncore_event_total"
#define COUNTED	"nhm_uncore_counted_ratio"
#define GAUGE	"nhm_uncore_metric"

/* A counter that has waited this long for a turn leaves the page, or it would pass for idle. */
#define MAX_WAIT_SECONDS	1

/* An interval makes up for at most this many times its own length, as its error grows alike. */
#define MAX_CATCH_UP		7

enum part { WHOLE, NUMERATOR, DENOMINATOR, NR_PARTS };

struct column {
	struct column *next;
	char *event, *unit;
	bool is_sum, has_parts;
	int decimals;
	char *name[NR_PARTS];		/* of the event, with that part's suffix */
	char *label[NR_PARTS];		/* NULL for a part whose name another column has */
	char *unit_label;
};

/* A sum with a negative term can fall, and a counter must not. */
struct total {
	long double sum, highest;
};

struct cell {
	const struct column *column;
	struct total total[NR_PARTS];
	double gauge;			/* NaN if it is missing */
	double counted;			/* of the last interval */
	double waited;			/* seconds without a turn that the totals lack */
	bool shown, has_totals;
};

char *label_text(const char *name, const char *value)
{
	char *text;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	fputc(',', out);
	prometheus_label(out, name, value, "");
	fclose(out);
	return must(realloc(text, size + 1));
}

/* "define --parts" gives events the names of a ratio's parts, and no series may appear twice. */
static void give_way(struct column *ratio, const struct column *other)
{
	for (enum part part = NUMERATOR; part < NR_PARTS; part++) {
		if (same_name(ratio->name[part], other->event)) {
			free(ratio->label[part]);
			ratio->label[part] = NULL;
		}
	}
}

const struct column *column_of(struct column **list, const struct record *record)
{
	static const char * const suffixes[NR_PARTS] = { "", "_num", "_den" };
	struct column *column;

	for (column = *list; column; column = column->next)
		if (!strcmp(column->event, record->event) && same_text(column->unit, record->unit) &&
		    column->is_sum == record->is_sum && column->has_parts == record->has_parts)
			return column;

	*new_array(column, 1) = (struct column){
		*list, format("%s", record->event), format("%s", record->unit ?: ""), record->is_sum,
		record->has_parts, record->decimals,
		.unit_label = has_text(record->unit) ? label_text("unit", record->unit) : NULL,
	};
	for (enum part part = WHOLE; part < NR_PARTS; part++) {
		column->name[part] = format("%s%s", record->event, suffixes[part]);
		column->label[part] = label_text("event", column->name[part]);
	}
	for (struct column *other = *list; other; other = other->next) {
		give_way(column, other);
		give_way(other, column);
	}
	*list = column;
	return column;
}

void free_columns(struct column **list)
{
	while (*list) {
		struct column *column = *list;

		*list = column->next;
		for (enum part part = WHOLE; part < NR_PARTS; part++) {
			free(column->name[part]);
			free(column->label[part]);
		}
		free(column->event);
		free(column->unit);
		free(column->unit_label);
		free(column);
	}
}

#define for_each_cell(place, each) \
	for (struct cell *each = (place)->cell; each < (place)->cell + (place)->nr; each++)

void place_hide(struct place *place)
{
	for_each_cell(place, cell)
		cell->shown = false;
}

static struct cell *cell_of(struct place *place, const struct column *column)
{
	for_each_cell(place, cell)
		if (cell->column == column)
			return cell;
	place->cell = must(reallocarray(place->cell, place->nr + 1, sizeof(*place->cell)));
	place->cell[place->nr] = (struct cell){ column };
	return &place->cell[place->nr++];
}

/* The share of the counter that is true. */
static double true_share(const struct total *total)
{
	return total->sum < total->highest ? MIN(MAX(total->sum, 0) / (total->highest ?: 1), 0.9999) : 1;
}

/* The counter's step is wrong while it is held above the sum, and when the sum catches up. */
static void add_to_total(struct cell *cell, enum part part, long double step)
{
	struct total *total = &cell->total[part];

	cell->counted = MIN(cell->counted, true_share(total));
	total->sum += step;
	total->highest = MAX(total->highest, total->sum);
	cell->counted = MIN(cell->counted, true_share(total));
}

/* Returns by what to multiply an interval of @seconds, to make up for some that had no turn. */
static double catch_up(struct cell *cell, double seconds)
{
	double more = MIN(cell->waited, MAX_CATCH_UP * seconds);

	cell->waited -= more;
	return more ? 1 + more / seconds : 1;
}

static bool has_steps(const struct column *column, const struct record *record)
{
	if (column->is_sum)
		return !is_missing(record->value);
	return column->has_parts && record->value.counted && !is_missing(record->num) &&
	       !is_missing(record->den);
}

void place_add(struct place *place, const struct column *column, const struct record *record,
	       double seconds)
{
	struct cell *cell = cell_of(place, column);
	double factor;

	cell->shown = true;
	cell->counted = record->value.counted;
	cell->gauge = is_missing(record->value) ? NAN : record->value.amount;
	if (!has_steps(column, record)) {
		cell->waited = MIN(cell->waited + seconds, MAX_WAIT_SECONDS);
		cell->has_totals &= seconds && cell->waited < MAX_WAIT_SECONDS;
		return;
	}
	factor = catch_up(cell, seconds);
	cell->counted /= factor;
	cell->has_totals = true;
	if (column->is_sum) {
		add_to_total(cell, WHOLE, record->value.amount * factor);
	} else {
		add_to_total(cell, NUMERATOR, record->num.amount * factor);
		add_to_total(cell, DENOMINATOR, record->den.amount * factor);
	}
}

void free_place(struct place *place)
{
	free(place->socket);
	free(place->target);
	free(place->cell);
}

void print_family(FILE *out, const char *name, const char *type, const char *help)
{
	fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* There are tens of thousands of these in a second. The unit of a ratio is not that of its parts. */
static void print_line(FILE *out, const char *start, const struct place *place,
		       const struct column *column, enum part part, long double amount, int decimals)
{
	char number[NUMBER_SIZE];
	const char * const pieces[] = {
		start, column->label[part] + 1, place->socket, part ? NULL : column->unit_label,
		place->target, "} ", amount_text(number, amount, decimals, DIGITS_LOGGED),
	};

	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		if (pieces[i])
			fputs_unlocked(pieces[i], out);
	putc_unlocked('\n', out);
}

static void print_counters(FILE *out, const struct place *place, const struct cell *cell)
{
	const struct column *column = cell->column;

	for (enum part part = WHOLE; part < NR_PARTS && cell->has_totals; part++)
		if (part == WHOLE ? column->is_sum : column->has_parts && column->label[part])
			print_line(out, COUNTER "{", place, column, part, cell->total[part].highest,
				   part == WHOLE ? column->decimals : ANY_DECIMALS);
}

static bool is_gauge(const struct cell *cell)
{
	return !cell->column->is_sum && !cell->column->has_parts && !isnan(cell->gauge);
}

static void print_counted(FILE *out, const struct place *place, const struct cell *cell)
{
	print_line(out, COUNTED "{", place, cell->column, WHOLE, floor(cell->counted * 1e4) / 1e4,
		   cell->counted == 1 ? 0 : ANY_DECIMALS);
}

static void print_gauge(FILE *out, const struct place *place, const struct cell *cell)
{
	if (is_gauge(cell))
		print_line(out, GAUGE "{", place, cell->column, WHOLE, cell->gauge, ANY_DECIMALS);
}

static void print_cells(FILE *out, const struct places *places,
			void (*print)(FILE *, const struct place *, const struct cell *))
{
	for (size_t i = 0; i < places->nr; i++)
		for_each_cell(places->place[i], cell)
			if (cell->shown)
				print(out, places->place[i], cell);
}

static bool has_gauge(const struct places *places)
{
	for (size_t i = 0; i < places->nr; i++)
		for_each_cell(places->place[i], cell)
			if (cell->shown && is_gauge(cell))
				return true;
	return false;
}

void print_series(FILE *out, const struct places *places)
{
	print_family(out, COUNTER, "counter", "Count of a perf event since nhm-uncore started.");
	print_cells(out, places, print_counters);
	print_family(out, COUNTED, "gauge", "Share of the last interval that was counted.");
	print_cells(out, places, print_counted);
	if (has_gauge(places))
		print_family(out, GAUGE, "gauge", "Value of a formula over the last interval.");
	print_cells(out, places, print_gauge);
}
