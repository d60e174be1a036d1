"""Reading the rows of accelerators."""

from dataclasses import dataclass
from pathlib import Path

import sandbox

PROGRAMS = Path(__file__).resolve().parent / "programs"


@dataclass
class Span:
    row: tuple
    begin: int
    end: int
    label: str
    values: dict


@dataclass
class Line:
    source: tuple
    target: tuple
    launched: int
    started: int
    size: int


class GpuSandbox(sandbox.Sandbox):
    def read(self, name="app"):
        """Reads a trace into `self.prv`, with its rows' names and its lines, and checks that each line is true."""
        self.prv = self.trace(f"{name}.prv")
        self.command("traceprv", "check", f"{name}.prv")
        labels = (self.folder / f"{name}.row").read_text().split("LEVEL THREAD")[1].splitlines()[1:]
        rows = [(task, thread + 1) for task, count in enumerate(self.prv.threads, 1) for thread in range(count)]
        self.devices = {row: label for row, label in zip(rows, labels) if not label.startswith("THREAD")}
        records = (list(map(int, line.split(":"))) for line in (self.folder / f"{name}.prv").read_text().splitlines()
                   if line.startswith("3:"))
        self.lines = [Line((f[3], f[4]), (f[9], f[10]), f[5], f[12], f[13]) for f in records
                      if (f[9], f[10]) in self.devices]
        for line in self.lines:
            self.assertEqual(line.source[0], line.target[0])
            self.assertNotIn(line.source, self.devices)
            self.assertLessEqual(line.launched, line.started)

    def spans(self, event_type):
        """The frames of a type, in the order of time, each with the other events of its start."""
        found = []
        for row, events in self.prv.timeline.items():
            span = None
            for time, kind, value in events:
                if kind == event_type and value:
                    self.assertIsNone(span)
                    span = Span(row, time, time, self.prv.value_labels[kind][value], {})
                elif kind == event_type:
                    span.end = time
                    found.append(span)
                    span = None
                elif span and time == span.begin:
                    span.values.setdefault(kind, value)
        return sorted(found, key=lambda span: span.begin)

    def assert_lines_join(self, calls, commands):
        """Each command has one line, which leaves the start of one of the calls."""
        self.assertCountEqual([(line.target, line.started) for line in self.lines],
                              [(span.row, span.begin) for span in commands])
        self.assertLessEqual({(line.source, line.launched) for line in self.lines},
                             {(span.row, span.begin) for span in calls})

    def state_of(self, span):
        return next(state for begin, end, state in self.prv.states[span.row] if begin <= span.begin < end)
