"""Writes spools from doc/spool-format.md alone, for runs that one machine cannot make."""

import struct
import zlib

ENTER, LEAVE, ENTER_UNSEEN, MARK, BEGIN, END, UNWIND, PAUSE, RESUME = range(1, 10)
NOTE, VALUE, WIDE_VALUE, COMMUNICATOR, BASE, SEND, RECEIVE = range(10, 17)
PROCESS_CHUNK, BLOCK_CHUNK, DEFINITION_CHUNK, _, _, SYNC_CHUNK, _, _, END_CHUNK = range(1, 10)
POST, RECEIVED, DETAILS_CHUNK = 21, 24, 13
WORLD = 1
EPOCH = 1_800_000_000 * 10**9


def chunk(kind, body, version=1):
    body += bytes(-len(body) % 8)
    fields = struct.pack("<HHI", version, kind, len(body))
    return b"TRCC" + fields + struct.pack("<I", zlib.crc32(fields + body)) + body


def split_chunks(data):
    """The (kind, body) of each chunk of an undamaged events file."""
    while data:
        _, kind, size = struct.unpack_from("<HHI", data, 4)
        yield kind, data[16:16 + size]
        data = data[16 + size:]


def texts(*words):
    return b"".join(word.encode() + b"\0" for word in words)


class Process:
    """One rank with one thread. Times are true nanoseconds; its own clock is off by `offset` and `drift`."""

    def __init__(self, rank, ranks, host="node", run=7, offset=0, drift=0.0, start=0):
        self.rank, self.offset, self.drift = rank, offset, drift
        self.words, self.position, self.order, self.definitions, self.details = [], 0, 0, 0, 1 << 24
        clock = 2 * zlib.crc32(host.encode())
        header = struct.pack("<QQQQIIII", run, clock, *self.instant(start), rank, ranks, 1, 0)
        self.data = chunk(PROCESS_CHUNK, header + texts(host, "app"))
        self.name = f"{run}-{start}-{rank}.events"
        self.event(start, BEGIN, 1)

    def local(self, time):
        return round(time * (1 + self.drift)) + self.offset

    def ticks(self, time):
        return 10**12 + 3 * self.local(time)

    def instant(self, time):
        return self.ticks(time), EPOCH + self.local(time)

    def define(self, label, event_type=60000019, value=0, state=0):
        self.definitions += 1
        body = struct.pack("<IIqqQII", self.definitions, event_type, value, 0, 0, 0, state)
        self.data += chunk(DEFINITION_CHUNK, body + texts(label, ""))
        return self.definitions

    def store(self, *words):
        """Returns the ID of these details."""
        self.details -= 1
        self.data += chunk(DETAILS_CHUNK, struct.pack(f"<{1 + len(words)}Q", self.details, *words), version=2)
        return self.details

    def event(self, time, operation, argument=0):
        self.words += [BASE, self.ticks(time), argument << 8 | operation]

    def frame(self, definition, begin, end):
        self.event(begin, ENTER, definition)
        self.event(end, LEAVE)

    def message(self, direction, peer, logical, physical, tag=0, size=8, hidden=0):
        self.order += 1
        self.words += [peer << 32 | hidden << 8 | direction, WORLD, self.order, self.ticks(logical),
                       self.ticks(physical), size, tag]

    def sync(self, time):
        self.data += chunk(SYNC_CHUNK, struct.pack("<QQ", self.ticks(time), EPOCH + time))

    def flush(self, time):
        head = struct.pack("<IIQQQQQ", 0, 0, self.position, *self.instant(time), 0, 0)
        self.data += chunk(BLOCK_CHUNK, head + struct.pack(f"<{len(self.words)}Q", *self.words))
        self.position += len(self.words)
        self.words = []

    def write(self, folder, time, killed=False):
        self.flush(time)
        folder.mkdir(exist_ok=True)
        path = folder / self.name
        path.write_bytes(self.data + (b"" if killed else chunk(END_CHUNK, struct.pack("<QQQ", *self.instant(time), 0))))
        if killed:
            path.with_suffix(".live").write_bytes(bytes(256))
        return path
