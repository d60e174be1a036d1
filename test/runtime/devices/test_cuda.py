"""CUDA with no GPU: constructed work, constructed CUPTI records, and NVTX."""

import shutil
import socket
import unittest
from pathlib import Path

import sandbox
from gpu_sandbox import GpuSandbox

CALL, TRANSFER, SIZE, KERNEL, BLOCKS, THREADS = 63000000, 63000001, 63000004, 63000006, 63000011, 63000012
DIRECTION, MARK, START, END, REGION = 63000100, 63000101, 63000102, 63000103, 60000019
BUILT = sandbox.BUILD / "test"
HOST = socket.gethostname()
RECORD = {"TRACECC_RECORD": "+cuda", "TRACECC_OUTPUT": "app.prv"}


@unittest.skipUnless((BUILT / "cuda_work").exists(), "built without libiberty")
class Translation(GpuSandbox):
    def play(self, *lines):
        done = self.command(BUILT / "cuda_work", stdin="\n".join(lines) + "\n", env=RECORD)
        self.read()
        return done

    def test_calls_have_extraes_numbers_and_the_state_of_their_kind(self):
        calls = {"cudaLaunchKernel_ptsz": (1, "cudaLaunch", 32), "cudaMemcpy": (3, "cudaMemcpy", 17),
                 "cudaStreamSynchronize": (5, "cudaStreamSynchronize", 5), "cudaFree": (13, "cudaFree", 30),
                 "cuMemAlloc_v2": (3004, "cuMemAlloc", 30), "cudaGraphLaunch": (1005, "cudaGraphLaunch", 32),
                 "cudaGraphAddMemcpyNode": (1006, "cudaGraphAddMemcpyNode", 15),
                 "__cudaRegisterFunction": (1007, "__cudaRegisterFunction", 15)}
        self.play(*(f"call {name} {number} {number + 1}" for number, name in enumerate(calls)))
        values = {label: value for value, label in self.prv.value_labels[CALL].items()}
        self.assertEqual([(values[span.label], span.label, self.state_of(span)) for span in self.spans(CALL)],
                         list(calls.values()))

    def test_the_drivers_calls_within_the_runtimes_are_hidden_but_launch(self):
        self.play("enter cudaLaunchKernel 211 1", "call cuLaunchKernel 307 2", "leave", "kernel 0 7 2 100 200 k")
        self.assertEqual([span.label for span in self.spans(CALL)], ["cudaLaunch"])
        self.assertEqual(len(self.lines), 1)

    def test_work_is_sorted_onto_its_streams(self):
        self.play("call cudaMemset 49 1", "call cudaMemcpy 31 2", "call cudaLaunchKernel 211 3",
                  "kernel 0 7 3 3000000 5000000 _ZN6solver4stepIdEEvPT_", "copy 0 7 2 1000000 2000000 4096",
                  "memset 1 13 1 1500000 1600000 8")
        self.assertEqual(list(self.devices.values()), [f"CUDA-D1.S7-{HOST}", f"CUDA-D2.S13-{HOST}"])
        (kernel,), transfers = self.spans(KERNEL), self.spans(TRANSFER)
        self.assertEqual((kernel.label, kernel.values, self.state_of(kernel)),
                         ("solver::step<double>(double*)", {BLOCKS: 6, THREADS: 128}, 1))
        self.assertAlmostEqual(kernel.end - kernel.begin, 2000000, delta=2000)
        self.assertEqual([(span.row[1], span.label, span.values[SIZE], self.state_of(span)) for span in transfers],
                         [(2, "cudaMemcpy", 4096, 17), (3, "cudaMemset", 8, 17)])
        self.assert_lines_join(self.spans(CALL), [kernel, *transfers])

    def test_rows_have_the_devices_number_on_the_node(self):
        for name in "0000:af:00.0", "bind", "0000:3b:00.0", "0001:01:00.0", "0000:d8:00.0":
            self.write(f"driver/{name}", "")
        self.play("place 0 driver 00000000:D8:00.0", "place 1 driver 0000:3B:00.0", "place 6 driver 0000:01:00.0",
                  "call cudaLaunchKernel 211 1", *(f"kernel {device} 7 1 100 200 k" for device in (0, 1, 6, 0)))
        self.assertCountEqual(self.devices.values(),
                              [f"CUDA-{name}-{HOST}" for name in ("D3.S7", "D3.S1000007", "D1.S7", "D7.S7")])

    def test_work_that_seems_early_moves_to_its_launch(self):
        self.play("call cudaLaunchKernel 211 1", "kernel 0 7 1 -10000000000 -9999000000 k")
        (kernel,), (call,) = self.spans(KERNEL), self.spans(CALL)
        self.assertEqual(kernel.begin, call.begin)
        self.assertAlmostEqual(kernel.end - kernel.begin, 1000000, delta=1000)

    def test_a_graph_has_a_line_to_each_node_and_rows_for_overlap(self):
        self.play("call cudaGraphLaunch 311 1", "kernel 0 7 1 100 900 a", "kernel 0 7 1 200 300 b",
                  "kernel 0 7 1 1000 1100 c")
        self.assertEqual([(span.label, span.row[1]) for span in self.spans(KERNEL)], [("a", 2), ("b", 3), ("c", 2)])
        self.assert_lines_join(self.spans(CALL), self.spans(KERNEL))

    def test_late_work_keeps_its_time(self):
        self.play("call cudaGraphLaunch 311 1", "kernel 0 7 1 5000 6000 late", "write", "kernel 0 7 1 100 900 early")
        self.assertEqual([span.label for span in self.spans(KERNEL)], ["early", "late"])

    def test_rows_are_bounded(self):
        self.play("call cudaGraphLaunch 311 1", *(f"kernel 0 1 1 {100 + i} 9000 k" for i in range(40)),
                  *(f"kernel 0 {i} 1 {100 * i} {100 * i + 50} k" for i in range(2, 300)))
        self.assertEqual(len(self.spans(KERNEL)), 40 + 298)
        self.assertEqual(len(self.devices), 32 + 255 + 1)
        self.assertIn(f"CUDA-D1.S0-{HOST}", self.devices.values())
        self.assertIn("more than 32 commands of one queue ran at once", "".join(self.prv.comments))

    def test_a_long_backlog_keeps_its_order_and_lines(self):
        count = 10000
        self.play(*(f"call cudaLaunchKernel 211 {3 * i + 1}" for i in range(count)),
                  *(f"kernel 0 7 {3 * i + 1} {1000 * i + 100} {1000 * i + 900} k" for i in range(count)))
        self.assertEqual([(line.launched, line.started) for line in self.lines],
                         [(call.begin, kernel.begin) for call, kernel in zip(self.spans(CALL), self.spans(KERNEL))])
        self.assertEqual((len(self.lines), len(self.devices)), (count, 1))

    def test_what_was_launched_in_a_pause_is_left_out(self):
        self.play("call cudaLaunchKernel 211 1", "off", "call cudaLaunchKernel 211 2", "kernel 0 7 1 100 200 before",
                  "kernel 0 7 2 300 400 within", "write", "on")
        self.assertEqual([span.label for span in self.spans(KERNEL)], ["before"])

    def test_what_is_missing_is_said(self):
        done = self.play("call cudaLaunchKernel 211 1", "kernel 0 7 1 0 0 untimed", "kernel 0 7 1 100 0 running",
                         "kernel 0 7 99 100 200 orphan", "dropped 5", "dropped 2")
        self.assertEqual(([span.label for span in self.spans(KERNEL)], self.lines), (["orphan"], []))
        for text in done.stderr, "".join(self.prv.comments):
            self.assertIn("lacks 7 CUDA record(s) that CUPTI dropped", text)
            self.assertIn("lacks 2 CUDA kernel(s) or transfer(s)", text)
        self.assertIn("some CUDA work has no line", "".join(self.prv.comments))


