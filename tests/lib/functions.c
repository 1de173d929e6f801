// SPDX-License-Identifier: GPL-2.0
/* Finding a function's machine code in a program's file, to tell the emulator of it. */
#include <elf.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "test.h"

static const char *map_file(const char *path)
{
	int fd = MUST(open(path, O_RDONLY));
	struct stat info;
	char *file;

	MUST(fstat(fd, &info));
	/* The emulator reads the code through this process's page tables. */
	file = mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (file == MAP_FAILED)
		fail("cannot map %s: %m", path);
	close(fd);
	return file;
}

int emu_function(const char *path, const char *name, u64 flags)
{
	const char *file = map_file(path);
	const Elf64_Ehdr *header = (const void *)file;
	const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);

	for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
		const Elf64_Sym *symbol = (const void *)(file + table->sh_offset);
		size_t nr = table->sh_type == SHT_SYMTAB ? table->sh_size / sizeof(*symbol) : 0;

		for (; nr--; symbol++) {
			const Elf64_Shdr *home;

			if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !symbol->st_size ||
			    strcmp(file + sections[table->sh_link].sh_offset + symbol->st_name, name))
				continue;
			home = &sections[symbol->st_shndx];
			return emu_function_at(file + home->sh_offset + symbol->st_value - home->sh_addr,
					       symbol->st_size, flags);
		}
	}
	fail("%s has no function %s", path, name);
}
