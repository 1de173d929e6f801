// SPDX-License-Identifier: GPL-2.0
/* Draws the conclusions of a walk, and says what limits them. */
#include "cli/why/answer.h"
#include "lib/plan/parts.h"

#define MAX_PLACES	5
#define LEAST_PERCENT	2

/* Of the time, for tasks that mostly wait; and of the work, for what is worth a word. */
#define MOSTLY		0.5
#define WORTH_A_WORD	0.1

size_t leading_places(const struct places *places)
{
	size_t nr = 0;

	while (nr < MIN(places->nr, MAX_PLACES) && !is_missing(places->place[nr].share.value) &&
	       (!nr || places->place[nr].share.value.amount >= LEAST_PERCENT))
		nr++;
	return nr;
}

/* Returns whether it says so. A command's own times also cover the gaps between the windows. */
static bool warn_of_waiting(struct answer *answer, const struct walk *walk)
{
	enum target_kind kind = walk->subject.job->session.target.kind;
	double busy = walk->cpu_seconds / walk->seconds;

	if (kind == TARGET_COMMAND && !walk->subject.job->delay_ns)
		busy = fmax(busy, (walk->child.user_ns + walk->child.system_ns) / walk->life_seconds /
				  NSEC_PER_SEC);
	if (kind == TARGET_CPUS || walk->seconds * NSEC_PER_SEC < walk->window_ns / 2 || busy >= MOSTLY)
		return false;
	names_add(&answer->warnings,
		  format("It was off the CPU for %.0f%% of the time, %s. %s", floor(100 * (1 - busy)),
			 "waiting for I/O, a lock, a timer or a free CPU",
			 "Counters cannot explain that time: 'perf sched' and 'strace -T' can."));
	return true;
}

static void warn_of_phases(struct answer *answer, struct walk *walk)
{
	const struct phase *other = main_phase(&walk->phases, answer->phase);
	double own = answer->phase->work / walk->phases.work;
	char *label __free(text) = NULL, *where __free(text) = NULL;

	if (!other || own > 1 - WORTH_A_WORD)
		return;
	label = phase_end(other) ? printable(record_label(phase_end(other))) : format("nothing");
	where = other->type != answer->phase->type ? format(" on %s", other->type->name) : NULL;
	names_add(&answer->warnings,
		  format("It changed phase, and this one had %.0f%% of the work that was seen. In another, with %.0f%%%s, %s was flagged.",
			 100 * own, 100 * other->work / walk->phases.work, where ?: "", label));
}

static const char *what_is_lacking(const struct phase *phase)
{
	if (!phase)
		return "tell anything";
	return phase->at_end ? "find the functions" : "go deeper or find the functions";
}

static void warn_of_no_end(struct answer *answer, const struct walk *walk, bool waited)
{
	const char *lacking = what_is_lacking(answer->phase);
	char *text;

	if (!answer->phase && walk->why_missing)
		text = format("Level 1 could not be counted: %s.", walk->why_missing);
	else if (walk->child.interrupted)
		text = format("It was interrupted too soon to %s.", lacking);
	else if (waited || (!walk->ended && walk->nr_blind))
		text = format("It had too little CPU time to %s.", lacking);
	else if (walk->ended && walk->phases.nr <= 2)
		text = format("It ended after %.2f s, too short to %s. %s", walk->life_seconds, lacking,
			      "Give it more work, or a shorter --window; 'topdown' and 'profile' take all of a short run.");
	else
		text = format("No phase lasted long enough to %s. %s", lacking,
			      "A longer --window takes them together.");
	names_add(&answer->warnings, text);
}

static void add_notes(struct answer *answer, const struct names *notes, const char *end)
{
	for (size_t i = 0; i < notes->nr; i++) {
		char *note __free(text) = format("%s%s", notes->name[i], end);

		if (!names_has(&answer->notes, note))
			names_add_copy(&answer->notes, note);
	}
}

static bool has_shipped_threshold(const struct level *level)
{
	for (size_t i = 0; i < level->parts.nr; i++) {
		const struct item *item = selection_find(&level->window->session.selection,
							 level->parts.record[i].event);

		if (item->has_threshold && item->metric->file->shipped)
			return true;
	}
	return false;
}

static void take_path(struct answer *answer)
{
	const struct phase *phase = answer->phase;
	struct selection *selection = &phase->level->window->session.selection;
	double on_type = phase->work_on_type / phase->work;

	for (const struct level *level = phase->level; level < phase->level + phase->nr_levels; level++) {
		if (level->flagged && has_text(level->flagged->advice))
			answer->advice = level->flagged->advice;
		add_notes(answer, &level->window->session.selection.left_out, ".");
		add_notes(answer, &level->window->sums.records.notes, "");
	}
	if (on_type < 1 - WORTH_A_WORD)
		names_add(&answer->warnings, format("This is its work on %s, which had %.0f%% of its slots.",
						    phase->type->name, 100 * on_type));
	if (has_shipped_threshold(phase->level) && !has_vendor_thresholds(selection, phase->type))
		names_add(&answer->notes,
			  format(OWN_THRESHOLDS, phase->type ? phase->type->name : "this CPU"));
}

/* Only of the objects that are shown. */
static void note_unnamed(struct answer *answer, const struct places *places)
{
	for (size_t i = 0; i < places->notes.nr; i++)
		for (size_t j = 0; j < leading_places(places); j++)
			if (starts_with(places->notes.name[i], places->place[j].object))
				add_notes(answer, &(struct names){ &places->notes.name[i], 1 }, "");
}

static void take_places(struct answer *answer, struct sampling *sampling)
{
	struct problem problem;

	if (sampling_finish(sampling, &problem)) {
		names_add(&answer->warnings, format("The functions have no names: %s", problem.text));
		return;
	}
	answer->sampling = sampling;
	if (sampling->why_by_time)
		names_add(&answer->warnings,
			  format("The functions are those with the most CPU time, and may be innocent: %s.",
				 sampling->why_by_time));
	if (!leading_places(&sampling->functions))
		names_add(&answer->warnings, format("There were too few samples to name a function."));
	add_notes(answer, &sampling->profile.notes, "");
	note_unnamed(answer, &sampling->functions);
}

struct answer answer_of(struct walk *walk)
{
	struct answer answer = { main_phase(&walk->phases, NULL), .seconds = walk->life_seconds };
	bool waited = warn_of_waiting(&answer, walk);

	if (answer.phase) {
		warn_of_phases(&answer, walk);
		take_path(&answer);
	}
	if (answer.phase && answer.phase->sampling)
		take_places(&answer, answer.phase->sampling);
	else if (!walk->failure)
		warn_of_no_end(&answer, walk, waited);
	if (walk->failure)
		names_add(&answer.warnings,
			  format("It could not be followed further: %s", walk->failure));
	return answer;
}

void free_answer(struct answer *answer)
{
	free_names(&answer->warnings);
	free_names(&answer->notes);
}
