# SPDX-License-Identifier: GPL-2.0
#
# libnhm-uncore: this folder, and the command's own objects of the layers below it. The linker
# drops what no function of the library reaches, such as all that needs libkmod or libsmartcols.

LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
# For packages that keep it apart from the command.
LIBRARY_DESTDIR ?= $(DESTDIR)
SONAME := libnhm-uncore.so.1

FILL += -e 's|@LIBDIR@|$(LIBDIR)|g' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|g'

LIBRARY_OBJECTS := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard libnhm-uncore/*.c)))
LIBRARY_LAYERS := $(O)/lib/% $(O)/cli/module.o $(O)/cli/distribution.o \
	$(O)/cli/process.o $(O)/shipped.o
LIBRARY_FUNCTIONS := $(shell sed -n 's/^\t\(nhm_.*\);/\1/p' libnhm-uncore/nhm-uncore.map)

HEADER = $(LIBRARY_DESTDIR)$(INCLUDEDIR)/nhm-uncore.h
PKG_CONFIG_FILE = $(LIBRARY_DESTDIR)$(LIBDIR)/pkgconfig/nhm-uncore.pc
MAN3 = $(LIBRARY_DESTDIR)$(DATADIR)/man/man3
EXAMPLE = $(LIBRARY_DESTDIR)$(DATADIR)/doc/nhm-uncore/examples/region.c

.PHONY: install-library uninstall-library clean-library

all: $(O)/$(SONAME)
install: install-library
uninstall: uninstall-library
clean: clean-library

$(O)/libnhm-uncore/layers.a: $(filter $(LIBRARY_LAYERS),$(OBJECTS))
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) qcs $@ $^

# It cannot be unloaded, as a thread that exits calls into it.
$(O)/$(SONAME): $(LIBRARY_OBJECTS) $(O)/libnhm-uncore/layers.a libnhm-uncore/nhm-uncore.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -o $@ $(filter %.o %.a,$^) \
		-Wl,-soname,$(SONAME),--version-script,libnhm-uncore/nhm-uncore.map \
		-Wl,--gc-sections,-z,defs,-z,nodelete \
		$(shell $(PKG_CONFIG) --libs json-c) -lpfm -lm $(LDLIBS)
	ln -sf $(SONAME) $(O)/libnhm-uncore.so

install-library: $(O)/$(SONAME)
	install -D -m 755 $< '$(LIBRARY_DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(LIBRARY_DESTDIR)$(LIBDIR)/libnhm-uncore.so'
	install -D -m 644 libnhm-uncore/nhm-uncore.h '$(HEADER)'
	$(FILL) libnhm-uncore/nhm-uncore.pc.in | install -D -m 644 /dev/stdin '$(PKG_CONFIG_FILE)'
	$(FILL) libnhm-uncore/libnhm-uncore.3.in | install -D -m 644 /dev/stdin '$(MAN3)/libnhm-uncore.3'
	for name in $(LIBRARY_FUNCTIONS); do ln -sf libnhm-uncore.3 '$(MAN3)'/$$name.3 || exit; done
	install -D -m 644 -t '$(dir $(EXAMPLE))' ../examples/region.c
	$(if $(DESTDIR),,-ldconfig)

uninstall-library:
	$(RM) '$(LIBRARY_DESTDIR)$(LIBDIR)'/libnhm-uncore.so '$(LIBRARY_DESTDIR)$(LIBDIR)/$(SONAME)' '$(HEADER)' \
		'$(PKG_CONFIG_FILE)' '$(EXAMPLE)' \
		$(patsubst %,'$(MAN3)/%.3',libnhm-uncore $(LIBRARY_FUNCTIONS))
	$(if $(DESTDIR),,-ldconfig)

clean-library:
	$(RM) -r $(O)/libnhm-uncore.so $(O)/$(SONAME) $(O)/libnhm-uncore

-include $(LIBRARY_OBJECTS:.o=.d)
