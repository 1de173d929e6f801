// SPDX-License-Identifier: GPL-2.0
/*
 * Each built-in formula, on a CPU of its family.
 *
 * machines: nehalem clarkdale sandybridge skylake-smt zen4 zen5
 */
#include <cpuid.h>
#include <dirent.h>

#include "metrics.h"

#define SMT_CONTROL	"/sys/devices/system/cpu/smt/control"

struct amount {
	u64 encoding, count;
};

struct result {
	const char *name;
	u64 count;
};

static unsigned int signature(void)
{
	unsigned int eax, unused;

	__cpuid(1, eax, unused, unused, unused);
	return eax;
}

static int family(void)
{
	return (signature() >> 8 & 0xf) + (signature() >> 20 & 0xff);
}

static int model(void)
{
	return (signature() >> 4 & 0xf) | (signature() >> 12 & 0xf0);
}

/* Opens all @results on every CPU at once, and makes @amounts happen on CPU 0. */
static void check_core(const struct amount *amounts, const struct result *results)
{
	int fds[8][8];

	emu_cpu_set(EMU_ALL, EMU_CYCLES_HZ, 0);
	cpu_pin(0);
	for (int i = 0; results[i].name; i++)
		for (int cpu = 0; cpu < nr_cpus(); cpu++)
			fds[i][cpu] = cpu_is_online(cpu) ?
				event_open(text("derived/%s,signed/", results[i].name), cpu) : -1;
	for (; amounts->count; amounts++)
		emu_core(amounts->encoding, amounts->count, EMU_USER);

	for (int i = 0; results[i].name; i++) {
		u64 total = 0;

		context("%s", results[i].name);
		for (int cpu = 0; cpu < nr_cpus(); cpu++) {
			total += fds[i][cpu] < 0 ? 0 : event_read(fds[i][cpu]);
			close(fds[i][cpu]);
		}
		CHECK_EQ(total, results[i].count);
	}
}

static void check_nehalem(void)
{
	static const struct amount amounts[] = {
		{ 0x3c, 10000 }, { 0x10e, 17000 }, { 0x2c2, 15000 }, { 0x1a2, 3000 },
		{ 0x2a2, 11 }, { 0x8a2, 22 }, { 0x4a2, 33 }, { 0x10a2, 44 }, {}
	};

	check_core(amounts, (struct result[]){
		{ "td_slots", 40000 }, { "td_retiring", 15000 }, { "td_bad_spec", 2000 },
		{ "td_fe_bound", 11000 }, { "td_be_bound", 12000 }, {} });
	check_core(amounts, (struct result[]){
		{ "cpi_cycles", 40000 }, { "cpi_retiring", 15000 }, { "cpi_bad_spec", 2000 },
		{ "cpi_fe_bound", 11000 }, { "cpi_be_bound", 12000 }, {} });
	check_core(amounts, (struct result[]){
		{ "cpi_be_load", 11 }, { "cpi_be_store", 22 }, { "cpi_be_rs", 33 },
		{ "cpi_be_rob", 44 }, {} });
	CHECK_STR(file_read(DERIVED "/events/cpi_cycles.scale"), "0.25");
	CHECK_STR(file_read(DERIVED "/events/cpi_be_rob.scale"), "1");
}

/* Summed over both threads, the results are the same with SMT as without. */
static void check_topdown(u64 recovery)
{
	const struct amount amounts[] = {
		{ 0x3c, 10000 }, { 0x10e, 17000 }, { 0x2c2, 15000 }, { 0x19c, 9000 },
		{ recovery, 500 }, {}
	};

	check_core(amounts, (struct result[]){
		{ "td_slots", 40000 }, { "td_retiring", 15000 }, { "td_bad_spec", 4000 },
		{ "td_fe_bound", 9000 }, { "td_be_bound", 12000 }, {} });
}

