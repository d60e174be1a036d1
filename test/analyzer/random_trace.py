"""Seeded traces with all that a checkpoint must carry, and the ways in which a file can hold them."""

import gzip
import random
import zlib

from traces import CYCLES, INSTRUCTIONS, IO, PARALLEL_FUNCTION, Trace

SAMPLE, PHASE, COUNTER_SET = 30000000, 1234, 41999999


def work(thread, trace, chance, depth):
    for _ in range(chance.randrange(1, 4)):
        length, choice = chance.choice([1, 7, 40, 300]), chance.randrange(10)
        if choice < 3 and depth:
            kind = {"kind": PARALLEL_FUNCTION} if choice == 0 else {}
            thread.enter(f"f{chance.randrange(5)}", 10 + depth, **kind)
            work(thread, trace, chance, depth - 1)
            thread.leave(**kind)
        elif choice < 5:
            thread.run(length).event(INSTRUCTIONS, chance.randrange(3) * 500, CYCLES, chance.randrange(1, 900))
        elif choice == 5:
            arrival = thread.now + length + chance.choice([0, 50, 3000])
            thread.send(chance.choice(trace.threads), length, thread.now, arrival, size=chance.randrange(999))
        elif choice == 6:
            thread.mpi(chance.choice(["MPI_Allreduce", "MPI_Recv"]), length, communicator=chance.randrange(1, 3))
        elif choice == 7:
            thread.event(PHASE, chance.randrange(-1, 4)).idle(length)
        elif choice == 8:
            thread.event(SAMPLE, trace.value(SAMPLE, f"s{chance.randrange(3)}")).run(length)
        else:
            thread.state(length, IO)


def make(seed, shape=(2, 1, 2), length=20000):
    chance, trace = random.Random(seed), Trace(*shape)
    for thread in trace.threads:
        thread.event(COUNTER_SET, 1).enter("main")
        while thread.now < length:
            work(thread, trace, chance, 3)
    end = max(thread.now for thread in trace.threads) + 3000
    for thread in trace.threads:
        thread.run(end - thread.now).leave()
    return trace


def disordered(trace, seed):
    """The text, with some lines later than they belong, as Extrae's messages are."""
    chance = random.Random(seed)
    lines = list(enumerate(trace.lines()))
    lines.sort(key=lambda item: item[0] + (chance.choice([0, 30, 900]) if item[1][0] == "3" else 0))
    return trace.prv([line for _, line in lines])


def gzip_stream(text):
    """One member of many deflate blocks, which end within lines and within bytes."""
    packer, data = zlib.compressobj(wbits=31), text.encode()
    return b"".join(packer.compress(data[at:at + 3001]) + packer.flush(zlib.Z_BLOCK)
                    for at in range(0, len(data), 3001)) + packer.flush()


def gzip_members(text):
    return b"".join(gzip.compress(text[at:at + 5003].encode()) for at in range(0, len(text), 5003))
