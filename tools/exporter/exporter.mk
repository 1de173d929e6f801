# SPDX-License-Identifier: GPL-2.0
#
# nhm-uncore-exporter and its units, for ../Makefile. It is a program of its own so that the
# command does not load an HTTP and a TLS library.

UNITDIR ?= $(PREFIX)/lib/systemd/system

# Without libmicrohttpd, or with MICROHTTPD= on the command line, it only writes a textfile.
MICROHTTPD := $(shell $(PKG_CONFIG) --exists libmicrohttpd && echo libmicrohttpd)

EXPORTER_OBJECTS := $(patsubst %.c,$(O)/%.o,$(filter-out $(if $(MICROHTTPD),,%/serve.c), \
	$(sort $(wildcard exporter/*.c))))
EXPORTER_FLAGS := $(if $(MICROHTTPD),-DHAVE_MICROHTTPD $(shell $(PKG_CONFIG) --cflags $(MICROHTTPD)))
EXPORTER_STAMP := $(O)/exporter/with-$(MICROHTTPD).stamp

UNITS := nhm-uncore-exporter.service nhm-uncore-collector.service
EXPORTER_PAGE = $(DESTDIR)$(DATADIR)/man/man8/nhm-uncore-exporter.8
EXPORTER_SETTINGS = $(DESTDIR)/etc/default/nhm-uncore-exporter
MONITORING = $(DESTDIR)$(DATADIR)/nhm-uncore

.PHONY: install-exporter uninstall-exporter clean-exporter

all: $(O)/nhm-uncore-exporter
install: install-exporter
uninstall: uninstall-exporter
clean: clean-exporter

$(EXPORTER_OBJECTS): OWN_CPPFLAGS += $(EXPORTER_FLAGS)
$(O)/exporter/main.o: $(EXPORTER_STAMP)
$(EXPORTER_STAMP):
	@mkdir -p $(@D) && $(RM) $(@D)/with-*.stamp && touch $@

# From an archive the linker takes only what is used.
$(O)/exporter/command.a: $(filter-out $(O)/cli/main.o,$(OBJECTS))
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) qcs $@ $^

$(O)/nhm-uncore-exporter: $(EXPORTER_OBJECTS) $(O)/exporter/command.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(OWN_LIBS) \
		$(if $(MICROHTTPD),$(shell $(PKG_CONFIG) --libs $(MICROHTTPD))) $(LDLIBS)

install-exporter: $(O)/nhm-uncore-exporter
	install -D -m 755 $< '$(DESTDIR)$(BINDIR)/nhm-uncore-exporter'
	$(FILL) exporter/nhm-uncore-exporter.8.in | install -D -m 644 /dev/stdin '$(EXPORTER_PAGE)'
	for unit in $(UNITS); do \
		$(FILL) exporter/$$unit.in | \
			install -D -m 644 /dev/stdin '$(DESTDIR)$(UNITDIR)'/$$unit || exit; \
	done
	test -e '$(EXPORTER_SETTINGS)' || install -D -m 644 exporter/settings '$(EXPORTER_SETTINGS)'
	install -D -m 644 -t '$(MONITORING)' ../monitoring/alerts.yml ../monitoring/dashboard.json

# Settings that the administrator changed stay.
uninstall-exporter:
	$(RM) '$(DESTDIR)$(BINDIR)/nhm-uncore-exporter' '$(EXPORTER_PAGE)'
	$(RM) $(UNITS:%='$(DESTDIR)$(UNITDIR)/%') '$(MONITORING)'/alerts.yml '$(MONITORING)'/dashboard.json
	! cmp -s exporter/settings '$(EXPORTER_SETTINGS)' || $(RM) '$(EXPORTER_SETTINGS)'
	[ ! -d '$(MONITORING)' ] || rmdir --ignore-fail-on-non-empty '$(MONITORING)'

clean-exporter:
	$(RM) -r $(O)/nhm-uncore-exporter $(O)/exporter

-include $(EXPORTER_OBJECTS:.o=.d)
