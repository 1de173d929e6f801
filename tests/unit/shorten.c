// SPDX-License-Identifier: GPL-2.0
/* Paths and names in less room. */
#include "lib/names/shorten.h"
#include "check.h"

#define POD	"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" \
		"0f3a9c1e_7b42_4d6e_9a15_c8e2b7d40163.slice"
#define PATH	POD "/cri-containerd-9e107d9d372bb6826bd81d3542a419d6e4d909c290d0fb1ca068ffaddf22cbd0.scope"
#define NAME	"kube-system/coredns-5d78c9869d-x2x9k/coredns"

static const struct {
	const char *text;
	size_t width;
	const char *shown;
} cases[] = {
	{ PATH, 300, PATH },
	{ PATH, 70, "/kubepods.slice/kubepods-burstable.slice/pod0f3a9c1e/9e107d9d372b" },
	{ PATH, 40, ".../pod0f3a9c1e/9e107d9d372b" },
	{ PATH, 15, "9e107d9d372b" },
	{ POD, 20, ".../pod0f3a9c1e" },
	{ NAME, 40, "kube-system/coredns-...69d-x2x9k/coredns" },
	{ NAME, 32, ".../coredns-...69d-x2x9k/coredns" },
	{ "/system.slice/systemd-networkd.service", 22, ".../systemd-networkd" },
	{ "/caf\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9\xc3\xa9", 12, "caf...\xc3\xa9\xc3\xa9" },
	{ "////////", 5, "...//" },
};

TEST(what_identifies_a_path_stays)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *shown __free(text) = shorten(cases[i].text, cases[i].width);

		CHECK_STR(shown, cases[i].shown);
	}
}

TEST(any_width_is_kept_to)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (size_t width = 0; width < 200; width++) {
			char *shown __free(text) = shorten(cases[i].text, width);

			context("%s in %zu: %s", cases[i].text, width, shown);
			CHECK(strlen(shown) <= width && utf8_length(shown) == strlen(shown));
		}
	}
}

TEST(no_two_rows_look_alike)
{
	struct names texts __free(names) = split("team-a/" NAME ",team-b/" NAME, ",");

	names_add_copy(&texts, "shop/checkout-service-blue-canary-5d78c9869d/app");
	names_add_copy(&texts, "shop/checkout-service-gray-canary-5d78c9869d/app");
	for (size_t width = 15; width < 60; width++) {
		struct names shown __free(names) = shorten_all(&texts, width);

		for (size_t i = 0; i < shown.nr; i++) {
			context("%s in %zu", shown.name[i], width);
			CHECK(strlen(shown.name[i]) <= width);
			CHECK_EQ(find_text(shown.name[i], (const char * const *)shown.name, shown.nr), i);
		}
	}
}
