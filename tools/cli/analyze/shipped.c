// SPDX-License-Identifier: GPL-2.0
/* What the shipped metric files say of a name in a log, which may be from any machine. */
#include <ctype.h>

#include "cli/analyze/shipped.h"

static struct metric_file **files;
static size_t nr_files;

static const struct metric **metrics;
static size_t nr_metrics;
static struct map by_name;

static void load(const struct shipped_file *shipped)
{
	struct problem problem;

	for (; shipped->path; shipped++) {
		struct metric_file *file;

		*append(files, nr_files) = new_array(file, 1);
		if (metric_file_parse(file, shipped->path, shipped->text, &problem))
			continue;
		for (size_t i = 0; i < file->nr; i++) {
			const char *name = metric_text(&file->metric[i], FIELD_NAME);

			if (map_find_name(&by_name, name))
				continue;
			map_set_name(&by_name, name, nr_metrics);
			*append(metrics, nr_metrics) = &file->metric[i];
		}
	}
}

const struct metric *shipped_metric(const char *name)
{
	size_t *index;

	if (!files) {
		load(shipped_files);
		load(other_arch_files);
	}
	index = map_find_name(&by_name, name);
	return index ? metrics[*index] : NULL;
}

const char *shipped_text(const char *name, enum field_id id)
{
	const struct metric *metric = shipped_metric(name);

	return metric ? metric_text(metric, id) : NULL;
}

/* These files put spaces around a division, and none in the name of an event. */
bool shipped_metric_divides(const struct metric *metric)
{
	const char *text = metric_text(metric, FIELD_EXPR);

	for (const char *sign = strstr(text, "/ "); sign; sign = strstr(sign + 1, "/ "))
		if (sign > text && isspace((unsigned char)sign[-1]) &&
		    !isdigit((unsigned char)sign[2]))
			return true;
	return strstr(text, "d_ratio");
}
