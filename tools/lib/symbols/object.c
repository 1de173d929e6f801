// SPDX-License-Identifier: GPL-2.0
/*
 * From a mapping to its object and an open file. This runs with the caller's rights, so it parses
 * no file. It compares inodes and times, and leaves build ids to the worker.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "lib/symbols/files.h"
#include "lib/symbols/object.h"

#define DELETED		" (deleted)"
#define REPLACED	"the file was replaced after it was mapped"
#define ANOTHER		"another file than the one that ran is at this path"

/* The clock that dates files lags by up to a tick. */
#define FILE_CLOCK_LAG_NS	(20 * (int64_t)NSEC_PER_MSEC)

static int64_t time_ns(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static int64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return time_ns(now);
}

static int64_t as_realtime(clockid_t clock, int64_t ns)
{
	return ns + clock_ns(CLOCK_REALTIME) - clock_ns(clock);
}

void code_object_trouble(struct code_object *object, char *text)
{
	free(object->trouble);
	object->trouble = text;
}

/* The object that @key leads to, or NULL. It moves when another is added. */
static struct code_object *find_object(struct code_objects *objects, const char *key)
{
	size_t *index = key ? map_find(&objects->by_key, key, strlen(key)) : NULL;

	return index ? &objects->object[*index] : NULL;
}

static struct code_object *new_object(struct code_objects *objects, const char *key,
				      enum code_kind kind, const char *path)
{
	struct code_object object = {
		.kind = kind, .path = must(strdup(path)), .fd = -1, .root = -1, .tmp = -1,
	};

	if (!key || !object.path || !push(objects->object, objects->nr, object)) {
		free(object.path);
		return NULL;
	}
	map_set(&objects->by_key, key, strlen(key), objects->nr - 1);
	return &objects->object[objects->nr - 1];
}

bool code_objects_init(struct code_objects *objects)
{
	*objects = (struct code_objects){ .created_ns = clock_ns(CLOCK_REALTIME) };
	return new_object(objects, "[kernel]", CODE_KERNEL, "[kernel]") &&
	       new_object(objects, "[unknown]", CODE_NAMELESS, "[unknown]");
}

void code_objects_free(struct code_objects *objects)
{
	for (size_t i = 0; i < objects->nr; i++) {
		close_fd(objects->object[i].fd);
		close_fd(objects->object[i].tmp);
		free(objects->object[i].path);
		free(objects->object[i].trouble);
	}
	for (size_t i = 0; i < objects->nr_roots; i++)
		close(objects->root[i]);
	free(objects->object);
	free(objects->root);
	free_map(&objects->by_key);
	free_map(&objects->roots);
}

/* The task's root folder, or -1 if the task has gone or is not ours to look at. */
static int task_root(struct code_objects *objects, pid_t pid)
{
	struct stat folder, namespace;
	uint64_t key[3];
	char path[48];
	size_t *known;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/ns/mnt", pid);
	if (stat(path, &namespace))
		return -1;
	snprintf(path, sizeof(path), "/proc/%d/root", pid);
	fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0 || fstat(fd, &folder)) {
		close_fd(fd);
		return -1;
	}
	key[0] = folder.st_dev;
	key[1] = folder.st_ino;
	key[2] = namespace.st_ino;
	known = map_find(&objects->roots, key, sizeof(key));
	if (known || !push(objects->root, objects->nr_roots, fd)) {
		close(fd);
		return known ? (int)*known : -1;
	}
	map_set(&objects->roots, key, sizeof(key), fd);
	return fd;
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static void cut_deleted(char *path)
{
	if (ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
}

/* A link under /proc/PID reaches even a deleted file, but the task may have mapped another by now. */
static int locate_by_link(const char *link, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = link ? readlink(link, target, sizeof(target) - 1) : -1;

	if (length < 0)
		return -1;
	target[length] = '\0';
	cut_deleted(target);
	errno = ENOENT;
	return ends_with(target, path) ? open(link, O_PATH | O_CLOEXEC) : -1;
}

/* Whether the file was written after a time of CLOCK_MONOTONIC, which is 0 if unknown. */
static bool written_after(const struct stat *status, uint64_t ns)
{
	/* Unlinking changes the ctime alone, and an archive can give a file any mtime. */
	int64_t written = MIN(time_ns(status->st_mtim), time_ns(status->st_ctim));

	/* A time in the future is that of a file server, or from before the clock was set. */
	return ns && written > as_realtime(CLOCK_MONOTONIC, ns) && written <= clock_ns(CLOCK_REALTIME);
}

/* A file can be overwritten in place. With a build id, the worker finds that out. */
static bool overwritten(const struct code_object *object)
{
	struct stat now;

	return !object->build_id_size &&
	       (fstat(object->fd, &now) || now.st_size != object->opened.st_size ||
		time_ns(now.st_mtim) != time_ns(object->opened.st_mtim));
}

/*
 * Btrfs and overlayfs give stat() another device than the mapping has, so the device is compared
 * only where nothing else shows that the path was looked up in the right place.
 */
static bool is_mapped_file(int fd, const struct stat *status, const struct symbols_mapping *mapping,
			   bool through_task)
{
	union { long room; uint32_t value; } generation = {};

	if (mapping->build_id_size)
		return true;
	if (status->st_ino != mapping->inode || written_after(status, mapping->time_ns))
		return false;
	/* A linker unlinks its output and creates it anew, and often gets the same inode. */
	if (mapping->generation && !ioctl(fd, FS_IOC_GETVERSION, &generation))
		return generation.value == (uint32_t)mapping->generation;
	return through_task || status->st_dev == makedev(mapping->major, mapping->minor);
}

/* Returns whether @located was the file. */
static bool try_file(struct code_object *object, const struct symbols_mapping *mapping, int located,
		     bool through_task)
{
	int fd = open_located_elf(located);
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status) && is_mapped_file(fd, &status, mapping, through_task)) {
		close_fd(object->fd);
		object->fd = fd;
		object->opened = status;
		code_object_trouble(object, NULL);
		return true;
	}
	if (object->fd < 0 && !object->trouble && (fd >= 0 || errno != ENOENT))
		object->trouble = fd >= 0 ? format("%s", through_task ? REPLACED : ANOTHER) :
				  errno == ENOEXEC ? format("it is not an ELF file") :
				  format("it cannot be opened: %s", strerror(errno));
	close_fd(fd);
	return false;
}

