/* SPDX-License-Identifier: GPL-2.0 */
/* Opening paths that somebody else controls. Each function returns a descriptor, or -1 with errno. */
#ifndef NHM_SYMBOLS_FILES_H
#define NHM_SYMBOLS_FILES_H

/* With O_PATH and @flags. No link or ".." leads out of @root, which is -1 for our own. */
int locate_in_root(int root, const char *path, int flags);

/*
 * Closes @located, and opens its file for reading if that is a regular one. Merely opening a device
 * or a FIFO could block or have effects. It passes a failure on.
 */
int open_located(int located);

/* The same, if the file starts as ELF files do. */
int open_located_elf(int located);

#endif /* NHM_SYMBOLS_FILES_H */
