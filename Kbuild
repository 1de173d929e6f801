# SPDX-License-Identifier: GPL-2.0

obj-m := nhm_uncore.o
nhm_uncore-y := $(patsubst $(src)/%.c,%.o,$(wildcard \
	$(addprefix $(src)/src/,*.c perf_core/*.c derived/*.c uncore/*.c uncore/*/*.c)))

# Elsewhere src/arch.h stands in for these.
ifndef CONFIG_X86_64
nhm_uncore-y := $(filter-out src/uncore/% %_x86.o,$(nhm_uncore-y))
endif

nhm-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y := -I$(src)/include -I$(src)/src -I$(obj)/probes -DNHM_VERSION='"$(nhm-version)"'

# Only these run at each read, context switch or sample. The rest is built small.
nhm-hot := derived/sum derived/pool_read derived/group_read derived/cpu_pmu \
	derived/smt \
	uncore/events/event uncore/hw/poll uncore/hw/claim uncore/hw/alloc \
	uncore/pmu/uncore_pmu uncore/sampling/sample
$(foreach o,$(filter-out $(nhm-hot:%=src/%.o),$(nhm_uncore-y)),$(eval CFLAGS_$o := -Os))

# A tracing program can read our events, so their code must not be a place to start one.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

# Stable and vendor kernels backport API changes, so a version number says
# nothing. Each perf_core/probes/name.c that compiles defines HAVE_NAME;
# probes/name.log keeps the compiler's reason for a "no".
nhm-perf-core := $(src)/src/perf_core
nhm-probes := $(patsubst $(nhm-perf-core)/%.c,%.h,$(wildcard $(nhm-perf-core)/probes/*.c))

# The release is part of the command so that another kernel probes again.
quiet_cmd_nhm_probe = PROBE   $@
      cmd_nhm_probe = mkdir -p $(@D); { \
	echo '/* $(KERNELRELEASE) */'; \
	if $(CC) $(c_flags) -Werror=implicit-function-declaration \
		-Werror=incompatible-pointer-types -Werror=int-conversion \
		-fsyntax-only $< 2>$(@:.h=.log); then \
		echo '$(pound)define HAVE_'`echo $* | tr a-z A-Z`' 1'; \
	fi; } >$@

$(obj)/probes/%.h: $(nhm-perf-core)/probes/%.c FORCE
	$(call if_changed,nhm_probe)

# For perf_core/transit.h, which borrows bits that none of these may have.
quiet_cmd_nhm_flags = PROBE   $@
      cmd_nhm_flags = mkdir -p $(@D); { \
	echo '/* $(KERNELRELEASE) */'; \
	printf '$(pound)define NHM_OR_ATTACH_FLAGS'; \
	$(CC) $(c_flags) -E -dM -include linux/perf_event.h -x c /dev/null | \
		sed -n 's/^$(pound)define \(PERF_ATTACH_[A-Z0-9_]*\) .*/ | \1/p' | tr -d '\n'; \
	echo; } >$@

$(obj)/probes/attach_flags.h: FORCE
	$(call if_changed,nhm_flags)

nhm-probes += probes/attach_flags.h

quiet_cmd_nhm_features = GEN     $@
      cmd_nhm_features = cat $(real-prereqs) >$@

$(obj)/probes/nhm_features.h: $(addprefix $(obj)/,$(nhm-probes)) FORCE
	$(call if_changed,nhm_features)

$(addprefix $(obj)/,$(nhm_uncore-y)): $(obj)/probes/nhm_features.h

targets += $(nhm-probes) probes/nhm_features.h
clean-files := probes