static bool try_task(struct code_object *object, const struct symbols_mapping *mapping, int root)
{
	char *range __free(text) = format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping->pid,
					  mapping->start, mapping->start + mapping->length);
	char *program __free(text) = format("/proc/%d/exe", mapping->pid);
	const char * const links[] = { range, program };

	/* Only a privileged user can follow the first link, so a failure here is no news. */
	for (size_t i = 0; i < ARRAY_SIZE(links); i++) {
		int located = locate_by_link(links[i], object->path);

		if (located >= 0 && try_file(object, mapping, located, true))
			return true;
	}
	return try_file(object, mapping, locate_in_root(root, object->path, 0), true);
}

static char *file_key(const struct symbols_mapping *mapping, const char *path)
{
	char id[2 * SYMBOLS_BUILD_ID_MAX + 1] = "";

	for (size_t i = 0; i < MIN(mapping->build_id_size, SYMBOLS_BUILD_ID_MAX); i++)
		sprintf(id + 2 * i, "%02x", mapping->build_id[i]);
	return format("%s %x:%x %" PRIx64 " %" PRIx64 " %s", id, mapping->major, mapping->minor,
		      mapping->inode, mapping->generation, path);
}

/* Leaves @object with a descriptor or with trouble. */
static void open_file(struct code_objects *objects, struct code_object *object,
		      const struct symbols_mapping *mapping)
{
	int root = task_root(objects, mapping->pid);

	if (root >= 0 && try_task(object, mapping, root))
		object->root = root;
	else if (object->fd < 0)
		try_file(object, mapping, locate_in_root(-1, object->path, 0), false);
	if (object->fd < 0 && !object->trouble)
		object->trouble = format("the file was gone before it could be opened");
}

/*
 * Until a living task has led to the file, each one that maps it is another chance. Returns false
 * if the inode has had new contents since @object was first mapped, and @mapping is of those.
 */
static bool open_again(struct code_objects *objects, struct code_object *object,
		       const struct symbols_mapping *mapping)
{
	bool was_open = object->fd >= 0;
	struct stat now;

	if (was_open && overwritten(object))
		return fstat(object->fd, &now) || written_after(&now, mapping->time_ns);
	if (object->root < 0)
		open_file(objects, object, mapping);
	if (was_open || object->fd < 0 || object->build_id_size ||
	    !written_after(&object->opened, object->mapped_ns))
		return true;
	close(object->fd);
	object->fd = -1;
	code_object_trouble(object, format(REPLACED));
	return false;
}

static struct code_object *add_file(struct code_objects *objects,
				    const struct symbols_mapping *mapping)
{
	char *path __free(text) = must(strdup(mapping->path));
	char *key __free(text) = NULL;
	struct code_object *object;

	if (!path)
		return NULL;
	cut_deleted(path);
	key = file_key(mapping, path);
	object = find_object(objects, key);
	if (object && open_again(objects, object, mapping))
		return object;
	object = new_object(objects, key, CODE_FILE, path);
	if (!object)
		return NULL;
	object->mapped_ns = mapping->time_ns;
	object->build_id_size = MIN(mapping->build_id_size, SYMBOLS_BUILD_ID_MAX);
	memcpy(object->build_id, mapping->build_id, object->build_id_size);
	open_file(objects, object, mapping);
	return object;
}

