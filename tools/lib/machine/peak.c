// SPDX-License-Identifier: GPL-2.0
/*
 * The file of measured peaks. It names the machine, as a disk or an image can move to another:
 *
 *	machine GenuineIntel-6-8F-8, Intel(R) Xeon(R) Platinum 8480+, CPUs 0-223
 *	memory 527921152 kB
 *	socket 0 reads 255000 mix 201000 MB/s
 */
#include <math.h>
#include <sys/stat.h>

#include "lib/machine/peak.h"

/* Kernels reserve different amounts. Losing one of 24 DIMMs takes more than this. */
#define MEMORY_TOLERANCE	0.03

static bool is_rate(double rate)
{
	return rate >= 1 && rate <= MAX_PEAK;
}

bool peak_give(struct machine *machine, const char *text)
{
	char *end;
	double rate = strtod(text, &end);

	if (*end || !is_rate(rate))
		return false;
	machine->given_peak = rate;
	return true;
}

static char *identity(struct machine *machine)
{
	const struct processor *processor = machine_processor(machine);
	char *cpus __free(text) = read_text("%s" CPU_DIR "/present", machine->root);

	return format("machine %s, %s, CPUs %s", processor->id, processor->name, cpus ?: "");
}

static long memory_kb(struct machine *machine)
{
	char *text __free(text) = read_text("%s/proc/meminfo", machine->root);

	return text && starts_with(text, "MemTotal:") ? atol(text + strlen("MemTotal:")) : 0;
}

/* Whole numbers, which read the same in every locale that a user of the library may set. */
static bool parse_socket(const char *line, struct peak *peak)
{
	unsigned int reads, mix;
	int end = 0;

	if (sscanf(line, "socket %9d reads %9u mix %9u MB/s%n", &peak->socket, &reads, &mix,
		   &end) != 3 || !end)
		return false;
	peak->reads = reads;
	peak->mix = mix;
	return is_rate(reads) && is_rate(mix);
}

static enum peak_source read_peak(struct machine *machine, int socket, struct peak *peak)
{
	char *text __free(text) = read_text("%s" PEAK_FILE, machine->root);
	bool is_absent = !text && errno == ENOENT;
	struct names lines __free(names) = split(text ?: "", "\n");
	char *own __free(text) = NULL;
	struct peak each, found = *peak;
	long kb;

	if (is_absent)
		return PEAK_NONE;
	if (lines.nr < 3 || sscanf(lines.name[1], "memory %18ld kB", &kb) != 1 || kb < 0)
		return PEAK_UNREADABLE;
	for (size_t i = 2; i < lines.nr; i++) {
		if (!parse_socket(lines.name[i], &each))
			return PEAK_UNREADABLE;
		if (socket < 0 || each.socket == socket)
			found = each;
	}
	own = identity(machine);
	if (!same_text(lines.name[0], own) || labs(memory_kb(machine) - kb) > MEMORY_TOLERANCE * kb)
		return PEAK_OTHER_MACHINE;
	*peak = found;
	return isnan(found.reads) ? PEAK_NONE : PEAK_MEASURED;
}

enum peak_source peak_find(struct machine *machine, int socket, struct peak *peak)
{
	double given = machine->given_peak ?: NAN;

	*peak = (struct peak){ socket, given, given };
	return machine->given_peak ? PEAK_GIVEN : read_peak(machine, socket, peak);
}

#define HOW	"run 'nhm-uncore mem --measure-peak' as root, or give --peak MB/s."

const char *peak_advice(struct machine *machine)
{
	struct peak unused;

	switch (peak_find(machine, -1, &unused)) {
	case PEAK_NONE:
		return "The memory's peak is not known: " HOW;
	case PEAK_UNREADABLE:
		return PEAK_FILE " cannot be read: " HOW;
	case PEAK_OTHER_MACHINE:
		return "The stored peak is for other CPUs or memory: " HOW;
	default:
		return NULL;
	}
}

int peak_keep(struct machine *machine, const struct peak *peaks, size_t nr)
{
	char *folder __free(text) = format("%s" PEAK_FOLDER, machine->root);
	char *path __free(text) = format("%s" PEAK_FILE, machine->root);
	char *text __free(text) = identity(machine);

	list_append(&text, "\n", "memory %ld kB\n", memory_kb(machine));
	for (size_t i = 0; i < nr; i++)
		list_append(&text, "", "socket %d reads %.0f mix %.0f MB/s\n", peaks[i].socket,
			    peaks[i].reads, peaks[i].mix);
	if (!folder || !path || !text)
		return -ENOMEM;
	/* Whatever root's umask is, every user's mem and the exporter read it. */
	if (mkdir(folder, 0755) ? errno != EEXIST : chmod(folder, 0755))
		return -errno;
	return replace_file(path, text) ?: chmod(path, 0644) ? -errno : 0;
}
