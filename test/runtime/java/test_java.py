"""Java under tracerun. TEST_JAVA names another launcher than java."""

import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

import sandbox

PROGRAMS = Path(__file__).resolve().parent / "programs"
JAR = sandbox.BUILD / "share/tracecc/java/javatrace.jar"
JAVA = os.environ.get("TEST_JAVA", "java")
COLLECTION, EXCEPTION, EXCEPTION_CLASS, THREAD, WAIT, MONITOR = 48000001, 48000002, *range(48000100, 48000104)
ON = {"TRACECC_RECORD": "+java"}
RANKS_JAVA = """class Ranks {
    static native void run();
    public static void main(String[] arguments) { System.loadLibrary("ranks"); run(); }
}"""
RANKS_C = """#include <mpi.h>
void Java_Ranks_run(void) {
    int rank, data = 0;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv_replace(&data, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
}"""


@unittest.skipUnless(JAR.exists() and shutil.which("javac"), "built without Java")
class Java(sandbox.Sandbox):
    classes = tempfile.TemporaryDirectory(prefix="tracecc-built-")

    def words(self, ending="return"):
        if not Path(self.classes.name, "Known.class").exists():
            self.command("javac", "-cp", JAR, "-d", self.classes.name, PROGRAMS / "Known.java")
        return JAVA, "-Xcheck:jni", "-XX:+UseSerialGC", "-Xmn64m", "-cp", f"{JAR}:{self.classes.name}", "Known", ending

    def assert_own_events(self, trace):
        self.assertEqual({key: count for key, count in trace.events.items() if key[0] < 2000},
                         {(1000, 1): 1, (1000, 2): 1, (1001, 5): 1, (1002, 1 << 40): 1, (1003, 1): 4})
        self.assertEqual((trace.type_labels[1000], trace.value_labels[1000][2]), ("Phase", "second"))

    def test_counts(self):
        self.command("tracerun", *self.words(), env=ON)
        trace = self.trace("java.prv")
        self.assert_own_events(trace)
        self.assertEqual([trace.entries(THREAD, name) for name in ("main", "worker 🚀", "rival", "hook")], 4 * [1])
        self.assertEqual(trace.events[THREAD, 0], 4)
        self.assertEqual(trace.events[COLLECTION, 1], 2)
        self.assertEqual(trace.entries(EXCEPTION_CLASS, "Known$Refusal"), 4)
        self.assertEqual(trace.events[EXCEPTION, 1], trace.events[EXCEPTION, 0])
        self.assertEqual(trace.entries(MONITOR, "monitor in Known.contend (Known.java:11)"), 1)
        self.assertEqual([trace.entries(WAIT, name) for name in ("Thread.sleep", "LockSupport.park")], [3, 1])
        self.assertTrue(trace.entries(WAIT, "Object.wait"))
        rows = (self.folder / "java.row").read_text().split("LEVEL THREAD")[1].splitlines()[1:]
        self.assertEqual((rows[0], rows.count("garbage collector")), ("main", 1))
        for command in "check", "efficiency", "stats", "report":
            self.command("traceprv", command, "java.prv")

    def test_the_program_ends_as_it_would(self):
        for ending, status in ("exit", 3), ("throw", 1):
            plain = self.command(*self.words(ending), status=status)
            traced = self.command("tracerun", *self.words(ending), status=status,
                                  env={**ON, "TRACECC_OUTPUT": "app.prv"})
            self.assertEqual(traced.stdout, plain.stdout)
            self.assertEqual(traced.stderr.split("tracecc: wrote")[0], plain.stderr)
            self.assertEqual(self.trace().entries(THREAD, "hook"), 1)

    def test_own_events_need_no_setting(self):
        self.command("tracerun", *self.words())
        trace = self.trace("java.prv")
        self.assert_own_events(trace)
        self.assertNotIn(THREAD, trace.rows)

    @sandbox.needs_mpi
    def test_mpi_through_native_code(self):
        self.command(sandbox.MPICC, "-shared", "-fPIC", self.write("ranks.c", RANKS_C), "-o", "libranks.so")
        self.command("javac", self.write("Ranks.java", RANKS_JAVA))
        self.command("tracerun", JAVA, "-Djava.library.path=.", "Ranks", ranks=2, env=ON)
        trace = self.trace("java.prv")
        self.assertEqual((len(trace.threads), len(trace.messages), trace.entries(THREAD, "main")), (2, 2, 2))

    def test_modes(self):
        self.command("tracerun", *self.words(), env={**ON, "TRACECC_MODE": "profile"})
        profile = json.loads((self.folder / "java.profile.json").read_text())
        self.assertEqual({row["name"]: row["calls"] for row in profile["functions"]},
                         dict.fromkeys(["main", "worker 🚀", "rival", "hook"], 1))
        self.command("tracerun", *self.words(), env={**ON, "TRACECC_MODE": "burst"})
        self.assertNotIn(WAIT, self.trace("java.prv").rows)


if __name__ == "__main__":
    sandbox.main()
