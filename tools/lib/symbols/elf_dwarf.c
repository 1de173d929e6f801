// SPDX-License-Identifier: GPL-2.0
/*
 * Lines and inlined calls. libdw's lookup by address needs .debug_aranges, which clang leaves out,
 * and walks a unit anew for each address. Here each unit with any of the addresses is walked once.
 */
#include <dwarf.h>

#include "lib/symbols/elf_file.h"

#define MAX_DEPTH	512

struct unit {
	struct elf_file *file;
	Dwarf_Addr bias;
	Dwarf_Die die;		/* with split DWARF, the skeleton */
	Dwarf_Die tree;
	size_t *places;
	size_t nr;
	/*
	 * The linker puts the functions that it discards at address 0 or 1. Below this address their
	 * lines are mixed up with those of real code.
	 */
	Dwarf_Addr discarded_end;
};

#define for_each_range(die, start, end)	\
	for (Dwarf_Addr base_, start, end, next_ = 0; \
	     (int64_t)(next_ = dwarf_ranges(die, next_, &base_, &start, &end)) > 0;)

/* A function that several units define is at one address. The first unit gets it. */
static void claim_places(struct unit *unit)
{
	struct elf_file *file = unit->file;

	for_each_range(&unit->die, start, end) {
		if (start <= 1)
			continue;
		for_each_within(i, file->addresses, file->nr, start + unit->bias, end + unit->bias)
			if (!file->places[i].unit && push(unit->places, unit->nr, i))
				file->places[i].unit = unit->die.cu;
	}
}

/* @outer is the function or inlined call that @die is inlined in, or NULL if it is a function. */
static void enter_scope(struct unit *unit, Dwarf_Die *die, const Dwarf_Die *outer)
{
	struct elf_file *file = unit->file;

	for_each_range(die, start, end) {
		if (start <= 1) {
			unit->discarded_end = MAX(unit->discarded_end, end);
			continue;
		}
		for_each_within(i, file->addresses, file->nr, start + unit->bias, end + unit->bias) {
			struct elf_place *place = &file->places[i];

			if (place->unit != unit->die.cu)
				continue;
			if (!outer)
				place->nr_scopes = 0;
			if (!outer || (place->nr_scopes &&
				       place->scopes[place->nr_scopes - 1].addr == outer->addr))
				push(place->scopes, place->nr_scopes, *die);
		}
	}
}

static void walk(struct unit *unit, Dwarf_Die *parent, const Dwarf_Die *outer, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_DEPTH || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);
		bool function = tag == DW_TAG_subprogram;
		bool scope = function || (tag == DW_TAG_inlined_subroutine && outer);

		if (scope)
			enter_scope(unit, &die, function ? NULL : outer);
		walk(unit, &die, scope ? &die : outer, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static const char *text_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static const char *name_of(Dwarf_Die *die)
{
	return text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_MIPS_linkage_name) ?:
	       text_of(die, DW_AT_name);
}

/* Where the inlined call @die stands. */
static const char *call_site(struct unit *unit, Dwarf_Die *die, int *line)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index, number;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute), &index) ||
	    dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute), &number) ||
	    dwarf_getsrcfiles(&unit->die, &files, NULL))
		return NULL;
	*line = number;
	return dwarf_filesrc(files, index, NULL, NULL);
}

static void write_frame(struct unit *unit, struct elf_place *place, const char *name,
			const char *source, int line)
{
	const char *folder = text_of(&unit->die, DW_AT_comp_dir);
	char *whole __free(text) = NULL;

	/* Line 0 marks code that the compiler made up. */
	if (line <= 0)
		source = NULL;
	if (source && *source != '/' && folder && *folder == '/')
		whole = format("%s/%s", folder, source);
	lookup_frame(unit->file->lookup, place->index, name, whole ?: source, source ? line : 0);
}

static void write_place(struct unit *unit, struct elf_place *place)
{
	Dwarf_Addr address = place->address - unit->bias;
	Dwarf_Line *row = address < unit->discarded_end ? NULL : dwarf_getsrc_die(&unit->die, address);
	const char *source = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	int line = 0;

	dwarf_lineno(row, &line);
	for (size_t i = place->nr_scopes; i > 1; i--) {
		write_frame(unit, place, name_of(&place->scopes[i - 1]), source, line);
		source = call_site(unit, &place->scopes[i - 1], &line);
	}
	write_frame(unit, place, place->symbol ?: place->nr_scopes ? name_of(place->scopes) : NULL,
		    source, line);
	place->written = true;
}

void write_dwarf_frames(struct elf_file *file)
{
	Dwarf_CU *next = NULL;
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(file->module, &bias);
	Dwarf_Die die;
	uint8_t type;

	if (!dwarf)
		return;
	if (!attach_shared_dwarf(file, dwarf)) {
		lookup_trouble(file->lookup, "it has no lines without the file that dwz made for it");
		return;
	}
	while (!dwarf_get_units(dwarf, next, &next, NULL, &type, &die, NULL)) {
		struct unit unit = { file, bias, die, die };

		if (type == DW_UT_compile || type == DW_UT_skeleton)
			claim_places(&unit);
		if (unit.nr && type == DW_UT_skeleton)
			dwarf_cu_info(next, NULL, NULL, NULL, &unit.tree, NULL, NULL, NULL);
		if (unit.nr && unit.tree.addr)
			walk(&unit, &unit.tree, NULL, 0);
		for (size_t i = 0; i < unit.nr; i++)
			write_place(&unit, &file->places[unit.places[i]]);
		free(unit.places);
	}
}
