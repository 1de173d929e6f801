// SPDX-License-Identifier: GPL-2.0
/* The kernel module: loading it, and what keeps it from loading. */
#include <fcntl.h>
#include <libkmod.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cli/distribution.h"
#include "cli/module.h"
#include "cli/process.h"
#include "lib/util/collector.h"

/* The release of perf counters after the last close can take a moment. */
#define UNLOAD_TRIES	20
#define UNLOAD_PAUSE_US	25000
/* The collector may first have to finish starting, and has many events to close. */
#define COLLECTOR_TRIES	400

void obstacle_add(struct obstacles *obstacles, bool fatal, char *what, char *remedy)
{
	*append(obstacles->obstacle, obstacles->nr) = (struct obstacle){ what, remedy, fatal };
}

void obstacles_print(const struct obstacles *obstacles, FILE *out)
{
	for (size_t i = 0; i < obstacles->nr; i++) {
		const struct obstacle *obstacle = &obstacles->obstacle[i];

		fprintf(out, "\n%s: %s\nRemedy:  %s\n", obstacle->fatal ? "Problem" : "Warning",
			obstacle->what, obstacle->remedy);
	}
}

void free_obstacles(struct obstacles *obstacles)
{
	for (size_t i = 0; i < obstacles->nr; i++) {
		free(obstacles->obstacle[i].what);
		free(obstacles->obstacle[i].remedy);
	}
	free(obstacles->obstacle);
}

bool module_loaded(void)
{
	return file_exists("/sys/module/" MODULE_NAME "/initstate");
}

bool has_nehalem_uncore(void)
{
	return this_processor()->uncore == UNCORE_SUPPORTED && !this_processor()->hypervisor;
}

void module_require(void)
{
	if (!module_loaded())
		errx(EXIT_FAILURE, MODULE_NAME " is not loaded: run 'nhm-uncore load' as root");
}

static void free_module(struct kmod_module **module)
{
	kmod_module_unref(*module);
}

static struct kmod_module *find_module(void)
{
	struct kmod_ctx *context = must(kmod_new(NULL, NULL));
	struct kmod_module *module = NULL;

	kmod_set_log_priority(context, 0);
	kmod_module_new_from_name(context, MODULE_NAME, &module);
	kmod_unref(context);
	return must(module);
}

int module_load(const char *parameters)
{
	struct kmod_module *module __free(module) = find_module();

	if (!kmod_module_get_path(module))
		return -ENOENT;
	return kmod_module_probe_insert_module(module, 0, parameters, NULL, NULL, NULL);
}

