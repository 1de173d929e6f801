// SPDX-License-Identifier: GPL-2.0
/* The fields of one metric, and the rules for each. */
#include <ctype.h>
#include <math.h>

#include "lib/events/event.h"
#include "lib/formula/metric.h"

const struct field_type field_types[NR_FIELDS] = {
	[FIELD_EXPR] = { "expr", SYNTAX_EXPR },
	[FIELD_UNIT] = { "unit", SYNTAX_WORDS },
	[FIELD_SCALE] = { "scale", SYNTAX_WORDS },
	[FIELD_DESCRIPTION] = { "description", SYNTAX_PROSE },
	[FIELD_GROUP] = { "group", SYNTAX_WORDS },
	[FIELD_PARENT] = { "parent", SYNTAX_WORDS },
	[FIELD_LABEL] = { "label", SYNTAX_WORDS },
	[FIELD_CPU] = { "cpu", SYNTAX_WORDS },
	[FIELD_PMU] = { "pmu", SYNTAX_WORDS },
	[FIELD_WHEN] = { "when", SYNTAX_EXPR },
	[FIELD_ESTIMATE] = { "estimate", SYNTAX_PROSE },
	[FIELD_ADVICE] = { "advice", SYNTAX_PROSE },
	[FIELD_ROLE] = { "role", SYNTAX_WORDS },
	[FIELD_NOT_IN_KERNEL] = { "not_in_kernel", SYNTAX_PROSE },
	[FIELD_VALID] = { "valid", SYNTAX_EXPR },
	[FIELD_IF_INVALID] = { "if_invalid", SYNTAX_PROSE },
	[FIELD_THRESHOLD] = { "threshold", SYNTAX_EXPR },
	[FIELD_SAMPLE] = { "sample", SYNTAX_EXPR },
};

void metric_set(struct metric *metric, enum field_id id, const char *text)
{
	char *copy __free(text) = must(strdup(text));

	for (char *c = copy; c && *c; c++)
		if (*c == '\n' || *c == '\r')
			*c = ' ';
	free(metric->field[id].text);
	metric->field[id].text = copy ? must(strdup(trim(copy))) : NULL;
}

bool same_fields(const struct metric *a, const struct metric *b, int first, int last)
{
	for (int id = first; id <= last; id++)
		if (!same_text(metric_text(a, id), metric_text(b, id)))
			return false;
	return true;
}

int metric_locate(const struct metric *metric, enum field_id id, struct problem *problem)
{
	const struct field *field = &metric->field[id];
	const struct piece *piece;

	if (!field->nr_pieces) {
		problem->source = field->text;
		return -1;
	}
	for (piece = &field->piece[field->nr_pieces - 1]; piece->offset > problem->offset; piece--)
		;
	problem->offset += piece->source - piece->offset;
	problem->source = metric->file->source;
	problem->path = metric->file->path;
	return -1;
}

static int check_name(struct metric *metric, const char *name, struct problem *problem)
{
	size_t valid = strspn(name, DERIVED_NAME_CHARS);

	if (!isascii(*name) || !isalpha(*name))
		return fail(problem, "a metric's name starts with a letter");
	if (name[valid])
		return fail_at(problem, valid, "a name has only letters, digits and '_'");
	if (valid > METRIC_NAME_MAX)
		return fail_at(problem, METRIC_NAME_MAX, "a name has at most %d characters",
			       METRIC_NAME_MAX);
	metric->name = fold_name(name);
	if (!metric->name)
		return no_memory(problem);
	/* Only a kernel metric could be taken for an operand, and perf has such a metric. */
	if (derived_name_is_reserved(metric->name) && !starts_with(metric->name, "op_"))
		return fail(problem, "perf would misread '%s' as a term or event of its own",
			    metric->name);
	return 0;
}

static int check_expr(struct metric *metric, const char *text, struct problem *problem)
{
	return expr_parse(text, &metric->expr, problem);
}

static int check_unit(struct metric *metric, const char *unit, struct problem *problem)
{
	size_t valid = strspn(unit, DERIVED_UNIT_CHARS);

	if (derived_unit_is_valid(unit))
		return 0;
	return fail_at(problem, unit[valid] ? valid : 0,
		       "a unit is one word of 1 to %d letters, digits and _%%/.-", DERIVED_MAX_UNIT);
}