@unittest.skipUnless((BUILT / "cuda_mock").exists(), "built without CUDA")
class WithCupti(GpuSandbox):
    def mock(self, run="", status=0):
        done = self.command(BUILT / "cuda_mock", env={**RECORD, "MOCK_CUDA": run}, status=None)
        if done.returncode == 77:
            self.skipTest("the records are written for CUDA 13")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_records_are_translated(self):
        self.assertIn("lacks 3 CUDA record(s) that CUPTI dropped", self.mock().stderr)
        self.read()
        self.assertEqual(self.devices, {(1, 2): f"CUDA-D1.S7-{HOST}", (1, 3): f"CUDA-D2.S13-{HOST}"})
        self.assertEqual(self.prv.threads, [3])
        kernels, transfers = self.spans(KERNEL), self.spans(TRANSFER)
        self.assertEqual([(span.label, span.values) for span in kernels],
                         10000 * [("axpy<float>(float*, int)", {BLOCKS: 24, THREADS: 64})])
        directions = self.prv.value_labels[DIRECTION]
        self.assertEqual([(span.label, span.values[SIZE], directions.get(span.values.get(DIRECTION)))
                          for span in transfers],
                         [("cudaMemcpyAsync", 5000000000, "Host to device"), ("cudaMemcpy", 64, "Peer to peer"),
                          ("cudaMemset", 32, None)])
        self.assert_lines_join(self.spans(CALL), kernels + transfers)

    def test_a_killed_run_keeps_what_had_been_waited_for(self):
        self.mock("killed", status=9)
        self.command("traceprv", "merge", "cuda_mock.spool", "-o", "app.prv")
        self.read()
        self.assertEqual(len(self.spans(KERNEL)), 10000)

    def test_no_gpu_is_said_once(self):
        self.assertEqual(self.mock("no GPU").stderr.count("CUDA found no GPU"), 1)
        self.read()
        self.assertEqual([span.label for span in self.spans(CALL)], ["cudaMalloc"])

    def test_nvtx(self):
        self.assertEqual(self.command(BUILT / "cuda_nvtx", env=RECORD).stdout, "0 1 0 0 1 0 -1\n")
        self.read()
        labels = self.prv.value_labels
        events = [(kind, labels[kind][value]) for _, kind, value in self.prv.timeline[1, 1]
                  if kind in (REGION, MARK, START)]
        self.assertEqual(events, [(START, "loading"), (REGION, "step"), (REGION, "wide"), (REGION, "registered"),
                                  (MARK, "here")] + 3 * [(REGION, "End")] + 256 * [(REGION, "deep")]
                         + 256 * [(REGION, "End")])
        self.assertEqual((self.prv.entries(END, "loading"), self.prv.rows[END]), (1, {(1, 2)}))

    @unittest.skipUnless(shutil.which("nvcc"), "no nvcc")
    @unittest.skipIf(Path("/proc/driver/nvidia").exists(), "this machine has a driver")
    def test_a_cuda_program_with_no_driver_runs_as_it_would(self):
        self.write("app.c", """#include <cuda_runtime_api.h>
            #include <nvtx3/nvToolsExt.h>
            #include <stdio.h>
            int main(void) { void *p; nvtxRangePushA("all"); printf("%d\\n", cudaMalloc(&p, 8)); nvtxRangePop(); }
            """)
        self.command("nvcc", "app.c", "-o", "app")
        plain, traced = self.command("./app"), self.command("tracerun", "./app", env=RECORD)
        self.assertEqual(traced.stdout, plain.stdout)
        self.assertEqual([line for line in traced.stderr.splitlines() if "CUDA" in line],
                         ["tracecc: there is no NVIDIA driver, so CUDA is not recorded; the rest is, as usual."])
        self.assertEqual(self.trace().entries(REGION, "all"), 1)

    @unittest.skipUnless(shutil.which("nvcc"), "no nvcc")
    def test_the_wrapper_as_the_host_compiler_of_nvcc(self):
        self.write("app.cu", """__global__ void fill(int *p) { p[threadIdx.x] = 1; }
            __host__ __device__ int sum(int n) { int s = 0; while (n) s += n--; return s; }
            int main(int argc, char **) {
                int total = 0;
                #pragma omp parallel reduction(+ : total)
                total = sum(3);
                if (argc > 1) fill<<<1, 1>>>(nullptr);
                return total != 12;
            }""")
        self.command("nvcc", "-ccbin", "tracecxx", "-Xcompiler", "-fopenmp", "app.cu", "-o", "app",
                     env={"TRACECC_FLAGS": "--trace-strict --trace-functions"})
        self.command("./app")
        trace = self.trace()
        self.assertEqual([trace.threads, trace.entries(60000019, "sum"), trace.entries(60000018, "main (parallel")],
                         [[2], 2, 2])