int module_unload(void)
{
	struct kmod_module *module __free(module) = find_module();
	int collector = open(COLLECTOR_PAUSE, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	int tries = collector >= 0 && write(collector, "", 1) == 1 ? COLLECTOR_TRIES : UNLOAD_TRIES;
	int ret;

	do {
		ret = kmod_module_remove_module(module, 0);
	} while (ret == -EAGAIN && tries-- && !usleep(UNLOAD_PAUSE_US));
	close_fd(collector);
	return ret;
}

static char *module_info(struct kmod_module *module, const char *key)
{
	struct kmod_list *list = NULL, *entry;
	char *value = NULL;

	kmod_module_get_info(module, &list);
	kmod_list_foreach(entry, list)
		if (!value && !strcmp(kmod_module_info_get_key(entry), key))
			value = must(strdup(kmod_module_info_get_value(entry)));
	kmod_module_info_free_list(list);
	return value;
}

static bool file_has(const char *path, const char *word)
{
	char *text __free(text) = read_text("%s", path);

	return text && strstr(text, word);
}

static bool signatures_enforced(void)
{
	return file_has("/sys/module/module/parameters/sig_enforce", "Y") ||
	       file_has("/sys/kernel/security/lockdown", "[integrity]") ||
	       file_has("/sys/kernel/security/lockdown", "[confidentiality]");
}

/* Only root sees the kernel's trusted keys in /proc/keys. */
static void check_signature(struct obstacles *obstacles, struct kmod_module *module, int error)
{
	char *signer __free(text) = module_info(module, "signer");
	bool rejected = error == -EKEYREJECTED || error == -ENOKEY;
	char *what;

	if (!rejected && !signatures_enforced())
		return;
	if (!signer)
		what = format("The kernel accepts only signed modules, and this one is unsigned.");
	else if (rejected || (!geteuid() && !file_has("/proc/keys", signer)))
		what = format("The kernel rejects the module's signature, made with the key '%s'.",
			      signer);
	else
		return;
	obstacle_add(obstacles, true, what,
		     format("Have DKMS sign it, run 'mokutil --import %s' and reboot to enrol the key.",
			    this_distribution()->signing_key));
}

/* The release of the kernel that it was built for, or NULL if there is no module. */
static char *built_release(struct kmod_module *module)
{
	char *vermagic = module_info(module, "vermagic");

	if (vermagic)
		vermagic[strcspn(vermagic, " ")] = '\0';
	return vermagic;
}

/* RHEL and SUSE link one kernel's module to others whose symbols have the same checksums. */
static bool is_weak(struct kmod_module *module)
{
	return strstr(kmod_module_get_path(module) ?: "", "/weak-updates/");
}

static char *rebuild_weak(struct kmod_module *module, const char *release)
{
	char *version __free(text) = module_info(module, "version");

	return format("Run 'dkms install nhm-uncore/%s -k %s --force', and load it again.",
		      version ?: VERSION, release);
}

static void check_build_tools(struct obstacles *obstacles, const char *release, bool fatal)
{
	const struct distribution *distribution = this_distribution();

	if (!file_exists("/usr/sbin/dkms") && !file_exists("/usr/bin/dkms"))
		obstacle_add(obstacles, fatal, format("DKMS, which builds the module, is missing."),
			     format("%s", distribution->install_dkms));
	if (!file_exists("/lib/modules/%s/build/Makefile", release))
		obstacle_add(obstacles, fatal,
			     format("The headers of kernel %s are missing, and DKMS needs them.",
				    release),
			     distribution->install_headers(release));
}

static void check_build(struct obstacles *obstacles, struct kmod_module *module,
			const char *release, int error)
{
	char *built_for __free(text) = built_release(module);
	bool refused = error == -ENOEXEC || error == -EINVAL || error == -ENOENT;
	char *what;

	if (built_for && (!strcmp(built_for, release) || (is_weak(module) && !refused)))
		return;

	check_build_tools(obstacles, release, true);
	if (built_for)
		what = format("The module was built for kernel %s, not for this one, %s.",
			      built_for, release);
	else
		what = format("The module is not built for this kernel, %s.", release);
	obstacle_add(obstacles, true, what,
		     is_weak(module) ? rebuild_weak(module, release) :
		     format("%s, or run 'dkms autoinstall -k %s'.",
			    this_distribution()->packaged ? "Install nhm-uncore-dkms" :
							    "Use 'make install' in its source", release));
}

void module_check_weak(struct obstacles *obstacles)
{
	struct kmod_module *module __free(module) = find_module();
	char *built_for __free(text) = is_weak(module) ? built_release(module) : NULL;
	struct utsname system;

	uname(&system);
	if (!built_for || !strcmp(built_for, system.release))
		return;
	check_build_tools(obstacles, system.release, false);
	obstacle_add(obstacles, false,
		     format("The module is a weak link to the one built for kernel %s. %s", built_for,
			    "It relies on more of the perf core than a stable kernel ABI covers."),
		     rebuild_weak(module, system.release));
}

void module_diagnose(struct obstacles *obstacles, int load_error)
{
	struct kmod_module *module __free(module) = find_module();
	struct utsname system;

	uname(&system);
	check_build(obstacles, module, system.release, load_error);
	if (kmod_module_get_path(module))
		check_signature(obstacles, module, load_error);
	if (read_number(0, "/proc/sys/kernel/modules_disabled"))
		obstacle_add(obstacles, true,
			     format("kernel.modules_disabled is set, so no module can be loaded."),
			     format("List " MODULE_NAME " in a file in /etc/modules-load.d and reboot."));
}
