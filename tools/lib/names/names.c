// SPDX-License-Identifier: GPL-2.0
/*
 * From IDs to names. Whatever the runtime, kubelet makes the folder NAMESPACE_POD_UID for a pod's
 * logs, and the link POD_NAMESPACE_CONTAINER-ID.log for a container's. None of those names can
 * have an underscore. Plain Docker keeps a container's name in its config.v2.json.
 */
#include <dirent.h>
#include <fcntl.h>
#include <json.h>
#include <sys/stat.h>
#include <unistd.h>

#define HASH_NONFATAL_OOM	1
#include <uthash.h>

#include "lib/names/names.h"

/* Docker's files have a few kilobytes. */
#define MAX_JSON_BYTES	(4 << 20)

struct known_name {
	char id[CONTAINER_ID_LENGTH + 1];	/* or a pod's UID */
	char *namespace, *name;
	const struct log_folder *listed_in;	/* when that was last read; or NULL */
	struct stat file;			/* Docker's */
	bool used;				/* in this round */
	UT_hash_handle hh;
};

static struct known_name *find_known(const struct namer *namer, const char *id)
{
	struct known_name *known;

	HASH_FIND_STR(namer->by_id, id, known);
	return known;
}

static struct known_name *open_known(struct namer *namer, const char *id)
{
	struct known_name *known = find_known(namer, id);

	if (known || strlen(id) >= sizeof(known->id) || !new_array(known, 1))
		return known;
	memcpy(known->id, id, strlen(id));
	HASH_ADD_STR(namer->by_id, id, known);
	if (must(known->hh.tbl))
		return known;
	free(known);
	return NULL;
}

static void forget(struct namer *namer, struct known_name *known)
{
	HASH_DEL(namer->by_id, known);
	free(known->namespace);
	free(known->name);
	free(known);
}

static void set_text(char **text, const char *value)
{
	if (same_text(*text, value))
		return;
	free(*text);
	*text = as_utf8(value);
}

static void learn(struct namer *namer, const struct log_folder *folder, const char *id,
		  const char *namespace, const char *name)
{
	struct known_name *known = *name ? open_known(namer, id) : NULL;

	if (!known)
		return;
	known->listed_in = folder;
	set_text(&known->namespace, namespace);
	set_text(&known->name, name);
}

static void take_entry(struct namer *namer, const struct log_folder *folder, char *entry)
{
	char *first = strsep(&entry, "_"), *second = strsep(&entry, "_"), *id;

	if (!entry)
		return;
	if (folder == &namer->pods) {
		learn(namer, folder, entry, first, second);
		return;
	}
	id = strrchr(entry, '-');
	if (!id || strlen(id + 1) != CONTAINER_ID_LENGTH + strlen(".log"))
		return;
	*id++ = '\0';
	id[CONTAINER_ID_LENGTH] = '\0';
	learn(namer, folder, id, NULL, entry);
}

static void read_logs(struct namer *namer, const struct log_folder *folder, DIR *entries)
{
	struct dirent *entry;

	for (struct known_name *known = namer->by_id; known; known = known->hh.next)
		if (known->listed_in == folder)
			known->listed_in = NULL;
	while ((entry = readdir(entries))) {
		char name[NAME_MAX + 1];

		stpcpy(name, entry->d_name);
		take_entry(namer, folder, name);
	}
}

static bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

/* Two changes in one tick of the clock leave the same time, so each is followed by two reads. */
static void check_logs(struct namer *namer, struct log_folder *folder, const char *where)
{
	char *path __free(text) = format("%s%s", namer->machine->root, where);
	struct stat info;
	DIR *entries;

	folder->checked = true;
	if (!path || stat(path, &info) || (folder->settled && same_time(folder->changed, info.st_ctim)))
		return;
	entries = opendir(path);
	if (!entries)
		return;
	folder->settled = same_time(folder->changed, info.st_ctim);
	folder->changed = info.st_ctim;
	read_logs(namer, folder, entries);
	closedir(entries);
}

static struct known_name *from_kubelet(struct namer *namer, struct log_folder *folder, const char *id)
{
	struct known_name *known = find_known(namer, id);

	if (!known && !folder->checked) {
		check_logs(namer, folder, folder == &namer->pods ? POD_LOGS : CONTAINER_LOGS);
		known = find_known(namer, id);
	}
	if (known)
		known->used = true;
	return known;
}

