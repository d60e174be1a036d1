"""Simulates a random program of MPI and OpenMP, and writes its trace.

The seed alone decides what the program does, so it can run again with a faster region or another network. Each step
takes all its rows at once, and so the program cannot deadlock."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from traces import (BARRIER, DEPEND_IN, DEPEND_OUT, GROUP, INSTANCE, PARALLEL, PARALLEL_FUNCTION, PEER, POLLING,
                    REQUEST_COMPLETED, REQUEST_STARTED, ROOT, SCHEDULING, SYNCHRONIZATION, TAG, TASK, TASK_CREATION,
                    TASK_IDENTIFIER, TASKWAIT, Thread, Trace)

REGIONS = ["assemble", "solve", "smooth"]
COLLECTIVES = ["MPI_Barrier", "MPI_Bcast", "MPI_Reduce", "MPI_Iallreduce", "MPI_Win_fence", "MPI_File_write_all",
               "MPI_Neighbor_alltoall"]
LARGE = 1 << 15


@dataclass(frozen=True)
class Moment:
    """A time, and what the longest path to it spends in each region."""
    time: int
    path: Counter[str]
    kind: str = ""  # of a wait for it

    def awaited(self, kind: str, delay: int = 0) -> "Moment":
        return Moment(self.time + delay, self.path, kind)


@dataclass
class Row:
    thread: Thread
    rank: int
    path: Counter[str] = field(default_factory=Counter)
    pending: list[Callable[[], object]] = field(default_factory=list)  # each completes a request

    def now(self) -> Moment:
        return Moment(self.thread.now, self.path)


class Run:
    def __init__(self, seed: int, halved: str = "", latency: int = 0, ideal: bool = False) -> None:
        """With a latency, MPI takes no other time. `ideal` follows the rules of the ideal network."""
        self.random, self.halved, self.latency, self.ideal = random.Random(seed), halved, latency, ideal
        shape = [self.random.choice([1, 1, 2, 3]) for _ in range(self.random.randint(2, 6))]
        self.trace = Trace(*shape)
        threads = iter(self.trace.threads)
        self.teams = [[Row(next(threads), rank) for _ in range(count)] for rank, count in enumerate(shape)]
        self.ranks = [team[0] for team in self.teams]
        self.trace.communicators += [sorted(self.random.sample(range(1, len(shape) + 1), 2)) for _ in range(2)]
        self.instances: Counter[int] = Counter()
        self.waits: Counter[str] = Counter()
        self.numbers = iter(range(1, 1 << 30))

        for row in self.ranks:
            row.thread.mpi("MPI_Init", 1000)
        self.collective("MPI_Allreduce", 1)
        for _ in range(60):
            self.random.choice([self.message, self.message, self.rendezvous, self.any_collective, self.parallel,
                                self.complete_one])()
        for row in self.ranks:
            while row.pending:
                row.pending.pop()()
            self.work(row)
        end = max((row.now() for row in self.ranks), key=lambda moment: moment.time)
        self.runtime, self.path = end.time - 1000, end.path
        for row in self.ranks:
            self.waits["collective"] += end.time - row.thread.now
            row.thread.mpi("MPI_Finalize", end.time - row.thread.now + 1000)

    def cost(self) -> int:
        return self.random.randint(100, 900)

    def work(self, row: Row) -> None:
        region, length = self.random.choice(REGIONS), 2 * self.random.randint(10_000, 5_000_000)
        length //= 1 + (region == self.halved)
        row.thread.run(length, region)
        row.path = row.path + Counter({region: length})

    def wait(self, row: Row, awaited: Iterable[Moment]) -> int:
        """How long the row waits from now."""
        last = max([row.now(), *awaited], key=lambda moment: moment.time)
        self.waits[last.kind] += last.time - row.thread.now
        row.path = last.path
        return last.time - row.thread.now

    def call(self, row: Row, name: str, awaited: Iterable[Moment] = (), *links: int, communicator: int = 1) -> None:
        length, cost = self.wait(row, awaited), self.cost()
        if name in ("MPI_Test", "MPI_Iprobe") and length:
            row.thread.state(length, POLLING)
            length = 0
        row.thread.mpi(name, length + (0 if self.ideal or self.latency else cost), *links, communicator=communicator)

    def post(self, row: Row) -> tuple[Moment, int]:
        """Returns the call's start, and the receive's logical time."""
        self.work(row)
        start = row.now()
        self.call(row, "MPI_Irecv")
        return start, row.thread.now

    def receive(self, sender: Row, row: Row, sent: Moment, posted: int | None, size: int, tag: int) -> None:
        arrival = [sent.awaited("late_sender", self.latency)]
        if posted is None and self.random.random() < 0.5:
            self.work(row)
            self.call(row, self.random.choice(["MPI_Probe", "MPI_Iprobe"]), [] if self.ideal else arrival,
                      PEER, sender.rank + 1, TAG, tag)
        self.work(row)
        start = row.thread.now
        self.call(row, "MPI_Recv" if posted is None else self.random.choice(["MPI_Wait", "MPI_Test"]), arrival)
        sender.thread.message(row.thread, sent.time, start if posted is None else posted, row.thread.now, size, tag)

    def message(self) -> None:
        sender, receiver = self.random.sample(self.ranks, 2)
        posted = self.post(receiver)[1] if self.random.random() < 0.5 else None
        self.work(sender)
        receiver.pending.append(partial(self.receive, sender, receiver, sender.now(), posted, 8, next(self.numbers)))
        self.call(sender, "MPI_Send")

    def rendezvous(self) -> None:
        sender, receiver = self.random.sample(self.ranks, 2)
        name = self.random.choice(["MPI_Send", "MPI_Ssend", "MPI_Isend", "MPI_Issend"])
        size = LARGE if name in ("MPI_Send", "MPI_Isend") else 8
        posting, posted = self.post(receiver)
        self.work(sender)
        number = next(self.numbers)
        receiver.pending.append(partial(self.receive, sender, receiver, sender.now(), posted, size, number))
        awaited = [] if self.ideal and name != "MPI_Send" else [posting.awaited("late_receiver", self.latency)]
        if name.startswith("MPI_I"):
            self.call(sender, name, (), REQUEST_STARTED, number)
            sender.pending.append(partial(self.complete, sender, awaited, number))
        else:
            self.call(sender, name, awaited)

    def complete(self, row: Row, awaited: Sequence[Moment], request: int) -> None:
        self.work(row)
        self.call(row, self.random.choice(["MPI_Wait", "MPI_Test"]), awaited, REQUEST_COMPLETED, request)

    def complete_one(self) -> None:
        for row in self.ranks:
            if row.pending:
                row.pending.pop(self.random.randrange(len(row.pending)))()

    def any_collective(self) -> None:
        self.collective(self.random.choice(COLLECTIVES), self.random.randint(1, 3))

    def collective(self, name: str, communicator: int) -> None:
        members = [self.ranks[task - 1] for task in self.trace.communicators[communicator - 1]]
        self.instances[communicator] += 1
        for row in members:
            self.work(row)
        hops = 1 if name == "MPI_Neighbor_alltoall" else (len(members) - 1).bit_length()
        entries = [row.now().awaited("collective", hops * self.latency) for row in members]
        root = self.random.randrange(len(members))
        for index, row in enumerate(members):
            links, awaited = [INSTANCE, self.instances[communicator]], entries
            if name in ("MPI_Bcast", "MPI_Reduce"):
                links += [ROOT, 1] if index == root else []
                if name == "MPI_Reduce" and index != root:
                    awaited = []
                elif name == "MPI_Bcast" and not self.ideal:
                    awaited = [] if index == root else [entries[root]]
            elif name == "MPI_Neighbor_alltoall":
                links += [PEER, members[index - 1].rank + 1]
                awaited = entries if self.ideal else [entries[index - 1]]
            elif name in ("MPI_Win_fence", "MPI_File_write_all"):
                links += [GROUP, communicator]
                awaited = [] if self.ideal else entries
            elif name == "MPI_Iallreduce":
                links += [REQUEST_STARTED, next(self.numbers)]
                row.pending.append(partial(self.complete, row, entries, links[-1]))
                awaited = []
            self.call(row, name, awaited, *links, communicator=communicator)

    def synchronise(self, row: Row, awaited: Iterable[Moment]) -> Thread:
        return row.thread.state(self.wait(row, awaited) + self.cost(), SYNCHRONIZATION)

    def parallel(self) -> None:
        team = self.random.choice(self.teams)
        primary = team[0]
        self.work(primary)
        fork = primary.now().awaited("fork")
        primary.thread.event(PARALLEL, 3).state(self.cost(), SCHEDULING)
        for row in team[1:]:
            row.thread.idle(1000 - min(row.thread.now, 1000)).idle(self.wait(row, [fork]) + self.cost())
        for row in team:
            row.thread.enter("region", 30, PARALLEL_FUNCTION)
        for _ in range(self.random.randint(0, 2)):
            self.tasks_and_barrier(team)
        for row in team:
            self.work(row)
            row.thread.leave(PARALLEL_FUNCTION)
        arrivals, cost = [row.now().awaited("barrier") for row in team], self.cost()
        for row in team:
            row.thread.state(self.wait(row, arrivals) + cost, SYNCHRONIZATION)
        primary.thread.event(PARALLEL, 0)

    def tasks_and_barrier(self, team: list[Row]) -> None:
        creator, tasks = self.random.choice(team), []
        for number in [next(self.numbers) for _ in range(self.random.choice([0, 6]))]:
            self.work(creator)
            items = {item: self.random.choice([DEPEND_IN, DEPEND_OUT]) for item in self.random.sample(range(1, 6), 2)}
            tasks.append((number, creator.now().awaited("task"), items))
            creator.thread.event(TASK_CREATION, 3, TASK_IDENTIFIER, number, *(n for i in items for n in (items[i], i)))
            creator.thread.state(self.cost(), SCHEDULING).event(TASK_CREATION, 0)
        has_taskwait = self.random.random() < 0.5
        for row in team:
            self.work(row)
            row.thread.event(TASKWAIT if has_taskwait and row is creator else BARRIER, 1)
        arrivals = [row.now() for row in team]

        ends: list[Moment] = []
        for number, created, items in tasks:
            before = [end for end, (_, _, others) in zip(ends, tasks)
                      if any(DEPEND_OUT in (items[item], others[item]) for item in items if item in others)]
            row = self.random.choice(team)
            self.synchronise(row, [created, *before]).enter("task", 40, TASK).event(TASK_IDENTIFIER, number)
            self.work(row)
            row.thread.leave(TASK)
            ends.append(row.now().awaited("task"))
        if has_taskwait:
            self.synchronise(creator, ends).event(TASKWAIT, 0)
            self.work(creator)
            creator.thread.event(BARRIER, 1)
            arrivals.append(creator.now())
        for row in team:
            self.synchronise(row, [moment.awaited("barrier") for moment in arrivals + ends]).event(BARRIER, 0)
