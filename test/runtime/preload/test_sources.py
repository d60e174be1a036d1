"""pthread, io, memory and syscall: exact counts, and no harm to programs that are unusual."""

import glob
import unittest
from pathlib import Path

import prv
import sandbox

SOURCES = Path(__file__).parent / "programs" / "sources.c"
PTHREAD, START, IO, SIZE, MOVED, NAME = 61000000, 60000020, 40000004, 40000011, 40000120, 40000059
MEMORY, PROCESS, YIELD = 40000040, 40000027, 40000000
ALL = {"TRACECC_RECORD": "+pthread,+io,+memory,+syscall"}
# For one process of sources.c: the count of each value of each type.
CALLS = {
    "pthread": {PTHREAD: {2: 3, 3: 3, 5: 15, 6: 15, 7: 30, 8: 30, 9: 30, 10: 30, 13: 3}},
    "io": {IO: {1: 6, 2: 3, 3: 3, 4: 3, 5: 3, 6: 3, 8: 3, 11: 6, 12: 3, 14: 6, 15: 3, 19: 3},
           SIZE: {100: 15, 50: 3, 40: 3, 1: 3}, MOVED: {100: 12, 50: 6, 40: 3, 11: 3}},
    "memory": {MEMORY: {1: 3, 2: 9, 3: 3, 4: 3, 5: 3}, 40000041: {32768: 6, 65536: 3, 16: 3}},
    "syscall": {PROCESS: {1: 2, 2: 1, 3: 1, 5: 1}, YIELD: {1: 3}},
}


def counts(trace, event_type):
    return {value: n for (t, value), n in trace.events.items() if t == event_type and value}


class Base(sandbox.Sandbox):
    def plain(self, source, *flags, compiler="cc", name="app.c"):
        path = source if isinstance(source, Path) else self.write(name, source)
        self.command(compiler, "-O2", "-pthread", path, *flags, "-o", "app")

    def traced(self, *words, env=ALL, **options):
        """Runs a program, which must draw no message, and returns its trace."""
        done = self.command(*words, env={"TRACECC_OUTPUT": "app.prv", **env}, **options)
        self.assertNotRegex(done.stderr, "tracecc: (?!.*OpenMP|.*app.prv|.*share)|tracerun:")
        self.assertEqual([name for name in self.files() if name.endswith((".prv", ".spool"))], ["app.prv"])
        return self.trace()

    def assert_calls(self, trace, sources, ranks=1):
        for source, types in CALLS.items():
            for event_type, values in types.items():
                wanted = {value: n * ranks for value, n in values.items()} if source in sources else {}
                self.assertEqual(counts(trace, event_type), wanted, f"type {event_type}")
        self.assertEqual(trace.threads, [4] * ranks)


