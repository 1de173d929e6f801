# SPDX-License-Identifier: GPL-2.0
# Programs that run in a guest. Made from the top of the checkout, into O.
#
#   tests/AREA/NAME.c with a "machines:" line   a test
#   any other tests/AREA/NAME.c                 linked into that area's programs
#   tests/AREA/bin/NAME.c                       a program for the guest's PATH

CFLAGS := -std=gnu11 -O1 -g -fno-omit-frame-pointer -Wall -Wextra -Wno-unused-parameter \
	-Wno-sign-compare -Wno-missing-field-initializers -Werror -pthread $(NO_PATHS)
CPPFLAGS := -D_GNU_SOURCE -D__SANE_USERSPACE_TYPES__ -Itests/lib -Iinclude -Isrc -Itools/libnhm-uncore \
	-MMD -MP

objects = $(patsubst %.c,$(O)/%.o,$(1))
helpers = $(shell grep -L '^[ *]*machines:' /dev/null $(wildcard tests/$(1)/*.c) | grep '\.c$$')
libraries = $(shell sed -n '1,40s/^[ *]*libs://p' $(1))

LIBRARY := $(O)/libtest.a
# libnhm-uncore has been built beside O.
link = $(CC) $(CFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) -L$(O:guest=tools) $(1) -lm

.SECONDARY:
.SECONDEXPANSION:
.DELETE_ON_ERROR:

$(O)/%.o: %.c tests/harness/guest.mk
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CPPFLAGS) -c -o $@ $<

$(LIBRARY): $(call objects,$(wildcard tests/lib/*.c))
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/tests/%/helpers.a: $$(call objects,$$(call helpers,$$*))
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/emu: $(O)/tests/harness/guest/emu.o $(LIBRARY)
	$(link)

$(O)/run-cases: $(call objects,$(wildcard tests/harness/guest/runner/*.c)) $(LIBRARY)
	$(link)

$(O)/programs/%: $(O)/tests/%.o $(O)/tests/$$(firstword $$(subst /, ,$$*))/helpers.a $(LIBRARY)
	@mkdir -p $(@D)
	$(call link,$(call libraries,tests/$*.c))

-include $(wildcard $(O)/tests/*/*.d $(O)/tests/*/*/*.d $(O)/tests/*/*/*/*.d)
