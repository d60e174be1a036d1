"""TRACECC_WINDOW and TRACECC_RANKS."""

import prv
import sandbox

STEPS = """
    #include <tracecc.h>
    __attribute__((noinline)) void step(int i) { tracecc_event(1000, i); }
    int main(void) {
        for (int i = 1; i <= 10; i++) {
            if (i == 8) tracecc_resume();
            TRACECC_SCOPE("solver::step");
            TRACECC_SCOPE("solver::step");
            step(i);
        }
    }"""
# The window changes at a time of its own, so the program asks the core and waits for it.
WAITING = """
    #include <pthread.h>
    #include <stdio.h>
    #include <tracecc.h>
    #include <unistd.h>
    #include "runtime/core/record/thread.h"
    static void await(bool paused) {
        for (bool is_so = false; !is_so; usleep(1000)) {
            struct thread *thread = thread_acquire();
            is_so = thread->paused == paused;
            thread_release(thread);
        }
    }
    int main(int argc, char **argv) {
        if (argc > 1) {
            tracecc_event(1000, 1);
            fclose(fopen(argv[1], "w"));
        }
        await(false);
        tracecc_event(1000, 2);
        if (argc > 1) {
            remove(argv[1]);
            await(true);
            tracecc_event(1000, 3);
        }
        pthread_exit(0);
    }"""
PAIRS = """
    #include <mpi.h>
    #include <tracecc.h>
    int main(void) {
        int rank;
        MPI_Init(0, 0);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        tracecc_resume();
        for (int i = 1; i <= 4; i++) {
            TRACECC_SCOPE("step");
            char data[4];
            MPI_Sendrecv_replace(data, i, MPI_CHAR, (rank + 1) % 3, 0, (rank + 2) % 3, 0, MPI_COMM_WORLD,
                                 MPI_STATUS_IGNORE);
        }
        MPI_Finalize();
    }"""


class Window(sandbox.Sandbox):
    def run_app(self, *arguments, ranks=None, **settings):
        env = {f"TRACECC_{name}": value for name, value in {"OUTPUT": "app.prv", **settings}.items()}
        self.said = self.command("./app", *arguments, ranks=ranks, env=env, timeout=60).stderr
        return self.trace()

    def values(self, *arguments, **settings):
        return [value for _, kind, value in self.run_app(*arguments, **settings).timeline[1, 1] if kind == 1000]

    def test_iterations_and_a_paused_start(self):
        self.build(self.write("app.c", STEPS))
        self.assertEqual(self.values(WINDOW="region:solver::step:2-3,6,10-"), [2, 3, 6, 10])
        self.assertEqual(self.trace().entries(prv.USER_FUNCTION, "solver::step"), 8)
        self.assertEqual(self.trace().events[40000012, 1], 3)
        self.assertEqual(self.values(WINDOW="paused"), [8, 9, 10])
        self.assertNotIn("never opened", self.said)
        self.build(self.write("app.c", STEPS.replace("i == 8", "0")))
        self.assertEqual(self.values(WINDOW="paused"), [])
        self.assertIn("never resumed", self.said)

    def test_a_function_as_the_region(self):
        self.build(self.write("app.c", STEPS), "-finstrument-functions")
        self.assertEqual(self.values(WINDOW="region:step:4-5"), [4, 5])

    def test_a_window_that_never_opens_or_is_not_understood(self):
        self.build(self.write("app.c", STEPS))
        for window, said in [("region:solver::step:11-", "ran 10 times"), ("1h-2h", "ended before"),
                             ("file:absent", "never existed")]:
            self.assertEqual(self.values(WINDOW=window), [])
            self.assertIn(said, self.said)
        self.assertEqual(len(self.values(WINDOW="-1h")), 10)
        self.assertEqual(len(self.values(WINDOW="10-20")), 10)
        self.assertIn("TRACECC_WINDOW=10-20 is not understood", self.said)

    def test_a_file_and_a_time(self):
        self.build(self.write("app.c", WAITING), "-D_GNU_SOURCE", f'-DTRACECC_TAG="{sandbox.tag_of()}"',
                   f"-I{sandbox.ROOT}")
        self.assertEqual(self.values("go", WINDOW="file:go"), [2])
        events = self.run_app(WINDOW="200ms-").timeline[1, 1]
        self.assertGreaterEqual(min(time for time, kind, _ in events if kind == 1000), 199_000_000)

    @sandbox.needs_mpi
    def test_ranks_and_messages(self):
        self.build(self.write("app.c", PAIRS))
        trace = self.run_app(ranks=3, RANKS="1-2", WINDOW="region:step:2-3")
        self.assertEqual(trace.rows[prv.USER_FUNCTION], {(2, 1), (3, 1)})
        self.assertEqual([(m.source, m.dest, m.size) for m in trace.messages], [(1, 2, 2), (1, 2, 3)])
        self.run_app(ranks=3, RANKS="3")
        self.assertEqual(self.said.count("none of the job's 3 ranks"), 1)


if __name__ == "__main__":
    sandbox.main()
