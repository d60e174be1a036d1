"""A job with ranks on x86-64 and on AArch64, the second under qemu-user, gives one trace with the names of both."""

import platform
import shutil
import tempfile
import unittest
from pathlib import Path

import prv
import sandbox
from measuring import Measuring, labels

CROSS, EMULATOR = "aarch64-linux-gnu-gcc", ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]

PROGRAM = """#include <signal.h>
#include <stdlib.h>
#include <tracecc.h>
__attribute__((noinline)) void STEP(int i) { tracecc_event(1000, i - 5000000000); }
int main(int argc, char **argv)
{
    tracecc_begin("Übung");
    for (int i = 0; i < atoi(argv[1]); i++)
        STEP(i % 2);
    tracecc_end("Übung");
    return argc > 2 ? raise(SIGKILL) : 0;
}
"""

# Debian has no libdeflate for its cross compiler. A process that only records needs no more of it than this.
DEFLATE = """#include <stddef.h>
unsigned libdeflate_crc32(unsigned crc, const unsigned char *bytes, size_t size)
{
    for (crc = ~crc; size--;) {
        crc ^= *bytes++;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    }
    return ~crc;
}
void *libdeflate_alloc_compressor(void) { return NULL; }
void libdeflate_free_compressor(void) {}
size_t libdeflate_deflate_compress(void) { return 0; }
size_t libdeflate_deflate_compress_bound(void) { return 0; }
"""


@unittest.skipUnless(platform.machine() == "x86_64" and shutil.which(CROSS) and shutil.which(EMULATOR[0]),
                     "needs x86-64, gcc-aarch64-linux-gnu and qemu-user")
class MixedMachines(Measuring):
    kept = tempfile.TemporaryDirectory(prefix="tracecc-built-")

    def cross_build(self):
        """Builds the runtime for AArch64 as the manual says, once."""
        arm = Path(self.kept.name)
        if not (arm / "build").exists():
            self.command(CROSS, "-O2", "-fPIC", "-c", self.write("deflate.c", DEFLATE))
            self.command("aarch64-linux-gnu-ar", "rc", arm / "libdeflate.a", "deflate.o")
            shutil.copy("/usr/include/libdeflate.h", arm)
            self.command("cmake", "-S", sandbox.ROOT, "-B", arm / "build", "-GNinja", "-DCMAKE_SYSTEM_NAME=Linux",
                         "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_C_COMPILER={CROSS}", "-DBUILD_TESTING=OFF",
                         f"-DCMAKE_CROSSCOMPILING_EMULATOR={';'.join(EMULATOR)}", "-DCMAKE_BUILD_TYPE=None",
                         f"-DDEFLATE_ARCHIVE={arm}/libdeflate.a", f"-DDEFLATE_INCLUDE_DIR={arm}",
                         *(f"-DTRACECC_WITH_{part}=OFF" for part in "TOOLS MPI FORTRAN PAPI CUDA OPENCL".split()))
            self.command("ninja", "-C", arm / "build", "api_shared", "functions_shared", timeout=800)
        return arm / "build/lib"

    def setUp(self):
        super().setUp()
        self.need_symbols()
        self.write("app.c", PROGRAM)
        self.libraries = {"x86": sandbox.BUILD / "lib", "arm": self.cross_build()}

    def run_rank(self, machine, *words, status=0, **settings):
        """Each machine has its program at the same path. The variables are those of a launcher."""
        folder = self.libraries[machine]
        self.command(CROSS if machine == "arm" else "cc", "-g", "-O1", "-finstrument-functions", "-DTRACECC",
                     "app.c", "-o", "app",
                     f"-DSTEP=step_on_{machine}", f"-I{sandbox.ROOT}/runtime/api/include", f"-L{folder}",
                     f"-Wl,-rpath,{folder}", "-ltracecc-api", "-ltracecc-functions", "-ltracecc")
        env = {"PMI_RANK": str(int(machine == "x86")), "PMI_SIZE": "2", "PMI_JOBID": "7", "TRACECC_MERGE": "0",
               "TRACECC_THROTTLE": "0", "TRACECC_SPOOL": f"{machine}.spool", **settings}
        self.command(*(EMULATOR if machine == "arm" else []), "./app", *words, env=env, status=status)
        (self.folder / machine).mkdir()
        shutil.copy(self.folder / "app", self.folder / machine)

    def merge(self, *options):
        return self.command("traceprv", "merge", "arm.spool", "x86.spool", "-o", "app.prv", "--keep", *options).stderr

    def check(self):
        trace = self.trace()
        self.assertEqual(labels(trace, prv.USER_FUNCTION),
                         {"main": 2, "Übung": 2, "step_on_arm": 20000, "step_on_x86": 300})
        self.assertEqual({label.split(" [")[0]: count for label, count in labels(trace, 60000119).items()
                          if label.startswith("4 ")}, {"4 (app.c)": 20300})
        self.assertEqual([trace.events[1000, value - 5000000000] for value in (0, 1)], [10150, 10150])
        return trace

    def test_one_trace_has_the_names_of_both(self):
        self.run_rank("arm", 20000)
        self.run_rank("x86", 300)
        self.assertRegex(self.merge(), "functions of .*/app are shown as Unresolved: it has changed")
        self.assertNotIn("Unresolved", self.merge("--binaries", "x86", "--binaries", "arm"))
        trace = self.check()
        # The two have clocks of their own, and ran one after the other.
        self.assertLess(max(time for time, kind, _ in trace.timeline[1, 1] if kind == 1000),
                        min(time for time, _, _ in trace.timeline[2, 1]))

    def test_after_a_kill(self):
        self.run_rank("x86", 300)
        self.run_rank("arm", 20000, "kill", status=-9)
        self.merge("--binaries", "x86")
        self.check()


if __name__ == "__main__":
    sandbox.main()
