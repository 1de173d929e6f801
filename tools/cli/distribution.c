// SPDX-License-Identifier: GPL-2.0
/* How this machine's distribution installs what the module needs. See also docs/install.md. */
#include "cli/distribution.h"
#include "lib/util/util.h"

#define DKMS_KEY	"/var/lib/dkms/mok.pub"
#define UBUNTU_KEY	"/var/lib/shim-signed/mok/MOK.der"

static const char *flavour_of(const char *release)
{
	const char *dash = strrchr(release, '-');

	return dash ? dash + 1 : "";
}

/* Proxmox calls itself Debian. Its kernels' packages began with "pve" until version 8. */
static char *apt_headers(const char *release)
{
	const char *prefix = "linux";

	if (!strcmp(flavour_of(release), "pve"))
		prefix = file_exists("/usr/share/doc/pve-kernel-%s", release) ? "pve" : "proxmox";
	return format("apt install %s-headers-%s", prefix, release);
}

/* Each flavour's package provides this, whatever its name. */
static char *dnf_headers(const char *release)
{
	return format("dnf install 'kernel-devel-uname-r = %s'", release);
}

/* The package's version has a digit more than the release, so it cannot be named. */
static char *zypper_headers(const char *release)
{
	return format("zypper install kernel-%s-devel (in the version of the running kernel)",
		      flavour_of(release));
}

/* An upgrade removes the running kernel's files, and its headers are no longer offered. */
static char *pacman_headers(const char *release)
{
	char *kernel __free(text) = read_text("/lib/modules/%s/pkgbase", release);

	if (!kernel)
		return format("Reboot: this kernel is no longer installed.");
	return format("pacman -S %s-headers", kernel);
}

static char *other_headers(const char *release)
{
	return format("Install the package that has /lib/modules/%s/build.", release);
}

static const struct distribution distributions[] = {
	{ "debian", apt_headers, "apt install dkms", DKMS_KEY, true },
	{ "ubuntu", apt_headers, "apt install dkms", UBUNTU_KEY, true },
	{ "rhel centos ol", dnf_headers, "Enable EPEL, then: dnf install dkms", DKMS_KEY, true },
	{ "fedora", dnf_headers, "dnf install dkms", DKMS_KEY, true },
	{ "suse sles opensuse", zypper_headers, "zypper install dkms (on SLES, from Package Hub)",
	  DKMS_KEY, true },
	{ "arch", pacman_headers, "pacman -S dkms", DKMS_KEY, false },
};

static const struct distribution other = {
	"", other_headers, "Install your distribution's dkms package.", DKMS_KEY, false
};

static const struct distribution *by_id(const char *id)
{
	for (size_t i = 0; i < ARRAY_SIZE(distributions); i++) {
		struct names ids __free(names) = split(distributions[i].ids, " ");

		for (size_t j = 0; j < ids.nr; j++)
			if (!strcmp(ids.name[j], id))
				return &distributions[i];
	}
	return NULL;
}

/* The value of @key is a list of ids, the closest first. */
static const struct distribution *by_key(const struct names *lines, const char *key)
{
	const struct distribution *found = NULL;

	for (size_t i = 0; i < lines->nr; i++) {
		struct names words __free(names) = split(lines->name[i], "=\"' ");

		for (size_t j = 1; j < words.nr && !found && !strcmp(words.name[0], key); j++)
			found = by_id(words.name[j]);
	}
	return found;
}

const struct distribution *this_distribution(void)
{
	char *text __free(text) = read_text("/etc/os-release") ?: read_text("/usr/lib/os-release");
	struct names lines __free(names) = split(text, "\n");

	return by_key(&lines, "ID") ?: by_key(&lines, "ID_LIKE") ?: &other;
}
