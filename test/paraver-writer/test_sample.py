"""Every version must merge the stored sample of each format version into the same records and labels."""

import tarfile
from pathlib import Path

import sandbox


class Sample(sandbox.Sandbox):
    def test_version_1(self):
        with tarfile.open(Path(__file__).with_name("sample-v1.tar.gz")) as archive:
            for member in archive.getmembers():
                if member.isfile():
                    self.write(Path(member.name).relative_to("sample-v1"), archive.extractfile(member).read())
        self.command("traceprv", "merge", "app.spool")
        for name, stored in ("app.prv", "finished.prv"), ("app.1.prv", "killed.prv"):
            got, expected = self.trace(name), self.trace(stored)
            for part in "timeline", "states", "messages", "communicators", "type_labels", "value_labels":
                self.assertEqual(getattr(got, part), getattr(expected, part), part)
            self.assertGreater(len(got.messages), 0)


if __name__ == "__main__":
    sandbox.main()
