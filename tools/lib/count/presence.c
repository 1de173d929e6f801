// SPDX-License-Identifier: GPL-2.0
/*
 * The times of a socket's event do not show when its CPUs went, as it then looks multiplexed. A
 * dummy event on each CPU does, as its time stops for good. It is read only once its CPU has gone,
 * and an isolated CPU has none.
 */
#include "lib/count/presence.h"
#include "lib/events/open.h"

struct dummy {
	bool seen;
	int fd, socket;
	uint64_t start_ns;
};

static void stop(struct dummy *dummy)
{
	if (dummy->seen)
		close_fd(dummy->fd);
}

void presence_watch(struct presence *presence, struct target *target, const struct ids *cpus)
{
	struct machine *machine = target->machine;
	struct ids isolated __free(ids) = isolated_cpus(machine);

	for (size_t i = 0; i < cpus->nr; i++) {
		int cpu = cpus->id[i], socket = target_socket(target, cpu);
		int fd = ids_has(&isolated, cpu) ? -1 : perf_open_dummy(machine, -1, cpu);

		if (fd == -ENODEV || socket < 0)
			continue;
		while (presence->nr <= (size_t)cpu && append(presence->dummy, presence->nr))
			;
		if (presence->nr <= (size_t)cpu) {
			stop(&(struct dummy){ true, fd });
			return;
		}
		stop(&presence->dummy[cpu]);
		presence->dummy[cpu] = (struct dummy){ true, fd, socket, machine_now(machine) };
	}
}

bool presence_socket_left(const struct presence *presence, const struct assumptions *assumptions,
			  const struct machine_changes *changes, int socket, uint64_t *left_ns)
{
	const struct dummy *dummy = presence->dummy;

	for (size_t cpu = 0; cpu < presence->nr; cpu++)
		if (dummy[cpu].seen && dummy[cpu].socket == socket &&
		    ids_has(&assumptions->online, cpu) && !ids_has(&changes->cpus, cpu))
			return false;
	*left_ns = 0;
	for (; dummy < presence->dummy + presence->nr; dummy++)
		if (dummy->seen && dummy->socket == socket && dummy->fd >= 0)
			*left_ns = MAX(*left_ns, dummy->start_ns +
						 perf_time_enabled(assumptions->machine, dummy->fd));
	return true;
}

void free_presence(struct presence *presence)
{
	while (presence->nr)
		stop(&presence->dummy[--presence->nr]);
	free(presence->dummy);
}
