// SPDX-License-Identifier: GPL-2.0
/* The format wants each family's series together, under one HELP and one TYPE line. */
#include <fcntl.h>
#include <time.h>

#include "cli/module.h"
#include "exporter/page.h"
#include "lib/record/write.h"

#define UP	"nhm_uncore_collector_up"
#define INFO	"nhm_uncore_cgroup_info"

static bool is_shown(const struct cgroups *cgroups, const struct match *match)
{
	return match->kept && cgroups->source.up;
}

static void print_gauge(FILE *out, const char *name, const char *help, long long value)
{
	print_family(out, name, "gauge", help);
	fprintf(out, "%s %lld\n", name, value);
}

static void print_counts(FILE *out, const struct page *page)
{
	struct places places = {};

	sockets_list(page->sockets, &places);
	for_each_match(&page->cgroups->matches, match)
		if (is_shown(page->cgroups, match))
			*append(places.place, places.nr) = &match->place;
	print_series(out, &places);
	free(places.place);
}

static void print_name(FILE *out, const struct match *match)
{
	const char *labels[][2] = {
		{ ",namespace", match->name.namespace }, { ",pod", match->name.pod },
		{ ",container", match->name.container }, { ",systemd_unit", match->name.unit },
	};

	fprintf(out, INFO "{%s", match->place.target + 1);
	for (size_t i = 0; i < ARRAY_SIZE(labels); i++)
		if (labels[i][1])
			prometheus_label(out, labels[i][0], labels[i][1], "");
	fputs("} 1\n", out);
}

static void print_names(FILE *out, const struct cgroups *cgroups)
{
	if (cgroups->source.settings->cgroups)
		print_family(out, INFO, "gauge", "The pod, container or unit that a cgroup is.");
	for_each_match(&cgroups->matches, match)
		if (is_shown(cgroups, match) && cgroup_is_named(&match->name))
			print_name(out, match);
}

static void print_up(FILE *out, const struct page *page)
{
	print_family(out, UP, "gauge", "Whether this target is being counted.");
	fprintf(out, UP "{target=\"sockets\"} %d\n", page->sockets->source.up);
	if (page->cgroups->source.settings->cgroups)
		fprintf(out, UP "{target=\"cgroups\"} %d\n", page->cgroups->source.up);
	for_each_match(&page->cgroups->matches, match)
		if (is_shown(page->cgroups, match))
			fprintf(out, UP "{%s} 1\n", match->place.target + 1);
}

static int print_page(int fd, const void *data)
{
	const struct page *page = data;
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	char buffer[64 << 10];
	bool failed;
	FILE *out;

	if (copy < 0)
		return -1;
	out = must(fdopen(copy, "w"));
	setvbuf(out, buffer, _IOFBF, sizeof(buffer));
	fprintf(out, PAGE_STAMP "\n", now_ns() / NSEC_PER_SEC);
	print_counts(out, page);
	print_names(out, page->cgroups);
	print_up(out, page);
	print_gauge(out, "nhm_uncore_collector_cgroups_left_out",
		    "Cgroups that match, but are too many or have an unusable name.",
		    page->cgroups->matches.left_out);
	print_gauge(out, "nhm_uncore_collector_timestamp_seconds", "When this page was written.",
		    time(NULL));
	print_gauge(out, "nhm_uncore_module_loaded", "Whether the kernel module is loaded.",
		    module_loaded());
	failed = ferror(out);
	return fclose(out) || failed ? -1 : 0;
}

int page_write(const struct page *page, const char *path)
{
	return replace_file_by(path, print_page, page);
}
