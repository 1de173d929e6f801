// SPDX-License-Identifier: GPL-2.0
/* Putting the guest back as it was before a case. */
#include <ftw.h>
#include <signal.h>
#include <sys/mount.h>

#include "runner.h"

#define PATIENCE_MS	5000
#define RATE_LIMIT_MS	5100

#define SMT_CONTROL	"/sys/devices/system/cpu/smt/control"

static const char *const sysctls[] = {
	"kernel/nmi_watchdog", "kernel/unknown_nmi_panic", "kernel/watchdog_thresh",
	"kernel/perf_event_paranoid", "kernel/perf_cpu_time_max_percent",
	"kernel/perf_event_max_sample_rate", "kernel/perf_event_mlock_kb", "kernel/kptr_restrict",
};

static long sysctl_values[ARRAY_SIZE(sysctls)];
static cpu_set_t online_cpus;

/* Some exist on x86 alone. */
static long sysctl_value(const char *name)
{
	return file_exists("/proc/sys/%s", name) ? file_number("/proc/sys/%s", name) : 0;
}

void machine_remember(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(sysctls); i++)
		sysctl_values[i] = sysctl_value(sysctls[i]);
	online_cpus = cpu_list(file_read("/sys/devices/system/cpu/online"));
}

/* The runner is a subreaper, so all that a case has left running are its children. */
void machine_kill_strays(void)
{
	for (int waited = 0; waited < PATIENCE_MS; waited++) {
		pid_t child;

		kill(-1, SIGKILL);
		while ((child = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
			;
		if (child < 0)
			return;
		sleep_ms(1);
	}
	fail("a process cannot be killed");
}

/* /proc/modules lists the newest first. The last reference may go in a work item. */
static void unload_modules(void)
{
	char *list = file_read("/proc/modules"), *rest = list, *line;

	while ((line = strsep(&rest, "\n"))) {
		const char *name = strsep(&line, " ");

		if (!*name || !strcmp(name, "msr"))
			continue;
		for (int waited = 0; module_try_unload(name); waited += 10) {
			if (waited >= PATIENCE_MS)
				fail("%s cannot be unloaded", name);
			sleep_ms(10);
		}
	}
	free(list);
}

static int remove_cgroup(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	if (type == FTW_DP && walk->level)
		rmdir(path);
	return 0;
}

static int remove_file(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

void machine_restore(void)
{
	unload_modules();
	emu_reset();

	if (file_exists(SMT_CONTROL) && !strcmp(file_read(SMT_CONTROL), "off"))
		file_write(SMT_CONTROL, "on");
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		if (cpu_is_online(cpu) != !!CPU_ISSET(cpu, &online_cpus))
			cpu_set_online(cpu, CPU_ISSET(cpu, &online_cpus));
	for (size_t i = 0; i < ARRAY_SIZE(sysctls); i++)
		if (sysctl_value(sysctls[i]) != sysctl_values[i])
			sysctl_set(sysctls[i], sysctl_values[i]);
	for (int socket = 0; socket < nr_sockets(); socket++)
		emu_power_loss(socket);

	/* An expected message must not use up the rate limit of an unexpected one. */
	if (*file_read(EXPECTED_LOG_FILE))
		sleep_ms(RATE_LIMIT_MS);
	nftw("/sys/fs/cgroup", remove_cgroup, 8, FTW_DEPTH | FTW_PHYS);
	nftw("/run/nhm-uncore", remove_file, 8, FTW_DEPTH | FTW_PHYS);
	MUST(umount2("/tmp", MNT_DETACH));
	MUST(mount("tmp", "/tmp", "tmpfs", 0, NULL));
}
