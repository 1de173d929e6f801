# SPDX-License-Identifier: GPL-2.0
#
# The nhm-uncore command. O names the folder for what is built.

O ?= ../build/tools
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
ZSHDIR ?= $(DATADIR)/zsh/site-functions
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../dkms.conf)
METRICS_DIR := /etc/nhm-uncore/metrics.d
PACKAGES := libkmod smartcols json-c

# Without ncurses, or with NCURSES= on the command line, top prints one table after another.
NCURSES := $(shell $(PKG_CONFIG) --exists ncursesw && echo ncursesw)
PACKAGES += $(NCURSES)

# Without libdw, or with LIBDW=, a profile shows offsets in programs and libraries. Without
# libiberty, or with LIBIBERTY=, the names of C++ and Rust stay mangled. It is a static library.
LIBDW := $(shell $(PKG_CONFIG) --exists libdw zlib && echo libdw zlib)
LIBIBERTY := $(filter /%,$(shell $(CC) -print-file-name=libiberty.a))
PACKAGES += $(LIBDW)

OWN_CPPFLAGS = -D_GNU_SOURCE -I. -I../include -I../src -DVERSION='"$(VERSION)"' \
	-DMETRICS_DIR='"$(METRICS_DIR)"' $(shell $(PKG_CONFIG) --cflags $(PACKAGES)) \
	$(if $(NCURSES),-DHAVE_NCURSES) $(if $(LIBDW),-DHAVE_LIBDW) $(if $(LIBIBERTY),-DHAVE_LIBIBERTY)
OWN_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter \
	-Wno-missing-field-initializers
# The library is made of the same objects.
OWN_CFLAGS += -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
OWN_LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(LIBIBERTY) -lpfm -lcsv -lm

# The metric files for every CPU, and then those for the compiler's architecture, which can take
# their place.
ARCH_FOLDER := $(shell $(CC) -dumpmachine | \
	sed -E 's/^(x86|powerpc).*/\1/; s/^aarch64.*/arm64/')
SHIPPED := $(sort $(wildcard ../metrics/*.ini)) $(sort $(wildcard ../metrics/$(ARCH_FOLDER)/*.ini))
# Those of the other architectures name the parts in an old log from there.
OTHER_ARCH := $(filter-out $(SHIPPED) ../metrics/examples/%,$(sort $(wildcard ../metrics/*/*.ini)))
OBJECTS := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard cli/*.c cli/*/*.c lib/*/*.c)))
LEFT_OUT := $(if $(NCURSES),,$(O)/cli/top/screen.o) $(if $(LIBDW),,$(O)/lib/symbols/elf_%.o)
OBJECTS := $(filter-out $(LEFT_OUT),$(OBJECTS)) $(O)/shipped.o $(O)/other_arch.o
# The list of headers names its object through O, which the next make may spell in another way.
COMPILE = $(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS) -MMD -MP \
	-MT '$(patsubst $(O)/%,$$(O)/%,$@)' -c -o $@ $<
FILL = sed -e 's|@VERSION@|$(VERSION)|g' -e 's|@BINDIR@|$(BINDIR)|g' \
	-e 's|@DATADIR@|$(DATADIR)|g' -e 's|@METRICS_DIR@|$(METRICS_DIR)|g'

MAN_PAGE = $(DESTDIR)$(DATADIR)/man/man1/nhm-uncore.1
COMPLETION = $(DESTDIR)$(DATADIR)/bash-completion/completions/nhm-uncore
ZSH_COMPLETION = $(DESTDIR)$(ZSHDIR)/_nhm-uncore
EXAMPLES = $(DESTDIR)$(DATADIR)/doc/nhm-uncore/examples
SHIPPED_COPIES = $(DESTDIR)$(DATADIR)/doc/nhm-uncore/shipped
RULES = $(DESTDIR)$(UDEVDIR)/60-nhm-uncore.rules

.PHONY: all libraries install uninstall clean

all: $(O)/nhm-uncore

$(O)/nhm-uncore: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LIBS) $(LDLIBS)

$(O)/%.o: %.c Makefile ../dkms.conf | libraries
	@mkdir -p $(@D)
	$(COMPILE)

# These are compiled again when an optional library comes or goes.
STAMP := $(O)/with-$(NCURSES)$(if $(LIBDW),-dw)$(if $(LIBIBERTY),-iberty).stamp
$(O)/cli/top/top.o $(O)/lib/symbols/symbols.o $(O)/lib/symbols/lookup.o: $(STAMP)
$(STAMP):
	@mkdir -p $(@D) && $(RM) $(O)/with-*.stamp && touch $@

# The shipped metric files are compiled in, so that the command needs no installed file. Their
# folders are prerequisites for the sake of a file that is removed.
$(O)/shipped.c: $(SHIPPED) $(sort $(dir $(SHIPPED)))
$(O)/other_arch.c: $(OTHER_ARCH) $(sort $(dir $(OTHER_ARCH)))
$(O)/shipped.c $(O)/other_arch.c: $(O)/%.c: Makefile
	@mkdir -p $(@D)
	{ echo '#include "lib/formula/catalog.h"'; echo 'const struct shipped_file $*_files[] = {'; \
	  for file in $(filter %.ini,$^); do \
		echo "{ \"$${file#../}\","; sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; \
	  done; echo '{} };'; } >$@

$(O)/shipped.o $(O)/other_arch.o: %.o: %.c | libraries
	$(COMPILE)

libraries:
	@$(PKG_CONFIG) --print-errors --exists $(PACKAGES) || { echo "The command needs pkg-config," \
		"$(PACKAGES), libcsv, libpfm4 and uthash: docs/install.md names their packages." >&2; exit 1; }

install: all
	install -D -m 755 $(O)/nhm-uncore '$(DESTDIR)$(BINDIR)/nhm-uncore'
	$(FILL) nhm-uncore.1.in | install -D -m 644 /dev/stdin '$(MAN_PAGE)'
	$(FILL) nhm-uncore.rules.in | install -D -m 644 /dev/stdin '$(RULES)'
	install -D -m 644 completion.bash '$(COMPLETION)'
	install -D -m 644 completion.zsh '$(ZSH_COMPLETION)'
	install -D -m 644 -t '$(EXAMPLES)' ../metrics/examples/*.ini
	install -D -m 644 -t '$(SHIPPED_COPIES)' $(SHIPPED)
	install -d '$(DESTDIR)$(METRICS_DIR)'

# Metric files that the administrator wrote stay.
uninstall:
	$(RM) '$(DESTDIR)$(BINDIR)/nhm-uncore' '$(MAN_PAGE)' '$(RULES)' '$(COMPLETION)' \
		'$(ZSH_COMPLETION)'
	$(RM) $(patsubst %,'$(EXAMPLES)/%',$(notdir $(wildcard ../metrics/examples/*.ini)))
	$(RM) $(patsubst %,'$(SHIPPED_COPIES)/%',$(notdir $(SHIPPED)))
	for dir in '$(SHIPPED_COPIES)' '$(EXAMPLES)' '$(DESTDIR)$(METRICS_DIR)'; do \
		[ ! -d "$$dir" ] || rmdir --ignore-fail-on-non-empty "$$dir" "$${dir%/*}"; \
	done

clean:
	$(RM) $(O)/nhm-uncore $(O)/with-*.stamp $(O)/shipped.c $(O)/other_arch.c $(O)/dygraphs.js \
		$(OBJECTS) $(OBJECTS:.o=.d)

include $(sort $(wildcard lib/*/*.mk cli/*/*.mk))
include libnhm-uncore/library.mk
include exporter/exporter.mk

-include $(OBJECTS:.o=.d)
