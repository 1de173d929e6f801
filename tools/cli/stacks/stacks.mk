# SPDX-License-Identifier: GPL-2.0
#
# What goes into each flame graph's page. Link-time optimization does not see the symbols that
# assembly defines.

$(O)/cli/stacks/flame_assets.o: COMPILE += -fno-lto
$(O)/cli/stacks/flame_assets.o: cli/stacks/flame.css cli/stacks/flame.js
