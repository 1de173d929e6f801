/* SPDX-License-Identifier: GPL-2.0 */
/* From an account's usage to the sums that evaluate() takes. */
#ifndef NHM_ACCOUNT_SUMS_H
#define NHM_ACCOUNT_SUMS_H

#include "lib/account/accounts.h"
#include "lib/plan/evaluate.h"

/* For which share of @span it is known whether @account ran, and why not for all of it. */
struct value account_seen(const struct accounts *accounts, const struct account *account,
			  enum span span);

/* Sets @sum, which has one for each counter. @account must have run. */
void account_sums(const struct accounts *accounts, const struct account *account, enum span span,
		  struct sum *sum);

/* The same for what it did on the CPUs of one socket: see accounts_split_sockets(). */
void account_socket_sums(const struct accounts *accounts, const struct account *account,
			 enum span span, int socket, struct sum *sum);

#endif /* NHM_ACCOUNT_SUMS_H */