/* The text under @key in the object that the file holds, or NULL. */
static char *read_member(const char *path, const char *key)
{
	int fd = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	struct json_object *object = NULL, *member;
	char *text = NULL;
	struct stat info;

	if (fd >= 0 && !fstat(fd, &info) && S_ISREG(info.st_mode) && info.st_size <= MAX_JSON_BYTES)
		object = json_object_from_fd(fd);
	close_fd(fd);
	if (json_object_object_get_ex(object, key, &member) && json_object_is_type(member, json_type_string))
		text = must(strdup(json_object_get_string(member)));
	json_object_put(object);
	return text;
}

static char *docker_file(struct namer *namer, const char *id)
{
	const char *root = namer->machine->root;

	if (!namer->docker_data) {
		char *settings __free(text) = format("%s" DOCKER_SETTINGS, root);
		char *chosen __free(text) = read_member(settings, "data-root");

		namer->docker_data = format("%s%s", root, has_text(chosen) ? chosen : DOCKER_DATA);
	}
	return namer->docker_data ? format("%s/containers/%s/config.v2.json", namer->docker_data, id) : NULL;
}

/* A container can be renamed, and Docker then replaces the file. */
static struct known_name *from_docker(struct namer *namer, const char *id)
{
	struct known_name *known = open_known(namer, id);
	char *path __free(text) = NULL, *name __free(text) = NULL;
	struct stat info;

	if (!known || known->used)
		return known;
	known->used = true;
	path = docker_file(namer, id);
	if (!path || stat(path, &info) ||
	    (info.st_ino == known->file.st_ino && same_time(info.st_ctim, known->file.st_ctim)))
		return known;
	name = read_member(path, "Name");
	if (name) {
		known->file = info;
		set_text(&known->name, name + (*name == '/'));
	}
	return known;
}

static void name_pod(struct namer *namer, const char *uid, struct cgroup_name *name)
{
	const struct known_name *known = from_kubelet(namer, &namer->pods, uid);

	name->namespace = known ? as_utf8(known->namespace) : NULL;
	name->pod = known ? as_utf8(known->name) : format("%.*s", SHORT_UID, uid);
}

static char *name_container(struct namer *namer, const struct cgroup_layout *layout)
{
	const char *id = layout->container_id, *suffix = layout->is_conmon ? CONMON_SUFFIX : "";
	const struct known_name *known = layout->pod_end ? from_kubelet(namer, &namer->containers, id) :
							   from_docker(namer, id);

	if (known && has_text(known->name))
		return format("%s%s", known->name, suffix);
	return format("%.*s%s", SHORT_ID, id, suffix);
}

struct cgroup_name namer_find(struct namer *namer, const char *path)
{
	struct cgroup_layout layout = cgroup_layout(path);
	struct cgroup_name name = { .below = path + (layout.container_end ?: layout_owner_end(&layout)) };

	if (layout.pod_end)
		name_pod(namer, layout.pod_uid, &name);
	if (layout.container_end)
		name.container = name_container(namer, &layout);
	if (layout.unit_end) {
		char *unit __free(text) = unit_unescape(path + layout.unit_start,
							layout.unit_end - layout.unit_start);

		name.unit = as_utf8(unit);
	}
	if (!name.below[strspn(name.below, "/")])
		name.below = "";
	return name;
}

void namer_next_round(struct namer *namer)
{
	struct known_name *known, *next;

	HASH_ITER(hh, namer->by_id, known, next) {
		if (known->used || known->listed_in)
			known->used = false;
		else
			forget(namer, known);
	}
	namer->pods.checked = false;
	namer->containers.checked = false;
	free(namer->docker_data);
	namer->docker_data = NULL;
}

void free_namer(struct namer *namer)
{
	while (namer->by_id)
		forget(namer, namer->by_id);
	free(namer->docker_data);
	*namer = (struct namer){ namer->machine };
}

void free_cgroup_name(struct cgroup_name *name)
{
	free(name->namespace);
	free(name->pod);
	free(name->container);
	free(name->unit);
}

char *cgroup_name_text(const struct cgroup_name *name)
{
	const char *parts[4] = { name->namespace, name->pod, name->container, name->unit };
	char *text __free(text) = NULL, *below __free(text) = as_utf8(name->below);

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i])
			list_append(&text, "/", "%s", parts[i]);
	return text && below ? format("%s%s", text, below) : NULL;
}

char *namer_text(struct namer *namer, const char *path)
{
	struct cgroup_name name __free(cgroup_name) = namer_find(namer, path);

	return cgroup_name_text(&name);
}
