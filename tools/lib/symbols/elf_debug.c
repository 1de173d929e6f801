// SPDX-License-Identifier: GPL-2.0
/*
 * Finds separate debug files where gdb does. libdw's own search would not look in a container, and
 * would ask a debuginfod server. What debuginfod-find has fetched before is used.
 */
#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "lib/symbols/elf_file.h"

#define DEBUG_FOLDER	"/usr/lib/debug"
#define MAX_ID_SIZE	64

/* A debug file must have this build id, or without one this checksum. */
struct wanted {
	const unsigned char *id;
	ssize_t id_size;
	GElf_Word crc;
};

static bool is_wanted(int fd, const struct wanted *wanted)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const void *bytes;
	size_t size;
	bool same;

	if (wanted->id_size > 0) {
		same = elf && dwelf_elf_gnu_build_id(elf, &bytes) == wanted->id_size &&
		       !memcmp(bytes, wanted->id, wanted->id_size);
	} else {
		bytes = elf_rawfile(elf, &size);
		same = bytes && crc32_z(0, bytes, size) == wanted->crc;
	}
	elf_end(elf);
	return same;
}

static void add_paths_by_id(struct names *paths, const struct wanted *wanted)
{
	const char *cache = getenv("DEBUGINFOD_CACHE_PATH"), *caches = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME");
	char id[2 * MAX_ID_SIZE + 1];

	if (wanted->id_size < 2 || wanted->id_size > MAX_ID_SIZE)
		return;
	for (ssize_t i = 0; i < wanted->id_size; i++)
		sprintf(id + 2 * i, "%02x", wanted->id[i]);
	names_add(paths, format(DEBUG_FOLDER "/.build-id/%.2s/%s.debug", id, id + 2));
	if (cache)
		names_add(paths, format("%s/%s/debuginfo", cache, id));
	else if (caches || home)
		names_add(paths, format("%s%s/debuginfod_client/%s/debuginfo", caches ?: home,
					caches ? "" : "/.cache", id));
}

/* Each path is tried in the task's root, and then in ours. Returns a descriptor, or -1. */
static int open_first(struct elf_file *file, const struct names *paths, const struct wanted *wanted,
		      char **found)
{
	for (size_t i = 0; i < paths->nr; i++) {
		for (int in_root = file->lookup->object->root >= 0; in_root >= 0; in_root--) {
			int fd = worker_open_elf(file->lookup->worker, in_root, paths->name[i]);

			if (fd >= 0 && is_wanted(fd, wanted)) {
				*found = must(strdup(paths->name[i]));
				return fd;
			}
			close_fd(fd);
		}
	}
	return -1;
}

static int folder_length(const char *path)
{
	return (strrchr(path, '/') ?: path) - path;
}

int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    const char *file_name, const char *link, GElf_Word crc, char **found)
{
	struct elf_file *file = *data;
	const char *path = file->lookup->object->path;
	struct names paths __free(names) = {};
	struct wanted wanted = { .crc = crc };
	int length = folder_length(path);
	Dwarf_Addr bias, unused;

	/* Once it has the DWARF, libdw calls this for the shared file. */
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias != (Dwarf_Addr)-1)
		return -1;

	wanted.id_size = dwfl_module_build_id(module, &wanted.id, &unused);
	add_paths_by_id(&paths, &wanted);
	/* The link may be the file's own name, for a copy in one of the other folders. */
	if (link && strcmp(link, basename(path)))
		names_add(&paths, format("%.*s/%s", length, path, link));
	if (link) {
		names_add(&paths, format("%.*s/.debug/%s", length, path, link));
		names_add(&paths, format(DEBUG_FOLDER "%.*s/%s", length, path, link));
	}
	return open_first(file, &paths, &wanted, &file->debug_path);
}

/*
 * dwz may find nothing to share but strings, and libdw 0.188 refuses a file with those alone. So in
 * our copy the note with the build id poses as .debug_frame, which is never read in a shared file.
 */
static Dwarf *open_shared_dwarf(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for_each_section(elf, section, header) {
		char *name = elf_strptr(elf, names, header.sh_name);

		if (same_text(name, ".note.gnu.build-id"))
			memcpy(name, ".debug_frame", sizeof(".debug_frame"));
	}
	return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

bool attach_shared_dwarf(struct elf_file *file, Dwarf *dwarf)
{
	const char *path = file->debug_path ?: file->lookup->object->path, *link;
	struct names paths __free(names) = {};
	char *found __free(text) = NULL;
	struct wanted wanted = {};
	Dwarf *shared;
	int fd;

	wanted.id_size = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, (const void **)&wanted.id);
	if (wanted.id_size <= 0)
		return !wanted.id_size;
	add_paths_by_id(&paths, &wanted);
	names_add(&paths, *link == '/' ? must(strdup(link)) :
					 format("%.*s/%s", folder_length(path), path, link));
	fd = open_first(file, &paths, &wanted, &found);
	shared = fd < 0 ? NULL : open_shared_dwarf(fd);
	if (shared)
		dwarf_setalt(dwarf, shared);
	return shared;
}
