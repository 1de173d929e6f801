# SPDX-License-Identifier: GPL-2.0
i386_softmmu_ss.add(files(
  'cache.c',
  'control.c',
  'core.c',
  'core_regs.c',
  'device.c',
  'dram.c',
  'function.c',
  'hooks.c',
  'identity.c',
  'pmi.c',
  'rate.c',
  'topdown.c',
  'umc.c',
  'uncore.c',
  'uncore_regs.c',
))
