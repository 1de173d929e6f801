// SPDX-License-Identifier: GPL-2.0
/*
 * From offsets in an ELF file to its symbols. libdw finds the table, be it the file's own, a debug
 * file's, the compressed one of Fedora and RHEL, or the dynamic one. Its lookup by address is not
 * used: that reads the whole table each time, and settles for a preceding symbol without a size.
 */
#include "lib/symbols/elf_file.h"

static bool has_build_id(struct elf_file *file)
{
	const struct code_object *object = file->lookup->object;
	const unsigned char *id;
	GElf_Addr unused;

	return !object->build_id_size ||
	       (dwfl_module_build_id(file->module, &id, &unused) == (int)object->build_id_size &&
		!memcmp(id, object->build_id, object->build_id_size));
}

static int by_address(const void *first, const void *second)
{
	const struct elf_place *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

static bool find_places(struct elf_file *file)
{
	const struct lookup *lookup = file->lookup;
	GElf_Phdr segment;
	bool *placed;

	if (!new_array(file->places, lookup->nr) || !new_array(file->addresses, lookup->nr) ||
	    !new_array(placed, lookup->nr))
		return false;
	for (int s = 0; gelf_getphdr(file->elf, s, &segment); s++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		for_each_within(i, lookup->offsets, lookup->nr, segment.p_offset,
				segment.p_offset + segment.p_filesz) {
			if (!placed[i])
				file->places[file->nr++] = (struct elf_place){
					i, lookup->offsets[i] - segment.p_offset + segment.p_vaddr + file->bias,
				};
			placed[i] = true;
		}
	}
	qsort(file->places, file->nr, sizeof(*file->places), by_address);
	for (size_t i = 0; i < file->nr; i++)
		file->addresses[i] = file->places[i].address;
	return true;
}

/* The innermost symbol wins. Among aliases, it is the one that a programmer would have called. */
static bool is_better(const char *name, const GElf_Sym *entry, const struct elf_place *place)
{
	bool local = GELF_ST_BIND(entry->st_info) == STB_LOCAL;

	if (!place->symbol || entry->st_size != place->entry.st_size)
		return !place->symbol || entry->st_size < place->entry.st_size;
	if (local != (GELF_ST_BIND(place->entry.st_info) == STB_LOCAL))
		return !local;
	if (strspn(name, "_") != strspn(place->symbol, "_"))
		return strspn(name, "_") < strspn(place->symbol, "_");
	if (strcspn(name, "@") != strcspn(place->symbol, "@"))
		return strcspn(name, "@") < strcspn(place->symbol, "@");
	return strcmp(name, place->symbol) < 0;
}

static bool has_symtab(Elf *elf)
{
	GElf_Shdr header;

	for_each_section(elf, section, header)
		if (header.sh_type == SHT_SYMTAB)
			return true;
	return false;
}

/* Returns whether there was more than the dynamic symbols. */
static bool find_symbols(struct elf_file *file)
{
	int nr = dwfl_module_getsymtab(file->module);
	Elf *from = NULL, *seen = NULL;
	bool full = false;

	for (int s = 1; s < nr; s++) {
		GElf_Word section;
		GElf_Addr start;
		GElf_Sym entry;
		const char *name = dwfl_module_getsym_info(file->module, s, &entry, &start, &section,
							   &from, NULL);
		int type = name ? GELF_ST_TYPE(entry.st_info) : STT_FILE;

		if (from != seen)
			full |= has_symtab(from);
		seen = from;
		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) || !*name ||
		    section == SHN_UNDEF)
			continue;
		for_each_within(i, file->addresses, file->nr, start, start + entry.st_size) {
			if (is_better(name, &entry, &file->places[i])) {
				file->places[i].symbol = name;
				file->places[i].entry = entry;
			}
		}
	}
	/* A symbol's version follows an '@'. */
	for (struct elf_place *place = file->places; place < file->places + file->nr; place++)
		if (place->symbol && strchr(place->symbol, '@'))
			place->symbol = must(strndup(place->symbol, strcspn(place->symbol, "@")));
	return full;
}

static bool is_truncated(Elf *elf)
{
	GElf_Ehdr header;
	size_t size;

	return elf_rawfile(elf, &size) && gelf_getehdr(elf, &header) &&
	       header.e_shoff + header.e_shnum * header.e_shentsize > size;
}

static bool open_elf(struct elf_file *file)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };
	const struct code_object *object = file->lookup->object;
	Dwfl *dwfl = dwfl_begin(&callbacks);
	void **data;

	file->module = dwfl_report_elf(dwfl, object->path, object->path, object->fd, 0, true);
	if (!file->module || dwfl_report_end(dwfl, NULL, NULL))
		return false;
	dwfl_module_info(file->module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = file;
	file->elf = dwfl_module_getelf(file->module, &file->bias);
	return file->elf;
}

void lookup_in_elf(struct lookup *lookup)
{
	struct elf_file file = { lookup };
	bool full, nameless = false;

	if (!open_elf(&file) || !find_places(&file)) {
		lookup_trouble(lookup, "it is damaged");
		return;
	}
	if (!has_build_id(&file)) {
		lookup_trouble(lookup, "the file at this path has another build id than the one that ran");
		return;
	}
	full = find_symbols(&file);
	name_stubs(&file);
	write_function_starts(&file);
	if (lookup->detail == SYMBOLS_LINES)
		write_dwarf_frames(&file);
	for (struct elf_place *place = file.places; place < file.places + file.nr; place++) {
		if (!place->written && place->symbol)
			lookup_frame(lookup, place->index, place->symbol, NULL, 0);
		nameless |= !place->written && !place->symbol;
	}
	if ((nameless || file.nr < lookup->nr) && is_truncated(file.elf))
		lookup_trouble(lookup, "the file is truncated");
	else if (nameless && !full && *lookup->object->path == '/')
		lookup_trouble(lookup, "it is stripped, and no debug file was found");
}
