"""OpenMP as its libraries show it: libgomp through its entry points, and libomp through OMPT."""

import platform
import re
import shutil
import unittest
from collections import Counter
from pathlib import Path

import sandbox

PROGRAMS = Path(__file__).parent / "programs"
CONSTRUCTS = PROGRAMS / "constructs.c"
FORK, WORKSHARING, BARRIER, LOCK, BODY, TASKWAIT, TASK, CREATION = (60000000 + n for n in (1, 2, 5, 6, 18, 22, 23, 24))
GROUP, IDENTIFIER, TASKLOOP, LOCK_ADDRESS, ORDERED = (60000000 + n for n in (27, 28, 29, 32, 33))
TEAM, READS, WRITES, SUMMARISED = range(60000090, 60000094)
LINE, HELD, RUNNING, SYNCHRONIZATION = 100, 6, 1, 5
PLUGIN = """#include <omp.h>
int run(void) {
    int numbers = 0;
#pragma omp parallel num_threads(2) reduction(+ : numbers)
    numbers += omp_get_thread_num() + 1;
    return numbers != 3;
}"""
HOST = """#include <dlfcn.h>
int main(int count, char **words) {
    if (dlsym(RTLD_DEFAULT, "GOMP_parallel") || dlsym(RTLD_DEFAULT, "ompt_start_tool"))
        return 2;
    for (int i = 1; i < count; i++)
        if (((int (*)(void))dlsym(dlopen(words[i], MODE), "run"))())
            return 1;
}"""
UNSEEN = """#include <pthread.h>
#include <time.h>
static void *work(void *unused) {
    for (struct timespec used = {0}; used.tv_nsec < 120000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return 0;
}
int main(int count, char **words) {
    pthread_t thread;
#pragma omp parallel num_threads(2)
    work(0);
    return count > 1 && (pthread_create(&thread, 0, work, 0) || pthread_join(thread, 0));
}"""


def entries(trace, event_type):
    return sum(n for (t, value), n in trace.events.items() if t == event_type and value)


def values(trace, event_type):
    return Counter({value: n for (t, value), n in trace.events.items() if t == event_type and value})


def line_of(mark):
    return next(str(n) for n, line in enumerate(CONSTRUCTS.read_text().split("\n"), 1) if f"/* {mark} */" in line)


