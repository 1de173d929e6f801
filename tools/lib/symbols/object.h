/* SPDX-License-Identifier: GPL-2.0 */
/* The objects that tasks have mapped, and the open files from which their names will come. */
#ifndef NHM_SYMBOLS_OBJECT_H
#define NHM_SYMBOLS_OBJECT_H

#include <sys/stat.h>

#include "lib/symbols/symbols.h"
#include "lib/util/map.h"

enum code_kind {
	CODE_NAMELESS,
	CODE_KERNEL,
	CODE_FILE,
	CODE_JIT,
};

struct code_object {
	enum code_kind kind;
	char *path;		/* in the task's root */
	int fd;			/* or -1, and then @trouble may say why */
	char *trouble;

	/* Of a file. */
	int root;		/* the task's, or -1; struct code_objects owns it */
	struct stat opened;
	uint64_t mapped_ns;	/* at first, by CLOCK_MONOTONIC */
	uint8_t build_id[SYMBOLS_BUILD_ID_MAX];
	size_t build_id_size;

	/* Of generated code. */
	int tmp;		/* the task's /tmp, or -1 */
	pid_t pid;		/* in the task's own namespace */
	uid_t uid;
	uint64_t start_ticks;	/* tells the process from a later one with its pid */
	int64_t started_ns;	/* by CLOCK_REALTIME, as the times of files are */
};

struct code_objects {
	struct code_object *object;
	size_t nr;
	struct map by_key;
	struct map roots;	/* descriptors, by folder and mount namespace */
	int *root;
	size_t nr_roots;
	int64_t created_ns;
};

bool code_objects_init(struct code_objects *objects);
void code_objects_free(struct code_objects *objects);
struct symbols_ref code_objects_add(struct code_objects *objects,
				    const struct symbols_mapping *mapping);

/* After the run: whether @object->fd can be read, and holds the names of the code that ran. */
bool code_object_ready(struct code_object *object);

/* Takes over @text. */
void code_object_trouble(struct code_object *object, char *text);

#endif /* NHM_SYMBOLS_OBJECT_H */
