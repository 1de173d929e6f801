// SPDX-License-Identifier: GPL-2.0
/* The lines above top's table. */
#include <inttypes.h>

#include "cli/top/ceiling.h"
#include "lib/names/shorten.h"

/* The name in the first line gets this much, though the line is then cut off. */
#define MIN_NAME	16

static const char *direction_of(const struct record *record)
{
	static const char * const words[][2] = {
		{ ROLE_MEMORY_READ, "read" }, { ROLE_MEMORY_WRITE, "written" },
		{ ROLE_MEMORY, "read and written" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (record->kind == KIND_RATE && same_text(record->role, words[i][0]))
			return words[i][1];
	return NULL;
}

#define for_each_record(frame, each)					\
	for (const struct record *each = (frame)->sockets.record;	\
	     each < (frame)->sockets.record + (frame)->sockets.nr; each++)

static const struct record *fullest_socket(const struct frame *frame)
{
	const struct record *fullest = NULL;

	for_each_record(frame, share)
		if (same_text(share->role, ROLE_PEAK_SHARE) &&
		    (!fullest || is_missing(fullest->value) ||
		     (!is_missing(share->value) && share->value.amount > fullest->value.amount)))
			fullest = share;
	return fullest;
}

/* In MB/s. Each is NaN if a part of it is missing. */
struct traffic {
	double all, reads;	/* of one socket */
	double other_reads;	/* of all the others */
};

/* Where a controller does not tell reads from writes, any of its traffic may be reads. */
static struct traffic traffic_of(const struct frame *frame, int socket)
{
	struct traffic traffic = {};

	for_each_record(frame, rate) {
		double amount = is_missing(rate->value) ? NAN : rate->value.amount;

		if (!direction_of(rate))
			continue;
		if (rate->socket == socket)
			traffic.all += amount;
		if (!same_text(rate->role, ROLE_MEMORY_WRITE))
			*(rate->socket == socket ? &traffic.reads : &traffic.other_reads) += amount;
	}
	return traffic;
}

/*
 * The cores tell a local read from a remote one at best, so a remote one has a known socket only
 * if there are two. Without that, a read is taken to be local. Whatever the cores tell, a row has
 * read from this socket what the other sockets did not supply.
 */
static double reads_from(const struct frame *frame, const struct frame_row *row, int socket,
			 struct traffic traffic)
{
	double all = 0, reads = 0;

	for (size_t i = 0; i < frame->socket_ids->nr; i++) {
		const struct socket_reads *on = &row->on_socket[i];

		all += on->local + on->remote;
		if (frame->socket_ids->id[i] == socket)
			reads += on->local;
		else if (frame->socket_ids->nr == 2)
			reads += on->remote;
	}
	return fmin(fmax(reads, all - traffic.other_reads), traffic.reads);
}

static char *culprit_name(const struct frame *frame, const struct frame_row *row, size_t room)
{
	char *process __free(text) = NULL, *container __free(text) = NULL;

	if (frame->kind->is_cgroup)
		return shorten(row->label, MAX(room, MIN_NAME));
	process = format("%s (pid %" PRIu64 ")", row->label, row->id);
	if (!row->container || room < strlen(process) + strlen(" in ") + MIN_NAME)
		return format("%s", process);
	container = shorten(row->container, room - strlen(process) - strlen(" in "));
	return format("%s in %s", process, container);
}

/* The share is an estimate: it is one kind of event over another. */
static char *culprit_text(const struct frame *frame, int socket, struct display *display, size_t room)
{
	struct traffic traffic = traffic_of(frame, socket);
	struct value share = { .counted = 1, .estimate = true };
	char *number __free(text) = NULL, *name __free(text) = NULL;
	const struct frame_row *most = NULL;

	for (size_t i = 0; i < frame->nr && traffic.all > 0; i++) {
		double part = 100 * reads_from(frame, &frame->row[i], socket, traffic) / traffic.all;

		if (part > share.amount) {
			share.amount = part;
			most = &frame->row[i];
		}
	}
	if (share.amount < 1)
		return format("%s", "");
	number = display_value(display, share, 1, 0, "%");
	name = culprit_name(frame, most, room - MIN(room, strlen(":  reads  of that") + strlen(number)));
	return format(": %s reads %s of that", name, number);
}

/* The advice has two ways, of which the first will do. */
static char *advice_line(const char *advice, size_t width)
{
	const char *comma = strlen(advice) > width ? strrchr(advice, ',') : NULL;

	return comma ? format("%.*s.", (int)(comma - advice), advice) : format("%s", advice);
}

char *ceiling_line(const struct frame *frame, struct display *display, size_t width)
{
	const struct record *share = fullest_socket(frame);
	char *number __free(text) = NULL, *start __free(text) = NULL, *end __free(text) = NULL;
	char *of_peak __free(text) = one_line(share && share->label ? share->label : "of the peak");

	if (frame->peak_advice)
		return advice_line(frame->peak_advice, width);
	if (!share)
		return NULL;
	if (is_missing(share->value))
		return format("The share %s is not known: %s", of_peak,
			      record_reason(share) ?: "the traffic was not counted");
	number = display_value(display, share->value, 1, 0, "%");
	start = format("Socket %d is at %s %s", share->socket, number, of_peak);
	end = culprit_text(frame, share->socket, display, width - MIN(width, strlen(start)));
	return format("%s%s", start, end);
}

static char *near_line(const struct frame *frame, struct display *display)
{
	char *list __free(text) = NULL;

	for_each_record(frame, share) {
		char *number __free(text) = NULL;

		if (!same_text(share->role, ROLE_PEAK_SHARE))
			continue;
		number = display_value(display, saturation_near(frame->saturation, share->socket), 1, 0, "%");
		list_append(&list, ", ", "%s on socket %d", number, share->socket);
	}
	return list ? format("Time so far at %d%% of the peak or more: %s", NEAR_PEAK, list) : NULL;
}

struct names socket_lines(const struct frame *frame, struct display *display)
{
	struct names lines = {};

	for_each_record(frame, row) {
		bool is_share = same_text(row->role, ROLE_PEAK_SHARE);
		char *number __free(text) = NULL;

		if (row == frame->sockets.record || row->socket != row[-1].socket)
			names_add(&lines, format("Socket %-2d", row->socket));
		if (!is_share && !direction_of(row))
			continue;
		number = display_value(display, row->value, 1, !is_share, is_share ? "%" : "");
		if (is_share)
			list_append(&lines.name[lines.nr - 1], " ", "%6s of the peak", number);
		else
			list_append(&lines.name[lines.nr - 1], " ", "%10s %s %s", number, row->unit,
				    direction_of(row));
	}
	names_add(&lines, near_line(frame, display));
	return lines;
}
