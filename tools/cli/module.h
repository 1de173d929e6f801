/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel module: loading it, and what keeps it from loading. */
#ifndef NHM_MODULE_H
#define NHM_MODULE_H

#include "lib/util/util.h"

#define MODULE_NAME	"nhm_uncore"

struct obstacle {
	char *what;
	char *remedy;
	bool fatal;
};

struct obstacles {
	struct obstacle *obstacle;
	size_t nr;
};

/* @what and @remedy are allocated, and are freed with the list. */
void obstacle_add(struct obstacles *obstacles, bool fatal, char *what, char *remedy);
void obstacles_print(const struct obstacles *obstacles, FILE *out);
void free_obstacles(struct obstacles *obstacles);

bool module_loaded(void);

/* Whether the uncore that the module drives is there. Only such a machine needs the module. */
bool has_nehalem_uncore(void);

/* Ends the program, with a message, unless the module is loaded. */
void module_require(void);

/* Both return 0 or a negative errno. */
int module_load(const char *parameters);
int module_unload(void);

/* Adds what would stop a load. @load_error is what an attempt returned, or 0. */
void module_diagnose(struct obstacles *obstacles, int load_error);

/* Adds a warning if it can load, but is borrowed from another kernel. */
void module_check_weak(struct obstacles *obstacles);

#endif /* NHM_MODULE_H */
