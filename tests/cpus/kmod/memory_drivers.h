/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What fake_memory.c takes from the drivers of Linux 7.3: names, formats, events,
 * the number of counters, the CPUs that an instance serves, and refusals.
 */
#ifndef MEMORY_DRIVERS_H
#define MEMORY_DRIVERS_H

enum span {
	EACH_DIE,	/* every PMU has an instance in each die */
	OWN_SOCKET,	/* PMU N is in socket N, and refuses the CPUs of others */
	NEAR_SOCKET,	/* the PMUs are dealt out to the sockets, and take any CPU */
	PROBING_CPU,	/* each has a CPU that tells nothing of its place */
};

struct text_file {
	const char *name, *text;
	bool in_mib;		/* an event of 64 bytes, with .scale and .unit */
};

struct pmu_kind {
	const char *driver;		/* the value of the module's parameter */
	const char *name;		/* a format for the PMU's number */
	unsigned int count, counters;	/* no counters: they run freely */
	enum span span;
	bool roams;			/* it sets PERF_EV_CAP_READ_ACTIVE_PKG */
	bool alone;			/* it refuses groups */
	const struct text_file *formats, *events;
	bool fragile;			/* an open resets all its counters, and a stop stops all */
};

static const struct text_file intel_formats[] = {
	{ "event", "config:0-7" }, { "umask", "config:8-15" }, {}
};

static const struct text_file client_formats[] = { { "event", "config:0-7" }, {} };

static const struct text_file skx_events[] = {
	{ "cas_count_read", "event=0x04,umask=0x03", true },
	{ "cas_count_write", "event=0x04,umask=0x0c", true },
	{}
};

static const struct text_file icx_events[] = {
	{ "cas_count_read", "event=0x04,umask=0x0f", true },
	{ "cas_count_write", "event=0x04,umask=0x30", true },
	{}
};

static const struct text_file icx_free_events[] = {
	{ "read", "event=0xff,umask=0x20", true },
	{ "write", "event=0xff,umask=0x21", true },
	{}
};

static const struct text_file spr_events[] = {
	{ "cas_count_read", "event=0x05,umask=0xcf", true },
	{ "cas_count_write", "event=0x05,umask=0xf0", true },
	{}
};

static const struct text_file spr_free_events[] = {
	{ "dclk", "event=0xff,umask=0x10" }, { "rpq_cycles", "event=0xff,umask=0x20" }, {}
};

static const struct text_file gnr_events[] = {
	{ "cas_count_read_sch0", "event=0x05,umask=0xcf", true },
	{ "cas_count_read_sch1", "event=0x06,umask=0xcf", true },
	{ "cas_count_write_sch0", "event=0x05,umask=0xf0", true },
	{ "cas_count_write_sch1", "event=0x06,umask=0xf0", true },
	{}
};

static const struct text_file snb_events[] = {
	{ "data_reads", "event=0x01", true }, { "data_writes", "event=0x02", true }, {}
};

static const struct text_file adl_free_events[] = {
	{ "data_read", "event=0xff,umask=0x20", true },
	{ "data_write", "event=0xff,umask=0x30", true },
	{}
};

static const struct text_file df_formats[] = {
	{ "event", "config:0-7,32-35,59-60" }, { "umask", "config:8-15" }, {}
};

static const struct text_file df5_formats[] = {
	{ "event", "config:0-7,32-37" }, { "umask", "config:8-15,24-27" }, {}
};

static const struct text_file umc_formats[] = {
	{ "event", "config:0-7" }, { "rdwrmask", "config:8-9" }, {}
};

static const struct text_file scf_formats[] = { { "event", "config:0-32" }, {} };

static const struct text_file scf_events[] = {
	{ "cmem_rd_data", "event=0x1a5" }, { "cmem_wr_total_bytes", "event=0x1db" }, {}
};

static const struct text_file cmn_formats[] = {
	{ "type", "config:0-15" }, { "eventid", "config:16-26" },
	{ "filter", "config:27-30" }, {}
};

static const struct text_file hnf_events[] = { { "hnf_mc_reqs", "type=0x5,eventid=0xd" }, {} };

static const struct text_file hns_events[] = {
	{ "hns_mc_reqs_local_all", "type=0x200,eventid=0xd,filter=0x0" }, {}
};

static const struct text_file drw_events[] = {
	{ "hif_wr", "config=0x1" }, { "hif_rd", "config=0x2" }, { "hif_rmw", "config=0x3" }, {}
};

static const struct text_file no_files[] = { {} };

#define INTEL(driver, name, count, counters, formats, events) \
	{ driver, name, count, counters, EACH_DIE, true, false, formats, events }

/* A driver's first row is the one that the parameters `count` and `absent` act on. */
static const struct pmu_kind kinds[] = {
	INTEL("snb", "uncore_imc", 1, 0, client_formats, snb_events),
	INTEL("skx", "uncore_imc_%u", 6, 4, intel_formats, skx_events),
	INTEL("icx", "uncore_imc_%u", 8, 4, intel_formats, icx_events),
	INTEL("icx", "uncore_imc_free_running_%u", 4, 0, intel_formats, icx_free_events),
	INTEL("spr", "uncore_imc_%u", 8, 4, intel_formats, spr_events),
	INTEL("spr", "uncore_imc_free_running_%u", 4, 0, intel_formats, spr_free_events),
	INTEL("gnr", "uncore_imc_%u", 12, 4, intel_formats, gnr_events),
	INTEL("adl", "uncore_imc_free_running_%u", 2, 0, intel_formats, adl_free_events),
	INTEL("adl", "uncore_imc_%u", 2, 5, intel_formats, no_files),
	{ "df", "amd_df", 1, 4, EACH_DIE, false, false, df_formats, no_files },
	{ "df5", "amd_df", 1, 16, EACH_DIE, false, false, df5_formats, no_files },
	{ "umc", "amd_umc_%u", 4, 4, EACH_DIE, false, false, umc_formats, no_files },
	{ "scf", "nvidia_scf_pmu_%u", 2, 8, OWN_SOCKET, false, false, scf_formats, scf_events },
	{ "hnf", "arm_cmn_%u", 2, 4, NEAR_SOCKET, false, false, cmn_formats, hnf_events },
	{ "hns", "arm_cmn_%u", 2, 4, NEAR_SOCKET, false, false, cmn_formats, hns_events },
	{ "drw", "ali_drw_2%x000", 16, 16, PROBING_CPU, false, true, client_formats, drw_events,
	  true },
};

#endif
