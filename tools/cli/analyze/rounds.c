// SPDX-License-Identifier: GPL-2.0
/* Measures two commands in rounds, each of which runs both, in random order. */
#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/analyze/command.h"
#include "cli/analyze/rounds.h"
#include "cli/child.h"
#include "cli/cmd.h"

/* Without -r, quick commands get as many rounds as take about this long. */
#define USUAL_SECONDS	3
#define MOST_ROUNDS	500

/* In place of a round's number. */
#define WARMING_UP	UINT_MAX

/* The tracks that need no counter. */
enum { ELAPSED, CPU_TIME, NR_TIMES };

static const char * const side_names[NR_SIDES] = { "A", "B" };

/* One event or metric in one place, through the rounds. */
struct track {
	struct record record;		/* with the first reason that any run had */
	long double *value[NR_SIDES];	/* for each round; NaN if it is missing */
	enum quality quality[NR_SIDES];	/* the worst of the others */
};

struct trial {
	struct contest *contest;
	struct comparison *comparison;
	struct runner runner;
	wordexp_t command[NR_SIDES], prepare[NR_SIDES];
	unsigned int failed[NR_SIDES];

	struct track *track;
	size_t nr_tracks;
	struct map by_key;
	struct records notes;		/* of the sessions; it has no records until the end */
	struct names reasons;
};

bool *draw_order(size_t nr, uint32_t seed)
{
	/* The first numbers of near seeds are near each other, unless the seed is spread out. */
	uint64_t spread = (seed + 1ULL) * 0x9e3779b97f4a7c15ULL;
	unsigned short state[3] = { spread >> 16, spread >> 32, spread >> 48 };
	size_t left = (nr + (erand48(state) < 0.5)) / 2;
	bool *first;

	new_array(first, nr);
	for (size_t i = 0; i < nr; i++) {
		first[i] = erand48(state) * (nr - i) < left;
		left -= first[i];
	}
	return first;
}

static struct track *track_for(struct trial *trial, const struct record *record)
{
	char *key __free(text) = format("%d %s", record->socket, record->event);
	size_t *index = map_find(&trial->by_key, key, strlen(key));
	struct track *track;

	if (index)
		return &trial->track[*index];
	map_set(&trial->by_key, key, strlen(key), trial->nr_tracks);
	track = append(trial->track, trial->nr_tracks);
	track->record = *record;
	track->record.value.reason = NULL;
	for (int side = 0; side < NR_SIDES; side++) {
		new_array(track->value[side], trial->comparison->rounds);
		for (size_t i = 0; trial->nr_tracks > NR_TIMES && i < trial->comparison->rounds; i++)
			track->value[side][i] = NAN;
	}
	return track;
}

static void take_records(struct trial *trial, const struct records *records, int side,
			 unsigned int round)
{
	for (const struct record *record = records->record; record < records->record + records->nr;
	     record++) {
		struct track *track = track_for(trial, record);

		if (track - trial->track < NR_TIMES)
			continue;
		if (!is_exact(record->value) && record->value.reason && !track->record.value.reason) {
			names_add_copy(&trial->reasons, record->value.reason);
			track->record.value.reason = trial->reasons.name[trial->reasons.nr - 1];
		}
		if (is_missing(record->value))
			continue;
		track->value[side][round] = record->value.amount;
		track->quality[side] = MAX(track->quality[side], quality_of(record->value));
	}
	for (size_t i = 0; i < records->notes.nr; i++)
		if (!names_has(&trial->notes.notes, records->notes.name[i]))
			names_add_copy(&trial->notes.notes, records->notes.name[i]);
}

/* Returns 0 if the last run has ended well, or else an exit status after saying how it ended. */
static int check_run(const struct runner *runner, const char *what, const char *command)
{
	char *shown __free(text) = NULL;

	if (runner->interrupt) {
		warnx("interrupted: the test needs all of its rounds");
		return EXIT_SIGNAL + runner->interrupt;
	}
	if (!runner->status)
		return 0;
	shown = printable(command);
	if (WIFSIGNALED(runner->status))
		warnx("%s was killed (%s): %s", what, strsignal(WTERMSIG(runner->status)), shown);
	else
		warnx("%s failed with status %d: %s", what, WEXITSTATUS(runner->status), shown);
	runner_show_output(runner, stderr);
	return EXIT_FAILURE;
}

