# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The names and stacks of real processes. Each function under test makes a known number of page
# faults, and every fault is a sample. ../profile_names.sh has the kernel and other users.

# shellcheck source=tests/tool/lib.sh
. "${BASH_SOURCE[0]%/*}/../lib.sh"

FAULTS=(nhm-uncore profile -e page-faults:u -c 1)

# compile COMPILER OUTPUT [OPTION]...: standard input, in which FAULT(N) makes N faults.
compile() {
	need_perf -e task-clock:u
	cat >"$2.c"
	cat >fault.h <<-'END'
		#include <dlfcn.h>
		#include <stdio.h>
		#include <sys/mman.h>
		#include <sys/wait.h>
		#include <unistd.h>
		#define FAULT(n) do { \
			volatile char *page = (char *)mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \
			for (int i = 0; i < n; i++, madvise((void *)page, 4096, MADV_DONTNEED)) \
				*page = 1; \
		} while (0)
		#define KEPT __attribute__((noinline))
	END
	"$1" -O1 -g -fno-omit-frame-pointer -include fault.h -o "$2" "$2.c" "${@:3}"
}

# library FILE FUNCTION FAULTS
library() {
	compile gcc "$1" -shared -fPIC <<<"void $2(void) { FAULT($3); }"
}

# profiles ARGUMENT...: $said has the notes, and the stacks with 100 faults or more, from main on.
# Their counts lose the last two digits, as the first touch of code or stack is a fault too.
profiles() {
	exits 0 timeout 120 "${FAULTS[@]}" -f folded -o stacks "$@"
	said+=$'\n'$(sed -nE 's/;.*;main([; ])/;main\1/; s/ ([0-9]+)[0-9]{2}$/ \100/p' stacks)
}

