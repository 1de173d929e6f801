// SPDX-License-Identifier: GPL-2.0
/* nhm-uncore load and unload. */
#include "cli/cmd.h"
#include "cli/module.h"

static char *join_parameters(char **word)
{
	char *parameters = must(strdup(""));

	for (; *word; word++) {
		if (!strchr(*word, '='))
			usage_error("expected PARAMETER=VALUE, not '%s'", *word);
		list_append(&parameters, " ", "%s", *word);
	}
	return parameters;
}

static int explain_load(int error)
{
	struct obstacles obstacles __free(obstacles) = {};

	module_diagnose(&obstacles, error);
	if (obstacles.nr)
		warnx("cannot load " MODULE_NAME);
	else if (error == -EPERM)
		warnx("cannot load " MODULE_NAME ": only root can");
	else
		warnx("cannot load " MODULE_NAME ": %s; dmesg may say more", strerror(-error));
	obstacles_print(&obstacles, stderr);
	return EXIT_FAILURE;
}

static int run_load(int argc, char **argv)
{
	char *parameters __free(text) = join_parameters(parse_options(argc, argv, NULL, argc));
	int ret;

	if (module_loaded() && *parameters) {
		warnx(MODULE_NAME " is loaded already: unload it to give it parameters");
		return EXIT_FAILURE;
	}
	ret = module_loaded() ? 0 : module_load(parameters);
	if (ret)
		return explain_load(ret);

	/* udev does this too, but later, and not on every system. */
	return define_installed();
}

static int run_unload(int argc, char **argv)
{
	int ret;

	parse_options(argc, argv, NULL, 0);
	ret = module_loaded() ? module_unload() : 0;
	if (ret == -EAGAIN || ret == -EBUSY)
		warnx("cannot unload " MODULE_NAME ": a program has one of its events open");
	else if (ret == -EPERM)
		warnx("cannot unload " MODULE_NAME ": only root can");
	else if (ret)
		warnx("cannot unload " MODULE_NAME ": %s", strerror(-ret));
	return ret ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command load_command = {
	"load", run_load, "[PARAMETER=VALUE...]", "Load the module",
	.examples =
	"\tLet perf count the uncore and the derived events\n",
};

const struct command unload_command = {
	"unload", run_unload, NULL, "Unload the module",
	.examples =
	"\tUnload it, or name the programs that still use it\n",
};
