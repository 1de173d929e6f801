// SPDX-License-Identifier: GPL-2.0
/*
 * Definitions that take several writes. sysfs tells a store function nothing of
 * the open file, so a draft belongs to the thread that writes it. One whose
 * thread has ended is dropped when the next is kept.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/mutex.h>
#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "draft.h"

static DEFINE_MUTEX(drafts_lock);
static LIST_HEAD(drafts);

/* Returns the caller's draft, which it must keep or free; else an empty one, or NULL. */
struct derived_draft *derived_draft_take(enum derived_kind kind)
{
	struct derived_draft *draft;

	mutex_lock(&drafts_lock);
	list_for_each_entry(draft, &drafts, node) {
		if (draft->writer == task_pid(current) && draft->kind == kind) {
			list_del(&draft->node);
			mutex_unlock(&drafts_lock);
			return draft;
		}
	}
	mutex_unlock(&drafts_lock);

	draft = kzalloc(sizeof(*draft), GFP_KERNEL);
	if (draft) {
		draft->kind = kind;
		draft->writer = get_pid(task_pid(current));
	}
	return draft;
}

void derived_draft_free(struct derived_draft *draft)
{
	put_pid(draft->writer);
	kfree(draft->parser.formula);
	kfree(draft);
}

static bool is_abandoned(const struct derived_draft *draft)
{
	bool abandoned;

	rcu_read_lock();
	abandoned = !pid_task(draft->writer, PIDTYPE_PID);
	rcu_read_unlock();
	return abandoned;
}

/* Returns how many drafts are left. */
static unsigned int drop_drafts(bool all)
{
	struct derived_draft *draft, *next;
	unsigned int left = 0;

	list_for_each_entry_safe(draft, next, &drafts, node) {
		if (all || is_abandoned(draft)) {
			list_del(&draft->node);
			derived_draft_free(draft);
		} else {
			left++;
		}
	}
	return left;
}

/* On an error, the draft is still the caller's. */
int derived_draft_keep(struct derived_draft *draft)
{
	int err = 0;

	mutex_lock(&drafts_lock);
	if (drop_drafts(false) < DERIVED_MAX_DRAFTS)
		list_add(&draft->node, &drafts);
	else
		err = derived_refuse(-EBUSY, "%d definitions are unfinished", DERIVED_MAX_DRAFTS);
	mutex_unlock(&drafts_lock);
	return err;
}

/* Call this once the sysfs files are gone, so that nobody can write. */
void derived_draft_exit(void)
{
	drop_drafts(true);
}
