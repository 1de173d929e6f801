// SPDX-License-Identifier: GPL-2.0
/*
 * Code that no symbol covers. A stub in the PLT is named by the slot that it jumps through. Of a
 * stripped function, the unwinding table still gives the bounds, so that its samples stay together.
 */
#include <dwarf.h>

#include "lib/symbols/elf_file.h"

#define PC_RELATIVE	(DW_EH_PE_pcrel | DW_EH_PE_sdata4)
#define DATA_RELATIVE	(DW_EH_PE_datarel | DW_EH_PE_sdata4)

#define X86_STUB_SIZE	16
#define X86_ENDBR64	"\xf3\x0f\x1e\xfa"
#define X86_BND		0xf2
#define X86_JUMP	"\xff\x25"	/* jmp *OFFSET(%rip) */

#define ARM_STUB_WORDS	5
#define ARM_ADRP_MASK	0x9f00001f
#define ARM_ADRP_X16	0x90000010
#define ARM_LDR_MASK	0xffc003ff
#define ARM_LDR_X17	0xf9400211
#define ARM_BR_X17	0xd61f0220

/* Copies what is loaded at the link-time @address. The code ran here, so its byte order is ours. */
static bool load(Elf *elf, GElf_Addr address, void *bytes, size_t size)
{
	size_t file_size;
	const char *image = elf_rawfile(elf, &file_size);
	GElf_Phdr segment;

	for (int s = 0; image && gelf_getphdr(elf, s, &segment); s++) {
		uint64_t within = address - segment.p_vaddr, offset = segment.p_offset + within;

		if (segment.p_type == PT_LOAD && within < segment.p_filesz &&
		    size <= segment.p_filesz - within && offset < file_size && size <= file_size - offset)
			return memcpy(bytes, image + offset, size);
	}
	return false;
}

/* The stub is "[endbr64] [bnd] jmp *SLOT(%rip)". What follows that runs once, and gets no name. */
static GElf_Addr x86_slot(Elf *elf, const GElf_Shdr *plt, GElf_Addr address)
{
	GElf_Addr start = address - (address - plt->sh_addr) % (plt->sh_entsize ?: X86_STUB_SIZE);
	unsigned char code[6];
	int32_t offset;

	if (load(elf, start, code, 4) && !memcmp(code, X86_ENDBR64, 4))
		start += 4;
	if (load(elf, start, code, 1) && *code == X86_BND)
		start++;
	if (!load(elf, start, code, sizeof(code)) || memcmp(code, X86_JUMP, 2) ||
	    address >= start + sizeof(code))
		return 0;
	memcpy(&offset, code + 2, sizeof(offset));
	return start + sizeof(code) + offset;
}

/* The stub is "adrp x16, PAGE; ldr x17, [x16, OFFSET]; add x16, ...; [autia1716]; br x17". */
static GElf_Addr arm_slot(Elf *elf, const GElf_Shdr *plt, GElf_Addr address)
{
	GElf_Addr start = address & ~3ULL;
	uint32_t adrp, ldr;

	for (int i = 0; i < ARM_STUB_WORDS && start >= plt->sh_addr; i++, start -= 4) {
		int64_t pages;

		if (!load(elf, start, &adrp, sizeof(adrp)) || (i && adrp == ARM_BR_X17))
			return 0;
		if ((adrp & ARM_ADRP_MASK) != ARM_ADRP_X16)
			continue;
		if (!load(elf, start + 4, &ldr, sizeof(ldr)) || (ldr & ARM_LDR_MASK) != ARM_LDR_X17)
			return 0;
		/* A signed number of 21 bits, in two fields. */
		pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
		pages -= pages >> 20 << 21;
		return (start & ~0xfffULL) + pages * 4096 + (ldr >> 10 & 0xfff) * 8;
	}
	return 0;
}