class Libraries(sandbox.Sandbox):
    def plain(self, compiler, source, *flags, output="app"):
        self.command(compiler, "-O1", "-g", "-fopenmp", source, *flags, "-o", output)

    def traced(self, *words, env=None):
        self.done = self.command(*words, env={"TRACECC_OUTPUT": "app.prv", **(env or {})})
        trace = self.trace()
        (self.folder / "app.prv").unlink()
        return trace

    def assert_constructs(self, trace):
        self.assertEqual([entries(trace, kind) for kind in (FORK, BODY, TASK, TASKWAIT, TASKLOOP)], [5, 10, 6, 1, 1])
        self.assertEqual([trace.events[key] for key in ((WORKSHARING, 4), (LOCK, HELD), (ORDERED, HELD))], [4, 5, 4])
        self.assertEqual(trace.entries(BODY, f"share (parallel at constructs.c:{line_of('region')})"), 2)
        self.assertEqual(len(values(trace, LOCK_ADDRESS)), 2)
        for kind, mark, least in ((WORKSHARING, "loop", 2), (BARRIER, "barrier", 2), (LOCK, "lock", 2),
                                  (TASK, "task", 1)):
            # GCC gives a loop's call the line of the `for`.
            lines = {line_of(mark), str(int(line_of(mark)) + (mark == "loop"))}
            self.assertGreaterEqual(sum(trace.entries(kind + LINE, line) for line in lines), least, mark)
        # Three tasks are created by name, the second reads what the first writes, and each nested team has a number.
        self.assertEqual(sorted(values(trace, IDENTIFIER).values())[-4:][0], 1 if entries(trace, CREATION) == 3 else 2)
        self.assertEqual((entries(trace, READS), entries(trace, WRITES)), (1, 2))
        self.assertLess(set(values(trace, READS)), set(values(trace, WRITES)))
        self.assertEqual(list(values(trace, TEAM).values()), [3, 3])

    def test_each_way_in_shows_the_same_constructs_once(self):
        for compiler in "cc", "clang":
            with self.subTest(compiler):
                self.plain(compiler, CONSTRUCTS)
                self.assert_constructs(self.traced("tracerun", "./app"))
                self.assertEqual(self.done.stderr.count("tracecc:"), self.done.stderr.count("app.prv"))
            with self.subTest(compiler, rebuilt=True):
                self.build(CONSTRUCTS, "-fopenmp", "-g", env={"TRACECC_CC": compiler})
                self.assert_constructs(self.traced("./app"))
                self.assert_constructs(self.traced("tracerun", "./app"))

    def test_the_wrappers_see_what_they_did_not_compile(self):
        self.plain("cc", CONSTRUCTS, "-c", "-flto", "-ffat-lto-objects", output="plain.o")
        for flags in [], ["-static"], ["-flto", "-Wl,-z,now"]:
            with self.subTest(flags):
                self.command("tracecc", "-fopenmp", "-g", "plain.o", *flags, "-o", "app")
                trace = self.traced("./app")
                self.assertEqual([entries(trace, kind) for kind in (FORK, BODY, TASK)], [5, 10, 6])

    def test_a_program_from_gcc_on_libomp(self):
        self.plain("cc", CONSTRUCTS)
        libomp = self.command("clang", "-print-file-name=libomp.so.5").stdout.strip()
        (self.folder / "libgomp.so.1").symlink_to(libomp)
        trace = self.traced("tracerun", "./app", env={"LD_LIBRARY_PATH": str(self.folder)})
        self.assertEqual([entries(trace, kind) for kind in (FORK, BODY, TASK)], [5, 10, 6])

    def test_a_region_without_debug_information_is_named_by_its_address(self):
        self.plain("cc", CONSTRUCTS, "-g0")
        self.command("tracerun", "./app", env={"TRACECC_MODE": "profile", "TRACECC_OUTPUT": "app.prv"})
        texts = [" ".join(self.traced("tracerun", "./app").value_labels[BODY].values()),
                 next(self.folder.glob("*.txt")).read_text()]
        for text in texts:
            self.assertEqual(len(set(re.findall(r"nest \(parallel at app\+0x\w+\)", text))), 2, text)

    def test_tasks_keep_their_data_events_reductions_and_cancellation(self):
        self.plain("cc", PROGRAMS / "delicate.c")
        self.command("./app", env={"OMP_CANCELLATION": "true"})
        self.assertEqual(entries(self.traced("tracerun", "./app", env={"OMP_CANCELLATION": "true"}), TASK), 9)

    @unittest.skipUnless(platform.machine() == "x86_64", "the program switches stacks in x86-64's assembly")
    def test_an_entry_point_never_writes_to_its_callers_variables(self):
        self.plain("cc", PROGRAMS / "callers_stack.c", "-c", output="plain.o")
        for linker, flags, runner in ("cc", [], ["tracerun"]), ("tracecc", [], []), ("tracecc", ["-static"], []):
            with self.subTest(linker, flags=flags):
                self.command(linker, "-fopenmp", "plain.o", *flags, "-o", "app")
                trace = self.traced(*runner, "./app")
                self.assertEqual([entries(trace, kind) for kind in (FORK, TASK, TASKWAIT)], [2, 4, 2])

    def test_plug_ins_keep_their_own_copies_of_the_library(self):
        libgomp = Path(self.command("cc", "-print-file-name=libgomp.so.1").stdout.strip())
        self.write("libgomp.so.7", libgomp.read_bytes().replace(b"libgomp.so.1\0", b"libgomp.so.7\0"))
        source = self.write("plugin.c", PLUGIN)
        self.plain("cc", source, "-shared", "-fPIC", output="usual.so")
        self.write("renamed.so", (self.folder / "usual.so").read_bytes().replace(b"libgomp.so.1", b"libgomp.so.7"))
        self.plain("clang", source, "-shared", "-fPIC", output="llvm.so")
        for mode in "RTLD_LAZY", "RTLD_NOW | RTLD_DEEPBIND":
            with self.subTest(mode):
                self.command("cc", self.write("host.c", HOST), f"-DMODE={mode}", "-o", "app", "-ldl")
                trace = self.traced("tracerun", "./app", "./usual.so", "./renamed.so", "./llvm.so",
                                    env={"LD_LIBRARY_PATH": str(self.folder)})
                self.assertEqual((trace.entries(BODY, "run"), trace.threads), (6, [4]))

    def test_the_calls_and_versions_of_old_compilers(self):
        self.plain("cc", self.write("old.c", """
            void GOMP_parallel_start(void (*)(void *), void *, unsigned), GOMP_parallel_end(void);
            void omp_init_nest_lock(void *), omp_set_nest_lock(void *), omp_unset_nest_lock(void *);
            __asm__(".symver omp_init_nest_lock, omp_init_nest_lock@OMP_1.0\\n"
                    ".symver omp_set_nest_lock, omp_set_nest_lock@OMP_1.0\\n"
                    ".symver omp_unset_nest_lock, omp_unset_nest_lock@OMP_1.0");
            static struct { long lock, count; } old; /* a later lock would overwrite the count */
            static void body(void *data) { omp_set_nest_lock(data), old.count++, omp_unset_nest_lock(data); }
            int main(void) {
                omp_init_nest_lock(&old);
                GOMP_parallel_start(body, &old, 2), body(&old), GOMP_parallel_end();
                return old.count != 2;
            }"""))
        trace = self.traced("tracerun", "./app")
        self.assertEqual((trace.entries(BODY, "body"), trace.events[LOCK, HELD]), (2, 2))

    def test_another_tool_sees_what_it_sees_alone(self):
        self.plain("clang", PROGRAMS / "tool.c", "-shared", "-fPIC", output="tool.so")
        self.plain("clang", CONSTRUCTS, PROGRAMS / "tool.c", output="linked")
        self.plain("clang", CONSTRUCTS)
        for program, env in ("./app", {"OMP_TOOL_LIBRARIES": "none.so:./tool.so"}), ("./linked", {}):
            with self.subTest(program):
                alone = self.command(program, env=env).stdout
                self.assertIn("5 regions, 10 members, 6 tasks", alone)
                self.assert_constructs(self.traced("tracerun", program, env=env))
                self.assertEqual(self.done.stdout, alone)

    def test_threads_that_are_not_followed_are_found_beside_traced_ones(self):
        self.plain("cc", self.write("unseen.c", UNSEEN))
        shutil.copy(self.folder / "app", self.folder / "plain")
        self.build("unseen.c", "-fopenmp")
        for words, record, is_noted in ((["tracerun", "./plain"], "+openmp", False),
                                        (["tracerun", "./plain", "thread"], "+openmp", True),
                                        (["tracerun", "./plain", "thread"], "+pthread", False),
                                        (["tracerun", "./plain"], "-openmp", True),
                                        (["./app", "thread"], "+openmp", True)):
            with self.subTest(words=words, record=record):
                notes = " ".join(self.traced(*words, env={"TRACECC_RECORD": record}).comments)
                self.assertEqual("threads were not followed" in notes, is_noted)

    def test_a_plug_in_does_not_make_a_rebuilt_programs_threads_unfollowed(self):
        self.build(self.write("unseen.c", UNSEEN), "-fopenmp")
        for env in {"TRACECC_SAMPLING": "1ms"}, {"TRACECC_RECORD": "+rusage"}:
            with self.subTest(env):
                self.assertNotIn("threads were not followed", " ".join(self.traced("./app", env=env).comments))

    def test_tiny_tasks_are_summarised_but_a_long_wait_is_exact(self):
        for compiler, clauses, runner in (("cc", "", ["tracerun"]), ("tracecc", "untied", []),
                                          ("clang", "", ["tracerun"])):
            with self.subTest(compiler):
                self.plain(compiler, PROGRAMS / "recursion.c", f"-DCLAUSES={clauses}")
                trace = self.traced(*runner, "./app")
                folded = sum(value * n for value, n in values(trace, SUMMARISED).items())
                self.assertEqual(entries(trace, TASK) + folded, 242784 + 2)
                self.assertIn("summarised", " ".join(trace.comments))
                self.assertGreater(folded, 0)
                last_waits = [max(end - begin for begin, end, state in states[-12:] if state == SYNCHRONIZATION)
                              for states in trace.states.values()]
                self.assertGreater(max(last_waits), 150e6)

    def long_states(self, trace):
        self.assertIn("summarised", " ".join(trace.comments))
        return [state for begin, end, state in trace.states[1, 1] if end - begin > 50e6]

    def test_a_summarised_task_waits_for_a_child_that_is_stolen_during_the_wait(self):
        self.build(PROGRAMS / "long_waits.c", "-fopenmp", "-D_GNU_SOURCE", f'-DTRACECC_TAG="{sandbox.tag_of()}"',
                   f"-I{sandbox.ROOT}")
        states = iter(self.long_states(self.traced("./app")))
        self.assertTrue(all(state in states for state in [RUNNING, SYNCHRONIZATION] * 3))

    def test_a_summarised_task_waits_for_its_own_detached_child(self):
        for compiler, runner in ("cc", ["tracerun"]), ("tracecc", []), ("clang", ["tracerun"]):
            with self.subTest(compiler):
                self.plain(compiler, PROGRAMS / "detached.c")
                self.assertIn(SYNCHRONIZATION, self.long_states(self.traced(*runner, "./app")))


if __name__ == "__main__":
    sandbox.main()
