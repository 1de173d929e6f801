// SPDX-License-Identifier: GPL-2.0
/*
 * symbols-test [-l] [-p PID] [-b BUILD-ID] [-1 COMMAND] [-2 COMMAND] PATH [OFFSET]...
 *
 * Prints the frames at each offset of PATH, as process PID has mapped it, and then any trouble.
 * Without arguments the offsets come from standard input. PATH can also be "[kernel]".
 * The first command runs between the mapping and symbols_add(), the second after that.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "lib/symbols/symbols.h"

/* As PERF_RECORD_MMAP2 does for a file without a build id. */
static void identify(struct symbols_mapping *mapping)
{
	char *path __free(text) = format("/proc/%d/root%s", mapping->pid, mapping->path);
	int fd = open(access(path, F_OK) ? mapping->path : path, O_RDONLY);
	union { long room; uint32_t value; } generation = {};
	struct stat status;

	if (fstat(fd, &status))
		return;
	ioctl(fd, FS_IOC_GETVERSION, &generation);
	mapping->major = major(status.st_dev);
	mapping->minor = minor(status.st_dev);
	mapping->inode = status.st_ino;
	mapping->generation = generation.value;
	close(fd);
}

static void run(const char *command)
{
	if (command && system(command))
		errx(1, "failed: %s", command);
}

static void print(const struct symbols_address *address)
{
	for (size_t i = 0; i < address->nr_frames; i++) {
		const struct symbols_frame *frame = &address->frames[i];

		printf("%s%s", i ? " < " : "", frame->function);
		if (frame->file)
			printf(" %s:%u", basename(frame->file), frame->line);
	}
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct symbols_mapping mapping = { .pid = getpid(), .start = 1ULL << 40, .length = 8192 };
	struct symbols_address *addresses __free(array) = NULL;
	enum symbols_detail detail = SYMBOLS_FUNCTIONS;
	struct symbols *symbols = symbols_new();
	const char *commands[2] = {};
	size_t object = SYMBOLS_KERNEL, nr = 0;
	char word[32];

	for (int option; (option = getopt(argc, argv, "lp:b:1:2:")) != -1;) {
		if (option == 'l')
			detail = SYMBOLS_LINES;
		else if (option == 'p')
			mapping.pid = atoi(optarg);
		else if (option == '1' || option == '2')
			commands[option - '1'] = optarg;
		else if (option != 'b')
			return 2;
		for (; option == 'b' && *optarg; optarg += 2)
			if (sscanf(optarg, "%2hhx", &mapping.build_id[mapping.build_id_size++]) != 1)
				return 2;
	}
	mapping.path = argv[optind++];
	mapping.time_ns = now_ns();
	if (!mapping.build_id_size)
		identify(&mapping);
	run(commands[0]);
	if (strcmp(mapping.path, "[kernel]"))
		object = symbols_add(symbols, &mapping).object;
	run(commands[1]);

	for (int i = optind; i < argc; i++)
		push(addresses, nr, { object, strtoull(argv[i], NULL, 0) });
	while (optind == argc && scanf("%31s", word) == 1)
		push(addresses, nr, { object, strtoull(word, NULL, 0) });
	if (symbols_resolve(symbols, addresses, nr, detail))
		return 1;
	for (size_t i = 0; i < nr; i++)
		print(&addresses[i]);
	if (symbols_trouble(symbols, object))
		printf("trouble: %s\n", symbols_trouble(symbols, object));
	symbols_free(symbols);
	return 0;
}