/* All 64-bit tasks have the same vDSO as we do. A 32-bit task's is another, and lies below 4 GiB. */
static struct code_object *add_vdso(struct code_objects *objects,
				    const struct symbols_mapping *mapping)
{
	bool ours = mapping->start > UINT32_MAX;
	const char *key = ours ? "[vdso]" : "[vdso32]";
	struct code_object *object = find_object(objects, key);

	if (object)
		return object;
	object = new_object(objects, key, ours ? CODE_FILE : CODE_NAMELESS, key);
	if (!object || !ours)
		return object;
	object->fd = memfd_create("vdso", MFD_CLOEXEC);
	if (write(object->fd, (void *)getauxval(AT_SYSINFO_EHDR), mapping->length) < 0 ||
	    fstat(object->fd, &object->opened)) {
		object->trouble = format("it cannot be copied: %s", strerror(errno));
		close_fd(object->fd);
		object->fd = -1;
	}
	return object;
}

/* Field 22 of /proc/PID/stat, or 0. The second field is the name, which can hold anything. */
static uint64_t start_ticks(pid_t pid)
{
	char *line __free(text) = read_text("/proc/%d/stat", pid);
	const char *field = line ? strrchr(line, ')') : NULL;

	for (int i = 2; field && i < 22; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}

/* The last number on a line of /proc/PID/status. */
static long last_number(const char *status, const char *label, long otherwise)
{
	const char *line = status ? strstr(status, label) : NULL;
	const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

	return tab ? strtol(tab, NULL, 10) : otherwise;
}

/* Anybody can write to /tmp, and maps are left there when their processes end. */
static void open_perf_map(struct code_object *object)
{
	char *name __free(text) = format("perf-%d.map", object->pid);
	int fd = name ? open_located(openat(object->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC)) : -1;
	const char *fault = NULL;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		fault = errno == ENOENT ? "does not exist" : "cannot be read";
	else if (status.st_uid && status.st_uid != object->uid)
		fault = "belongs to another user";
	else if (time_ns(status.st_mtim) < object->started_ns - FILE_CLOCK_LAG_NS)
		fault = "is older than the process";
	if (fault) {
		close_fd(fd);
		if (object->fd < 0)
			code_object_trouble(object, format("/tmp/%s %s", name ?: "", fault));
		return;
	}
	close_fd(object->fd);
	object->fd = fd;
	code_object_trouble(object, NULL);
}

static struct code_object *add_jit(struct code_objects *objects, pid_t pid)
{
	char *key __free(text) = format("process %d", pid);
	struct code_object *object = find_object(objects, key);
	uint64_t ticks = start_ticks(pid);
	char *status __free(text) = NULL;
	int root;

	if (object && (!ticks || ticks == object->start_ticks))
		return object;
	object = new_object(objects, key, CODE_JIT, "[jit]");
	if (!object)
		return NULL;
	status = read_text("/proc/%d/status", pid);
	root = task_root(objects, pid);
	object->start_ticks = ticks;
	object->started_ns = !ticks ? objects->created_ns :
			     as_realtime(CLOCK_BOOTTIME, ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)));
	object->uid = last_number(status, "\nUid:", geteuid());
	object->pid = root < 0 ? pid : last_number(status, "\nNSpid:", pid);
	object->tmp = locate_in_root(root, "/tmp", O_DIRECTORY);
	/* A container's /tmp may be emptied when it ends. */
	open_perf_map(object);
	return object;
}

static bool is_generated(const struct symbols_mapping *mapping)
{
	static const char * const starts[] = {
		"//anon", "[anon", "[heap]", "[stack", "/anon_hugepage", "/dev/zero", "/SYSV", "/memfd:",
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (starts_with(mapping->path, starts[i]))
			return !mapping->build_id_size;
	return !*mapping->path;
}

struct symbols_ref code_objects_add(struct code_objects *objects,
				    const struct symbols_mapping *mapping)
{
	struct symbols_ref ref = { .bias = mapping->start };
	struct code_object *object;

	if (is_generated(mapping)) {
		object = add_jit(objects, mapping->pid);
		ref = (struct symbols_ref){ .per_process = true };
	} else if (!strcmp(mapping->path, "[vdso]")) {
		object = add_vdso(objects, mapping);
	} else if (*mapping->path == '/') {
		object = add_file(objects, mapping);
		ref.bias -= mapping->pgoff;
	} else {
		object = find_object(objects, mapping->path) ?:
			 new_object(objects, mapping->path, CODE_NAMELESS, mapping->path);
	}
	if (!object)
		return (struct symbols_ref){ .object = SYMBOLS_UNKNOWN };
	ref.object = object - objects->object;
	return ref;
}

bool code_object_ready(struct code_object *object)
{
	if (object->kind == CODE_JIT) {
		open_perf_map(object);
	} else if (object->kind == CODE_KERNEL) {
		/* The rights at this moment decide whether it shows addresses. */
		close_fd(object->fd);
		object->fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
		if (object->fd < 0)
			code_object_trouble(object, format("/proc/kallsyms: %s", strerror(errno)));
	} else if (object->fd >= 0 && overwritten(object)) {
		code_object_trouble(object, format(REPLACED));
		return false;
	}
	return object->fd >= 0;
}
