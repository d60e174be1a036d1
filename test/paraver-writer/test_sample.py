"""Spools that earlier releases wrote merge into what those releases made of them. Later releases may add to that."""

import json
import tarfile
from pathlib import Path

import sandbox


class Sample(sandbox.Sandbox):
    def unpack(self, name):
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.gz")) as archive:
            for member in archive.getmembers():
                if member.isfile():
                    self.write(Path(member.name).relative_to(name), archive.extractfile(member).read())

    def assert_same_trace(self, name, stored):
        got, expected = self.trace(name), self.trace(stored)
        for part in "states", "messages", "communicators":
            self.assertEqual(getattr(got, part), getattr(expected, part), part)
        for part in "type_labels", "value_labels":
            self.assertEqual({kind: getattr(got, part)[kind] for kind in getattr(expected, part)},
                             getattr(expected, part))
        known = {row: [event for event in events if event[1] in expected.type_labels]
                 for row, events in got.timeline.items()}
        self.assertEqual(known, expected.timeline)

    def assert_holds(self, got, expected, where):
        if isinstance(expected, dict):
            for key, value in expected.items():
                self.assert_holds(got[key], value, f"{where}.{key}")
        elif isinstance(expected, list):
            self.assertEqual(len(got), len(expected), where)
            for pair in zip(got, expected):
                self.assert_holds(*pair, where)
        else:
            self.assertEqual(got, expected, where)

    def test_two_runs_in_one_folder(self):
        self.unpack("sample-v1")
        self.command("traceprv", "merge", "app.spool")
        self.assert_same_trace("app.prv", "finished.prv")
        self.assert_same_trace("app.1.prv", "killed.prv")

    def test_every_mode_finished_and_killed(self):
        """In format 2's killed run, nearly all is still in the outbox."""
        self.unpack("sample-releases")
        self.unpack("sample-v2")
        runs = [path.parent.name for path in self.folder.glob("*/app.spool")]
        self.assertGreaterEqual(len(runs), 17)
        for run in runs:
            with self.subTest(run):
                said = self.command("traceprv", "merge", f"{run}/app.spool", "-o", f"{run}/got.prv").stderr
                self.assertNotIn("damaged", said)
                if "profile" in run:
                    got, expected = (json.loads((self.folder / run / f"{name}.profile.json").read_text())
                                     for name in ("got", "expected"))
                    self.assert_holds(got, expected, run)
                else:
                    self.assert_same_trace(f"{run}/got.prv", f"{run}/expected.prv")


if __name__ == "__main__":
    sandbox.main()
