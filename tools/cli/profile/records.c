// SPDX-License-Identifier: GPL-2.0
/* A profile as records: those of the whole run, and then those of each place. */
#include "cli/process.h"
#include "cli/profile/show.h"

/* Beyond this many, notes on objects would bury the results. */
#define MAX_OBJECT_NOTES	8

#define MAX_NAME_BYTES		2000

/* A name of C++ can be longer than a log allows. A hash of all of it stands for its end. */
static char *shortened(const char *name)
{
	uint32_t hash = 0;
	int length = MAX_NAME_BYTES;

	if (strlen(name) <= MAX_NAME_BYTES)
		return format("%s", name);
	for (const char *c = name; *c; c++)
		hash = hash * 31 + (unsigned char)*c;
	while ((name[length] & 0xc0) == 0x80)
		length--;
	return format("%.*s...%08x", length, name, hash);
}

static void add_record(struct records *records, struct record record, struct estimate estimate)
{
	record.time = records->time;
	record.is_total = true;
	record.value = estimate.value;
	if (isfinite(estimate.error))
		record.error = (struct value){ estimate.error, 1 };
	if (record.error.amount) {
		record.value.estimate = true;
		record.estimate = record.estimate ?: WHY_SAMPLED;
	}
	push(records->record, records->nr, record);
}

static void add_share(const struct shown *shown, struct records *records, struct record record,
		      const double *counts)
{
	record.socket = NO_SOCKET;
	record.unit = "%";
	record.kind = KIND_RATIO;
	record.decimals = ANY_DECIMALS;
	add_record(records, record, estimate_share(shown->profile, counts, shown->profile->time));
}

/* For a NULL @place, those of the whole run. */
static struct records records_of(const struct shown *shown, const struct place *place,
				 const char *target, const char *name)
{
	const struct profile *profile = shown->profile;
	const struct selection *selection = &profile->session.selection;
	struct records records = { .time = profile->seconds, .is_total = true };
	struct estimate *estimate __free(array) = NULL;

	if (place)
		add_share(shown, &records, (struct record){
			.target = target, .name = name, .event = "time_share", .role = ROLE_TIME_SHARE,
		}, place->counts);
	if (place && place->with_callees)
		add_share(shown, &records, (struct record){
			.target = target, .name = name, .event = "time_share_with_callees",
		}, place->with_callees);
	estimate_items(profile, place ? place->counts : NULL, new_array(estimate, selection->nr));
	for (size_t i = 0; i < selection->nr; i++) {
		struct record record = describe_item(selection, &selection->item[i]);

		record.target = target;
		record.name = name;
		if (&selection->item[i] == profile->time)
			record.role = ROLE_CPU_TIME;
		if (place) {
			record.advice = NULL;
		} else {
			record.has_command = shown->has_command;
			record.failed = shown->failed;
		}
		add_record(&records, record, estimate[i]);
	}
	return records;
}

/* Those of objects that have a row, if the format has only some. */
static struct names object_notes(const struct shown *shown)
{
	const struct places *places = &shown->places;
	size_t nr_rows = MIN(places->nr, shown->max_rows ?: SIZE_MAX);
	struct names notes = {};

	for (size_t i = 0; i < places->notes.nr; i++) {
		const char *note = places->notes.name[i];
		bool has_row = false;

		for (const struct place *row = places->place; row < places->place + nr_rows && !has_row;
		     row++)
			has_row = starts_with(note, row->object) && note[strlen(row->object)] == ':';
		if (has_row)
			names_add_copy(&notes, note);
	}
	return notes;
}

struct names shown_notes(const struct shown *shown)
{
	struct records records __free(records) = records_of(shown, NULL, NULL, NULL);
	struct names objects __free(names) = object_notes(shown);
	const struct names *own = &shown->profile->notes;
	char *text __free(text) = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (size_t i = 0; i < records.nr; i++)
		if (same_text(records.record[i].estimate, WHY_SAMPLED))
			records.record[i].estimate = NULL;
	write_notes(out, &records);
	for (size_t i = 0; i < own->nr; i++)
		fprintf(out, "%s\n", own->name[i]);
	for (size_t i = 0; i < MIN(objects.nr, MAX_OBJECT_NOTES); i++)
		fprintf(out, "%s\n", objects.name[i]);
	if (objects.nr > MAX_OBJECT_NOTES)
		fprintf(out, "%zu more objects have code without names.\n",
			objects.nr - MAX_OBJECT_NOTES);
	if (!shown->profile->samples.nr)
		fputs("There are no samples: the target hardly ran on a CPU.\n", out);
	fclose(out);
	return split(text, "\n");
}

/* The object tells apart places of one name. The largest has none, so it matches other profiles. */
static char *target_of(const struct shown *shown, const struct place *place, struct map *taken)
{
	char *name __free(text) = shortened(place->name), *object __free(text) = shortened(place->object);
	char *target = format("%s:%s", place_kind_names[shown->kind], name);

	if (map_find(taken, target, strlen(target)))
		list_append(&target, " ", "(%s)", object);
	map_set(taken, target, strlen(target), 0);
	return target;
}

static void show_records(struct shown *shown, const struct view *view)
{
	struct writer *writer = &shown->output.writer;
	struct map taken __free(map) = {};

	writer->out = shown->output.display.out;
	writer->processor = this_processor()->name;
	for (size_t i = 0; i <= shown->places.nr && !ferror(writer->out); i++) {
		const struct place *place = i ? &shown->places.place[i - 1] : NULL;
		char *target __free(text) = place ? target_of(shown, place, &taken) : NULL;
		char *name __free(text) = !place || shown->kind == PLACE_OBJECT ? NULL :
					  shortened(place->has_line ? place->function : place->object);
		struct records records __free(records) = records_of(shown, place, target, name);

		view->write(writer, &records);
	}
}

void show_csv(struct shown *shown)
{
	show_records(shown, &csv_view);
}

void show_json(struct shown *shown)
{
	show_records(shown, &json_view);
}