test_libraries_forks_and_execs() {
	library liblinked.so linked 200
	library one.so first_plugin 300
	library two.so second_plugin 400
	compile gcc other -no-pie <<<'KEPT void after_exec(void) { FAULT(700); } int main(void) { after_exec(); }'
	compile gcc app -L. -llinked -Wl,-rpath,"$PWD" <<-'END'
		void linked(void);
		static inline __attribute__((always_inline)) void inlined(void) { FAULT(100); }
		static KEPT void own(void) { inlined(); }
		static KEPT void in_child(void) { FAULT(500); }
		static KEPT void *plug(const char *path, const char *name)
		{
			void *library = dlopen(path, RTLD_NOW), (*function)(void) = dlsym(library, name);

			function();
			dlclose(library);
			return function;
		}
		int main(void)
		{
			own();
			linked();
			if (plug("./one.so", "first_plugin") != plug("./two.so", "second_plugin"))
				return puts("the second library is not where the first was");
			if (!fork()) {
				in_child();
				execl("./other", "other", NULL);
			}
			wait(NULL);
		}
	END
	profiles -- ./app
	shows 'app;main;own;inlined 100'
	shows 'app;main;linked 200'
	shows 'app;main;plug;first_plugin 300'
	shows 'app;main;plug;second_plugin 400'
	shows 'app;main;in_child 500'
	shows 'other;main;after_exec 700'

	"${FAULTS[@]}" --by line -f json -o lines -- ./app
	check_eq "$(jq "select(.event == \"page-faults:u\" and .target == \"line:$PWD/app.c:2\") |
		.value >= 100 and .value < 105" lines)" true
}

test_cpp() {
	slow g++
	compile g++ app <<-'END'
		namespace shop {
		template <class T> struct Cart {
			__attribute__((always_inline)) void grow(T) { FAULT(100); }
			KEPT void add(T item, const char *) { grow(item); }
		};
		}
		int main() { shop::Cart<long>().add(1, ""); }
	END
	profiles -- ./app
	says '^app;main;shop::Cart<long>::add\(long, char const\*\)[^;]*;shop::Cart<long>::grow\(long\) 100$'
}

# The program waits, so that it has been opened, and is then deleted and built anew.
test_a_program_that_is_rebuilt_keeps_its_names() {
	slow
	compile gcc new <<<'KEPT void after(void) { FAULT(200); } int main(void) { after(); }'
	compile gcc app <<<'KEPT void before(void) { FAULT(100); } int main(void) { before(); }'
	# shellcheck disable=SC2016
	profiles -- sh -c './app; until ls -l /proc/$PPID/fd | grep -q "$PWD/app"; do sleep 0.01; done
		rm app; cp new app; ./app'
	shows 'app;main;before 100'
	shows 'app;main;after 200'
}

test_a_program_that_is_overwritten_gets_no_wrong_name() {
	local signal

	slow
	compile gcc new <<<'KEPT void after(void) { FAULT(200); } int main(void) { after(); }'
	compile gcc app <<<'KEPT void before(void) { FAULT(100); } int main(void) { before(); }'
	profiles -- sh -c './app; sleep 0.03; cp new app'
	says '^app;.*;app\+0x[0-9a-f]+ 100$'
	says "$PWD/app: (the file was replaced|another file)"
	check_fails grep after stacks

	# It runs again from the same inode. A profiler that is stopped sees both runs only afterwards.
	for signal in CONT STOP; do
		compile gcc app <<<'KEPT void before(void) { FAULT(100); } int main(void) { before(); }'
		profiles -- sh -c "kill -$signal \$PPID; ./app; sleep 0.03; cp new app; ./app; kill -CONT \$PPID"
		shows 'app;main;after 200'
		says '^app;.*;app\+0x[0-9a-f]+ 100$'
	done
}

test_a_running_process_whose_program_was_deleted() {
	slow
	compile gcc app <<<'KEPT void work(void) { FAULT(300); } int main(void) { getchar(); work(); pause(); }'
	mkfifo go
	exec 3<>go
	./app <go &
	wait_for test /proc/$!/exe -ef app
	rm app
	profiles -p $! -- sh -c "echo >go; until ls -l /proc/\$PPID/fd | grep -q '$PWD/app' &&
		grep -q '^State:.S' /proc/$!/status; do sleep 0.01; done; kill $!"
	shows 'app;main;work 300'
}

# The container's root is an overlay, and its program is at a path where this machine has another.
test_a_container() {
	slow
	compile gcc app -static <<<'KEPT void inside(void) { FAULT(100); } int main(void) { inside(); getchar(); }'
	mkdir -p image/usr/{bin,lib/debug/usr/bin} empty root
	objcopy --only-keep-debug app image/usr/lib/debug/usr/bin/env.debug
	objcopy --strip-all --add-gnu-debuglink=image/usr/lib/debug/usr/bin/env.debug app image/usr/bin/env
	cat >container <<-'END'
		mount -t overlay -o lowerdir=image:empty none root && exec chroot root /usr/bin/env
	END
	PATH+=:/usr/sbin
	unshare -Urmpf sh container || skip 'this user cannot make a container'
	# shellcheck disable=SC2016
	profiles -- sh -c 'until ls -l /proc/$PPID/fd | grep -q "root/usr/bin/env"; do sleep 0.01; done |
		unshare -Urmpf sh container'
	shows 'env;main;inside 100'
}

test_node_names_its_code() {
	slow nodejs
	need_perf -e task-clock:u
	exits 0 nhm-uncore profile -e task-clock:u -- node --perf-basic-prof --no-logfile-per-isolate \
		--logfile=/dev/null -e 'console.log("pid", process.pid);
		function hottest() { let sum = 0; for (let i = 0; i < 2e8; i++) sum ^= i; return sum; }
		hottest()'
	rm "/tmp/perf-$(sed -n 's/^pid //p' <<<"$said").map"
	says '\*hottest '
}

test_other_programs_read_the_stacks() {
	slow libdevel-nytprof-perl golang-go
	compile gcc app <<-'END'
		static inline __attribute__((always_inline)) void inlined(void) { FAULT(3000); }
		KEPT void work(void) { inlined(); }
		int main(void) { work(); }
	END
	"${FAULTS[@]}" -f folded -- ./app >stacks
	exits 0 perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl stacks
	says '<title>inlined \(3,00. samples, 9[0-9.]+%\)'
	never_says Ignored

	"${FAULTS[@]}" -f pprof -- ./app >app.pb
	exits 0 env HOME="$PWD" /usr/lib/go-*/pkg/tool/*/pprof -top -lines app.pb
	shows 'File: app'
	says "^ +300. .* inlined $PWD/app.c:1 \(inline\)$"
	says "^ +0 .* 300. .* work $PWD/app.c:2$"
}

run_tests "$@"
