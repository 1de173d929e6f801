// SPDX-License-Identifier: GPL-2.0
/* Gets events' encodings out of a perf that cannot list them whole. */
#include <unistd.h>

#include "lib/events/perf_run.h"

/* The first release whose list has all 64 bits of a term. */
#define PERF_WITH_WHOLE_TERMS	"perf version 6.6"

bool old_perf_is_installed(struct machine *machine)
{
	char *version __free(text) = run_perf(machine, "--version");

	return version && strverscmp(version, PERF_WITH_WHOLE_TERMS) < 0;
}

/* The value of the widest term whose text starts with @start. */
static uint64_t widest(const char *terms, const char *start)
{
	struct names each __free(names) = split(terms, ",");
	uint64_t most = 0, value;

	for (size_t i = 0; i < each.nr; i++) {
		const char *sign = strchr(each.name[i], '=');

		if (sign && starts_with(each.name[i], start) && parse_u64(sign + 1, &value))
			most = MAX(most, value);
	}
	return most;
}

/* Some releases have also lost a term's name. Only an uncore's mask has more than 8 bits. */
bool old_perf_may_cut(const char *terms)
{
	return terms && (strstr(terms, "offcore_rsp=") || strstr(terms, "config1=") ||
			 strstr(terms, "(null)=") || widest(terms, "umask=") > UINT8_MAX);
}

bool old_perf_would_cut(const char *terms)
{
	return widest(terms, "") > UINT32_MAX;
}

/*
 * Before it had JSON, perf printed a name, and further indented its description and encoding.
 * An event without a description has only the line "NAME OR PMU/NAME/".
 */
struct names old_perf_events(struct machine *machine)
{
	char *all __free(text) = run_perf(machine, "list --details --deprecated pmu");
	const char *name = NULL;
	struct names pairs = {};

	for (char *text = all; text;) {
		char *line = strsep(&text, "\n");
		size_t indent = strspn(line, " ");
		const char *encoding = NULL;

		line = trim(line);
		if (indent == 2) {
			name = strsep(&line, " ");
			if (line && starts_with(line, "OR ")) {
				line += 3;
				encoding = strsep(&line, " ");
			}
		} else if (name && !strpbrk(line, " []") && strchr(line, '=')) {
			encoding = line;
		}
		if (encoding) {
			names_add(&pairs, format("%s", name));
			names_add(&pairs, format("%s", encoding));
		}
	}
	return pairs;
}

/*
 * perf prints an event's attributes before it tries to open it, so its failing does not matter.
 * It leaves out those that are 0, and prints any leader of its own choosing first.
 */
char *old_perf_terms(struct machine *machine, const char *event)
{
	static const char * const labels[] = { " config ", " config1 }", " config2 }" };
	char *arguments __free(text) = format("stat -vv -e %s -- true", event);
	int status;
	char *text __free(text) = arguments ? perf_capture(machine, arguments, STDERR_FILENO, &status) :
					      NULL;
	unsigned long long config[ARRAY_SIZE(labels)] = {};
	bool inside = false, whole = false;

	for (char *rest = text; rest;) {
		const char *line = strsep(&rest, "\n");

		if (!strcmp(line, "perf_event_attr:")) {
			memset(config, 0, sizeof(config));
			inside = true;
			whole = false;
		} else if (inside && *line == '-') {
			inside = false;
			whole = true;
		}
		for (size_t i = 0; inside && i < ARRAY_SIZE(labels); i++) {
			const char *label = strstr(line, labels[i]);

			if (label)
				config[i] = strtoull(label + strlen(labels[i]), NULL, 0);
		}
	}
	return whole ? format("config=%#llx,config1=%#llx,config2=%#llx", config[0], config[1],
			      config[2]) : NULL;
}
