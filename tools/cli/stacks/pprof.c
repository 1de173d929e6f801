// SPDX-License-Identifier: GPL-2.0
/*
 * pprof's profile.proto. Protocol buffers allow fields in any order, so each text, function and
 * mapping is written when it is first needed.
 */
#include <math.h>

#include "cli/stacks/stacks.h"
#include "lib/util/map.h"

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };
enum {
	PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
	PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_COMMENT = 13, PROFILE_DEFAULT_TYPE,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };

struct message {
	unsigned char *bytes;
	size_t size;
};

struct writer {
	FILE *out;
	struct map strings, functions, mappings;
};

static void put_varint(struct message *message, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		push(message->bytes, message->size, value | 0x80);
	push(message->bytes, message->size, value);
}

static void put_number(struct message *message, int field, uint64_t value)
{
	put_varint(message, field << 3 | WIRE_NUMBER);
	put_varint(message, value);
}

static void put_bytes(struct message *message, int field, const void *bytes, size_t size)
{
	put_varint(message, field << 3 | WIRE_BYTES);
	put_varint(message, size);
	for (size_t i = 0; i < size; i++)
		push(message->bytes, message->size, ((const unsigned char *)bytes)[i]);
}

/* This and the next two leave their last argument empty. */
static void put_message(struct message *message, int field, struct message *inner)
{
	put_bytes(message, field, inner->bytes, inner->size);
	free(inner->bytes);
	*inner = (struct message){};
}

static void write_fields(struct writer *writer, struct message *fields)
{
	fwrite(fields->bytes, 1, fields->size, writer->out);
	free(fields->bytes);
	*fields = (struct message){};
}

static void write_message(struct writer *writer, int field, struct message *message)
{
	struct message outer = {};

	put_message(&outer, field, message);
	write_fields(writer, &outer);
}

static size_t string_index(struct writer *writer, const char *text)
{
	size_t *known = map_find(&writer->strings, text, strlen(text));
	char *shown __free(text) = known ? NULL : printable(text);
	struct message field = {};

	if (known)
		return *known;
	put_bytes(&field, PROFILE_STRING, shown, strlen(shown));
	write_fields(writer, &field);
	map_set(&writer->strings, text, strlen(text), writer->strings.nr);
	return writer->strings.nr - 1;
}

static size_t function_id(struct writer *writer, const struct symbols_frame *frame)
{
	const void *key[] = { frame->function, frame->mangled, frame->file };
	size_t *known = map_find(&writer->functions, key, sizeof(key)), id = writer->functions.nr + 1;
	struct message function = {};

	if (known)
		return *known;
	map_set(&writer->functions, key, sizeof(key), id);
	put_number(&function, FUNCTION_ID, id);
	put_number(&function, FUNCTION_NAME, string_index(writer, frame->function));
	/* If the two are the same, pprof cuts all that is in brackets out of the name. */
	if (frame->mangled && frame->mangled != frame->function)
		put_number(&function, FUNCTION_SYSTEM_NAME, string_index(writer, frame->mangled));
	put_number(&function, FUNCTION_FILE, string_index(writer, frame->file ?: ""));
	write_message(writer, PROFILE_FUNCTION, &function);
	return id;
}

/* Addresses are offsets in the file. The flag keeps pprof from looking for names itself. */
static size_t mapping_id(struct writer *writer, const char *path)
{
	size_t *known = map_find(&writer->mappings, &path, sizeof(path)), id = writer->mappings.nr + 1;
	struct message mapping = {};

	if (known)
		return *known;
	map_set(&writer->mappings, &path, sizeof(path), id);
	put_number(&mapping, MAPPING_ID, id);
	put_number(&mapping, MAPPING_LIMIT, UINT64_MAX);
	put_number(&mapping, MAPPING_FILE, string_index(writer, path));
	put_number(&mapping, MAPPING_HAS_FUNCTIONS, true);
	write_message(writer, PROFILE_MAPPING, &mapping);
	return id;
}

static void write_location(struct writer *writer, size_t id, const struct symbols_address *address)
{
	struct message location = {}, line = {};

	put_number(&location, LOCATION_ID, id);
	put_number(&location, LOCATION_MAPPING, mapping_id(writer, address->path));
	put_number(&location, LOCATION_ADDRESS, address->offset);
	for (size_t i = 0; i < address->nr_frames; i++) {
		put_number(&line, LINE_FUNCTION, function_id(writer, &address->frames[i]));
		put_number(&line, LINE_NUMBER, address->frames[i].line);
		put_message(&location, LOCATION_LINE, &line);
	}
	write_message(writer, PROFILE_LOCATION, &location);
}

static void write_sample(struct writer *writer, const struct stacks *stacks,
			 const struct call_stack *stack)
{
	struct message sample = {}, part = {};

	for (size_t i = 0; i < stack->depth; i++)
		put_varint(&part, stack->addresses[i] + 1ULL);
	put_message(&sample, SAMPLE_LOCATIONS, &part);
	for (size_t i = 0; i < stacks->nr_values; i++) {
		double value = stacks_value(stacks, i, stack->counts);

		put_varint(&part, isfinite(value) ? llround(value) : 0);
	}
	put_message(&sample, SAMPLE_VALUES, &part);
	if (has_text(stack->task)) {
		put_number(&part, LABEL_KEY, string_index(writer, "task"));
		put_number(&part, LABEL_TEXT, string_index(writer, stack->task));
		put_message(&sample, SAMPLE_LABEL, &part);
	}
	write_message(writer, PROFILE_SAMPLE, &sample);
}

static void write_head(struct writer *writer, const struct stacks *stacks)
{
	struct message fields = {};

	string_index(writer, "");
	for (size_t i = 0; i < stacks->nr_values; i++) {
		put_number(&fields, TYPE_NAME, string_index(writer, stacks->values[i].name));
		put_number(&fields, TYPE_UNIT, string_index(writer, stacks->values[i].unit));
		write_message(writer, PROFILE_SAMPLE_TYPE, &fields);
	}
	put_number(&fields, PROFILE_DEFAULT_TYPE, string_index(writer, stacks->values[0].name));
	put_number(&fields, PROFILE_TIME, stacks->started_ns);
	put_number(&fields, PROFILE_DURATION, stacks->duration_ns);
	if (stacks->title)
		put_number(&fields, PROFILE_COMMENT, string_index(writer, stacks->title));
	for (size_t i = 0; i < stacks->nr_notes; i++)
		put_number(&fields, PROFILE_COMMENT, string_index(writer, stacks->notes[i]));
	write_fields(writer, &fields);
}

void stacks_write_pprof(FILE *out, const struct stacks *stacks)
{
	struct writer writer = { out };

	write_head(&writer, stacks);
	/* pprof takes the first mapping for the program. */
	for (size_t i = 0; i < stacks->nr_addresses && !writer.mappings.nr; i++)
		if (*stacks->addresses[i].path == '/' && !strstr(stacks->addresses[i].path, ".so"))
			mapping_id(&writer, stacks->addresses[i].path);
	for (size_t i = 0; i < stacks->nr_addresses; i++)
		write_location(&writer, i + 1, &stacks->addresses[i]);
	for (size_t i = 0; i < stacks->nr; i++)
		write_sample(&writer, stacks, &stacks->stack[i]);
	free_map(&writer.strings);
	free_map(&writer.functions);
	free_map(&writer.mappings);
}
