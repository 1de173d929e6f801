/* SPDX-License-Identifier: GPL-2.0 */
/* The part of compat.h that only x86 has. */
#ifndef NHM_COMPAT_X86_H
#define NHM_COMPAT_X86_H

#include <asm/msr.h>

#include "compat.h"

#ifdef HAVE_CPUID_API		/* until 6.15, <asm/processor.h> has it all */
#include <asm/cpuid/api.h>
#endif

#ifndef HAVE_RDMSRQ		/* until 6.16 */
#define rdmsrq		rdmsrl
#define wrmsrq		wrmsrl
#define rdmsrq_safe	rdmsrl_safe
#define wrmsrq_safe	wrmsrl_safe
#endif

#endif /* NHM_COMPAT_X86_H */
