/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names of the pod, container or unit that a cgroup is in. They come from its path and from
 * the files of kubelet and Docker, under the machine's root. No daemon is asked.
 */
#ifndef NHM_NAMES_H
#define NHM_NAMES_H

#include "lib/machine/machine.h"
#include "lib/names/layout.h"

#define POD_LOGS	"/var/log/pods"
#define CONTAINER_LOGS	"/var/log/containers"
#define DOCKER_SETTINGS	"/etc/docker/daemon.json"
#define DOCKER_DATA	"/var/lib/docker"

/*
 * Each text is UTF-8, and NULL if it does not apply. A pod or container whose name is not found
 * has the start of its ID, and such a pod has no namespace.
 */
struct cgroup_name {
	char *namespace, *pod, *container, *unit;

	/* The rest of the path that was given, below the last of those: empty for its own cgroup. */
	const char *below;
};

struct log_folder {
	struct timespec changed;
	bool checked;		/* in this round */
	bool settled;		/* it was read in a later round than the one that saw it change */
};

/* What has been read. A zeroed one with @machine set is ready. */
struct namer {
	const struct machine *machine;
	struct known_name *by_id;
	struct log_folder pods, containers;
	char *docker_data;
};

/* Costs no system call for what is not a pod or container, and at most a stat() once it is known. */
struct cgroup_name namer_find(struct namer *namer, const char *path);

/*
 * Call this once in each interval. The files are then looked at again, since a name can come after
 * its cgroup. A name whose file has gone lasts for as long as it is asked for in every round.
 */
void namer_next_round(struct namer *namer);

void free_namer(struct namer *namer);
void free_cgroup_name(struct cgroup_name *name);

/* Whether the cgroup is a pod's, container's or unit's own, and not just one inside that. */
static inline bool cgroup_is_named(const struct cgroup_name *name)
{
	return (name->pod || name->container || name->unit) && !*name->below;
}

/* NAMESPACE/POD/CONTAINER or the unit, as far as they apply, and then what is below; or NULL. */
char *cgroup_name_text(const struct cgroup_name *name);

/* The two in one. */
char *namer_text(struct namer *namer, const char *path);

#endif /* NHM_NAMES_H */