/* Gives each slot in @names the symbol that the dynamic linker puts there. */
static void read_relocations(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, struct map *names)
{
	Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Rela relocation;
	GElf_Shdr table;
	GElf_Sym symbol;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		size_t *name = map_find(names, &relocation.r_offset, sizeof(relocation.r_offset));

		if (name && gelf_getshdr(symbols, &table) &&
		    gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation.r_info), &symbol))
			*name = (size_t)elf_strptr(elf, table.sh_link, symbol.st_name);
	}
}

void name_stubs(struct elf_file *file)
{
	struct map names = {};
	GElf_Shdr header;
	GElf_Addr *slots;
	GElf_Ehdr elf;
	size_t titles;

	if (!gelf_getehdr(file->elf, &elf) || elf_getshdrstrndx(file->elf, &titles) ||
	    (elf.e_machine != EM_X86_64 && elf.e_machine != EM_AARCH64) || !new_array(slots, file->nr))
		return;
	for_each_section(file->elf, section, header) {
		GElf_Addr start = header.sh_addr + file->bias;

		if (!starts_with(elf_strptr(file->elf, titles, header.sh_name) ?: "", ".plt"))
			continue;
		for_each_within(i, file->addresses, file->nr, start, start + header.sh_size) {
			GElf_Addr address = file->addresses[i] - file->bias;

			slots[i] = elf.e_machine == EM_X86_64 ? x86_slot(file->elf, &header, address) :
								arm_slot(file->elf, &header, address);
			map_set(&names, &slots[i], sizeof(*slots), 0);
		}
	}
	for_each_section(file->elf, section, header)
		if (names.nr && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
			read_relocations(file->elf, section, &header, &names);
	for (size_t i = 0; i < file->nr; i++) {
		size_t *name = slots[i] ? map_find(&names, &slots[i], sizeof(*slots)) : NULL;

		if (name && has_text((char *)*name) && !file->places[i].symbol)
			file->places[i].symbol = format("%s@plt", (char *)*name);
	}
}

/* .eh_frame_hdr, in the one encoding that linkers use. Its entries ascend by @start. */
struct unwind_index {
	uint8_t version, pointer_encoding, count_encoding, entry_encoding;
	int32_t pointer;
	uint32_t nr;
};

struct unwind_entry {
	int32_t start, description;	/* from the index's address */
};

struct unwind_description {
	uint32_t length, common;
	int32_t start;			/* from this field's address */
	uint32_t size;
};

/* The start of the function that has @address, or else @address. */
static GElf_Addr function_start(Elf *elf, GElf_Addr base, uint32_t nr, GElf_Addr address)
{
	struct unwind_entry entry, found = {};
	struct unwind_description function;
	GElf_Addr start, description;

	for (uint32_t low = 0; low < nr;) {
		uint64_t middle = low + (nr - low) / 2;

		if (!load(elf, base + sizeof(struct unwind_index) + middle * sizeof(entry), &entry,
			  sizeof(entry)))
			return address;
		if (base + entry.start <= address) {
			found = entry;
			low = middle + 1;
		} else {
			nr = middle;
		}
	}
	start = base + found.start;
	description = base + found.description;
	/* The two starts agree only if the description has the usual encoding. */
	if (load(elf, description, &function, sizeof(function)) && address - start < function.size &&
	    description + offsetof(struct unwind_description, start) + function.start == start)
		return start;
	return address;
}

void write_function_starts(struct elf_file *file)
{
	struct unwind_index index;
	GElf_Phdr segment = {};

	for (int s = 0; segment.p_type != PT_GNU_EH_FRAME; s++)
		if (!gelf_getphdr(file->elf, s, &segment))
			return;
	if (!load(file->elf, segment.p_vaddr, &index, sizeof(index)) || index.version != 1 ||
	    index.pointer_encoding != PC_RELATIVE || index.count_encoding != DW_EH_PE_udata4 ||
	    index.entry_encoding != DATA_RELATIVE)
		return;
	for (struct elf_place *place = file->places; place < file->places + file->nr; place++) {
		GElf_Addr address = place->address - file->bias;

		if (!place->symbol)
			lookup_within(file->lookup, place->index, address -
				      function_start(file->elf, segment.p_vaddr, index.nr, address));
	}
}
