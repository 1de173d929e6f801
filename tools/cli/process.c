// SPDX-License-Identifier: GPL-2.0
/* What the command and the exporter have once, and lib/ leaves to them. */
#include "cli/process.h"

struct machine *this_machine(void)
{
	static struct machine real = { REAL_MACHINE };

	return &real;
}
