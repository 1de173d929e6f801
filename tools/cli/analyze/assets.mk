# SPDX-License-Identifier: GPL-2.0
#
# What 'report' puts into each page. Without dygraphs, its pages have no charts.

DYGRAPHS ?= $(wildcard /usr/share/javascript/dygraphs/dygraph.min.js)

# Link-time optimization does not see the symbols that assembly defines.
$(O)/cli/analyze/assets.o: COMPILE += -fno-lto -DDYGRAPHS_COPY='"$(O)/dygraphs.js"'
$(O)/cli/analyze/assets.o: cli/analyze/page.css cli/analyze/page.js $(O)/dygraphs.js

# Looked at in each build, since DYGRAPHS may name another file than it did in the last.
$(O)/dygraphs.js: libraries
	@mkdir -p $(@D)
	@sed -e '/^\/\/# sourceMappingURL=/d' -e 's|</script|<\\/script|g' \
		'$(or $(DYGRAPHS),/dev/null)' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; test -s $@ || \
		echo "Reports will have no charts: install libjs-dygraphs, or set DYGRAPHS." >&2; fi
