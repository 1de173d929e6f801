/* SPDX-License-Identifier: GPL-2.0 */
#include "kernel_on_host.h"
