/* SPDX-License-Identifier: GPL-2.0 */
/* What the command and the exporter have once, and lib/ leaves to them. */
#ifndef NHM_PROCESS_H
#define NHM_PROCESS_H

#include "lib/machine/machine.h"

struct machine *this_machine(void);

static inline const struct processor *this_processor(void)
{
	return machine_processor(this_machine());
}

#endif /* NHM_PROCESS_H */