static int run_counted(struct runner *runner, char **argv, struct session *session,
		       struct problem *problem)
{
	if (runner_fork(runner, argv, problem))
		return -1;
	if (session_open(session, runner->pid, true, problem)) {
		runner_cancel(runner);
		return -1;
	}
	session_start(session);
	if (runner_release(runner, argv, problem))
		return -1;
	runner_wait(runner);
	session_read(session, true, runner->user_ns);
	session->results.user_ns = (struct value){ runner->user_ns, 1 };
	session->results.system_ns = (struct value){ runner->system_ns, 1 };
	return 0;
}

static int run_plain(struct runner *runner, char **argv, struct problem *problem)
{
	if (runner_start(runner, argv, problem))
		return -1;
	runner_wait(runner);
	return 0;
}

/* The times of a round are the means of its passes. A run that was killed leaves it without any. */
static void take_run(struct trial *trial, struct session *session, int side, unsigned int round)
{
	const struct runner *runner = &trial->runner;
	long double passes = WIFSIGNALED(runner->status) ? NAN : MAX(trial->contest->passes.nr, 1);

	trial->failed[side] += !!runner->status;
	trial->track[ELAPSED].value[side][round] += runner->elapsed_ns / passes;
	trial->track[CPU_TIME].value[side][round] += runner->cpu_ns / passes;
	if (session && !WIFSIGNALED(runner->status))
		take_records(trial, session_records(session, SPAN_TOTAL), side, round);
}

static int run_once(struct trial *trial, struct session *session, int side, unsigned int round)
{
	const struct contest *contest = trial->contest;
	struct runner *runner = &trial->runner;
	char **argv = trial->command[side].we_wordv;
	struct problem problem;
	int status = 0;

	if (contest->prepare[side])
		status = run_plain(runner, trial->prepare[side].we_wordv, &problem) ? complain(&problem) :
			 check_run(runner, "--prepare", contest->prepare[side]);
	if (status)
		return status;
	if (session ? run_counted(runner, argv, session, &problem) : run_plain(runner, argv, &problem))
		return complain(&problem);
	if (!contest->ignore_failure || runner->interrupt)
		status = check_run(runner, side_names[side], contest->command[side]);
	if (!status && round != WARMING_UP)
		take_run(trial, session, side, round);
	if (session)
		counters_close(&session->counters);
	return status;
}

static int run_both(struct trial *trial, size_t pass, bool first, unsigned int round)
{
	const struct passes *passes = &trial->contest->passes;
	struct session *session = passes->nr ? &passes->pass[pass]->session : NULL;

	return run_once(trial, session, first, round) ?: run_once(trial, session, !first, round);
}

/* The number of rounds rests on nothing that the test will see. */
static int warm_up(struct trial *trial)
{
	const struct contest *contest = trial->contest;
	double seconds = INFINITY, rounds;
	int status = 0;

	for (unsigned int i = 0; i < contest->warmup && !status; i++) {
		uint64_t start = now_ns();

		status = run_both(trial, 0, i % 2, WARMING_UP);
		seconds = (double)(now_ns() - start) / NSEC_PER_SEC * MAX(contest->passes.nr, 1);
	}
	rounds = fmax(FEWEST_ROUNDS, fmin(USUAL_SECONDS / seconds, MOST_ROUNDS));
	trial->comparison->rounds = contest->rounds ?: (unsigned int)rounds & ~1U;
	return status;
}

static int measure(struct trial *trial)
{
	static const struct record times[NR_TIMES] = {
		{ .socket = NO_SOCKET, .event = "duration_time", .unit = "ns", .kind = KIND_COUNT },
		{ .socket = NO_SOCKET, .event = "task-clock", .unit = "ns", .kind = KIND_COUNT },
	};
	unsigned int rounds = trial->comparison->rounds;
	size_t passes = MAX(trial->contest->passes.nr, 1);
	bool *first = draw_order(rounds * passes, trial->contest->seed);
	bool progress = isatty(STDERR_FILENO);
	int status = 0;

	for (int i = 0; i < NR_TIMES; i++)
		track_for(trial, &times[i]);
	for (size_t i = 0; i < rounds * passes && !status; i++) {
		if (progress)
			fprintf(stderr, "Round %zu of %u\r", i / passes + 1, rounds);
		status = run_both(trial, i % passes, first[i], i / passes);
	}
	if (progress && !status)
		fprintf(stderr, "%*s\r", (int)sizeof("Round 100000 of 100000"), "");
	free(first);
	return status;
}

