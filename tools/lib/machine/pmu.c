// SPDX-License-Identifier: GPL-2.0
/* The PMUs that sysfs describes. Each is read once, when it is first needed. */
#include <ctype.h>
#include <fnmatch.h>

#include <nhm_uncore/metric_rules.h>

#include "lib/machine/pmu.h"

#define YITIAN_PMUS	"ali_drw_"

struct pmu_term {
	char *name;
	int word;		/* the index of its config word, or -1 if there is no such term */
	uint64_t bits;
};

static void find_pmus(struct machine *machine)
{
	char *own __free(text) = format("%s" PMU_ROOT, machine->root);
	const char *root = machine->pmu_copy ?: own ?: "";
	struct names entries __free(names) = read_folder("%s", root);
	struct pmu **tail = &machine->pmus;
	size_t nr_core_pmus = 0;

	for (size_t i = 0; i < entries.nr; i++) {
		long type = read_number(-1, "%s/%s/type", root, entries.name[i]);
		struct pmu *pmu;

		if (type < 0)
			continue;
		if (new_array(pmu, 1))
			pmu->path = format("%s/%s", root, entries.name[i]);
		if (!pmu || !pmu->path) {
			free(pmu);
			break;
		}
		pmu->name = strrchr(pmu->path, '/') + 1;
		pmu->machine = machine;
		pmu->type = type;
		pmu->per_socket = file_exists("%s/cpumask", pmu->path);
		pmu->fragile = starts_with(pmu->name, YITIAN_PMUS);
		if (!pmu->per_socket) {
			char *cpus __free(text) = read_text("%s/cpus", pmu->path);

			/* A type of core that is offline, or was left out of this part, has none. */
			pmu->has_cpus = cpus && *cpus;
			nr_core_pmus += !!cpus;
		}
		*tail = pmu;
		tail = &pmu->next;
	}
	for (struct pmu *pmu = machine->pmus; pmu; pmu = pmu->next)
		pmu->is_core_type = pmu->has_cpus && nr_core_pmus > 1;
}

struct pmu *pmu_first(struct machine *machine)
{
	if (!machine->pmus)
		find_pmus(machine);
	return machine->pmus;
}

void free_machine(struct machine *machine)
{
	if (machine->perf_events)
		machine->forget_perf_events(machine->perf_events);
	machine->perf_events = NULL;
	while (machine->pmus) {
		struct pmu *pmu = machine->pmus;

		machine->pmus = pmu->next;
		while (pmu->nr_terms)
			free(pmu->term[--pmu->nr_terms].name);
		free(pmu->term);
		free_map(&pmu->by_encoding);
		free_names(&pmu->found);
		free_names(&pmu->aliases);
		free(pmu->path);
		free(pmu);
	}
}

struct pmu *pmu_find(struct machine *machine, const char *name)
{
	for_each_pmu(machine, pmu)
		if (same_name(pmu->name, name))
			return pmu;
	return NULL;
}

struct pmu *pmu_of_type(struct machine *machine, uint32_t type)
{
	for_each_pmu(machine, pmu)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

bool pmu_is_derived(const struct pmu *pmu)
{
	return pmu && (!strcmp(pmu->name, DERIVED_PMU) || !strcmp(pmu->name, SOCKET_PMU));
}

bool pmu_is_ours(const struct pmu *pmu)
{
	return pmu_is_derived(pmu) || (pmu && !strcmp(pmu->name, UNCORE_PMU));
}

const struct pmu *pmu_fragile(struct machine *machine, uint32_t type)
{
	const struct pmu *own = pmu_of_type(machine, type);

	if (!own || !(own->fragile || (own->per_socket && pmu_is_derived(own))))
		return NULL;
	for_each_pmu(machine, pmu)
		if (pmu->fragile)
			return pmu;
	return NULL;
}

bool pmu_is_core_type(const struct pmu *pmu)
{
	return pmu && pmu->is_core_type;
}

struct pmu *next_core_type(struct machine *machine, const struct pmu *previous)
{
	struct pmu *pmu = previous ? previous->next : pmu_first(machine);

	while (pmu && !pmu_is_core_type(pmu))
		pmu = pmu->next;
	return pmu;
}

bool pmus_are_alike(const struct pmu *a, const struct pmu *b)
{
	size_t length = a ? pmu_family_length(a->name) : 0;

	if (!a || !b)
		return a == b;
	return (pmu_is_core_type(a) && pmu_is_core_type(b)) ||
	       (length == pmu_family_length(b->name) && !strncmp(a->name, b->name, length));
}

/* A PMU's number may be a hexadecimal address. */
size_t pmu_family_length(const char *name)
{
	const char *last = strrchr(name, '_');

	if (!last || !isdigit(last[1]) || !derived_made_of(last + 1, DERIVED_DIGITS "abcdef"))
		return strlen(name);
	return last - name;
}

bool pmu_matches(const struct pmu *pmu, const char *pattern)
{
	char *wanted __free(text) = fold_name(pattern);
	char *name __free(text) = fold_name(pmu->name);

	if (!wanted || !name)
		return false;
	if (!fnmatch(wanted, name, 0))
		return true;
	/* As in perf, uncore_imc and imc both mean each uncore_imc_N. */
	name[pmu_family_length(name)] = '\0';
	return !strcmp(wanted, name) ||
	       (starts_with(name, "uncore_") && !strcmp(wanted, name + 7) &&
		!pmu_find(pmu->machine, wanted));
}

struct ids pmu_cpus(struct machine *machine, const struct pmu *pmu)
{
	char *list __free(text) = NULL;

