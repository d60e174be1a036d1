"""Every trace says where it ran."""

import os
import socket
import struct

import sandbox
import spool
from measuring import PROGRAMS, Measuring, notes, values

CPU, PLACEMENT_CHUNK = 40000033, 11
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

    def test_larger_machines(self):
        def mask(*cpus):
            return sum(1 << cpu for cpu in cpus).to_bytes(128, "little")

        core, socket_1, pair = (1, mask(3, 67)), (64, mask(*range(64, 128))), (2, mask(1022, 1023))
        seats = [("apart", core), ("apart", (1, mask(4, 68))), ("apart", socket_1), ("apart", socket_1),
                 ("siblings", core), ("siblings", core), ("siblings", socket_1),
                 ("tight", pair), ("tight", (1, mask(1023))), ("tight", pair)]
        for rank, (host, (capacity, cpus)) in enumerate(seats):
            process = spool.Process(rank, len(seats), host)
            process.data += spool.chunk(PLACEMENT_CHUNK, struct.pack("<II", 0, capacity) + cpus)
            process.write(self.folder / "app.spool", 1000)
        self.command("traceprv", "merge", "app.spool")
        self.assertEqual(notes(self.trace(), SHARING), [
            f"{SHARING}: 2 threads on siblings may run only on CPU 3,67 (THREAD 1.5.1, 1.6.1)",
            f"{SHARING}: 3 threads on tight may run only on CPU 1022-1023 (THREAD 1.8.1, 1.9.1, 1.10.1)"])


sandbox.main()
