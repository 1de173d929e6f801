/* SPDX-License-Identifier: GPL-2.0 */
/* What a cgroup's path tells by itself: the pod, the container or the unit that it is in. */
#ifndef NHM_NAMES_LAYOUT_H
#define NHM_NAMES_LAYOUT_H

#include "lib/util/util.h"

#define CONTAINER_ID_LENGTH	64
#define POD_UID_LENGTH		36

/* As Docker and crictl print an ID, and the first group of a UUID. */
#define SHORT_ID		12
#define SHORT_UID		8

/* The name of a container in a pod has no dot, so that of its conmon is no other's. */
#define CONMON_SUFFIX		".conmon"

/* Each end is the length of the path of that one's own cgroup, or 0 if there is none. */
struct cgroup_layout {
	size_t pod_end, container_end;
	size_t unit_start, unit_end;		/* only outside pods and containers */
	char pod_uid[POD_UID_LENGTH + 1];
	char container_id[CONTAINER_ID_LENGTH + 1];
	bool is_conmon;				/* the process that watches the container */
};

/* What a container makes below its own cgroup is part of it, be that pods or units. */
struct cgroup_layout cgroup_layout(const char *path);

/* The length of the path of its pod; or else of its container; or else of its unit; or 0. */
static inline size_t layout_owner_end(const struct cgroup_layout *layout)
{
	return layout->pod_end ?: layout->container_end ?: layout->unit_end;
}

/* A copy of @length bytes of @text, with systemd's \xNN escapes undone. */
char *unit_unescape(const char *text, size_t length);

#endif /* NHM_NAMES_LAYOUT_H */
