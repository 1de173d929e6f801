// SPDX-License-Identifier: GPL-2.0
/*
 * The cgroups of kubelet, the container runtimes and systemd.
 *
 *		systemd driver					cgroupfs driver
 * Pod		kubepods[-QOS]-podUID.slice, with _ for -	kubepods[/QOS]/podUID
 * Container	RUNTIME-ID.scope				ID or crio-ID
 *
 * A containerd with the cgroupfs driver under a kubelet with the other makes one folder of both:
 * kubepods-QOS-podUID.slice:cri-containerd:ID.
 */
#include <ctype.h>

#include "lib/names/layout.h"

#define HEX	"0123456789abcdef"

/* A static pod has a hash in place of a UUID. */
#define POD_HASH_LENGTH	32

static bool ends_with(const char *text, size_t length, const char *end)
{
	return length >= strlen(end) && !strncmp(text + length - strlen(end), end, strlen(end));
}

static size_t without(const char *text, size_t length, const char *end)
{
	return length - (ends_with(text, length, end) ? strlen(end) : 0);
}

static bool has_uid(const char *folder, size_t length, size_t uid_length)
{
	size_t start = length - uid_length;

	return length > uid_length && strspn(folder + start, HEX "-_") == uid_length &&
	       (start == strlen("pod") ? starts_with(folder, "pod") : ends_with(folder, start, "-pod"));
}

static void find_pod(struct cgroup_layout *layout, const char *path, size_t start)
{
	const char *folder = path + start;
	size_t whole = strcspn(folder, "/:"), length = without(folder, whole, ".slice");
	size_t uid_length = has_uid(folder, length, POD_UID_LENGTH) ? POD_UID_LENGTH : POD_HASH_LENGTH;

	if (!has_uid(folder, length, uid_length) ||
	    !memmem(path, start + length, "kubepods", strlen("kubepods")))
		return;
	layout->pod_end = start + whole;
	memcpy(layout->pod_uid, folder + length - uid_length, uid_length);
	for (char *gap = layout->pod_uid; (gap = strchr(gap, '_'));)
		*gap = '-';
}

static void find_container(struct cgroup_layout *layout, const char *path, size_t start, size_t end)
{
	const char *folder = path + start;
	size_t length = without(folder, end - start, ".scope"), id = length - CONTAINER_ID_LENGTH;

	if (length < CONTAINER_ID_LENGTH || strspn(folder + id, HEX) != CONTAINER_ID_LENGTH ||
	    (id && !strchr("-:_", folder[id - 1])))
		return;
	layout->container_end = end;
	layout->is_conmon = ends_with(folder, id, "-conmon-");
	memcpy(layout->container_id, folder + id, CONTAINER_ID_LENGTH);
}

/* A slice only holds other units. */
static bool is_unit(const char *folder, size_t length)
{
	static const char * const types[] = { ".service", ".scope", ".socket", ".mount", ".swap" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (length > strlen(types[i]) && ends_with(folder, length, types[i]))
			return true;
	return false;
}

struct cgroup_layout cgroup_layout(const char *path)
{
	struct cgroup_layout layout = {};

	for (size_t start, end = 0; path[end] && !layout.container_end;) {
		start = end + strspn(path + end, "/");
		end = start + strcspn(path + start, "/");
		if (!layout.pod_end)
			find_pod(&layout, path, start);
		find_container(&layout, path, start, end);
		if (is_unit(path + start, end - start)) {
			/* systemd puts _ before a name that could be that of a controller's file. */
			layout.unit_start = start + (path[start] == '_');
			layout.unit_end = end;
		}
	}
	if (layout.pod_end || layout.container_end)
		layout.unit_start = layout.unit_end = 0;
	return layout;
}

static int escaped_byte(const char *text)
{
	if (!starts_with(text, "\\x") || !isxdigit((unsigned char)text[2]) ||
	    !isxdigit((unsigned char)text[3]))
		return 0;
	return strtol((char[]){ text[2], text[3], '\0' }, NULL, 16);
}

char *unit_unescape(const char *text, size_t length)
{
	char *copy = must(strndup(text, length)), *out = copy;

	if (!copy)
		return NULL;
	for (const char *in = copy; *in; out++) {
		int byte = escaped_byte(in);

		*out = byte ?: *in;
		in += byte ? strlen("\\x00") : 1;
	}
	*out = '\0';
	return copy;
}
