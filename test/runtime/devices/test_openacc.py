"""OpenACC with GCC, and the note about CUDA. test/cases/openacc has the programs that the wrappers build."""

import json
import unittest

import sandbox
from gpu_sandbox import PROGRAMS

OPENACC, DATA, LAUNCH, SIZE, CONSTRUCT = 66000000, 66000001, 66000002, 66000010, 66000011
RUNNING, CONFIGURING = 1, 32
LOOP = """#include <unistd.h>
int work(void) {
    int sum = 0;
    for (int round = 0; round < 3; round++) {
#pragma acc parallel loop reduction(+:sum)
        for (int i = 0; i < 1000000; i++) sum += i % 3 == 0;
    }
    return sum != 3 * 333334;
}
"""
LOADER = """#include <dlfcn.h>
int main(int argc, char **argv) { return ((int (*)(void))dlsym(dlopen(argv[1], RTLD_LAZY), "work"))(); }
"""


@unittest.skipUnless((sandbox.BUILD / "lib/libtracecc-openacc.so").exists(), "built without OpenACC")
class OpenACC(sandbox.Sandbox):
    def run_plugin(self, **env):
        if not (self.folder / "app").exists():
            self.command("gcc", "-g", "-fopenacc", "-shared", "-fPIC", self.write("loop.c", LOOP), "-o", "loop.so")
            self.command("gcc", self.write("app.c", LOADER), "-ldl", "-o", "app")
        self.command("tracerun", "./app", "./loop.so", env={"TRACECC_OUTPUT": "app.prv", **env})

    def assert_has_construct(self, profile):
        self.assertEqual([(row["name"], row["calls"]) for row in json.loads(profile)["functions"]],
                         [("work (OpenACC at loop.c:5)", 3)])

    def test_a_construct_on_the_host_is_useful_time(self):
        self.run_plugin()
        trace = self.trace()
        self.assertEqual((trace.events[OPENACC, 13], trace.events[OPENACC, 8]), (3, 1))
        self.assertEqual(trace.value_labels[OPENACC][13], "acc_ev_compute_construct")
        for begin in [time for time, kind, value in trace.timeline[1, 1] if (kind, value) == (OPENACC, 13)]:
            self.assertEqual([state for start, end, state in trace.states[1, 1] if start <= begin < end], [RUNNING])
        self.assert_has_construct(self.command("traceprv", "profile", "app.prv", "--format", "json").stdout)
        for command in "check", "efficiency", "path", "stats", "report":
            self.command("traceprv", command, "app.prv")

    def test_modes_and_the_switch(self):
        self.run_plugin(TRACECC_MODE="profile")
        self.assert_has_construct((self.folder / "app.profile.json").read_text())
        for env in {"TRACECC_MODE": "burst"}, {"TRACECC_RECORD": "-openacc"}:
            self.run_plugin(**env)
            self.assertNotIn(OPENACC, self.trace().rows)

    def test_the_events_of_a_gpu(self):
        self.command("gcc", "-shared", "-fPIC", PROGRAMS / "openacc_mock.c", "-o", "libmock.so")
        self.write("app.c", "void GOACC_parallel_keyed(void); int main(void) { GOACC_parallel_keyed(); return 0; }")
        self.build("app.c", "./libmock.so")
        self.command("./app")
        trace = self.trace()
        self.assertEqual([(kind, value) for _, kind, value in trace.timeline[1, 1] if kind in (OPENACC, DATA, LAUNCH)],
                         [(OPENACC, 13), (OPENACC, 10), (DATA, 5), (DATA, 0), (DATA, 1), (DATA, 0), (OPENACC, 0),
                          (LAUNCH, 7), (LAUNCH, 0), (OPENACC, 14), (OPENACC, 0), (OPENACC, 11), (DATA, 2), (DATA, 0),
                          (DATA, 6), (DATA, 0), (OPENACC, 0), (OPENACC, 0)])
        self.assertEqual((trace.events[SIZE, 800], trace.entries(CONSTRUCT, "main")), (4, 1))
        self.assertTrue(trace.state_time[1, 1, CONFIGURING])

    def test_a_region_within_a_construct_is_left_out(self):
        self.write("app.c", LOOP.replace("sum += i % 3 == 0;", "{\n#pragma pomp inst begin(inner)\nsum += i % 3 == 0;\n"
                                         "#pragma pomp inst end(inner)\n}") + "int main(void) { return work(); }")
        built = self.command("tracecc", "-fopenacc", "app.c", "-o", "app", env={"TRACECC_CC": "gcc"})
        self.assertIn("no hook can stand in device code", built.stderr)
        self.command("./app")
        self.assertEqual(self.trace().events[OPENACC, 13], 3)


class Cuda(sandbox.Sandbox):
    def test_the_trace_says_that_gpu_work_is_missing(self):
        self.command("cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", "libcuda.so.1",
                     self.write("driver.c", "int work(void) { return 0; }"))
        self.command("cc", "-shared", "-fPIC", "driver.c", "-o", "other.so")
        self.command("cc", self.write("app.c", LOADER), "-ldl", "-o", "app")
        for library, count in ("./libcuda.so.1", 1), ("./other.so", 0):
            self.command("tracerun", "./app", library, env={"TRACECC_OUTPUT": "app.prv"})
            self.assertEqual("".join(self.trace().comments).count("GPU work was not recorded"), count)


if __name__ == "__main__":
    sandbox.main()