/* Leaves out the rounds in which either command has no value. */
static int log_track(struct comparison *comparison, struct track *track, struct problem *problem)
{
	struct record record = track->record;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < comparison->rounds; i++) {
		if (isnan(track->value[BEFORE][i]) || isnan(track->value[AFTER][i]))
			continue;
		track->value[BEFORE][kept] = track->value[BEFORE][i];
		track->value[AFTER][kept++] = track->value[AFTER][i];
	}
	record.time = 0;
	record.is_total = true;
	record.runs = kept;
	record.failed = 0;
	for (int side = 0; side < NR_SIDES; side++) {
		enum quality quality = kept < comparison->rounds ? QUALITY_PARTIAL : track->quality[side];

		record.value = value_with(0, kept ? quality : QUALITY_MISSING);
		record.values = kept ? track->value[side] : NULL;
		if (log_add(&comparison->logs[side], &record, problem))
			return -1;
	}
	return 0;
}

static void add_notes(struct trial *trial)
{
	struct names *notes = &trial->comparison->notes;
	size_t passes = trial->contest->passes.nr, size;
	char *text __free(text) = NULL;
	FILE *out = must(open_memstream(&text, &size));

	if (passes > 1)
		fprintf(out, "The events do not fit the counters at once, so each round has %zu passes.\n",
			passes);
	if (!passes && !trial->contest->passes.events.nr)
		fputs("There are no hardware counters to use here, so these are times alone.\n", out);
	for (int side = 0; side < NR_SIDES; side++)
		if (trial->failed[side])
			fprintf(out, "%s failed in %u of %zu runs.\n", side_names[side], trial->failed[side],
				trial->comparison->rounds * MAX(passes, 1));
	for (size_t i = 0; i < trial->nr_tracks; i++) {
		struct record *record = append(trial->notes.record, trial->notes.nr);

		*record = trial->track[i].record;
		record->value.counted = 0;
	}
	write_notes(out, &trial->notes);
	fclose(out);
	*notes = split(text, "\n");
}

static int fill_logs(struct trial *trial)
{
	struct comparison *comparison = trial->comparison;
	struct problem problem;

	for (int side = 0; side < NR_SIDES; side++) {
		comparison->logs[side].name = must(strdup(side_names[side]));
		comparison->logs[side].fact[FACT_COMMAND] = printable(trial->contest->command[side]);
	}
	for (size_t i = 0; i < trial->nr_tracks; i++)
		if (log_track(comparison, &trial->track[i], &problem))
			return complain(&problem);
	comparison->seed = trial->contest->seed;
	add_notes(trial);
	return 0;
}

static int split_commands(struct trial *trial, struct problem *problem)
{
	const struct contest *contest = trial->contest;

	for (int side = 0; side < NR_SIDES; side++)
		if (split_command(&trial->command[side], contest->command[side], problem) ||
		    (contest->prepare[side] &&
		     split_command(&trial->prepare[side], contest->prepare[side], problem)))
			return -1;
	return 0;
}

static void free_trial(struct trial *trial)
{
	for (int side = 0; side < NR_SIDES; side++) {
		wordfree(&trial->command[side]);
		wordfree(&trial->prepare[side]);
		for (size_t i = 0; i < trial->nr_tracks; i++)
			free(trial->track[i].value[side]);
	}
	free(trial->track);
	free_map(&trial->by_key);
	free_records(&trial->notes);
	free_names(&trial->reasons);
}

int run_rounds(struct contest *contest, struct comparison *comparison)
{
	struct trial trial __free(trial) = { contest, comparison };
	struct problem problem;
	int status;

	if (split_commands(&trial, &problem))
		usage_error("%s", problem.text);
	status = passes_prepare(&contest->passes, &problem);
	print_warnings(&contest->passes.warnings);
	if (status == -EEXIST)
		usage_error("%s", problem.text);
	if (status)
		return complain(&problem);
	status = runner_init(&trial.runner, &problem) ? complain(&problem) :
		 warm_up(&trial) ?: measure(&trial) ?: fill_logs(&trial);
	free_runner(&trial.runner);
	return status;
}
