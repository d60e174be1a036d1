"""Traces with known contents, and the base of the analyzer's scenarios. Tasks and threads count from 1."""

import csv
import io
import json
import re

import sandbox

RUNNING, SYNCHRONIZATION, SCHEDULING, POLLING, IO = 1, 5, 7, 8, 12
FUNCTION, PARALLEL, PARALLEL_FUNCTION, FLUSH = 60000019, 60000001, 60000018, 40000003
BARRIER, TASKWAIT, TASK, TASK_CREATION, TASK_IDENTIFIER = 60000005, 60000022, 60000023, 60000024, 60000028
DEPEND_IN, DEPEND_OUT, ROOT = 60000091, 60000092, 50100003
REQUEST_STARTED, REQUEST_COMPLETED, INSTANCE, GROUP, PEER, TAG = range(50200001, 50200007)
INSTRUCTIONS, CYCLES = 42000050, 42000059
STATES = {name: int(number) for name, number in re.findall(
    r"^STATE\((\w+), (\d+)", (sandbox.ROOT / "events/states.def").read_text(), re.M)}
CALL_TYPES = dict(zip(["POINT_TO_POINT", "COLLECTIVE", "OTHER", "ONE_SIDED", "IO"], range(50000001, 50000006)))
CALLS = {f"MPI_{name}": (CALL_TYPES[kind], int(value), STATES[state]) for name, kind, value, state in re.findall(
    r"^\w+\((\w+),(?: \w+,)? ([A-Z_]+), (\d+), (\w+)", (sandbox.ROOT / "runtime/mpi/calls.def").read_text(), re.M)}
TYPE_LABELS = {
    INSTRUCTIONS: "PAPI_TOT_INS [Instr completed]", CYCLES: "PAPI_TOT_CYC [Total cycles]",
    **{int(number): label for number, label in re.findall(
        r'EVENT_TYPE\(\w+, (\d+), "([^"]*)"', (sandbox.ROOT / "events/types.def").read_text())}}


class Thread:
    """Writes one row from left to right."""

    def __init__(self, trace, task, thread):
        self.trace, self.place, self.now = trace, f"0:1:{task}:{thread}", 0

    def state(self, length, state):
        if length:
            self.trace.add(self.now, f"1:{self.place}:{self.now}:{self.now + length}:{state}")
        return self.idle(length)

    def idle(self, length):
        self.now += length
        return self

    def event(self, *pairs):
        self.trace.types.update(pairs[::2])
        self.trace.add(self.now, ":".join(map(str, ["2", self.place, self.now, *pairs])))
        return self

    def enter(self, name, line=10, kind=FUNCTION):
        return self.event(kind, self.trace.value(kind, name), kind + 100, self.trace.value(kind + 100, f"{line} (a.c)"))

    def leave(self, kind=FUNCTION):
        return self.event(kind, 0, kind + 100, 0)

    def run(self, length, region=None, line=10):
        return self.enter(region, line).state(length, RUNNING).leave() if region else self.state(length, RUNNING)

    def mpi(self, name, length, *pairs, communicator=1):
        kind, value, state = CALLS[name]
        self.trace.values.setdefault(kind, {})[name] = value
        extra = (50100004, communicator) if kind == 50000002 else ()
        return self.event(kind, value, *pairs, *extra).state(length, state).event(kind, 0)

    def message(self, receiver, sent, posted, received, size=8, tag=7):
        """The record alone, for calls that are written apart."""
        self.trace.add(sent - 0.5, f"3:{self.place}:{sent}:{sent}:{receiver.place}:{posted}:{received}:{size}:{tag}")

    def send(self, receiver, length, posted, received, size=8, call="MPI_Send"):
        times = f"{self.now}:{self.now + length}:{receiver.place}:{posted}:{received}"
        self.trace.add(self.now, f"3:{self.place}:{times}:{size}:7")
        return self.mpi(call, length)


