# SPDX-License-Identifier: GPL-2.0
arm_softmmu_ss.add(files(
  'cores.c',
  'counters.c',
  'device.c',
  'function.c',
  'rate.c',
  'registers.c',
))
