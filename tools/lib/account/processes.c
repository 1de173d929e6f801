// SPDX-License-Identifier: GPL-2.0
/* The accounts of processes: their names, and when they end. */
#include <signal.h>

#include "lib/account/accounts.h"

void process_started(struct accounts *accounts, uint64_t pid, uint64_t time)
{
	struct account *account = account_find(accounts, pid);

	/* The CPUs' records are not read in order, so this may also be the new one's account. */
	if (account && (account->exit_ns ? account->exit_ns < time : account->life >= LIFE_ENDED))
		account_retire(accounts, account);
}

void process_exiting(struct accounts *accounts, uint64_t pid, uint64_t parent, uint64_t time)
{
	struct account *account = account_open(accounts, pid);

	account->parent = parent;
	account->exit_ns = time;
	account_doubt(accounts, account);
}

/* For one that is gone by the end of the interval. */
void process_renamed(struct accounts *accounts, uint64_t pid, const char *name)
{
	struct account *account = account_find(accounts, pid);

	if (account && account->shown) {
		free(account->name);
		account->name = as_utf8(name);
	}
}

static bool process_look_up(struct accounts *accounts, struct account *account)
{
	char *name __free(text) = read_text("/proc/%d/comm", (pid_t)account->id);

	if (!name)
		return false;
	free(account->name);
	account->name = as_utf8(name);
	return true;
}

/* The first thread is a zombie too while it waits for the others. */
static bool is_zombie(pid_t pid)
{
	char *status __free(text) = read_text("/proc/%d/status", pid);

	return status && strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n");
}

static bool process_has_ended(const struct accounts *accounts, const struct account *account)
{
	if (kill(account->id, 0) && errno == ESRCH)
		return true;
	return account->exit_ns && is_zombie(account->id);
}

static uint64_t process_parent(const struct accounts *accounts, const struct account *account)
{
	return account->parent;
}

const struct account_kind process_kind = {
	"processes", false, process_look_up, process_has_ended, process_parent,
};
