"""A window gives the same with an index as without, whatever has happened to the index."""

import concurrent.futures
import gzip
import os
import pty
import random
import subprocess
import time

import random_trace
import sandbox
from traces import Analysis, exchange

INDEXED = {"TRACEPRV_INDEX_STEP": "1500"}
COMMANDS = ["cut -o out.prv", "stats --by region", "stats --matrix", "stats --histogram useful", "profile --all",
            "efficiency --format json", "export -o -", "report -o -", "stats --by 1234"]


class Index(Analysis):
    def setUp(self):
        super().setUp()
        self.made = random_trace.make(1)
        self.save(self.made)

    def index(self, name="app.prv"):
        return self.folder / f"{name}.tracecc-index"

    def settle(self, name="app.prv"):
        """Waits until the file system's clock has passed the trace's last change."""
        while self.write("clock", "").stat().st_ctime_ns <= (self.folder / name).stat().st_ctime_ns:
            time.sleep(0.002)

    def outcome(self, command, window, name="app.prv", env=None):
        done = self.traceprv(*command.split(), name, f"--from={window[0]}ns", f"--to={window[1]}ns", env=env,
                             status=None)
        written = (self.folder / "out.prv").read_text() if "out.prv" in command else ""
        return done.returncode, done.stdout, done.stderr, written

    def assert_same(self, command="cut -o out.prv", window=(9000, 9900), name="app.prv"):
        self.assertEqual(self.outcome(command, window, name, INDEXED), self.outcome(command, window, name),
                         f"{command} {window} {name}")

    def test_every_command_on_every_kind_of_file(self):
        text, late = self.made.prv(), random_trace.disordered(self.made, 2)
        self.traceprv("cut", "app.prv", "--to=1s", "-o", "ours.prv.gz")
        files = {"plain.prv": text, "late.prv": late, "stream.prv.gz": random_trace.gzip_stream(late),
                 "members.prv.gz": random_trace.gzip_members(text), "cut.prv": text[:-len(text) // 4],
                 "cut.prv.gz": random_trace.gzip_stream(text)[:-2500],
                 "faulty.prv": text.replace(":50000002:0", ":x", 9),
                 "ours.prv.gz": (self.folder / "ours.prv.gz").read_bytes()}
        chance, times = random.Random(3), sorted({time for time, _ in self.made.records if time < 15000})
        for name, content in files.items():
            self.save(self.made, name.split(".")[0])
            self.write(name, content)
            self.settle(name)
            for command in COMMANDS + COMMANDS[:1] * 6:
                start = chance.choice(times)
                self.assert_same(command, (start, start + chance.choice([1, 40, 700, 6000])), name)
                self.assertTrue(self.index(name).exists())

    def test_the_index_is_used(self):
        self.settle()
        self.assert_same()
        # A shell counts the bytes that its children have read.
        read = self.command("sh", "-c", "traceprv cut app.prv --from=9us --to=9.1us -o out.prv; grep rchar /proc/$$/io;"
                            "TRACEPRV_INDEX_STEP= traceprv cut app.prv --from=9us --to=9.1us -o out.prv;"
                            "grep rchar /proc/$$/io", env=INDEXED).stdout.split()
        with_index, without = int(read[1]), int(read[3]) - int(read[1])
        self.assertGreater(without - with_index, len(self.made.prv()) // 2)

    def test_a_trace_that_is_rewritten_at_once(self):
        for value in range(4, 10):
            times = (self.folder / "app.prv").stat()
            with open(self.folder / "app.prv", "r+") as file:
                file.write(self.made.prv().replace(":1234:2\n", f":1234:{value}\n"))
            os.utime(self.folder / "app.prv", ns=(times.st_atime_ns, times.st_mtime_ns))
            self.assert_same()

    def test_a_damaged_index(self):
        self.write("app.prv.gz", random_trace.gzip_stream(self.made.prv()))
        chance = random.Random(4)
        for name in "app.prv", "app.prv.gz":
            self.settle(name)
            self.assert_same(name=name)
            whole = self.index(name).read_bytes()
            damaged = [b"", whole[:-1], whole[1:], chance.randbytes(999)]
            for first in range(0, len(whole), len(whole) // 12):
                damaged.append(whole[:first] + bytes(len(whole) // 12) + whole[first + len(whole) // 12:])
            for content in damaged:
                self.index(name).write_bytes(content)
                self.assert_same(name=name)

    def test_an_index_that_cannot_be_written(self):
        self.index().mkdir()
        self.assert_same()
        self.index().rmdir()
        os.mkfifo(self.index())
        self.assert_same()
        self.index().unlink()
        words = "stats app.prv --from=9us --to=10us"
        self.assertEqual(self.command("sh", "-c", f"ulimit -f 1; traceprv {words}", env=INDEXED).stdout,
                         self.traceprv(*words.split()).stdout)
        self.assertEqual([name for name in self.files() if "index" in name], [])

    def test_several_makers_at_once(self):
        self.settle()
        with concurrent.futures.ThreadPoolExecutor(6) as pool:
            outcomes = set(pool.map(lambda _: self.outcome("profile", (500, 900), env=INDEXED), range(6)))
        self.assertEqual(outcomes, {self.outcome("profile", (500, 900))})
        self.assertEqual([name for name in self.files() if "index" in name], [self.index().name])

    def test_two_traces_that_are_compared_get_an_index_each(self):
        self.save(random_trace.make(2), "other")
        self.settle("other.prv")
        self.assert_same("compare --format json other.prv")
        self.assertEqual(sorted(self.folder.glob("*index*")), [self.index(), self.index("other.prv")])

    def test_a_small_trace_gets_none_and_a_private_one_keeps_its_own_private(self):
        self.outcome("stats", (500, 900))
        self.assertFalse(self.index().exists())
        (self.folder / "app.prv").chmod(0o600)
        self.settle()
        self.assert_same()
        self.assertEqual(self.index().stat().st_mode & 0o777, 0o600)

    def test_a_slow_pass_shows_its_progress_on_a_terminal(self):
        self.save(exchange(8000))
        screen, terminal = pty.openpty()
        with subprocess.Popen(["traceprv", "export", "app.prv", "-o", "-"], cwd=self.folder, env=sandbox.ENVIRONMENT,
                              stdout=subprocess.PIPE, stderr=terminal) as process:
            # The pass waits for its output to be read.
            process.stdout.read(100000)
            time.sleep(1)
            process.stdout.read()
        self.assertRegex(os.read(screen, 4096), rb"^(\rtraceprv: reading the trace: \d+%)+\r\033\[K")
        os.close(screen)
        os.close(terminal)

    def test_our_members_are_plain_gzip_and_damage_in_one_is_found(self):
        self.save(random_trace.make(5, length=600000), "long")
        for name in "copy.prv", "copy.prv.gz":
            self.traceprv("cut", "long.prv", "--to=1s", "-o", name)
        packed = (self.folder / "copy.prv.gz").read_bytes()
        self.assertEqual(gzip.decompress(packed), (self.folder / "copy.prv").read_bytes())
        self.assertGreater(packed.count(b"Tc\4\0"), 4)
        self.assertEqual(self.stats("state", name="copy.prv.gz"), self.stats("state", name="copy.prv"))
        self.settle("copy.prv.gz")
        self.assert_same(window=(400000, 400900), name="copy.prv.gz")
        middle = len(packed) // 2
        for content, cause in (packed[:middle], "truncated"), (packed[:middle] + bytes(9) + packed[middle + 9:],
                                                               "damaged"):
            self.write("copy.prv.gz", content)
            self.assertIn(cause, self.traceprv("stats", "copy.prv.gz", status=1).stderr)
            self.assert_same(window=(100000, 100900), name="copy.prv.gz")


if __name__ == "__main__":
    sandbox.main()
