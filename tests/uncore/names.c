// SPDX-License-Identifier: GPL-2.0
/*
 * Every name of each of the five models opens, and counts its own event.
 *
 * machines: nehalem lynnfield auburndale clarkdale westmere
 */
#include <cpuid.h>
#include <dirent.h>

#include "uncore.h"

static int model(void)
{
	unsigned int eax, unused;

	__cpuid(1, eax, unused, unused, unused);
	return (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);
}

static bool is_westmere(void)
{
	return model() == 0x25 || model() == 0x2c;
}

/* Model 0x25 has its memory controller on another die, and would count 0. */
static bool is_out_of_sight(const char *name)
{
	return model() == 0x25 &&
	       (!strncmp(name, "qmc_", 4) || !strncmp(name, "imc_", 4) || !strncmp(name, "dram_", 5));
}

static void check_name(const char *name)
{
	struct perf_event_attr attr = event_attr("nhm_uncore/%s/", name);
	struct emu_event event = { .event = attr.config, .umask = attr.config >> 8 };
	bool clock = event.event == 0xff;
	int fd;

	context("%s", name);
	CHECK_STR(file_read(UNCORE_DIR "/events/%s.per-pkg", name), "1");
	CHECK_STR(file_read(UNCORE_DIR "/events/%s.unit", name), clock ? "cycles" : "events");

	if (is_out_of_sight(name)) {
		CHECK_EQ(perf_open(&attr, -1, designated(0), -1, 0), -EOPNOTSUPP);
		return;
	}
	if (event.event == 0x35 && !attr.config1)
		attr.config1 = 2ULL << 61;
	event.opcode = attr.config1 >> 40;
	event.mesf = attr.config2;
	event.depth = attr.config >> 24;

	fd = event_open_attr(&attr, -1, designated(0), -1);
	if (clock)
		emu_ticks(0, 321);
	else
		emu_uncore_event(0, event, 321);
	CHECK_EQ(read_unscaled(fd), 321);
	close(fd);
}

TEST(every_name_counts)
{
	DIR *dir = opendir(UNCORE_DIR "/events");
	struct dirent *entry;
	int names = 0;

	emu_set(0, EMU_CLOCK_HZ, 0);
	while ((entry = readdir(dir))) {
		if (strchr(entry->d_name, '.'))
			continue;
		check_name(entry->d_name);
		names++;
	}
	CHECK_EQ(names, is_westmere() ? 237 : 222);
	check_idle();
}

TEST(encodings_and_models)
{
	static const struct { const char *name; u64 config, config1, config2; } rows[] = {
		{ "clockticks", 0xff }, { "unc_cpu_clk", 0xff },
		{ "qmc_normal_reads_any", 0x072c }, { "qmc_writes_full_any", 0x072f },
		{ "qhl_request_remote_writes", 0x0820 }, { "qhl_requests_remote_writes", 0x0820 },
		{ "qmc_occupancy_ch1", 0x2022a },
		{ "gq_snoop_goto_i_hit_e", 0x080c, 0, 0x20 },
		{ "addr_opcode_match_ioh_rspfwdi", 0x0135, 0x4000190000000000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct perf_event_attr attr = event_attr("nhm_uncore/%s/", rows[i].name);

		context("%s", rows[i].name);
		CHECK_EQ(attr.config, rows[i].config);
		CHECK_EQ(attr.config1, rows[i].config1);
		CHECK_EQ(attr.config2, rows[i].config2);
	}
	CHECK_EQ(file_exists(UNCORE_DIR "/events/imc_retry_any"), is_westmere());
	CHECK_EQ(file_exists(UNCORE_DIR "/events/qmc_normal_full_read_ch0"), !is_westmere());
}

TEST(terms)
{
	CHECK_EQ(shell("cd " UNCORE_DIR "/format && grep . * | tr '\\n' ' ' >/tmp/terms"), 0);
	CHECK_STR(file_read("/tmp/terms"),
		  "addr:config1:0-39 cmask:config:24-31 edge:config:18 event:config:0-7 inv:config:23 match:config1:61-63 mesf:config2:0-7 occ_reset:config:17 opcode:config1:40-47 umask:config:8-15 ");
}
