// SPDX-License-Identifier: GPL-2.0
/*
 * Every uncore event that libpfm4 knows is in sysfs, under the matching name and
 * with the same encoding, apart from the differences that docs/events.md lists.
 *
 * machines: nehalem westmere
 * libs: -lpfm
 * build-packages: libpfm4-dev
 */
#include <ctype.h>
#include <perfmon/pfmlib.h>

#include "test.h"

/* libpfm4 always sets the enable and interrupt bits. */
#define CONTROL_BITS	(BIT_ULL(22) | BIT_ULL(20))

/* Applied in order. Intel's manual has the second spelling. */
static const char *const respellings[][2] = {
	{ "llc", "l3" },
	{ "imc_", "qmc_" },
	{ "qmc_retry", "imc_retry" },
	{ "gc_occupancy", "gq_occupancy" },
	{ "isoc_occupancy_any", "issoc_reads_any" },
	{ "isoc_occupancy", "issoc_occupancy" },
};

/* Where libpfm4 has no umask, but Intel's manual and other tools have. */
static const u8 missing_umasks[256] = {
	[0x26] = 0x01, [0x67] = 0x01, [0x82] = 0x01, [0x85] = 0x02, [0x86] = 0x01,
};

static char *our_name(const char *event)
{
	char *name = text("%s", event + strlen("UNC_")), *found;

	for (char *c = name; *c; c++)
		*c = *c == ':' ? '_' : tolower(*c);
	for (int i = 0; i < ARRAY_SIZE(respellings); i++) {
		found = strstr(name, respellings[i][0]);
		if (found)
			name = text("%.*s%s%s", (int)(found - name), name, respellings[i][1],
				    found + strlen(respellings[i][0]));
	}
	return name;
}

static void compare(const char *pmu, const char *event)
{
	pfm_pmu_encode_arg_t theirs = { .size = sizeof(theirs) };
	u64 occ_reset = event_attr("nhm_uncore/occ_reset=1/").config, config;

	context("%s", event);
	CHECK_EQ(pfm_get_os_event_encoding(text("%s::%s", pmu, event), PFM_PLM0 | PFM_PLM3,
					   PFM_OS_NONE, &theirs), PFM_SUCCESS);
	config = theirs.codes[0] & ~CONTROL_BITS;
	if (config < ARRAY_SIZE(missing_umasks))
		config |= missing_umasks[config] << 8;
	/* libpfm4 leaves the occupancy reset to its user. */
	CHECK_EQ(event_attr("nhm_uncore/%s/", our_name(event)).config & ~occ_reset, config);
}

/* Returns how many encodings it compared. */
static int compare_umasks(const char *pmu, int index)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	int umasks = 0;

	CHECK_EQ(pfm_get_event_info(index, PFM_OS_NONE, &event), PFM_SUCCESS);
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t attr = { .size = sizeof(attr) };

		CHECK_EQ(pfm_get_event_attr_info(index, i, PFM_OS_NONE, &attr), PFM_SUCCESS);
		if (attr.type == PFM_ATTR_UMASK) {
			compare(pmu, text("%s:%s", event.name, attr.name));
			umasks++;
		}
	}
	if (!umasks)
		compare(pmu, event.name);
	return umasks ?: 1;
}

TEST(names_and_encodings_agree)
{
	pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
	int compared = 0;

	CHECK_EQ(pfm_initialize(), PFM_SUCCESS);
	CHECK_EQ(pfm_get_pmu_info(PFM_PMU_INTEL_NHM_UNC, &pmu), PFM_SUCCESS);
	if (!pmu.is_present)
		CHECK_EQ(pfm_get_pmu_info(PFM_PMU_INTEL_WSM_UNC, &pmu), PFM_SUCCESS);
	CHECK(pmu.is_present);

	for (int i = pmu.first_event; i != -1; i = pfm_get_event_next(i))
		compared += compare_umasks(pmu.name, i);
	printf("%s: %d encodings\n", pmu.name, compared);
	CHECK(compared > 150);
}