class Counts(Base):
    def test_each_source_alone(self):
        self.plain(SOURCES)
        for source in CALLS:
            with self.subTest(source):
                trace = self.traced("tracerun", "./app", env={"TRACECC_RECORD": f"+{source}"})
                self.assert_calls(trace, [source])
                self.assertTrue(all(trace.state_time[1, thread, prv.RUNNING] for thread in range(1, 5)))

    def test_all_together_in_their_fortified_and_64_bit_forms(self):
        self.plain(SOURCES, "-g", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")
        self.assertIn("__pread64_chk", self.command("nm", "-D", "app").stdout)
        trace = self.traced("tracerun", "./app")
        self.assert_calls(trace, CALLS)
        self.assertEqual(trace.entries(START, "work"), 3)
        self.assertEqual(trace.entries(NAME, "data-0-2"), 3)
        self.assertEqual((self.folder / "data-0-2").stat().st_mode & 0o700, 0o600)
        self.assertEqual({state for _, _, state in trace.state_time}, {1, 2, 5, 7, 9, 12, 30, 31})

    def test_built_with_the_wrappers_and_with_or_without_tracerun(self):
        self.build(SOURCES, "-pthread")
        self.assertNotRegex(self.command("nm", "--defined-only", "app").stdout, r" (malloc|read|fork)\n")
        self.assert_calls(self.traced("./app"), CALLS)
        self.assert_calls(self.traced("tracerun", "./app"), CALLS)

    @sandbox.needs_mpi
    def test_nothing_of_mpi_is_shown(self):
        for compiler, prefix in (sandbox.MPICC, ["tracerun"]), ("tracecc", []):
            self.plain(SOURCES, "-DWITH_MPI", compiler=compiler)
            for record, messages in (ALL["TRACECC_RECORD"], 2), (",".join(CALLS), 0):
                with self.subTest(compiler=compiler, record=record):
                    trace = self.traced(*prefix, "./app", ranks=2, env={"TRACECC_RECORD": record})
                    self.assert_calls(trace, CALLS, ranks=2)
                    self.assertEqual([(m.tag, m.size) for m in trace.messages], [(7, 1 << 20)] * messages)
                    self.assertEqual(bool(counts(trace, 50000003)), bool(messages))

    def test_threshold_and_locks_are_settings(self):
        self.plain(SOURCES)
        trace = self.traced("tracerun", "./app", env={**ALL, "TRACECC_MEMORY_THRESHOLD": "40kB",
                                                      "TRACECC_PTHREAD_LOCKS": "0"})
        self.assertEqual((counts(trace, MEMORY), counts(trace, PTHREAD)), ({4: 3, 2: 3}, {2: 3, 3: 3}))

    def test_the_tracers_start_leaves_no_allocation_and_no_loader_error(self):
        source = "#include <dlfcn.h>\nint main(void) { return dlerror() != 0; }"
        for compiler in "cc", "tracecc":
            self.plain(source, "-ldl", compiler=compiler)
            trace = self.traced("tracerun", "./app", env={
                "TRACECC_RECORD": ALL["TRACECC_RECORD"] + ",+rusage", "TRACECC_MEMORY_THRESHOLD": "1B"})
            self.assertEqual(counts(trace, MEMORY), {})

    def test_cxx_threads(self):
        self.plain("""
            #include <condition_variable>
            #include <mutex>
            #include <thread>
            int main() {
                std::mutex mutex; std::condition_variable condition; bool ready = false;
                std::unique_lock<std::mutex> held(mutex);
                std::thread other([&] { std::lock_guard also(mutex); ready = true; condition.notify_all(); });
                condition.wait(held, [&] { return ready; });
                other.join();
                char *volatile block = new char[1 << 20]; delete[] block;
                try { throw 1; } catch (int) {}
            }""", "-std=c++17", compiler="c++", name="app.cpp")
        trace = self.traced("tracerun", "./app")
        self.assertEqual(counts(trace, PTHREAD), {2: 1, 3: 1, 8: 2, 9: 2, 11: 1, 12: 1})
        self.assertEqual(counts(trace, MEMORY), {1: 1, 2: 1})
        self.assertNotIn("Unresolved", [trace.value_labels[START][value] for value in counts(trace, START)])

    def test_the_task_pools_of_clangs_openmp_are_not_shown(self):
        self.build(self.write("app.c", """
            int main(void) {
            #pragma omp parallel
            #pragma omp task
                ;
            }"""), "-fopenmp", env={"TRACECC_CC": "clang"})
        self.assertEqual(counts(self.traced("./app"), MEMORY), {})

    def test_c11_threads(self):
        self.plain("""
            #include <threads.h>
            mtx_t mutex; cnd_t condition;
            int wake(void *leaves) {
                mtx_lock(&mutex); cnd_signal(&condition); mtx_unlock(&mutex);
                if (leaves) thrd_exit(-7);
                return -5;
            }
            int main(void) {
                thrd_t first, second; int one, other;
                mtx_init(&mutex, mtx_plain); cnd_init(&condition); mtx_trylock(&mutex);
                thrd_create(&first, wake, 0); cnd_wait(&condition, &mutex); mtx_unlock(&mutex);
                thrd_create(&second, wake, &second); thrd_join(first, &one); thrd_join(second, &other);
                return one != -5 || other != -7;
            }""")
        trace = self.traced("tracerun", "./app")
        self.assertEqual(counts(trace, PTHREAD), {1: 1, 2: 2, 3: 2, 8: 3, 9: 3, 10: 2, 12: 1})
        self.assertEqual(trace.entries(START, "wake"), 2)

    def test_formatted_and_line_io(self):
        source = r"""
            #define _GNU_SOURCE
            #include <stdio.h>
            int main(void) {
                int a, b; char *line = 0; size_t room;
                if (scanf("%d", &a) + fscanf(stdin, "%d ", &b) + getline(&line, &room, stdin) != 2 + 5) return 1;
                printf("%d %.1f|", a, b / 2.0); puts(line); fflush(stdout); dprintf(1, "%d", a + b);
                return fseek(stdin, 0, SEEK_SET) != -1;
            }"""
        for flags in ["-O0"], ["-D_FORTIFY_SOURCE=2"]:
            self.plain(source, *flags)
            trace = self.traced("tracerun", "./app", stdin="12 5 rest\n")
            self.assertEqual(counts(trace, IO), {18: 1, 19: 1, 22: 1, 23: 1, 24: 1, 25: 2, 26: 1})
            self.assertEqual([value for _, kind, value in trace.timeline[1, 1] if kind == MOVED], [5, 7, 6, 2])
            self.assertEqual(self.command("tracerun", "./app", env={**ALL, "TRACECC_OUTPUT": "app.prv"},
                                          stdin="12 5 rest\n").stdout, "12 2.5|rest\n\n17")

    def test_a_descriptor_that_is_used_again_has_its_new_kind(self):
        self.plain("""
            #include <fcntl.h>
            #include <sys/socket.h>
            #include <unistd.h>
            int main(void) {
                int fds[2], fd = open("file", O_CREAT | O_WRONLY, 0600), n = write(fd, "a", 1);
                close(fd);
                n += socketpair(AF_UNIX, SOCK_STREAM, 0, fds) + write(fd, "a", 1);
                n += pipe(fds); dup2(fds[1], fd);
                return n + write(fd, "a", 1) != 3;
            }""")
        events = self.traced("tracerun", "./app").timeline[1, 1]
        writes = [time for time, *event in events if event == [IO, 2]]
        self.assertEqual([value for time, kind, value in events if kind == 40000013 and time in writes], [1, 2, 3])


OPENMP = """
    #include <omp.h>
    #include <pthread.h>
    #include <unistd.h>
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    int main(void) {
        for (int round = 0; round < 2; round++)
        #pragma omp parallel num_threads(4)
        {
            usleep(round ? 0 : 5000 * (4 - omp_get_thread_num()));
            close(1000 + omp_get_thread_num());
            pthread_mutex_lock(&mutex);
            pthread_mutex_unlock(&mutex);
        }
    }"""


class OpenMP(Base):
    def check(self, trace):
        self.assertEqual((counts(trace, PTHREAD), counts(trace, START), counts(trace, IO)), ({8: 8, 9: 8}, {}, {14: 8}))
        self.assertEqual([{value for _, kind, value in trace.timeline[1, row] if kind == 40000010}
                          for row in range(1, trace.threads[0] + 1)], [{1000}, {1001}, {1002}, {1003}])

    def test_not_rebuilt(self):
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                self.plain(OPENMP, "-fopenmp", compiler=compiler)
                self.check(self.traced("tracerun", "./app"))

    def test_rebuilt(self):
        self.build(self.write("app.c", OPENMP), "-fopenmp")
        trace = self.traced("./app")
        self.check(trace)
        self.assertEqual(sum(counts(trace, 60000018).values()), 8)
        self.assertEqual(trace.states[1, 2][-1][2], 5, "a worker is idle after the join")


class NoHarm(Base):
    def test_cancellation_and_longjmp_close_the_call(self):
        self.plain("""
            #include <pthread.h>
            #include <setjmp.h>
            #include <signal.h>
            #include <unistd.h>
            pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
            pthread_cond_t never = PTHREAD_COND_INITIALIZER;
            sigjmp_buf back;
            void unlock(void *lock) { pthread_mutex_unlock(lock); }
            void *wait_for_ever(void *unused) {
                pthread_mutex_lock(&mutex);
                pthread_cleanup_push(unlock, &mutex);
                pthread_cond_wait(&never, &mutex);
                pthread_cleanup_pop(0);
                return unused;
            }
            void *leave(void *value) { pthread_exit(value); }
            void jump(int number) { siglongjmp(back, number); }
            int main(void) {
                pthread_t thread; void *cancelled, *left; int fds[2];
                pthread_create(&thread, 0, wait_for_ever, 0);
                pthread_cancel(thread);
                pthread_join(thread, &cancelled);
                pthread_create(&thread, 0, leave, fds);
                pthread_join(thread, &left);
                signal(SIGPIPE, jump);
                if (pipe(fds) || close(fds[0]) || (!sigsetjmp(back, 1) && write(fds[1], "a", 1)))
                    return 1;
                close(fds[1]);
                return cancelled != PTHREAD_CANCELED || left != fds;
            }""", "-D_FORTIFY_SOURCE=2")
        trace = self.traced("tracerun", "./app")
        self.assertEqual(counts(trace, PTHREAD), {1: 1, 2: 2, 3: 2, 8: 1, 9: 1, 12: 1})
        self.assertEqual([value for _, kind, value in trace.timeline[1, 1] if kind == IO], [14, 0, 2, 0, 14, 0])
        self.assertEqual(trace.threads, [2])

    def test_exec_ends_the_trace_and_a_failed_one_does_not(self):
        self.plain("""
            #include <unistd.h>
            int main(void) {
                char *environment[] = {"A=b", 0};
                execlp("no-such-program", "none", (char *)0);
                close(1000);
                execle("/bin/sh", "sh", "-c", "test $A = b && exit 4", (char *)0, environment);
            }""")
        self.assertIn("replaces itself by /bin/sh", self.command("tracerun", "./app", env=ALL, status=4).stderr)
        self.assertEqual((counts(self.trace(), PROCESS), counts(self.trace(), IO)), ({4: 2}, {14: 1}))

    def test_calls_from_constructors_of_libraries(self):
        self.write("early.c", """
            #include <pthread.h>
            #include <stdio.h>
            #include <stdlib.h>
            static void *idle(void *block) { free(block); return 0; }
            __attribute__((constructor)) static void early(void) {
                pthread_t thread;
                puts("once"); fflush(stdout);
                pthread_create(&thread, 0, idle, calloc(1, 1 << 20));
                pthread_join(thread, 0);
            }""")
        self.command("cc", "-shared", "-fPIC", "early.c", "-o", "libearly.so")
        self.build(self.write("app.c", "int main(void) { return 0; }"), "-Wl,--no-as-needed", "./libearly.so")
        self.assertEqual(self.command("./app", env=ALL).stdout, "once\n")
        self.assertEqual(counts(self.trace(), PTHREAD), {2: 1, 3: 1})

    def test_a_program_with_its_own_malloc(self):
        own = self.write("own.c", """
            #include <stdatomic.h>
            #include <string.h>
            static _Alignas(64) char heap[1 << 28];
            static _Atomic size_t used;
            void *malloc(size_t n) { return heap + atomic_fetch_add(&used, (n + 63) / 64 * 64); }
            void *calloc(size_t n, size_t size) { return heap + atomic_fetch_add(&used, (n * size + 63) / 64 * 64); }
            void *realloc(void *old, size_t n) { return old ? memmove(malloc(n), old, n) : malloc(n); }
            int posix_memalign(void **block, size_t alignment, size_t n) { return !(*block = malloc(n)); }
            void free(void *block) {}""")
        self.build(SOURCES, own, "-pthread")
        self.assert_calls(self.traced("./app"), ["pthread", "io", "syscall"])
        self.command("cc", "-shared", "-fPIC", own, "-o", "libown.so")
        self.plain(SOURCES, "./libown.so")
        self.assert_calls(self.traced("tracerun", "./app"), CALLS)

    @unittest.skipUnless(glob.glob("/usr/lib/*/libjemalloc.so.2"), "needs jemalloc")
    def test_jemalloc(self):
        self.build(SOURCES, "-pthread")
        self.assert_calls(self.traced("./app", env={**ALL, "LD_PRELOAD": "libjemalloc.so.2"}), CALLS)

    def test_sanitizers(self):
        for sanitizer in "address", "leak":
            self.build(SOURCES, "-pthread", f"-fsanitize={sanitizer}")
            self.assert_calls(self.traced("setarch", "-R", "./app"), CALLS)
        for sanitizer in "address", "thread":
            self.build(self.write("app.c", "int main(void) {}"), "-finstrument-functions", f"-fsanitize={sanitizer}")
            trace = self.traced("setarch", "-R", "./app", env={"TRACECC_RECORD": "+rusage"})
            self.assertEqual(trace.entries(prv.USER_FUNCTION, "main"), 1)
        self.build(SOURCES, "-pthread", "-fsanitize=thread", env={"TRACECC_CC": "clang"})
        self.assertIn("sanitizer, so its threads", self.command("setarch", "-R", "./app", env=ALL).stderr)
        late = self.command("setarch", "-R", "tracerun", "env", "TRACECC_RECORD=+io", "./app")
        self.assertIn("sanitizer, so its threads", late.stderr)

    def test_a_static_program_says_what_it_lacks(self):
        self.build(SOURCES, "-pthread", "-static")
        self.assertIn("TRACECC_RECORD is ignored", self.command("./app", env=ALL).stderr)


if __name__ == "__main__":
    sandbox.main()
