// SPDX-License-Identifier: GPL-2.0
/* The PMUs that sysfs describes. Each is read once, when it is first needed. */
#include "lib/pmu.h"

static const char *root = PMU_ROOT;
static struct pmu *pmus;

void pmu_set_root(const char *path)
{
	root = path;
}

static void find_pmus(void)
{
	struct names entries __free(names) = read_folder("%s", root);
	struct pmu **tail = &pmus;

	for (size_t i = 0; i < entries.nr; i++) {
		long type = read_number(-1, "%s/%s/type", root, entries.name[i]);
		struct pmu *pmu;

		if (type < 0)
			continue;
		pmu = must(calloc(1, sizeof(*pmu)));
		pmu->name = must(strdup(entries.name[i]));
		pmu->path = format("%s/%s", root, pmu->name);
		pmu->type = type;
		pmu->per_socket = file_exists("%s/cpumask", pmu->path);
		*tail = pmu;
		tail = &pmu->next;
	}
}

struct pmu *pmu_first(void)
{
	if (!pmus)
		find_pmus();
	return pmus;
}

struct pmu *pmu_find(const char *name)
{
	for_each_pmu(pmu)
		if (same_name(pmu->name, name))
			return pmu;
	return NULL;
}

struct pmu *pmu_of_type(uint32_t type)
{
	for_each_pmu(pmu)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

bool pmu_is_derived(const struct pmu *pmu)
{
	return pmu && (!strcmp(pmu->name, DERIVED_PMU) || !strcmp(pmu->name, SOCKET_PMU));
}

struct ids pmu_cpus(const struct pmu *pmu)
{
	char *list __free(text) = NULL;

	if (pmu)
		list = read_text("%s/%s", pmu->path, pmu->per_socket ? "cpumask" : "cpus");
	return list ? parse_cpus(list) : online_cpus();
}

static bool is_alias(const char *file)
{
	static const char * const notes[] = { ".scale", ".unit", ".per-pkg", ".snapshot" };
	const char *suffix = strrchr(file, '.');

	for (size_t i = 0; suffix && i < ARRAY_SIZE(notes); i++)
		if (!strcmp(suffix, notes[i]))
			return false;
	return true;
}

const struct names *pmu_aliases(struct pmu *pmu)
{
	struct names files __free(names) = {};

	if (!pmu->scanned)
		files = read_folder("%s/events", pmu->path);
	pmu->scanned = true;

	for (size_t i = 0; i < files.nr; i++)
		if (is_alias(files.name[i]))
			*append(pmu->aliases.name, pmu->aliases.nr) = must(strdup(files.name[i]));
	return &pmu->aliases;
}

const char *pmu_alias(struct pmu *pmu, const char *name)
{
	const struct names *aliases;

	if (!pmu)
		return NULL;
	aliases = pmu_aliases(pmu);
	for (size_t i = 0; i < aliases->nr; i++)
		if (same_name(aliases->name[i], name))
			return aliases->name[i];

	/* Intel's manuals put UNC_ before each uncore event. */
	if (!strcmp(pmu->name, UNCORE_PMU) && !strncasecmp(name, "unc_", 4))
		return pmu_alias(pmu, name + 4);
	return NULL;
}

static int config_index(const char *name)
{
	static const char * const fields[NR_CONFIGS] = { "config", "config1", "config2" };

	for (int i = 0; i < NR_CONFIGS; i++)
		if (!strcmp(name, fields[i]))
			return i;
	return -1;
}

/* Returns the index of the config word that holds @term, or -1, and its bits in that word. */
static int find_term(const struct pmu *pmu, const char *term, struct ids *bits)
{
	char *name __free(text) = fold_name(term);
	char *layout __free(text) = read_text("%s/format/%s", pmu->path, name);
	char *ranges = layout;
	int index = config_index(layout ? strsep(&ranges, ":") : name);

	/* A layout such as config:0-7,32-35 lists its bits as a CPU list does. */
	*bits = parse_cpus(layout ? ranges : "0-63");
	return bits->nr && bits->id[0] >= 0 && bits->id[bits->nr - 1] < 64 ? index : -1;
}

int pmu_set_term(const struct pmu *pmu, const char *term, uint64_t value, uint64_t *config)
{
	struct ids bits __free(ids) = {};
	int index = find_term(pmu, term, &bits);

	if (index < 0)
		return -ENOENT;
	for (size_t i = 0; i < bits.nr; i++, value >>= 1) {
		config[index] &= ~(1ULL << bits.id[i]);
		config[index] |= (value & 1) << bits.id[i];
	}
	return value ? -ERANGE : 0;
}

uint64_t pmu_get_term(const struct pmu *pmu, const char *term, const uint64_t *config)
{
	struct ids bits __free(ids) = {};
	int index = find_term(pmu, term, &bits);
	uint64_t value = 0;

	for (size_t i = 0; index >= 0 && i < bits.nr; i++)
		value |= (config[index] >> bits.id[i] & 1) << i;
	return value;
}
