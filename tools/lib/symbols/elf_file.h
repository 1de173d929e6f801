/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF object while a worker reads it. Only files that need libdw include this. */
#ifndef NHM_SYMBOLS_ELF_FILE_H
#define NHM_SYMBOLS_ELF_FILE_H

#include <elfutils/libdwfl.h>

#include "lib/symbols/lookup.h"

/* What is known of one of the lookup's offsets. */
struct elf_place {
	size_t index;		/* in the lookup */
	uint64_t address;	/* at link time */
	const char *symbol;
	GElf_Sym entry;		/* of that symbol */

	/* From DWARF. */
	Dwarf_CU *unit;
	Dwarf_Die *scopes;	/* the function, and the calls inlined in it from the outside in */
	size_t nr_scopes;
	bool written;
};

struct elf_file {
	struct lookup *lookup;
	Dwfl_Module *module;
	Elf *elf;
	GElf_Addr bias;		/* what libdw adds to the addresses in the file */
	char *debug_path;	/* of the separate debug file, or NULL */

	/* Those offsets that are in a segment, by ascending address. */
	struct elf_place *places;
	uint64_t *addresses;
	size_t nr;
};

#define for_each_section(elf, section, header) \
	for (struct Elf_Scn *section = NULL; \
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &(header));)

/* For Dwfl_Callbacks. The module's user data is the struct elf_file. */
int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
		    const char *file_name, const char *link, GElf_Word crc, char **found);

/* Attaches the file that dwz has moved shared entries to. Returns false if one is needed in vain. */
bool attach_shared_dwarf(struct elf_file *file, Dwarf *dwarf);

/* For the places without a symbol: names those in the PLT, and finds the functions of the others. */
void name_stubs(struct elf_file *file);
void write_function_starts(struct elf_file *file);

/* Writes the frames of each place that DWARF covers. */
void write_dwarf_frames(struct elf_file *file);

#endif /* NHM_SYMBOLS_ELF_FILE_H */
