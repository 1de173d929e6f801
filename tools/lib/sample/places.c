// SPDX-License-Identifier: GPL-2.0
/* A profile's samples, added up for each function, source line or object. */
#include "lib/sample/places.h"

const char * const place_kind_names[NR_PLACE_KINDS] = { "function", "line", "object" };

/* Equal texts are one pointer, so these are the key of a place. */
struct identity {
	const char *object, *function, *file;
	size_t line;
};

static struct place describe(const struct symbols_address *address, enum place_kind kind,
			     struct identity *identity)
{
	const struct symbols_frame *frame = address->frames;
	struct place place = { .object = address->path };

	*identity = (struct identity){ address->path };
	if (kind == PLACE_OBJECT)
		return place;
	place.has_line = kind == PLACE_LINE && frame->file && frame->line;
	place.function = place.has_line ? frame->function : frame[address->nr_frames - 1].function;
	if (place.has_line)
		*identity = (struct identity){ address->path, NULL, frame->file, frame->line };
	else
		identity->function = place.function;
	return place;
}

/* The place of each address. */
static size_t *add_places(struct places *places, const struct profile *profile, enum place_kind kind)
{
	const struct samples *samples = &profile->samples;
	struct map known __free(map) = {};
	size_t *place_of;

	new_array(place_of, samples->nr_addresses);
	for (size_t i = 0; i < samples->nr_addresses; i++) {
		struct identity identity;
		struct place place = describe(&samples->address[i], kind, &identity);
		size_t *index = map_find(&known, &identity, sizeof(identity));

		place_of[i] = index ? *index : places->nr;
		if (index)
			continue;
		place.name = place.has_line ? format("%s:%zu", identity.file, identity.line) :
					      format("%s", place.function ?: place.object);
		new_array(place.counts, samples->nr_counts);
		if (profile->stacks)
			new_array(place.with_callees, samples->nr_counts);
		map_set(&known, &identity, sizeof(identity), places->nr);
		push(places->place, places->nr, place);
	}
	return place_of;
}

static void add_counts(double *sums, const double *counts, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		sums[i] += counts[i];
}

static void add_stacks(struct places *places, const struct samples *samples, const size_t *place_of)
{
	/* A recursive function is in a stack many times, and has its counts once. */
	const struct stack **last __free(array) = NULL;

	new_array(last, places->nr);
	for (const struct stack *stack = samples->stack; stack < samples->stack + samples->nr_stacks;
	     stack++) {
		add_counts(places->place[place_of[*stack->frames]].counts, stack->counts,
			   samples->nr_counts);
		for (size_t i = 0; i < stack->depth; i++) {
			size_t index = place_of[stack->frames[i]];

			if (last[index] != stack && places->place[index].with_callees)
				add_counts(places->place[index].with_callees, stack->counts,
					   samples->nr_counts);
			last[index] = stack;
		}
	}
}

static void add_troubles(struct places *places, const struct profile *profile)
{
	const struct samples *samples = &profile->samples;
	struct ids seen __free(ids) = {};

	for (size_t i = 0; i < samples->nr_addresses; i++) {
		const struct symbols_address *address = &samples->address[i];
		const char *trouble = symbols_trouble(profile->tasks.symbols, address->object);
		char *note __free(text) = NULL;

		if (!trouble || address->frames[address->nr_frames - 1].mangled ||
		    ids_has(&seen, address->object))
			continue;
		ids_add(&seen, address->object);
		note = format("%s: %s", address->path, trouble);
		if (!names_has(&places->notes, note))
			names_add_copy(&places->notes, note);
	}
}

static int compare_places(const void *first, const void *second, void *clock)
{
	const struct place *a = first, *b = second;
	size_t time = *(const size_t *)clock;

	if (a->amount != b->amount)
		return a->amount < b->amount ? 1 : -1;
	if (a->counts[time] != b->counts[time])
		return a->counts[time] < b->counts[time] ? 1 : -1;
	if (a->with_callees && a->with_callees[time] != b->with_callees[time])
		return a->with_callees[time] < b->with_callees[time] ? 1 : -1;
	return strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
}

int places_find(struct places *places, struct profile *profile, enum place_kind kind,
		const struct item *item, struct problem *problem)
{
	size_t *place_of __free(array) = NULL;

	if (profile_resolve(profile, kind == PLACE_LINE ? SYMBOLS_LINES : SYMBOLS_FUNCTIONS, problem))
		return -1;
	place_of = add_places(places, profile, kind);
	add_stacks(places, &profile->samples, place_of);
	if (kind != PLACE_OBJECT)
		add_troubles(places, profile);
	for (struct place *place = places->place; place < places->place + places->nr; place++) {
		place->amount = estimate_amount(profile, place->counts, item);
		place->share = estimate_share(profile, place->counts, item);
	}
	if (places->nr)
		qsort_r(places->place, places->nr, sizeof(*places->place), compare_places,
			&profile->samples.clock);
	return 0;
}

void free_places(struct places *places)
{
	for (size_t i = 0; i < places->nr; i++) {
		free(places->place[i].name);
		free(places->place[i].counts);
		free(places->place[i].with_callees);
	}
	free(places->place);
	free_names(&places->notes);
}
