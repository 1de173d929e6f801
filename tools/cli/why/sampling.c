// SPDX-License-Identifier: GPL-2.0
/* Samples the event behind one part, and finds the functions and lines that have it. */
#include "cli/why/sampling.h"
#include "lib/formula/scope.h"
#include "lib/plan/parts.h"

#define SAMPLED	"the part's event"

/* These give a share a standard error of at most three points or so. */
#define ENOUGH_SAMPLES	300

static int select_sampling(struct profile *profile, struct problem *problem)
{
	struct selection *selection = &profile->session.selection;
	const struct sampling *sampling = profile->data;
	int ret = subject_select_files(sampling->subject, selection, problem);
	const struct metric *part;

	if (ret || !sampling->node)
		return ret;
	part = scope_find_spelt(&selection->catalog, sampling->node);
	return part ? select_sample(selection, part, SAMPLED, problem) :
		      fail(problem, "the metric %.200s is gone", sampling->node);
}

struct sampling *sampling_open(const struct subject *subject, const char *node, struct problem *problem)
{
	struct sampling *sampling;

	new_array(sampling, 1);
	*sampling = (struct sampling){
		subject, node,
		{ .session.target = subject_target(subject), .select = select_sampling, .data = sampling },
	};
	if (!profile_prepare(&sampling->profile, problem) &&
	    !subject_find_tasks(subject, &sampling->profile.session.target, problem) &&
	    !profile_open(&sampling->profile, 0, problem))
		return sampling;

	sampling_free(sampling);
	return NULL;
}

/* Samples of unequal periods are worth as many as would have the same relative variance. */
bool sampling_has_enough(const struct sampling *sampling)
{
	const struct samples *samples = &sampling->profile.samples;
	double nr = 0;

	for (size_t i = 0; i < samples->nr_counters; i++) {
		double sum = samples->total[i], variance = samples->total[samples->nr_counters + i];

		if (i != samples->clock && variance > 0)
			nr += sum * sum / variance;
	}
	return !sampling->node || nr >= ENOUGH_SAMPLES;
}

static bool has_leader(const struct places *places)
{
	return places->nr && !is_missing(places->place->share.value) && places->place->amount > 0;
}

int sampling_finish(struct sampling *sampling, struct problem *problem)
{
	struct profile *profile = &sampling->profile;
	const struct item *item = selection_find(&profile->session.selection, SAMPLED);

	if (profile_resolve(profile, SYMBOLS_LINES, problem) ||
	    (item && places_find(&sampling->functions, profile, PLACE_FUNCTION, item, problem)))
		return -1;
	if (item && !has_leader(&sampling->functions)) {
		sampling->why_by_time = format(SAMPLED " gave too few samples");
		free_places(&sampling->functions);
		sampling->functions = (struct places){};
		item = NULL;
	}
	sampling->by_time = !item;
	if (!item && places_find(&sampling->functions, profile, PLACE_FUNCTION, profile->time, problem))
		return -1;
	return places_find(&sampling->lines, profile, PLACE_LINE, item ?: profile->time, problem);
}

void sampling_free(struct sampling *sampling)
{
	if (!sampling)
		return;
	free_places(&sampling->functions);
	free_places(&sampling->lines);
	free_profile(&sampling->profile);
	free(sampling->why_by_time);
	free(sampling);
}
