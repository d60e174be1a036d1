"""Every trace says where it ran."""

import os
import socket

import sandbox
from measuring import PROGRAMS, Measuring, notes, values

CPU = 40000033
CPUS = sorted(os.sched_getaffinity(0))
SHARING = "threads share a core"


class Placement(Measuring):
    def test_job_and_settings(self):
        self.build(PROGRAMS / "steps.c")
        trace = self.record("./app", 1, 1, CLOCK="posix", env={"SLURM_JOB_ID": "4711\n1:2", "OMP_NUM_THREADS": "3"})
        [note] = notes(trace, "run with")
        self.assertRegex(note, "SLURM_JOB_ID=4711 1:2 OMP_NUM_THREADS=3 .* TRACECC_CLOCK=posix")
        self.assertIn(values(trace, (1, 1), CPU)[0] - 1, CPUS)
        self.assertEqual(notes(trace, SHARING), [])

    def test_threads_on_one_cpu(self):
        self.build(PROGRAMS / "known.c", "-fopenmp")
        trace = self.record("taskset", "-c", CPUS[-1], "./app")
        self.assertEqual([values(trace, (1, thread), CPU) for thread in (1, 2)], [[CPUS[-1] + 1]] * 2)
        [note] = notes(trace, SHARING)
        self.assertRegex(note, rf"2 threads on {socket.gethostname()} may run only on CPU .*THREAD 1.1.1, 1.1.2\)")

    def test_threads_that_bind_themselves_after_they_began(self):
        self.build(self.write("bind.c", f"""
            #include <sched.h>
            int main(void) {{
            #pragma omp parallel num_threads(2)
                {{
                    cpu_set_t one = {{0}};
                    CPU_SET({CPUS[0]}, &one);
                    sched_setaffinity(0, sizeof one, &one);
                }}
            }}"""), "-fopenmp", "-D_GNU_SOURCE")
        self.assertEqual(len(notes(self.record(), SHARING)), 1)

    @sandbox.needs_mpi
    def test_ranks_on_one_cpu(self):
        self.build(PROGRAMS / "callers.c")
        [note] = notes(self.record("taskset", "-c", CPUS[0], "./app", ranks=2), SHARING)
        self.assertIn("(THREAD 1.1.1, 1.2.1)", note)


sandbox.main()
