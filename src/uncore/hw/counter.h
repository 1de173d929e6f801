/* SPDX-License-Identifier: GPL-2.0 */
/* A counter's registers, and the filter registers that counters share. */
#ifndef NHM_COUNTER_H
#define NHM_COUNTER_H

#include "bank.h"

u64 nhm_counter_select(const struct nhm_counter *c);
u64 nhm_counter_foreign(const struct nhm_bank *bank, int idx);
void nhm_counter_load(struct nhm_counter *c, u64 events);
void nhm_counter_program(struct nhm_bank *bank, struct nhm_counter *c, u64 extra);
void nhm_counter_forget(struct nhm_bank *bank, struct nhm_counter *c);
void nhm_counter_drop(struct nhm_bank *bank, struct nhm_counter *c);
void nhm_counter_suspend(struct nhm_counter *c);
void nhm_counter_resume(struct nhm_bank *bank, struct nhm_counter *c);

bool nhm_filter_get(struct nhm_bank *bank, const struct nhm_config *config);
void nhm_filter_put(struct nhm_bank *bank, const struct nhm_config *config);

void nhm_acknowledge(u64 counters);
void nhm_global_enable(struct nhm_bank *bank, const struct nhm_counter *newcomer);

#endif /* NHM_COUNTER_H */
