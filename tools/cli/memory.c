// SPDX-License-Identifier: GPL-2.0
#include "lib/util/util.h"

void out_of_memory(void)
{
	errx(EXIT_FAILURE, "out of memory");
}
