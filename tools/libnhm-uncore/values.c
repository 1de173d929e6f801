// SPDX-License-Identifier: GPL-2.0
/* A region's values, for the program itself. */
#include "libnhm-uncore/summary.h"

struct nhm_values {
	struct nhm_value *value;
	size_t nr;
	struct region_size size;
	struct names texts;
};

struct request {
	struct summary summary;
	struct nhm_region *region;
	struct nhm_values *values;
};

static const char *keep(struct nhm_values *values, const char *text)
{
	names_add_copy(&values->texts, text ?: "");
	return guard_ran_out() ? NULL : values->texts.name[values->texts.nr - 1];
}

static const struct thread_row *row_of(const struct summary *summary, const struct record *record)
{
	static const struct thread_row none;

	for (size_t i = 0; i < summary->nr_rows; i++)
		if (summary->row[i].aggr->target == record->target)
			return &summary->row[i];
	return &none;
}

static int take_values(void *data)
{
	static const enum nhm_quality qualities[] = { NHM_EXACT, NHM_ESTIMATE, NHM_PARTIAL, NHM_MISSING };
	struct request *request = data;
	struct nhm_values *values = new_array(request->values, 1);
	const struct records *records = summarize(&request->summary, &request->region, 1);

	for (size_t i = 0; !guard_ran_out() && i < records->nr; i++) {
		const struct record *record = &records->record[i];
		const struct thread_row *row = row_of(&request->summary, record);

		push(values->value, values->nr, {
			.name = keep(values, record->event),
			.unit = keep(values, record->unit),
			.value = is_missing(record->value) ? NAN : record->value.amount,
			.counted = record->value.counted,
			.quality = qualities[quality_of(record->value)],
			.socket = record->socket,
			.reason = keep(values, record_reason(record)),
			.tid = row->tid,
			.with_started = row->with_started,
		});
	}
	if (!guard_ran_out())
		values->size = request->summary.size[request->region->index];
	return 0;
}

static struct nhm_values *read_region(struct nhm_region *region, bool by_thread)
{
	struct request request = { { region ? region->session : NULL, by_thread }, region };
	int ret = session_run(request.summary.session, take_values, &request);

	free_summary(&request.summary);
	if (!ret)
		return request.values;
	nhm_values_free(request.values);
	return NULL;
}

struct nhm_values *nhm_read(struct nhm_region *region)
{
	return read_region(region, false);
}

struct nhm_values *nhm_read_threads(struct nhm_region *region)
{
	return read_region(region, true);
}

const struct nhm_value *nhm_values_at(const struct nhm_values *values, size_t index)
{
	return values && index < values->nr ? &values->value[index] : NULL;
}

unsigned long long nhm_values_passes(const struct nhm_values *values)
{
	return values ? values->size.passes : 0;
}

unsigned long long nhm_values_threads(const struct nhm_values *values)
{
	return values ? values->size.threads : 0;
}

void nhm_values_free(struct nhm_values *values)
{
	if (!values)
		return;
	free_names(&values->texts);
	free(values->value);
	free(values);
}
