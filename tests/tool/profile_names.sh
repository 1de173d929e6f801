#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Names that depend on the kernel or on rights. host/profile_names.sh has the others.
# machines: no-pmu
# more-machines: neoverse power10
# modules: none

# shellcheck source=tests/tool/lib.sh
. /tests/tool/lib.sh

ROUNDS=1000000
JIT='JS:\*loop app\.js:7'
ZEROS=(dd if=/dev/zero of=/dev/null bs=1M count=40 status=none)

test_the_kernel() {
	exits 0 nhm-uncore profile -f folded -- "${ZEROS[@]}"
	says '^dd;.*;ksys_read;vfs_read;read_zero[; ]'
	never_says '\[kernel\]\+0x'
}

test_a_hidden_kernel_has_addresses() {
	local old

	old=$(</proc/sys/kernel/kptr_restrict)
	# shellcheck disable=SC2064
	trap "echo $old >/proc/sys/kernel/kptr_restrict" EXIT
	echo 2 >/proc/sys/kernel/kptr_restrict
	exits 0 nhm-uncore profile -- "${ZEROS[@]}"
	says '\[kernel\]\+0x[0-9a-f]{16}'
	says 'kernel.kptr_restrict'
}

test_as_a_user() {
	exits 0 as_tester nhm-uncore profile -- generated $ROUNDS
	says ' count_down'
	says " $JIT"
}

# The worker is nobody, so root has to open what only the user may read.
test_root_names_a_users_private_program() {
	install -D -o tester -m 700 "$(command -v generated)" /tmp/private/app
	chown tester /tmp/private
	chmod 700 /tmp/private
	exits 0 nhm-uncore profile -- setpriv --reuid=tester bash -c "umask 077; /tmp/private/app $ROUNDS"
	says ' count_down'
	says " $JIT"
}

# It has a /tmp and pids of its own. The machine has other files at both of its paths.
test_a_container() {
	make_cgroups box
	cp "$(command -v spin)" /tmp/app
	echo '0 ffffffffffff outside' >/tmp/perf-1.map
	exits 0 nhm-uncore profile -G box -- bash -c "echo \$\$ >$CGROUPS/box/cgroup.procs
		exec unshare -mpf sh -c 'mount -t tmpfs none /tmp; cp $(command -v generated) /tmp/app
			exec /tmp/app $ROUNDS'"
	says ' count_down'
	says " $JIT"
	never_says outside
}

test_a_file_from_the_future() {
	date -s '1 hour' >/dev/null
	cp "$(command -v generated)" /tmp/app
	date -s '1 hour ago' >/dev/null
	exits 0 nhm-uncore profile -- /tmp/app $ROUNDS
	says ' count_down'
}

run_tests "$@"
