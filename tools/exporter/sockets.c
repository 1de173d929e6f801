// SPDX-License-Identifier: GPL-2.0
/* The series of each socket, from a session like that of "stat -a". */
#include <float.h>

#include "exporter/sockets.h"
#include "lib/machine/peak.h"

/* These exist only where there is a peak, and the memory's traffic can be counted. */
static int select_with_peak(struct session *session, struct problem *problem)
{
	static const char * const names[] = { "mem_peak_share", "mem_peak_bandwidth", "mem_peak_measured" };
	struct selection *selection = &session->selection;
	int ret = source_select(session, problem);

	for (size_t i = 0; i < ARRAY_SIZE(names) && !ret; i++) {
		if (selection_find(selection, names[i]))
			continue;
		if (select_metric(selection, names[i], &(struct problem){}))
			break;
		selection_find(selection, names[i])->optional = true;
	}
	return ret;
}

static int open_sockets(struct source *source, struct problem *problem)
{
	struct session *session = &((struct sockets *)source)->session;

	*session = (struct session){
		{ .machine = &source->machine, .kind = TARGET_CPUS }, select_with_peak, source,
		.with_parts = true, .tended = true,
	};
	if (source->settings->peak)
		peak_give(&source->machine, source->settings->peak);
	if (session_prepare(session, problem) || session_open(session, 0, false, problem))
		return -1;
	print_selection_notes(&session->selection);
	if (peak_advice(&source->machine))
		warnx("note: %s", peak_advice(&source->machine));
	session_start(session);
	source->due_ns = session->due_ns;
	return 0;
}

static void close_sockets(struct source *source)
{
	struct session *session = &((struct sockets *)source)->session;

	free_session(session);
	*session = (struct session){};
}

static struct place *place_of(struct sockets *sockets, int socket)
{
	while (sockets->nr <= (size_t)(socket - NO_SOCKET)) {
		int next = sockets->nr + NO_SOCKET;

		append(sockets->place, sockets->nr)->socket =
			next == NO_SOCKET ? NULL : format(",socket=\"%d\"", next);
	}
	return &sockets->place[socket - NO_SOCKET];
}

/* Such a socket has no series, like one that was offline from the start. */
static void hide_offline_sockets(struct sockets *sockets)
{
	const struct ids *cpus = &sockets->session.counters.assumptions.online;
	struct ids online __free(ids) = {};

	for (size_t i = 0; i < cpus->nr; i++)
		ids_add(&online, target_socket(&sockets->session.target, cpus->id[i]));
	for (int socket = 0; socket - NO_SOCKET < (int)sockets->nr; socket++)
		if (!ids_has(&online, socket))
			place_hide(place_of(sockets, socket));
}

static int read_sockets(struct source *source, double share, struct problem *problem)
{
	struct sockets *sockets = (struct sockets *)source;
	struct session *session = &sockets->session;
	const struct records *records;
	double seconds;

	session_read(session, false, 0);
	records = session_records(session, SPAN_INTERVAL);
	seconds = (double)(session->last_ns - session->before_ns) / NSEC_PER_SEC;
	saturation_add(&sockets->saturation, records, seconds);
	records = saturation_records(&sockets->saturation, records);
	for (size_t i = 0; i < sockets->nr; i++)
		place_hide(&sockets->place[i]);
	for (size_t i = 0; i < records->nr; i++) {
		struct record record = records->record[i];

		record.value.counted *= MIN(share, sockets->share);
		place_add(place_of(sockets, record.socket), column_of(&sockets->columns, &record),
			  &record, session->turn_ns ? seconds : 0);
	}
	hide_offline_sockets(sockets);
	sockets->share = 1;
	source->due_ns = session->due_ns;
	return 0;
}

/*
 * An interval in which the session changes its formulas has no values. So one ends just before that
 * and one just after, and the page's interval counts as missed up to here.
 */
static int tend_sockets(struct source *source, struct problem *problem)
{
	struct sockets *sockets = (struct sockets *)source;
	struct session *session = &sockets->session;
	double missed_ms;

	if (session->wrong)
		read_sockets(source, 1, problem);
	if (session_tend(session, problem))
		return -1;
	if (session->renewed) {
		session_read(session, false, 0);
		missed_ms = (double)(now_ns() - MAX(source->read_ns, source->opened_ns)) / NSEC_PER_MSEC;
		sockets->share = MAX(1 - missed_ms / source->settings->interval_ms, DBL_MIN);
	}
	source->due_ns = session->due_ns;
	return 0;
}

static const struct source_kind sockets_kind = {
	"socket", "mem_read_bytes,mem_write_bytes,mem_bytes,ipc", TARGET_CPUS,
	open_sockets, close_sockets, read_sockets, tend_sockets,
};

void sockets_init(struct sockets *sockets, const struct settings *settings)
{
	*sockets = (struct sockets){ { &sockets_kind, settings, settings->of_sockets }, .share = 1 };
}

void sockets_list(const struct sockets *sockets, struct places *places)
{
	for (size_t i = 0; i < sockets->nr && sockets->source.up; i++)
		*append(places->place, places->nr) = &sockets->place[i];
}

void free_sockets(struct sockets *sockets)
{
	source_stop(&sockets->source);
	for (size_t i = 0; i < sockets->nr; i++)
		free_place(&sockets->place[i]);
	free(sockets->place);
	free_saturation(&sockets->saturation);
	free_columns(&sockets->columns);
}
