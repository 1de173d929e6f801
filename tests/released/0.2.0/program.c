// SPDX-License-Identifier: GPL-2.0
/* Calls each function of libnhm-uncore 0.2.0. The argument is the metric file beside this one. */
#include <sys/mman.h>
#include <unistd.h>

#include "nhm-uncore.h"

static void touch(struct nhm_region *region, int pages)
{
	long size = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int began = nhm_begin(region), ended;

	for (int i = 0; i < pages; i++)
		memory[i * size] = 1;
	ended = nhm_end(region);
	printf("begin %d, end %d\n", began, ended);
}

int main(int argc, char **argv)
{
	struct nhm_session *session = nhm_open("no_such_event", NULL, NULL);
	const struct nhm_value *value;
	struct nhm_region *region;
	struct nhm_values *values;

	printf("opened %d, error %d, message %d\n", !!session, nhm_error_code(),
	       !!*nhm_error_message());
	session = nhm_open("faults:u", "whole,part,nothing", argv[1]);
	if (!session)
		return puts(nhm_error_message());
	printf("attach %d, warnings %d\n", nhm_attach(session), !!nhm_warnings(session));

	touch(nhm_region_get(session, "first use"), 1);
	region = nhm_region_get(session, "pages");
	touch(region, 30);
	touch(region, 12);
	printf("end without begin %d\n", nhm_end(region));

	values = nhm_read(region);
	printf("write %d\n", nhm_write(session, stdout, "csv"));
	printf("bad format %d\n", nhm_write(session, stdout, "no such format"));
	nhm_close(session);
	printf("passes %llu\n", nhm_values_passes(values));
	for (size_t i = 0; (value = nhm_values_at(values, i)); i++)
		printf("%s '%s' %g, quality %d, socket %d\n", value->name, value->unit,
		       value->quality ? value->value * value->counted : 0, value->quality, value->socket);
	nhm_values_free(values);
	return 0;
}
