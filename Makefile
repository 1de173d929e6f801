# SPDX-License-Identifier: GPL-2.0
#
# Commands for people. The kernel's build system and DKMS read Kbuild instead.

NAME := nhm-uncore
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

KVER ?=
KDIR ?= /lib/modules/$(or $(KVER),$(shell uname -r))/build
PREFIX ?= /usr/local

# Everything that DKMS needs to build the module.
MODULE_SOURCES = Kbuild dkms.conf $(sort $(shell find include src -name '*.[ch]'))
SOURCE_DIR = $(DESTDIR)/usr/src/$(NAME)-$(VERSION)

.PHONY: module tools install install-module install-source uninstall deb rpm clean help

module:
	@test -e '$(KDIR)/Makefile' || { echo "No kernel headers in $(KDIR):" \
		"install them, or set KVER or KDIR." >&2; exit 1; }
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

tools:
	$(MAKE) -C tools

# The command is built first, so that a missing library leaves nothing installed.
install: tools
	$(MAKE) install-module
	$(MAKE) -C tools install PREFIX='$(PREFIX)'

install-module:
	@test -z '$(DESTDIR)' || { echo "DKMS cannot install into DESTDIR:" \
		"use install-source and 'make -C tools install'." >&2; exit 1; }
	scripts/dkms-setup install $(KVER)

install-source:
	@for file in $(MODULE_SOURCES); do \
		install -D -m 644 $$file '$(SOURCE_DIR)'/$$file || exit; \
	done

uninstall:
	scripts/dkms-setup uninstall
	$(MAKE) -C tools uninstall PREFIX='$(PREFIX)'

deb:
	scripts/build-deb

rpm:
	scripts/build-rpm $(RPMFLAGS)

# Not left to the kernel's clean target, which needs headers and would also
# delete what it finds under build/.
clean:
	$(MAKE) -C tools clean
	$(RM) -r build probes
	$(RM) *.o *.ko *.mod *.mod.c .*.o .*.cmd Module.symvers modules.order
	find src \( -name '*.o' -o -name '.*.o.d' -o -name '.*.cmd' \) -delete

help:
	@echo 'Build and install (docs/install.md):'
	@echo '  make                 nhm_uncore.ko for the running kernel, or KVER=release, or KDIR=dir'
	@echo '  make tools           the nhm-uncore command and its library'
	@echo '  make install         the module through DKMS, for every kernel with headers or for'
	@echo '                       KVER=release, and the programs under PREFIX=$(PREFIX)'
	@echo '  make install-module  the module alone'
	@echo '  make uninstall       undo either'
	@echo '  make deb             Debian packages, in build/deb/'
	@echo '  make rpm             RPM packages, in build/rpm/'
	@echo '  make clean           remove what was built'
	@echo '  make check           the quick tests, which need no guest'
	@echo 'On an emulated machine (docs/testing.md):'
	@echo '  make demo            show the module at work'
	@echo '  make shell           a prompt in the guest'
	@echo '  make test            the suite on one kernel; KERNEL= picks it'
	@echo '  make test-all        the suite on every stock kernel'
	@echo '  make test-debug      the suite with lockdep, KASAN and fault injection'
	@echo '  make test-packages   install, upgrade and purge the packages'
	@echo '  make bench           overhead beside the intel_uncore driver'
	@echo '  make cpu-table       rewrite the table in docs/cpus.md from the metric files'
	@echo '  make builtins        rewrite the built-in metrics from the metric files'
	@echo '  make lint            checkpatch, sparse and shellcheck'

-include tests/tests.mk
