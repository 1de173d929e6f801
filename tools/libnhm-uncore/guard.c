// SPDX-License-Identifier: GPL-2.0
/*
 * lib/ reads numbers in the C locale, and libpfm4 is for one thread at a time. Every call into them
 * goes through here.
 */
#include <locale.h>
#include <sys/mman.h>

#include "libnhm-uncore/guard.h"

struct process_state *process_state;

/* Under the lock. */
static unsigned long generations;
static bool busy, broken, ran_out;

static __thread struct {
	int code;
	char message[1024];
} last_error;

int set_error(int code, const char *message)
{
	last_error.code = code;
	snprintf(last_error.message, sizeof(last_error.message), "%s", message);
	return code;
}

int set_problem(int code, const struct problem *problem)
{
	char *text __free(text) = problem_text(problem);

	return set_error(code, text ?: "");
}

int nhm_error_code(void)
{
	return last_error.code;
}

const char *nhm_error_message(void)
{
	return last_error.message;
}

void out_of_memory(void)
{
	ran_out = true;
}

bool guard_ran_out(void)
{
	return ran_out;
}

static bool have_state(void)
{
	struct process_state *state, *none = NULL;

	if (__atomic_load_n(&process_state, __ATOMIC_ACQUIRE))
		return true;
	state = mmap(NULL, sizeof(*state), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (state == MAP_FAILED)
		return false;
	if (madvise(state, sizeof(*state), MADV_WIPEONFORK) ||
	    !__atomic_compare_exchange_n(&process_state, &none, state, false, __ATOMIC_ACQ_REL,
					 __ATOMIC_ACQUIRE))
		munmap(state, sizeof(*state));
	return __atomic_load_n(&process_state, __ATOMIC_ACQUIRE);
}

bool guard_was_broken(void)
{
	return broken;
}

int guarded(int (*work)(void *data), void *data)
{
	/* The C library has this one ready made. */
	locale_t plain = have_state() ? newlocale(LC_ALL_MASK, "C", NULL) : NULL, theirs;
	int cancel, ret;

	if (!plain)
		return set_error(NHM_ERROR_MEMORY, "out of memory");
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	theirs = uselocale(plain);
	pthread_mutex_lock(&process_state->lock);
	if (!process_state->generation)
		process_state->generation = ++generations;

	broken |= __atomic_exchange_n(&busy, true, __ATOMIC_SEQ_CST);
	ran_out = false;
	ret = work(data);
	if (ran_out)
		ret = set_error(NHM_ERROR_MEMORY, "out of memory");
	__atomic_store_n(&busy, false, __ATOMIC_RELEASE);

	pthread_mutex_unlock(&process_state->lock);
	freelocale(uselocale(theirs));
	pthread_setcancelstate(cancel, NULL);
	return ret;
}