def gpu_addresses():
    """In the order of nvidia-smi."""
    return sorted(path.name for path in Path("/sys/bus/pci/drivers/nvidia").glob("*:*"))


@unittest.skipUnless(shutil.which("nvcc") and (BUILT / "cuda_mock").exists(), "built without CUDA")
@unittest.skipUnless(Path("/dev/nvidiactl").exists(), "this machine has no GPU")
class OnGpu(GpuSandbox):
    def test_counts_and_durations_are_those_that_cuda_reports(self):
        self.write("app.cu", """#include <stdio.h>
            __global__ void spin(long long cycles) { for (long long end = clock64() + cycles; clock64() < end;); }
            int main(void) {
                static char host[1 << 20], address[32];
                void *memory;
                cudaEvent_t begin, end;
                float ms;
                cudaMalloc(&memory, sizeof host), cudaEventCreate(&begin), cudaEventCreate(&end);
                cudaMemcpy(memory, host, sizeof host, cudaMemcpyHostToDevice);
                spin<<<2, 32>>>(1);
                cudaEventRecord(begin);
                for (int i = 0; i < 20; i++)
                    spin<<<2, 32>>>(10000000);
                cudaEventRecord(end), cudaEventSynchronize(end), cudaEventElapsedTime(&ms, begin, end);
                cudaDeviceGetPCIBusId(address, sizeof address, 0);
                printf("%f %s\\n", ms, address);
                return cudaGetLastError();
            }""")
        self.command("nvcc", "-arch=native", "app.cu", "-o", "app")
        milliseconds, address = self.command("tracerun", "./app", env=RECORD).stdout.split()
        self.read()
        kernels, (copy,) = self.spans(KERNEL), self.spans(TRANSFER)
        self.assertEqual([(span.label, span.values) for span in kernels],
                         21 * [("spin(long long)", {BLOCKS: 2, THREADS: 32})])
        self.assertEqual(copy.values[SIZE], 1 << 20)
        self.assertAlmostEqual((kernels[-1].end - kernels[1].begin) / 1e6 / float(milliseconds), 1, delta=0.2)
        self.assert_lines_join(self.spans(CALL), [copy, *kernels])
        number = gpu_addresses().index(address.lower()) + 1 if gpu_addresses() else 1
        self.assertEqual({name.split(".")[0] for name in self.devices.values()}, {f"CUDA-D{number}"})


class Anywhere(GpuSandbox):
    @sandbox.needs_mpi
    def test_a_job_that_cannot_use_cuda_says_so_once_and_keeps_the_rest(self):
        self.write("app.c", "#include <mpi.h>\n"
                            "int main(void) { MPI_Init(0, 0); MPI_Barrier(MPI_COMM_WORLD); MPI_Finalize(); }\n")
        self.build("app.c")
        said = self.command("./app", ranks=2, env=RECORD).stderr.splitlines()
        self.assertEqual(sum("cuda" in line.lower() for line in said), 1, said)
        self.assertEqual(self.trace().entries(50000002, "MPI_Barrier"), 2)


if __name__ == "__main__":
    sandbox.main()
