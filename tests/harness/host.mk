# SPDX-License-Identifier: GPL-2.0
# Test programs for the host. Make reads this after tools/Makefile, in that folder.
#
#   tests/unit/NAME.c with a TEST()   a unit test
#   any other tests/unit/NAME.c       linked into the unit tests that use it
#   tests/tool/host/A_B.c             the program A-B, for the scripts beside it

TESTS := ../tests
test_objects = $(patsubst $(TESTS)/%.c,$(O)/tests/%.o,$(1))
test_header = $(shell sed -n '1,40s/^[ *]*$(1)://p' $(2))
TEST_HELPERS := $(TESTS)/lib/check.c $(TESTS)/lib/main.c \
	$(shell grep -L '^TEST[^A-Z_]' /dev/null $(wildcard $(TESTS)/unit/*.c) | grep '\.c$$')
TEST_LINK = $(CC) $(CFLAGS) -pthread -Wl,--gc-sections -o $@ $(filter %.o,$^) $(filter %.a,$^) $(OWN_LIBS)

.SECONDARY:
.SECONDEXPANSION:

$(O)/tests/%.o: $(TESTS)/%.c $(TESTS)/harness/host.mk | libraries
	@mkdir -p $(@D)
	$(CC) $(call test_header,cflags,$<) $(OWN_CPPFLAGS) -I$(TESTS)/lib -std=gnu11 -Wall \
		$(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/tests/command.a: $(filter-out %/main.o,$(OBJECTS))
$(O)/tests/helpers.a: $(call test_objects,$(TEST_HELPERS))
$(O)/tests/%.a:
	@mkdir -p $(@D)
	$(RM) $@ && $(AR) qcsT $@ $^

$(O)/unit/%: $(O)/tests/unit/%.o $(O)/tests/helpers.a $(O)/tests/command.a
	@mkdir -p $(@D)
	$(TEST_LINK) $(call test_header,libs,$(TESTS)/unit/$*.c)

$(O)/host/%: $(O)/tests/tool/host/$$(subst -,_,$$*).o $(O)/tests/command.a
	@mkdir -p $(@D)
	$(TEST_LINK)

$(O)/host/library-process: $(LIBRARY_OBJECTS)

$(O)/host/library-test: $(O)/tests/tool/host/library_test.o $(LIBRARY_OBJECTS) \
		$(O)/tests/command.a
	@mkdir -p $(@D)
	$(TEST_LINK) $(patsubst %,-Xlinker --wrap=%,malloc calloc realloc reallocarray strdup \
		strndup vasprintf)

-include $(wildcard $(O)/tests/*/*.d $(O)/tests/*/*/*.d)
