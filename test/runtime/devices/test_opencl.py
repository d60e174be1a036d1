"""OpenCL, on PoCL."""

import shutil
import socket
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import sandbox
from gpu_sandbox import PROGRAMS, GpuSandbox

CALL, SIZE, COMMAND, KERNEL = 64000000, 64099999, 64100000, 64200000
POCL = Path("/etc/OpenCL/vendors/pocl.icd")
HOST = socket.gethostname()


@unittest.skipUnless((sandbox.BUILD / "lib/libtracecc-opencl.so").exists(), "built without OpenCL")
@unittest.skipUnless(POCL.exists(), "PoCL is not installed")
class OpenCL(GpuSandbox):
    @classmethod
    def setUpClass(cls):
        """The tests share their programs and the one compiled kernel."""
        folder = tempfile.TemporaryDirectory(prefix="tracecc-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.shared = Path(folder.name)
        cls.traced = {"OCL_ICD_VENDORS": str(POCL), "POCL_CACHE_DIR": folder.name, "POCL_MAX_PTHREAD_COUNT": "2"}

    def program(self, compiler, source, *flags):
        built = self.shared / f"{Path(compiler).name}-{source}"
        if not built.exists():
            self.command(compiler, "-O1", PROGRAMS / f"{source}.c", *flags, "-lOpenCL", "-pthread", "-o", built)
        shutil.copy(built, self.folder / "app")

    def use(self, name, env=None, status=0):
        self.program("tracecc", "opencl_uses", "-Wl,-u,POMP2_Off")
        return self.command("./app", name, env=env or self.traced, status=status)

    def commands_of(self, name):
        self.assertEqual(self.use(name).stderr.count("lacks"), 0)
        self.read()
        commands = self.spans(COMMAND)
        self.assert_lines_join(self.spans(CALL), commands)
        return commands

    def check_two_ranks(self):
        self.read()
        self.assertEqual(list(self.devices.items()),
                         [((task, 2 + queue), f"OpenCL-D1.Q{queue}-{HOST}") for task in (1, 2) for queue in (1, 2)])
        commands, calls = self.spans(COMMAND), self.spans(CALL)
        expected = ["clEnqueueWriteBuffer (non-blocking)"] + 50 * ["clEnqueueNDRangeKernel"] + ["clEnqueueReadBuffer"]
        self.assert_lines_join(calls, commands)
        for row in self.devices:
            on_device = [span for span in commands if span.row == row]
            (host,) = {line.source for line in self.lines if line.target == row}
            enqueues = [span for span in calls if span.row == host and span.label.startswith("clEnqueue")]
            self.assertEqual([span.label for span in on_device], expected)
            self.assertEqual([span.label for span in enqueues], expected)
            for enqueue, command in zip(enqueues, on_device):
                self.assertLess(enqueue.begin, command.begin)
            self.assertLessEqual(on_device[-1].end, enqueues[-1].end)
            self.assertEqual([self.state_of(span) for span in enqueues[:2] + on_device[:2]], [17, 32, 17, 1])
        self.assertEqual(self.prv.entries(KERNEL, "bump"), 200)
        self.assertEqual(self.prv.events[SIZE, 64], 8)
        self.assertEqual([message.tag for message in self.prv.messages if message.source != message.dest], [7, 7])

    @sandbox.needs_mpi
    def test_two_ranks_with_openmp(self):
        self.program("tracecc", "opencl_ranks", "-fopenmp")
        self.command("./app", ranks=2, env=self.traced)
        self.check_two_ranks()
        profile = self.command("traceprv", "profile", "app.prv").stdout
        for line in r" +200 .* bump", r" +4 .* 256 B .* clEnqueueReadBuffer", r" +2 .* 16 B .* MPI_Sendrecv":
            self.assertRegex(profile, f"(?m)^{line}$")
        self.assertRegex(self.command("traceprv", "efficiency", "app.prv").stdout, r"(?m)^Threads +4$")

    @sandbox.needs_mpi
    def test_two_ranks_under_tracerun(self):
        self.program(sandbox.MPICC, "opencl_ranks", "-fopenmp")
        self.command("tracerun", "./app", ranks=2, env=self.traced)
        self.check_two_ranks()

    def test_transfers_have_their_bytes(self):
        commands = self.commands_of("transfers")
        self.assertEqual([(span.label, span.values[SIZE]) for span in commands],
                         [("clEnqueueWriteBuffer", 4), ("clEnqueueReadBuffer (non-blocking)", 8),
                          ("clEnqueueCopyBuffer", 12), ("clEnqueueWriteImage", 16), ("clEnqueueFillBuffer", 20),
                          ("clEnqueueReadBufferRect", 24), ("clEnqueueMapBuffer", 28), ("clEnqueueUnmapMemObject", 28)])
        self.assertEqual([line.size for line in self.lines], [4, 8, 12, 16, 20, 24, 28, 28])
        self.assertEqual([self.prv.events[CALL, value] for value in (20, 49, 18, 25)], [1, 1, 1, 1])

    def test_a_kernel_lasts_as_long_as_its_event_says(self):
        measured = int(self.use("timed").stdout)
        self.read()
        (kernel,) = self.spans(KERNEL)
        self.assertAlmostEqual(kernel.end - kernel.begin, measured, delta=5 + measured / 1000)

    def test_the_program_sees_the_properties_that_it_asked_for(self):
        self.program("cc", "opencl_uses")
        plain = self.command("./app", "properties", env={**self.traced, "TRACECC_RECORD": "-opencl"}).stdout
        self.assertIn("times -7", plain)
        self.assertEqual(self.use("properties").stdout, plain)
        self.read()
        self.assertEqual(len(self.spans(COMMAND)), 10)

    def test_only_commands_that_overlap_get_another_row(self):
        commands = self.commands_of("out_of_order")
        self.assertEqual(list(self.devices.values()),
                         [f"OpenCL-D1.Q1-{HOST}", f"OpenCL-D1.Q2-{HOST}", f"OpenCL-D1.Q1000002-{HOST}"])
        self.assertEqual([(span.row[1], span.values.get(SIZE)) for span in commands],
                         [(3, 5), (3, 4), (3, 3), (3, 2), (3, 1), (3, None), (4, None)])
        self.assertLess(commands[-1].begin, commands[-2].end)

    def test_threads_share_a_queue(self):
        self.assertEqual(len(self.commands_of("threads")), 1000)
        self.assertEqual(len(self.devices), 1)
        self.assertEqual(Counter((line.source[1], line.size) for line in self.lines), {(1, 1): 500, (2, 2): 500})

    def test_events_kernel_and_queue_are_released_early(self):
        self.assertEqual(len(self.commands_of("release_early")), 202)
        self.assertEqual(self.prv.entries(KERNEL, "bump"), 201)

    def test_a_kernel_does_not_inherit_the_name_of_a_released_one(self):
        self.commands_of("two_kernels")
        self.assertEqual([span.label for span in self.spans(KERNEL)], 20 * ["rest", "bump"])

    def test_a_released_queue_leaves_its_row_to_the_next(self):
        self.assertEqual(len(self.commands_of("many_queues")), 300)
        self.assertEqual(len(self.devices), 2)

    def test_what_was_enqueued_in_a_pause_is_left_out(self):
        self.assertEqual([span.values[SIZE] for span in self.commands_of("pauses")], [4, 12])

    def test_an_unfinished_command_is_reported_and_not_waited_for(self):
        lack = "lacks 1 OpenCL command(s) that had not finished"
        self.assertIn(lack, self.use("unfinished").stderr)
        self.read()
        self.assertEqual([span.values[SIZE] for span in self.spans(COMMAND)], [4])
        self.assertIn(lack, "".join(self.prv.comments))

    def test_a_killed_run_keeps_what_had_been_waited_for(self):
        self.use("killed", status=-9)
        self.command("traceprv", "merge", "app.spool", "-o", "app.prv")
        self.read()
        self.assertEqual([line.size for line in self.lines], [4])

    def test_profile_mode_counts_kernels(self):
        self.use("two_kernels", {**self.traced, "TRACECC_MODE": "profile"})
        self.assertRegex((self.folder / "app.profile.txt").read_text(), r"(?m)^ +20 .* bump$")

    def test_nothing_is_loaded_unless_it_is_needed(self):
        env = {**self.traced, "LD_DEBUG": "files"}
        self.assertNotIn("libtracecc-opencl", self.use("transfers", {**env, "TRACECC_RECORD": "-opencl"}).stderr)
        self.build(self.write("none.c", "int main(void) { return 0; }"))
        self.assertNotIn("libtracecc-open", self.command("./app", env=env).stderr.replace("libtracecc-openmp", ""))

    def test_a_child_that_was_not_built_for_tracing_is_not_traced(self):
        self.program("cc", "opencl_uses")
        self.write("parent.c", '#include <stdlib.h>\nint main(void) { return system("./app transfers") != 0; }\n')
        self.build("parent.c", output="parent")
        self.command("./parent", env=self.traced)
        self.assertNotIn("app.prv", self.files())

    def test_a_loader_without_layers_is_named(self):
        self.write("loader.c", "int clFinish(void *queue) { return 0; }\n")
        self.write("main.c", "int clFinish(void *queue);\nint main(void) { return clFinish(0); }\n")
        self.command("cc", "-shared", "-fPIC", "loader.c", "-o", "libOpenCL.so")
        self.build("main.c", "-L.", "-lOpenCL", f"-Wl,-rpath,{self.folder}")
        self.assertIn("libOpenCL.so has no layers", self.command("./app", env=self.traced).stderr)


if __name__ == "__main__":
    sandbox.main()
