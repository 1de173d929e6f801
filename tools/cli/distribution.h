/* SPDX-License-Identifier: GPL-2.0 */
/* How this machine's distribution installs what the module needs. */
#ifndef NHM_DISTRIBUTION_H
#define NHM_DISTRIBUTION_H

#include <stdbool.h>

struct distribution {
	const char *ids;		/* in os-release, separated by spaces */
	char *(*install_headers)(const char *release);
	const char *install_dkms;
	const char *signing_key;	/* the certificate that its DKMS signs with */
	bool packaged;			/* this project builds a package for it */
};

/* An unknown distribution gets remedies in words, in place of commands. */
const struct distribution *this_distribution(void);

#endif /* NHM_DISTRIBUTION_H */