class Trace:
    def __init__(self, *threads):
        """Takes each task's number of threads."""
        self.shape, self.records, self.types, self.values, self.notes, self.names = threads, [], set(), {}, [], {}
        self.threads = [Thread(self, task, thread + 1) for task, n in enumerate(threads, 1) for thread in range(n)]
        self.communicators = [list(range(1, len(threads) + 1))]

    def add(self, time, line):
        self.records.append((time, line))

    def value(self, kind, label):
        labels = self.values.setdefault(kind, {})
        return labels.setdefault(label, len(labels) + 3)

    def preamble(self):
        count, tasks = len(self.shape), ",".join(f"{n}:1" for n in self.shape)
        duration = max(thread.now for thread in self.threads)
        return [f"#Paraver (01/02/2027 at 10:00):{duration}_ns:1({len(self.threads)}):1:{count}({tasks}),"
                f"{len(self.communicators)}",
                *(":".join(map(str, ["c:1", number, len(members), *members]))
                  for number, members in enumerate(self.communicators, 1)),
                *(f"# tracecc: {note}" for note in self.notes)]

    def lines(self):
        return [line for _, line in sorted(self.records, key=lambda record: record[0])]

    def prv(self, lines=None):
        return "\n".join(self.preamble() + (lines or self.lines())) + "\n"

    def pcf(self):
        return "".join(f"EVENT_TYPE\n0    {kind}    {TYPE_LABELS.get(kind, f'Type {kind}')}\nVALUES\n" +
                       "".join(f"{value} {label}\n" for label, value in self.values.get(kind, {}).items()) + "\n"
                       for kind in sorted(self.types))

    def row(self):
        names = [self.names.get(thread, "THREAD " + thread.place[2:].replace(":", ".")) for thread in self.threads]
        return f"LEVEL THREAD SIZE {len(names)}\n" + "\n".join(names) + "\n"


def exchange(steps=3):
    """In each step of 1000 ns, rank 0 computes for 600 and sends to rank 1, which has computed for 200."""
    trace = Trace(1, 1)
    sender, receiver = trace.threads
    for start in range(0, 1000 * steps, 1000):
        sender.enter("step").run(600, "solve", 20).send(receiver, 100, start + 200, start + 800, size=4096)
        sender.run(100).mpi("MPI_Allreduce", 200, 50100001, 8, 50100002, 8).leave()
        receiver.enter("step").run(200, "solve", 20).mpi("MPI_Recv", 600)
        receiver.mpi("MPI_Allreduce", 200, 50100001, 8, 50100002, 8).leave()
    return trace


def parallel(team, *lengths):
    """A region in which each thread works for its length and then waits for the join."""
    start = team[0].event(PARALLEL, 3).now
    for thread, length in zip(team, lengths):
        thread.idle(start - thread.now).enter("loop", 30, PARALLEL_FUNCTION).run(length).leave(PARALLEL_FUNCTION)
        if length < max(lengths):
            thread.state(max(lengths) - length, SYNCHRONIZATION)
    team[0].event(PARALLEL, 0)


class Analysis(sandbox.Sandbox):
    def save(self, trace, name="app"):
        self.write(f"{name}.pcf", trace.pcf())
        self.write(f"{name}.row", trace.row())
        return self.write(f"{name}.prv", trace.prv())

    def traceprv(self, *words, **options):
        return self.command("traceprv", *words, **options)

    def json(self, *words, **options):
        return json.loads(self.traceprv(*words, "--format", "json", **options).stdout)

    def csv(self, *words, **options):
        return list(csv.DictReader(io.StringIO(self.traceprv(*words, "--format", "csv", **options).stdout)))

    def stats(self, by, *words, name="app.prv", **options):
        """(task, thread, label) -> (count, time)"""
        return {(int(row["task"]), int(row["thread"]), row["label"]): (int(row["count"]), int(row["time_ns"]))
                for row in self.csv("stats", name, "--by", by, *words, **options)}
