// SPDX-License-Identifier: GPL-2.0
#include <asm/cpuid/api.h>

void *probe = cpuid_eax;
