"""Which source files a report shows."""

import json
import os
import re

import sandbox
from traces import Analysis, Trace

SOURCE = "".join(f"line {number} </script>\n" for number in range(1, 41))


class Sources(Analysis):
    def excerpt(self, path, *options, line=20, cwd="run"):
        """Reports on a trace whose one finding is at a line of that file."""
        trace = Trace(1, 1)
        label = f"{line} (a.c) [{line} ({self.folder / path})]"
        for thread, work in zip(trace.threads, (900, 100)):
            thread.run(work, "solve", line).mpi("MPI_Barrier", 1000 - work)
        trace.values[60000119] = {label: trace.values[60000119].popitem()[1]}
        self.save(trace, f"{cwd}/app")
        done = self.traceprv("report", "app.prv", *options, cwd=cwd, env={"HOME": str(self.folder / "home")})
        page = (self.folder / cwd / "app.html").read_text()
        data = json.loads(re.search("type='application/json'>(.*?)</script>", page, re.S)[1])
        excerpt = (data["verdict"]["sources"] or [{}])[0]
        self.assertEqual(["--no-source" in done.stderr, "line 20" in page], ["lines" in excerpt] * 2)
        return excerpt

    def test_the_lines_around_a_finding_are_shown_unless_left_out(self):
        self.write("run/src/a.c", SOURCE.replace("\n", "\r\n"))
        excerpt = self.excerpt("run/src/a.c")
        self.assertEqual(excerpt["lines"], SOURCE.splitlines()[17:25])
        self.assertEqual((excerpt["firstLine"], excerpt["isNewer"]), (18, False))
        self.assertEqual(self.excerpt("run/src/a.c", "--no-source"), {})
        self.assertIn("no such line", self.excerpt("run/src/a.c", line=41)["problem"])
        os.utime(self.folder / "run/src/a.c", (2 ** 32, 2 ** 32))
        self.assertTrue(self.excerpt("run/src/a.c")["isNewer"])

    def test_a_private_file_needs_its_folder_named(self):
        self.write("other/src/a.c", SOURCE)
        self.assertIn("--source", self.excerpt("other/src/a.c")["problem"])
        self.assertIn("lines", self.excerpt("other/src/a.c", "--source", "../other"))
        self.assertIn("lines", self.excerpt("moved/away/src/a.c", "--source", "../other"))

    def test_a_trace_cannot_name_any_file(self):
        for name in "other/a.c", "run/.hidden/a.c", "run/notes.txt", "home/a.c":
            self.write(name, SOURCE)
        (self.folder / "run/link.c").symlink_to("../other/a.c")
        os.mkfifo(self.folder / "run/pipe.c")
        for path in "run/link.c", "run/../other/a.c", "run/.hidden/a.c", "run/notes.txt", "run/pipe.c", "absent.c":
            self.assertNotIn("lines", self.excerpt(path), path)
        self.assertNotIn("lines", self.excerpt("home/a.c", cwd="home"))


sandbox.main()
