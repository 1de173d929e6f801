// SPDX-License-Identifier: GPL-2.0
/* A remedy that depends on the kernel's name. Those of other distributions are tried in a guest. */
#include "check.h"
#include "cli/distribution.h"
#include "lib/util/util.h"

TEST(proxmox_is_known_by_its_kernel)
{
	char *remedy __free(text) = this_distribution()->install_headers("6.8.0-0-pve");

	CHECK_CONTAINS(remedy, "apt install proxmox-headers-6.8.0-0-pve");
}
