// SPDX-License-Identifier: GPL-2.0
/* For how much of the time each socket's memory was near its peak. */
#include "lib/record/saturation.h"

#define WHY_GAPS	"the traffic was not counted throughout"

/* In seconds. */
struct times {
	double all, near;
	double known;		/* in intervals that have a share */
	double counted;		/* the part of that in which the traffic had its counters */
	bool estimate;
};

struct socket_times {
	int id;
	struct times last, total;
};

static bool is_share(const struct record *record)
{
	return same_text(record->role, ROLE_PEAK_SHARE) && record->socket != NO_SOCKET;
}

static struct socket_times *find_socket(const struct saturation *saturation, int id)
{
	for (size_t i = 0; i < saturation->nr; i++)
		if (saturation->socket[i].id == id)
			return &saturation->socket[i];
	return NULL;
}

static void add_interval(struct times *times, struct value share, double seconds)
{
	times->all += seconds;
	if (is_missing(share))
		return;
	times->known += seconds;
	times->counted += seconds * MIN(share.counted, 1);
	times->near += share.amount >= NEAR_PEAK ? seconds : 0;
	times->estimate |= share.estimate;
}

void saturation_add(struct saturation *saturation, const struct records *interval, double seconds)
{
	for (size_t i = 0; i < interval->nr; i++) {
		const struct record *record = &interval->record[i];
		struct socket_times *socket;

		if (!is_share(record))
			continue;
		socket = find_socket(saturation, record->socket) ?:
			 append(saturation->socket, saturation->nr);
		if (!socket)
			return;
		socket->id = record->socket;
		socket->last = (struct times){};
		add_interval(&socket->last, record->value, seconds);
		add_interval(&socket->total, record->value, seconds);
	}
}

static struct times times_of(const struct saturation *saturation, int id, bool total)
{
	const struct socket_times *socket = find_socket(saturation, id);

	return !socket ? (struct times){} : total ? socket->total : socket->last;
}

static struct value value_of(struct times times, double amount)
{
	return (struct value){ amount, times.known ? times.counted / times.all : 0, times.estimate,
			       times.known && times.counted >= times.all ? NULL : WHY_GAPS };
}

struct value saturation_near(const struct saturation *saturation, int socket)
{
	struct times times = times_of(saturation, socket, true);

	return value_of(times, 100 * times.near / times.known);
}

static struct record near_record(const struct record *share, struct times times)
{
	return (struct record){
		.time = share->time, .is_total = share->is_total, .socket = share->socket,
		.event = "mem_near_peak_share", .unit = "%", .kind = KIND_RATIO,
		.role = ROLE_NEAR_PEAK, .decimals = ANY_DECIMALS, .estimate = share->estimate,
		.value = value_of(times, 100 * times.near / times.known), .has_parts = true,
		.num = value_of(times, 100 * times.near), .den = value_of(times, times.known),
		.repeated = share->repeated, .runs = share->runs,
		.has_command = share->has_command, .failed = share->failed,
	};
}

static size_t copy_rows(const struct saturation *saturation, struct record **to,
			const struct record *from, size_t nr, bool total)
{
	size_t copied = 0;

	free(*to);
	*to = NULL;
	for (size_t i = 0; from && i < nr; i++) {
		push(*to, copied, from[i]);
		if (is_share(&from[i]))
			push(*to, copied,
			     near_record(&from[i], times_of(saturation, from[i].socket, total)));
	}
	return copied;
}

const struct records *saturation_records(struct saturation *saturation,
					 const struct records *records)
{
	struct records *own = &saturation->records;
	struct record *rows = own->record, *so_far = own->so_far;

	*own = *records;
	own->nr = copy_rows(saturation, &rows, records->record, records->nr, records->is_total);
	if (copy_rows(saturation, &so_far, records->so_far, records->nr, true) < own->nr && so_far)
		own->nr = 0;
	own->record = rows;
	own->so_far = so_far;
	return own;
}

/* The notes stay those of the records that were copied. */
void free_saturation(struct saturation *saturation)
{
	free(saturation->socket);
	free(saturation->records.record);
	free(saturation->records.so_far);
}
