// SPDX-License-Identifier: GPL-2.0
/*
 * nhm_uncore: the Nehalem/Westmere uncore PMU, and derived events on any CPU.
 * The two halves meet only here, where one learns the other's PMU type.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/utsname.h>

#include "arch.h"
#include "derived/derived.h"
#include "perf_core/state.h"

static bool have_uncore;

/* No behaviour depends on the version. This is for whoever reads the log of a fault. */
static void __init remark_on_new_kernel(void)
{
	unsigned int major, minor;

	if (sscanf(init_utsname()->release, "%u.%u", &major, &minor) != 2)
		return;
	if (major > NHM_READ_UP_TO_MAJOR ||
	    (major == NHM_READ_UP_TO_MAJOR && minor > NHM_READ_UP_TO_MINOR))
		pr_notice("this kernel is newer than %d.%d, the last whose perf core this version was checked against\n",
			  NHM_READ_UP_TO_MAJOR, NHM_READ_UP_TO_MINOR);
}

static int __init nhm_module_init(void)
{
	const char *absent = nhm_uncore_why_absent();
	int err;

	have_uncore = !absent;
	if (have_uncore) {
		err = nhm_uncore_init();
		if (err)
			goto fail;
	}

	err = derived_init(have_uncore ? nhm_uncore_pmu_type() : -1);
	if (err)
		goto exit_uncore;

	if (have_uncore)
		pr_info("registered nhm_uncore, nhm_snapshot, derived and derived_socket\n");
	else
		pr_info("registered derived and derived_socket; no uncore PMU because %s\n",
			absent);
	remark_on_new_kernel();
	return 0;

exit_uncore:
	if (have_uncore)
		nhm_uncore_exit();
fail:
	pr_err("cannot register the PMUs (%pe); nothing is left behind, so loading can be retried\n",
	       ERR_PTR(err));
	return err;
}
module_init(nhm_module_init);

static void __exit nhm_module_exit(void)
{
	derived_exit();
	if (have_uncore)
		nhm_uncore_exit();
}
module_exit(nhm_module_exit);

MODULE_DESCRIPTION("Nehalem/Westmere uncore PMU and derived perf events");
MODULE_LICENSE("GPL");
MODULE_VERSION(NHM_VERSION);