static int check_scale(struct metric *metric, const char *text, struct problem *problem)
{
	char *end;

	metric->scale = strtod(text, &end);
	if (*end || !isnormal(metric->scale) || metric->scale < 0)
		return fail_at(problem, *end ? end - text : 0,
			       "a scale is a positive number such as 64, 0.25 or 1e-6%s",
			       *end == ',' ? ", with '.' for the decimal point" : "");
	return 0;
}

static int check_prose(struct metric *metric, const char *text, struct problem *problem)
{
	size_t valid = utf8_length(text);

	return text[valid] ? fail_at(problem, valid, "this is not UTF-8") : 0;
}

static int check_phrase(struct metric *metric, const char *text, struct problem *problem)
{
	if (!*text)
		return fail(problem, "this key needs a value, or else to be left out");
	return check_prose(metric, text, problem);
}

static int check_groups(struct metric *metric, const char *text, struct problem *problem)
{
	struct names groups __free(names) = split(text, ",;");

	for (size_t i = 0; i < groups.nr; i++) {
		size_t valid = strspn(groups.name[i], DERIVED_NAME_CHARS ".-");

		if (groups.name[i][valid])
			return fail_at(problem, strstr(text, groups.name[i]) - text + valid,
				       "groups have letters, digits and _.-, and commas between them");
	}
	return 0;
}

static int check_when(struct metric *metric, const char *text, struct problem *problem)
{
	if (expr_parse(text, &metric->when, problem))
		return -1;
	for (size_t i = 0; i < metric->when.nr; i++) {
		const struct expr_node *node = &metric->when.node[i];

		if (node->op == OP_NAME || node->op == OP_AGGR_NR)
			return fail_at(problem, node->offset, "'when' cannot depend on a count");
	}
	return 0;
}

static int check_valid(struct metric *metric, const char *text, struct problem *problem)
{
	return expr_parse(text, &metric->valid, problem);
}

static int check_threshold(struct metric *metric, const char *text, struct problem *problem)
{
	return expr_parse(text, &metric->threshold, problem);
}

static int check_sample(struct metric *metric, const char *text, struct problem *problem)
{
	return expr_parse(text, &metric->sample, problem);
}

int metric_check(struct metric *metric, struct problem *problem)
{
	static int (* const checks[NR_FIELDS])(struct metric *, const char *, struct problem *) = {
		[FIELD_NAME] = check_name,
		[FIELD_EXPR] = check_expr,
		[FIELD_UNIT] = check_unit,
		[FIELD_SCALE] = check_scale,
		[FIELD_DESCRIPTION] = check_prose,
		[FIELD_GROUP] = check_groups,
		[FIELD_WHEN] = check_when,
		[FIELD_VALID] = check_valid,
		[FIELD_THRESHOLD] = check_threshold,
		[FIELD_SAMPLE] = check_sample,
	};

	for (int id = 0; id < NR_FIELDS; id++)
		if (metric_text(metric, id) &&
		    (checks[id] ?: check_phrase)(metric, metric_text(metric, id), problem))
			return metric_locate(metric, id, problem);
	if (metric_text(metric, FIELD_EXPR))
		return 0;
	fail(problem, "'%s' has no expr", metric->name);
	return metric_locate(metric, FIELD_NAME, problem);
}

void metric_write(FILE *out, const struct metric *metric)
{
	fprintf(out, "[%s]\n", (metric->section ?: metric)->name);
	for (int id = FIELD_EXPR; id < NR_FIELDS; id++) {
		if (!metric_text(metric, id))
			continue;
		fprintf(out, "%s = ", field_types[id].key);
		for (const char *c = metric_text(metric, id); *c; c++) {
			fputc(*c, out);
			if (*c == '\n')
				fputc('\t', out);
		}
		fputc('\n', out);
	}
}

void free_metric(struct metric *metric)
{
	for (int id = 0; id < NR_FIELDS; id++) {
		free(metric->field[id].text);
		free(metric->field[id].piece);
	}
	free(metric->name);
	free_expr(&metric->expr);
	free_expr(&metric->when);
	free_expr(&metric->valid);
	free_expr(&metric->threshold);
	free_expr(&metric->sample);
}
