// SPDX-License-Identifier: GPL-2.0
/* The live tasks of a profile. A task is forgotten as it exits, so a long build takes no more room. */
#define HASH_NONFATAL_OOM	1
#include <inttypes.h>
#include <uthash.h>

#include "lib/sample/tasks.h"

/* What is left of a mapping that later ones may have covered in part. */
struct range {
	uint64_t start, end;
	bool has_ref;
	struct symbols_ref ref;
	struct symbols_mapping mapping;
};

struct sampled_process {
	pid_t pid;
	struct range *range;	/* sorted */
	size_t nr, nr_threads;
	bool has_execed;
	UT_hash_handle hh;
};

struct sampled_thread {
	pid_t tid;
	const char *name;
	struct sampled_process *process;
	UT_hash_handle hh;
};

static const char *keep_text(struct tasks *tasks, const char *text)
{
	size_t *known = map_find(&tasks->by_text, text, strlen(text));

	if (known)
		return tasks->texts.name[*known];
	map_set(&tasks->by_text, text, strlen(text), tasks->texts.nr);
	names_add_copy(&tasks->texts, text);
	return tasks->texts.name[tasks->texts.nr - 1];
}

struct sampled_process *tasks_process(const struct tasks *tasks, pid_t pid)
{
	struct sampled_process *process;

	HASH_FIND_INT(tasks->processes, &pid, process);
	return process;
}

static struct sampled_thread *find_thread(const struct tasks *tasks, pid_t tid)
{
	struct sampled_thread *thread;

	HASH_FIND_INT(tasks->threads, &tid, thread);
	return thread;
}

static void remove_thread(struct tasks *tasks, struct sampled_thread *thread)
{
	struct sampled_process *process = thread->process;

	HASH_DEL(tasks->threads, thread);
	free(thread);
	if (--process->nr_threads)
		return;
	HASH_DEL(tasks->processes, process);
	free(process->range);
	free(process);
}

static struct sampled_thread *get_thread(struct tasks *tasks, pid_t pid, pid_t tid)
{
	struct sampled_thread *thread = find_thread(tasks, tid);

	if (thread && thread->process->pid == pid)
		return thread;
	if (thread)
		remove_thread(tasks, thread);
	new_array(thread, 1);
	thread->tid = tid;
	thread->process = tasks_process(tasks, pid);
	if (!thread->process) {
		new_array(thread->process, 1);
		thread->process->pid = pid;
		HASH_ADD_INT(tasks->processes, pid, thread->process);
		must(thread->process->hh.tbl);
	}
	thread->process->nr_threads++;
	HASH_ADD_INT(tasks->threads, tid, thread);
	must(thread->hh.tbl);
	return thread;
}

/* The index of the first range that ends after @address. */
static size_t first_after(const struct sampled_process *process, uint64_t address)
{
	size_t low = 0, high = process->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (process->range[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_range(struct tasks *tasks, struct sampled_process *process,
		      const struct symbols_mapping *mapping)
{
	struct range added = { mapping->start, mapping->start + mapping->length, .mapping = *mapping };
	size_t first = first_after(process, added.start), last = first, nr = 0, after;
	struct range parts[3];

	added.mapping.path = keep_text(tasks, mapping->path);
	while (last < process->nr && process->range[last].start < added.end)
		last++;
	if (first < last && process->range[first].start < added.start) {
		parts[nr] = process->range[first];
		parts[nr++].end = added.start;
	}
	parts[nr++] = added;
	if (first < last && process->range[last - 1].end > added.end) {
		parts[nr] = process->range[last - 1];
		parts[nr++].start = added.end;
	}

	after = process->nr - last;
	while (process->nr < first + nr + after)
		append(process->range, process->nr);
	memmove(process->range + first + nr, process->range + last, after * sizeof(added));
	memcpy(process->range + first, parts, nr * sizeof(added));
	process->nr = first + nr + after;
}

const struct symbols_ref *process_locate(struct tasks *tasks, struct sampled_process *process,
					 uint64_t address)
{
	size_t index = process ? first_after(process, address) : 0;
	struct range *range;

	if (!process || index == process->nr || process->range[index].start > address)
		return NULL;
	range = &process->range[index];
	if (!range->has_ref)
		range->ref = symbols_add(tasks->symbols, &range->mapping);
	range->has_ref = true;
	return &range->ref;
}

void tasks_map(struct tasks *tasks, const struct symbols_mapping *mapping)
{
	struct sampled_process *process = tasks_process(tasks, mapping->pid) ?:
					  get_thread(tasks, mapping->pid, mapping->pid)->process;

	add_range(tasks, process, mapping);
	/* A container's file can be opened only while its task lives. */
	process_locate(tasks, process, mapping->start);
}

struct ids threads_of(struct machine *machine, pid_t pid)
{
	struct names entries __free(names) = read_folder("%s/proc/%d/task", machine->root, pid);
	struct ids threads = {};

	for (size_t i = 0; i < entries.nr; i++)
		ids_add(&threads, atoi(entries.name[i]));
	return threads;
}

/* Returns whether there were any. A first thread that has exited shows none. */
static bool read_maps(struct tasks *tasks, struct sampled_process *process, pid_t tid)
{
	char *text __free(text) = read_text("%s/proc/%d/task/%d/maps", tasks->machine->root,
					    process->pid, tid);
	struct symbols_mapping mapping = { process->pid, .time_ns = machine_now(tasks->machine) };
	bool any = has_text(text);

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		char rights[5];
		uint64_t end;
		int path = 0;

		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
			   &mapping.start, &end, rights, &mapping.pgoff, &mapping.major,
			   &mapping.minor, &mapping.inode, &path) != 7 || !strchr(rights, 'x'))
			continue;
		mapping.length = end - mapping.start;
		mapping.path = line + path;
		add_range(tasks, process, &mapping);
	}
	return any;
}

