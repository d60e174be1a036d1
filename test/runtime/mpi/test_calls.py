"""What the trace says of each kind of call, and that the program cannot tell."""

import re
from collections import Counter

import sandbox
from mpi_sandbox import PROGRAMS, MpiSandbox, calls, traffic

COMMUNICATOR = 50100004


def described_calls(trace, rank):
    """The calls that carry sizes, as [name, "type=value"...]."""
    found = []
    for _, kind, value in trace.timeline[rank + 1, 1]:
        if 50000001 <= kind <= 50000005:
            found.append([trace.value_labels[kind][value]])
        elif kind == 50000110 or 50001000 <= kind < COMMUNICATOR:
            found[-1].append(f"{kind}={value}")
    return [call for call in found if len(call) > 1]


def time_in(trace, state, begin, end):
    return sum(max(0, min(end, stop) - max(begin, start))
               for start, stop, found in trace.states[1, 1] if found == state)


class Calls(MpiSandbox):
    def test_sizes_roots_and_communicators(self):
        _, trace = self.traced("collectives.c", ranks=3)
        used = []
        for rank in range(3):
            self.assertEqual(described_calls(trace, rank), self.log(rank))
            used.append([value for _, kind, value in trace.timeline[rank + 1, 1] if kind == COMMUNICATOR])
        self.assertEqual(used, [used[0]] * 3)
        self.assertEqual(list(Counter(used[0]).values()), [34, 4, 6, 6])
        self.assertEqual([trace.communicators[number] for number in Counter(used[0])], [[1, 2, 3]] * 4)

    def test_errors_come_back_as_without_us(self):
        done, trace = self.traced("errors.c")
        self.build_plainly("errors.c")
        self.assertEqual(done.stdout, self.command("./plain", ranks=2).stdout)
        self.assertEqual([message.size == 12 for message in trace.messages], [False, False, False, True])
        self.assertEqual(trace.entries(50000003, "MPI_Comm_size"), 0)

    def test_failed_polls_are_counted_not_recorded(self):
        done, trace = self.traced("polls.c", ranks=1, env={"OMPI_MCA_mpi_yield_when_idle": "0"})
        tests, probes = map(int, done.stdout.split())
        counts = [(kind, value) for _, kind, value in trace.timeline[1, 1] if kind in (50000300, 50000304, 50000306)]
        self.assertEqual(counts, [(50000304, 0), (50000304, tests), (50000300, 0), (50000300, probes),
                                  (50000306, 0), (50000306, 5)])
        names = [name for _, name in calls(trace, 0)]
        self.assertEqual((names.count("MPI_Test"), names.count("MPI_Iprobe")), (1, 1))
        self.assertLess(len(trace.states[1, 1]), tests / 100)  # each loss of the core may add two

        when = {name: time for time, name in reversed(calls(trace, 0))}
        tight, working = (when["MPI_Irecv"], when["MPI_Send"]), (when["MPI_Barrier"], when["MPI_Isend"])
        self.assertGreater(time_in(trace, 8, *tight), time_in(trace, 1, *tight))
        self.assertGreaterEqual(time_in(trace, 1, *working), probes * 45_000)
        sleeping = when["MPI_Wait"], when["MPI_Ssend"]
        self.assertGreater(time_in(trace, 8, *sleeping), time_in(trace, 1, *sleeping))

    @sandbox.needs_fortran
    def test_each_fortran_binding_records_each_call_once(self):
        messages = {(0, 1, 1, 40): 1, (0, 1, 2, 4): 20, (0, 1, 11, 16): 1,
                    **{(0, 1, tag, 4): 1 for tag in range(3, 11)}}
        receiver = {"Init": 1, "Comm_rank": 1, "Comm_split": 1, "Recv": 5, "Irecv": 25, "Waitall": 2, "Waitany": 1,
                    "Waitsome": 1, "Testany": 1, "Testsome": 1, "Recv_init": 1, "Start": 1, "Request_free": 1,
                    "Mprobe": 1, "Mrecv": 1, "Alltoallw": 1, "Allgather": 1, "Win_allocate": 1, "Win_free": 1,
                    "File_open": 1, "File_write_at": 1, "File_close": 1, "Comm_free": 1, "Finalize": 1}
        for binding in "-DUSE_MPIF_H", "-DUSE_MPI", "-DUSE_F08":
            with self.subTest(binding):
                flags = [binding, "-fallow-argument-mismatch", "-w"]
                done, trace = self.traced("bindings.F90", flags=flags, env={"TRACECC_OUTPUT": "app.prv"})
                self.assertEqual(done.stdout, self.command("./app", ranks=2, env={"TRACECC_MODE": "off"}).stdout)
                self.assertIn(" 9 42 1 2 3 4 ", " ".join(done.stdout.split()))
                self.assertEqual(traffic(trace), messages)
                self.assertEqual(Counter(name[4:] for _, name in calls(trace, 1)), receiver)
                self.assertEqual(described_calls(trace, 1), [["MPI_Alltoallw", "50100001=8", "50100002=8"],
                                                             ["MPI_Allgather", "50100001=8", "50100002=16"],
                                                             ["MPI_File_write_at", "50000110=8"]])
                self.assertEqual((self.folder / "data of ours").stat().st_size, 16)

    @sandbox.needs_fortran
    def test_fortran_is_as_lenient_as_mpis_own_wrapper(self):
        self.write("two.f90", "include 'mpif.h'\ncall mpi_bcast(i, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, ierror)\n"
                   "!$omp parallel\ncall mpi_bcast(x, 1, MPI_REAL, 0, MPI_COMM_WORLD, ierror)\n"
                   "!$omp end parallel\nend\n")
        self.write("clean.f90", "end\n")
        self.write("clean.c", "int clean;\n")
        self.command("tracef90", "-Werror", "-pedantic", "clean.f90", "clean.c")
        if "mpich" not in sandbox.MPIEXEC:
            self.skipTest("only MPICH's wrapper has such options")
        self.build("two.f90")
        self.build("two.f90", "-fopenmp")
        self.command("tracef90", "-fno-allow-argument-mismatch", "two.f90", status=1)

    @sandbox.needs_fortran
    def test_c_and_fortran_share_requests(self):
        large = re.search(r" T mpi_\w+_large_", self.command("nm", sandbox.layer_file("libtracecc-mpi.a")).stdout)
        self.build(PROGRAMS / "mixed.c", "-c", output="main.o")
        _, trace = self.traced("mixed.F90", flags=["main.o", f"-DCOUNT_KIND={'MPI_COUNT_KIND' if large else 4}"])
        self.assertEqual(traffic(trace), {(0, 1, tag, 4 * tag): 1 for tag in (1, 2, 3)})
        self.assertEqual([name[4:] for _, name in calls(trace, 1)[2:-1]], ["Recv", "Recv", "Bcast", "Irecv", "Wait"])
        self.assertEqual(described_calls(trace, 1), [["MPI_Bcast", "50100001=32", "50100002=0", "50100003=1"]])
        self.assertEqual(list(trace.communicators.values()), [[1, 2], [2]])


if __name__ == "__main__":
    sandbox.main()