static void check_zen(int width)
{
	static const struct amount amounts[] = {
		{ 0x76, 10000 }, { 0xc1, 15000 }, { 0x7aa, 17000 }, { 0x1000001a0, 9000 },
		{ 0x100001ea0, 30000 }, { 0x1000060a0, 4000 }, {}
	};

	check_core(amounts, (struct result[]){
		{ "td_slots", 10000 * width }, { "td_retiring", 15000 }, { "td_bad_spec", 2000 },
		{ "td_fe_bound", 9000 }, { "td_be_bound", 30000 },
		{ "td_smt_contention", 4000 }, {} });
}

/* A name follows the state of SMT, while each encoding keeps its formula. */
static void check_skylake_with_and_without_smt(void)
{
	char *with_smt = file_read(DERIVED "/events/td_slots");

	CHECK_STR(file_read(DERIVED "/formulas/td_slots"), "td_slots 1 slots 2:4:0x20003c");
	check_topdown(0x10d);

	file_write(SMT_CONTROL, "off");
	CHECK_STR(file_read(DERIVED "/formulas/td_slots"), "td_slots 1 slots 4:4:0x3c");
	CHECK(strcmp(file_read(DERIVED "/events/td_slots"), with_smt));
	check_topdown(0x10d);

	file_write(SMT_CONTROL, "on");
	CHECK_STR(file_read(DERIVED "/events/td_slots"), with_smt);
}

TEST(core_metrics)
{
	if (family() != 6)
		check_zen(family() == 0x19 ? 6 : 8);
	else if (model() == 0x2a)
		check_topdown(0x100030d);
	else if (model() == 0x5e)
		check_skylake_with_and_without_smt();
	else
		check_nehalem();
}

TEST(socket_metrics)
{
	static const struct result results[] = {
		{ "mem_read_bytes", 64 * 700 }, { "mem_write_bytes", 64 * 70 },
		{ "mem_bytes", 64 * 770 },
		{ "home_read_bytes_from_io", 64 * 1 }, { "home_write_bytes_from_io", 64 * 2 },
		{ "home_read_bytes_from_remote", 64 * 4 },
		{ "home_write_bytes_from_remote", 64 * 8 },
		{ "home_read_bytes_from_local", 64 * 16 },
		{ "home_write_bytes_from_local", 64 * 32 },
		{ "l3_references", 3000 + 30 }, { "l3_misses", 30 },
	};

	for (int i = 0; i < ARRAY_SIZE(results); i++) {
		const char *name = results[i].name;
		bool offered = model() == 0x1a || (model() == 0x25 && strncmp(name, "mem_", 4));
		int fd;

		context("%s", name);
		CHECK_EQ(file_exists(DERIVED_SOCKET "/events/%s.per-pkg", name), offered);
		if (!offered)
			continue;

		/* Every umask bit gets its own amount, those that must not count too. */
		fd = event_open_socket(text("derived_socket/%s/", name), 0);
		for (int bit = 1; bit <= 0x20; bit <<= 1) {
			emu_uncore(0, 0x2c, bit, 100 * bit);
			emu_uncore(0, 0x2f, bit, 10 * bit);
			emu_uncore(0, 0x20, bit, bit);
			emu_uncore(0, 0x08, bit, 1000 * bit);
			emu_uncore(0, 0x09, bit, 10 * bit);
		}
		CHECK_WHOLE(fd, results[i].count);
		close(fd);
	}
}

static void check_described(const char *directory)
{
	static const char described[] = "\n"
#define DERIVED_DESCRIPTION(name, description) #name ": " description "\n"
#include "derived/descriptions.h"
	;
	struct dirent **entries;

	for (int i = MUST(scandir(directory, &entries, NULL, NULL)) - 1; i >= 0; i--)
		if (!strchr(entries[i]->d_name, '.'))
			CHECK_CONTAINS(described, text("\n%s: ", entries[i]->d_name));
}

TEST(every_name_has_a_description)
{
	check_described(DERIVED "/events");
	check_described(DERIVED_SOCKET "/events");
}