	if (pmu)
		list = read_text("%s/%s", pmu->path, pmu->per_socket ? "cpumask" : "cpus");
	return list ? parse_cpus(list) : online_cpus(machine);
}

struct ids pmu_sockets(struct machine *machine, const struct pmu *pmu)
{
	struct ids cpus __free(ids) = pmu_cpus(machine, pmu);
	struct ids sockets = {};

	for (size_t i = 0; i < cpus.nr; i++)
		ids_add(&sockets, cpu_socket(machine, cpus.id[i]));
	return sockets;
}

static bool is_alias(const char *file)
{
	static const char * const notes[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };

	return find_text(strrchr(file, '.') ?: "", notes, ARRAY_SIZE(notes)) < 0;
}

const struct names *pmu_aliases(struct pmu *pmu)
{
	struct names files __free(names) = {};

	if (!pmu->scanned)
		files = read_folder("%s/events", pmu->path);
	pmu->scanned = true;

	for (size_t i = 0; i < files.nr; i++)
		if (is_alias(files.name[i]))
			names_add_copy(&pmu->aliases, files.name[i]);
	return &pmu->aliases;
}

static const char *find_event_file(struct pmu *pmu, const char *file)
{
	for (size_t i = 0; i < pmu->found.nr; i++)
		if (!strcmp(pmu->found.name[i], file))
			return pmu->found.name[i];
	if (!*file || strchr(file, '/') || !file_exists("%s/events/%s", pmu->path, file))
		return NULL;
	names_add_copy(&pmu->found, file);
	return pmu->found.nr ? pmu->found.name[pmu->found.nr - 1] : NULL;
}

/* The module's names are folded already, which spares a scan of several hundred files. */
static const char *our_alias(struct pmu *pmu, const char *name)
{
	char *folded __free(text) = fold_name(name);
	const char *alias = folded ? find_event_file(pmu, folded) : NULL;

	/* Intel's manuals put UNC_ before each uncore event. */
	if (folded && !alias && !pmu_is_derived(pmu) && starts_with(folded, "unc_"))
		return find_event_file(pmu, folded + 4);
	return alias;
}

const char *pmu_alias(struct pmu *pmu, const char *name)
{
	const struct names *aliases;

	if (!pmu)
		return NULL;
	if (pmu_is_ours(pmu))
		return our_alias(pmu, name);
	aliases = pmu_aliases(pmu);
	for (size_t i = 0; i < aliases->nr; i++)
		if (same_name(aliases->name[i], name))
			return aliases->name[i];
	return NULL;
}

static void read_term(const struct pmu *pmu, struct pmu_term *term)
{
	static const char * const words[NR_CONFIGS] = { "config", "config1", "config2" };
	char *layout __free(text) = read_text("%s/format/%s", pmu->path, term->name);
	struct ids bits __free(ids) = {};
	char *ranges = layout;

	term->word = find_text(layout ? strsep(&ranges, ":") : term->name, words, NR_CONFIGS);
	/* A layout such as config:0-7,32-35 lists its bits as a CPU list does. */
	bits = parse_cpus(layout ? ranges : "0-63");
	if (!bits.nr || bits.id[0] < 0 || bits.id[bits.nr - 1] >= 64)
		term->word = -1;
	for (size_t i = 0; term->word >= 0 && i < bits.nr; i++)
		term->bits |= 1ULL << bits.id[i];
}

static const struct pmu_term *find_term(struct pmu *pmu, const char *name)
{
	static const struct pmu_term unknown = { .word = -1 };
	struct pmu_term term = {};

	for (size_t i = 0; i < pmu->nr_terms; i++)
		if (same_name(pmu->term[i].name, name))
			return &pmu->term[i];
	term.name = fold_name(name);
	if (term.name)
		read_term(pmu, &term);
	if (term.name && push(pmu->term, pmu->nr_terms, term))
		return &pmu->term[pmu->nr_terms - 1];
	free(term.name);
	return &unknown;
}

int pmu_set_term(struct pmu *pmu, const char *name, uint64_t value, uint64_t *config)
{
	const struct pmu_term *term = find_term(pmu, name);

	if (term->word < 0)
		return -ENOENT;
	config[term->word] &= ~term->bits;
	for (uint64_t bits = term->bits; bits; bits &= bits - 1, value >>= 1)
		config[term->word] |= (value & 1) << __builtin_ctzll(bits);
	return value ? -ERANGE : 0;
}

uint64_t pmu_get_term(struct pmu *pmu, const char *name, const uint64_t *config)
{
	const struct pmu_term *term = find_term(pmu, name);
	uint64_t value = 0, bits = term->bits;

	for (int i = 0; bits; bits &= bits - 1, i++)
		value |= (config[term->word] >> __builtin_ctzll(bits) & 1) << i;
	return value;
}