void tasks_read(struct tasks *tasks, pid_t pid)
{
	struct ids threads __free(ids) = threads_of(tasks->machine, pid);
	bool has_maps = false;

	for (size_t i = 0; i < threads.nr; i++) {
		char *name __free(text) = read_text("%s/proc/%d/task/%d/comm", tasks->machine->root,
						    pid, threads.id[i]);
		struct sampled_thread *thread;

		if (!name)
			continue;
		thread = get_thread(tasks, pid, threads.id[i]);
		thread->name = keep_text(tasks, name);
		has_maps = has_maps || read_maps(tasks, thread->process, thread->tid);
	}
}

void tasks_read_again(struct tasks *tasks)
{
	struct ids pids __free(ids) = {};

	while (tasks->threads) {
		ids_add(&pids, tasks->threads->process->pid);
		remove_thread(tasks, tasks->threads);
	}
	for (size_t i = 0; i < pids.nr; i++)
		tasks_read(tasks, pids.id[i]);
}

void tasks_fork(struct tasks *tasks, pid_t pid, pid_t tid, pid_t parent_pid, pid_t parent_tid)
{
	struct sampled_thread *thread = get_thread(tasks, pid, tid);
	struct sampled_process *child = thread->process, *parent = tasks_process(tasks, parent_pid);

	tasks->forks++;
	thread->name = tasks_name_of(tasks, parent_tid);
	if (pid == parent_pid)
		return;
	child->nr = 0;
	for (size_t i = 0; parent && i < parent->nr; i++) {
		struct range range = parent->range[i];

		range.mapping.pid = pid;
		range.has_ref &= !range.ref.per_process;
		push(child->range, child->nr, range);
	}
}

void tasks_name(struct tasks *tasks, pid_t pid, pid_t tid, const char *name, bool exec)
{
	struct sampled_thread *thread = get_thread(tasks, pid, tid);

	thread->name = keep_text(tasks, name);
	thread->process->has_execed |= exec;
	if (exec)
		thread->process->nr = 0;
}

void tasks_exit(struct tasks *tasks, pid_t tid)
{
	struct sampled_thread *thread = find_thread(tasks, tid);

	if (!thread)
		return;
	/* A program that gains rights seems to exit before it has mapped anything. */
	if (thread->process->has_execed && !thread->process->nr) {
		if (tasks->on_cpus)
			return;
		tasks->hidden = thread->name;
	}
	remove_thread(tasks, thread);
}

const char *tasks_name_of(const struct tasks *tasks, pid_t tid)
{
	const struct sampled_thread *thread = find_thread(tasks, tid);

	return thread ? thread->name : NULL;
}

struct ids tasks_alive(const struct tasks *tasks)
{
	struct ids alive = {};

	for (struct sampled_thread *thread = tasks->threads; thread; thread = thread->hh.next)
		if (file_exists("%s/proc/%d/task/%d", tasks->machine->root, thread->process->pid,
				thread->tid))
			ids_add(&alive, thread->tid);
	return alive;
}

void free_tasks(struct tasks *tasks)
{
	while (tasks->threads)
		remove_thread(tasks, tasks->threads);
	free_names(&tasks->texts);
	free_map(&tasks->by_text);
}
