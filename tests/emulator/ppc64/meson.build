# SPDX-License-Identifier: GPL-2.0
ppc_ss.add(files(
  'cores.c',
  'counters.c',
  'function.c',
  'hooks.c',
  'rate.c',
))
