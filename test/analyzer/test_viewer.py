"""`traceprv view`: every cell, message and lookup against the trace's text, and the server's guards."""

import bisect
import collections
import concurrent.futures
import json
import os
import random
import socket
import time
import unittest
from pathlib import Path

import random_trace
import sandbox
from random_trace import COUNTER_SET, PHASE, SAMPLE
from test_cfg import window
from traces import CYCLES, FUNCTION, INSTRUCTIONS, PARALLEL_FUNCTION, Analysis, Trace, exchange
from viewer import Viewer

# Small steps give a small trace hundreds of checkpoints, and a pyramid of several levels.
INDEXED = {"TRACEPRV_INDEX_STEP": "700"}
MPI, COMMUNICATOR = (50000001, 50000002), 50100004
FRAME_VIEWS = {"mpi": MPI, "code": (FUNCTION, PARALLEL_FUNCTION), "openmp": (PARALLEL_FUNCTION,), "calls": (),
               "samples": (SAMPLE,), f"type:{PHASE}": (PHASE,), f"type:{COMMUNICATOR}": (COMMUNICATOR,)}
STACK, COUNTER = MPI + FRAME_VIEWS["code"], f"counter:{INSTRUCTIONS}"
VIEWS = ["states", *FRAME_VIEWS, "stack:1", COUNTER]
Interval = collections.namedtuple("Interval", "begin end type number is_first", defaults=[True])


class Truth:
    """What a made-up trace holds."""

    def __init__(self, trace):
        rows = {thread.place: row for row, thread in enumerate(trace.threads)}
        self.rows, self.duration, self.known = len(rows), max(thread.now for thread in trace.threads), {}
        self.states, self.events, self.messages = [[] for _ in rows], [[] for _ in rows], []
        for fields in (line.split(":") for line in trace.lines()):
            row, numbers = rows[":".join(fields[1:5])], [int(field) for field in fields[5:]]
            if fields[0] == "1":
                self.states[row].append(numbers)
            elif fields[0] == "2":
                self.events[row] += [(numbers[0], *pair) for pair in zip(numbers[1::2], numbers[2::2])]
            else:
                self.messages.append((numbers[0], numbers[7], row, rows[":".join(fields[7:11])], *numbers[8:]))

    def frames(self, row, types):
        """Returns each frame with its depth, and the stretches in which one is the innermost."""
        stack, frames, innermost, since, is_first = [], [], [], 0, True
        for moment, kind, value in self.events[row] + [(self.duration, None, 0)] * 9:
            if kind and kind not in types:
                continue
            if stack:
                innermost.append(Interval(since, moment, *stack[-1][1:], is_first))
                if not value or kind not in STACK:
                    begin, *what = stack.pop()
                    frames.append((len(stack), Interval(begin, moment, *what)))
            stack += [(moment, kind, value)] if value else []
            since, is_first = moment, bool(value)
        return frames, innermost

    def reckon(self, view, row):
        if view == "states":
            ends = [0] + [end for _, end, _ in self.states[row]]
            begins = [begin for begin, _, _ in self.states[row]] + [self.duration]
            return sorted([Interval(begin, end, 0, state) for begin, end, state in self.states[row]] +
                          [Interval(end, begin, 0, 0) for end, begin in zip(ends, begins) if end < begin])
        if view == COUNTER:
            readings = [event for event in self.events[row] if event[1] in (INSTRUCTIONS, COUNTER_SET)]
            return [Interval(before[0], *reading) for before, reading in zip(readings, readings[1:])]
        if view.startswith("stack:"):
            return [frame for depth, frame in self.frames(int(view[6:]), STACK)[0] if depth == row]
        return self.frames(row, FRAME_VIEWS[view])[1]

    def intervals(self, view, row):
        if (view, row) not in self.known:
            self.known[view, row] = self.reckon(view, row)
        return self.known[view, row]

    def lane(self, view, rows, edges):
        """Each column's times by value, and the columns in which something begins."""
        times, begins = [collections.Counter() for _ in edges[1:]], set()
        for begin, end, kind, number, is_first in (each for row in rows for each in self.intervals(view, row)):
            if end < edges[0] or begin >= edges[-1]:
                continue
            first = bisect.bisect_right(edges, begin) - 1
            begins |= {first} if is_first and first >= 0 else set()
            for column in range(max(first, 0), min(bisect.bisect_left(edges, end), len(times))):
                left, right = max(begin, edges[column]), min(end, edges[column + 1])
                times[column]["Counted" if view == COUNTER else (kind, number)] += right - left
                if view == COUNTER:
                    times[column]["Increase"] += (number * (right - begin) // (end - begin) -
                                                  number * (left - begin) // (end - begin))
        return times, begins

    def at(self, view, row, moment):
        if view.startswith("stack:"):
            found = [frame for _, frame in sorted(self.frames(int(view[6:]), STACK)[0])]
        elif view in FRAME_VIEWS:
            found = [frame for _, frame in sorted(self.frames(row, FRAME_VIEWS[view])[0])]
        else:
            found = self.intervals(view, row)
        return [each[:4] for each in found if each.begin <= moment < each.end]


@unittest.skipUnless((sandbox.BUILD / "libexec/tracecc/view-server").exists(), "built without libmicrohttpd")
class Viewing(Analysis):
    def serve(self, name="app.prv", *words, env=INDEXED):
        return Viewer(self, "traceprv", "view", "--no-browser", name, *words, env=env)

    def settle(self, name="app.prv"):
        while self.write("clock", "").stat().st_ctime_ns <= (self.folder / name).stat().st_ctime_ns:
            time.sleep(0.002)

    def assert_true_cells(self, picture, view, truth):
        keys = [value["label"] if view == COUNTER else (value["type"], value["number"]) for value in picture["values"]]
        totals, size = collections.Counter(), picture["rowsPerLane"]
        for lane, cells in enumerate(picture["cells"]):
            first = picture["firstRow"] + lane * size
            rows = range(first, min(first + size, 64 if "stack" in view else truth.rows))
            times, begins = truth.lane(view, rows, picture["edges"])
            self.assertEqual([{keys[index]: time for index, time in cell[3].items()} for cell in cells],
                             [dict(sum(times[left:right], collections.Counter())) for left, right, _, _ in cells])
            self.assertEqual({cell[0] for cell in cells if cell[2]}, begins)
            for cell in cells:
                totals.update(cell[3])
        self.assertEqual([value["time"] for value in picture["values"]], [totals[i] for i in range(len(keys))])

    def assert_true_messages(self, picture, truth, start, to, rows):
        found = collections.Counter(zip(*[iter(picture["messages"])] * 6))
        wanted = collections.Counter(message for message in truth.messages if message[1] >= start and
                                     message[0] < to and
                                     max(message[2:4]) >= rows.start and min(message[2:4]) < rows.stop)
        self.assertFalse(found - wanted)
        expected = wanted.total() * picture["messageShare"]
        self.assertAlmostEqual(found.total(), expected, delta=(picture["messageShare"] < 1) * (5 * expected ** 0.5 + 1))

    def check(self, viewer, truth, view, start, to, columns, rows=None, lanes=512, quick=0):
        rows = rows or range(8 if "stack" in view else truth.rows)
        with self.subTest(view=view, start=start, to=to, columns=columns, rows=rows, lanes=lanes, quick=quick):
            picture = viewer.picture(view, start, to, columns, len(rows), rows.start, lanes, quick=quick, messages=1)
            self.assert_true_cells(picture, view, truth)
            edges, size = picture["edges"], picture["rowsPerLane"]
            self.assertEqual(edges, sorted(set(edges)))
            self.assertTrue(edges[0] <= start and to <= edges[-1])
            if picture["isFinal"] or not quick:
                self.assertTrue(picture["isFinal"])
                self.assertTrue(picture["firstRow"] <= rows.start and
                                rows.stop <= picture["firstRow"] + size * picture["lanes"])
                self.assertLess(size, 2 * max(len(rows) / min(lanes, 512), 1))
                self.assertLessEqual(max(b - a for a, b in zip(edges, edges[1:])), 2.5 * (to - start) / columns + 1)
                if "stack" not in view:
                    self.assert_true_messages(picture, truth, start, to, rows)
            return picture

    def check_at_random(self, viewer, truth, chance, views=VIEWS, repeats=1):
        for view in views * repeats:
            length = chance.choice([3, 200, 5000, truth.duration // 3, truth.duration])
            start, first = chance.randrange(truth.duration - length + 1), chance.randrange(truth.rows)
            rows = chance.choice([None, range(first, chance.randrange(first, truth.rows) + 1)])
            self.check(viewer, truth, view, start, start + length, chance.choice([1, 7, 60, 900]), rows,
                       chance.choice([1, 2, 512]), chance.randrange(3) // 2)
            moment = chance.choice([start, chance.choice(truth.states[first])[0]])
            found = json.loads(viewer.ask("at", view=view, row=first, time=moment))["intervals"]
            self.assertEqual([(each["from"], each["to"], each["type"], each["number"]) for each in found],
                             truth.at(view, first, moment), (view, first, moment))


class Pictures(Viewing):
    def setUp(self):
        super().setUp()
        self.made = random_trace.make(1, length=60000)
        self.truth, self.index = Truth(self.made), self.folder / "app.prv.tracecc-index"
        self.save(self.made)
        self.settle()

    def test_every_view_at_any_zoom(self):
        self.check_at_random(self.serve(), self.truth, random.Random(1), repeats=8)

    def test_every_kind_of_file(self):
        late, chance = random_trace.disordered(self.made, 2), random.Random(2)
        for name, content in {"app.prv": late, "app.prv.gz": random_trace.gzip_stream(late)}.items():
            self.write(name, content)
            self.check_at_random(self.serve(name), self.truth, chance, repeats=2)
        self.check_at_random(self.serve(env={}), self.truth, chance)

    def test_a_short_window_has_the_very_edges_that_were_asked_for(self):
        picture = self.check(self.serve(), self.truth, "code", 30000, 30100, 7)
        self.assertEqual(picture["edges"], [30000 + 100 * i // 7 for i in range(8)])
        self.assertLessEqual({"main"}, {value["label"] for value in picture["values"]})

    def test_a_long_window_is_drawn_from_the_kept_index(self):
        self.serve().stop()
        made, viewer = self.index.stat(), self.serve()
        self.assertEqual((self.index.stat().st_ino, self.index.stat().st_mtime_ns), (made.st_ino, made.st_mtime_ns))

        def bytes_read():
            return int(Path(f"/proc/{viewer.process.pid}/io").read_text().split()[1])
        before = bytes_read()
        self.assertTrue(self.check(viewer, self.truth, "mpi", 0, self.truth.duration, 60, quick=1)["isFinal"])
        self.assertLess(bytes_read() - before, len(self.made.prv()) // 4)

    def test_a_quick_picture_may_be_coarse_or_empty_until_a_private_index_is_made(self):
        viewer, whole = self.serve(), (0, self.truth.duration)
        coarse = self.check(viewer, self.truth, "states", 0, 10000, 8192, quick=1)
        self.assertEqual((coarse["isFinal"], coarse["lanes"]), (False, self.truth.rows))
        for view in COUNTER, "stack:1", f"type:{PHASE}":
            self.assertEqual(self.check(viewer, self.truth, view, *whole, 60, quick=1)["lanes"], 0)
            self.check(viewer, self.truth, view, *whole, 60)
            self.assertTrue(self.check(viewer, self.truth, view, *whole, 50, quick=1)["isFinal"])

    def test_an_index_of_checkpoints_alone_is_completed_and_still_serves_windows(self):
        words = "stats app.prv --from=30us --to=31us".split()
        plain = self.traceprv(*words, env=INDEXED).stdout
        size = self.index.stat().st_size
        self.serve().stop()
        self.assertGreater(self.index.stat().st_size, size)
        self.assertEqual(self.traceprv(*words, env=INDEXED).stdout, plain)
        self.assertEqual(self.traceprv(*words).stdout, plain)

    def test_a_damaged_index(self):
        self.serve().stop()
        whole, chance = self.index.read_bytes(), random.Random(3)
        for first in range(0, len(whole), len(whole) // 5):
            self.index.write_bytes(whole[:first] + bytes(len(whole) // 6) + whole[first + len(whole) // 6:])
            viewer = self.serve()
            self.check(viewer, self.truth, "states", 0, self.truth.duration, 200)
            self.check_at_random(viewer, self.truth, chance, ["states", "code", "samples", COUNTER])

    def test_no_file_can_be_written(self):
        chance = random.Random(4)
        self.check_at_random(Viewer(self, "sh", "-c", "ulimit -f 1; exec traceprv view --no-browser app.prv",
                                    env=INDEXED),
                             self.truth, chance)
        self.index.mkdir()
        self.check_at_random(self.serve(env={**INDEXED, "TMPDIR": str(self.folder / "none")}), self.truth, chance)

    def test_many_questions_at_once(self):
        viewer = self.serve()

        def ask(view):
            query = f"view={view}&from=0&to=60000&columns=9&firstRow=0&rows=5&lanes=5"
            return viewer.request(f"{viewer.prefix}picture?{query}")[:2]
        with concurrent.futures.ThreadPoolExecutor(20) as pool:
            answers = list(pool.map(ask, VIEWS * 4))
        self.assertIn(200, {status for status, _ in answers})
        alone = [ask(view) for view in VIEWS]
        self.assertEqual([answer for answer, usual in zip(answers, alone * 4) if answer != usual and answer[0] != 409],
                         [])

    def test_the_tables_follow_the_window(self):
        viewer = self.serve()
        for start, to in (0, self.truth.duration), (30000, 33000):
            summary, window = json.loads(viewer.ask("summary", start=start, to=to)), [f"--from={start}ns",
                                                                                      f"--to={to}ns"]
            self.assertEqual(summary["matrix"], self.json("stats", "app.prv", "--matrix", *window))
            self.assertEqual(summary["profile"]["mpi"], self.json("profile", "app.prv", *window)["mpi"])
            bursts = [min(end, to) - max(begin, start) for row in self.truth.states for begin, end, state in row
                      if state == 1 and begin < to and end > start]
            self.assertEqual([sum(bar[key] for bar in summary["histogram"]) for key in ("count", "time_ns")],
                             [len(bursts), sum(bursts)])


class Shapes(Viewing):
    def test_more_rows_than_lanes(self):
        made = random_trace.make(2, (3,) * 401, 1200)
        self.save(made)
        viewer, truth = self.serve(env={"TRACEPRV_INDEX_STEP": "8000"}), Truth(made)
        self.assertEqual(self.check(viewer, truth, "states", 0, truth.duration, 20)["rowsPerLane"], 4)
        self.assertEqual(self.check(viewer, truth, "code", 0, 4000, 20, range(701, 733), quick=1)["rowsPerLane"], 4)
        for first in 701, 767, 1171:
            self.assertEqual(self.check(viewer, truth, "code", 0, 4000, 20, range(first, first + 32))["rowsPerLane"], 1)
        self.check(viewer, truth, COUNTER, 100, 4000, 20, range(127, 1151))
        self.check_at_random(viewer, truth, random.Random(5), ["states", "mpi", COUNTER], 2)

    def test_the_profile_of_very_many_rows_is_made_in_parts(self):
        made = random_trace.make(3, (3,) * 2900, 150)
        self.save(made)
        viewer, duration = self.serve(env={"TRACEPRV_INDEX_STEP": "100000"}), Truth(made).duration
        for start, to in (0, duration), (duration // 3, duration // 2):
            found = json.loads(viewer.ask("summary", start=start, to=to))["profile"]
            wanted = self.json("profile", "app.prv", f"--from={start}ns", f"--to={to}ns")
            for table in "functions", "mpi", "states", "efficiency_by_region", "notes":
                self.assertEqual(found[table], wanted[table], table)

    def test_a_crowd_of_messages_is_sampled_evenly(self):
        made = exchange(6000)
        self.save(made)
        viewer, truth = self.serve(env={"TRACEPRV_INDEX_STEP": "40000"}), Truth(made)
        picture = self.check(viewer, truth, "mpi", 0, truth.duration, 100)
        self.assertTrue(500 < len(picture["messages"]) / 6 <= 2000)
        self.assertEqual(self.check(viewer, truth, "mpi", 3000750, 3000790, 100)["messages"],
                         [3000600, 3000800, 0, 1, 4096, 7])

    def test_a_crowd_of_values_keeps_its_longest_and_all_its_time(self):
        made = Trace(1)
        for number in range(1, 1001):
            made.threads[0].run(number, f"f{number}")
        self.save(made)
        values = self.serve(env={}).picture("code", 0, 500500, 1, 1)["values"]
        self.assertEqual({value["label"]: value["time"] for value in values},
                         {"Other values": sum(range(746)), **{f"f{number}": number for number in range(746, 1001)}})

    def test_frames_that_cross_and_a_counter_that_falls(self):
        made = Trace(1)
        made.threads[0].event(CYCLES, 1).enter("a").run(10).enter("b", kind=PARALLEL_FUNCTION).run(10).leave().run(10)
        made.threads[0].leave(PARALLEL_FUNCTION).event(CYCLES, -300)
        self.save(made)
        viewer = self.serve()
        picture = viewer.picture("stack:0", 0, 30, 3, 2)
        self.assertEqual([[[picture["values"][index]["label"] for index in cell[3]] for cell in lane]
                          for lane in picture["cells"]],
                         [[["a"], ["a"], ["b"]], [[], ["b"], []]])
        found = json.loads(viewer.ask("at", view="stack:0", time=15))["intervals"]
        self.assertEqual([(each["label"], each["from"], each["to"]) for each in found], [("a", 0, 20), ("b", 10, 30)])
        self.assertEqual([value["time"] for value in viewer.picture(f"counter:{CYCLES}", 10, 20, 3, 1)["values"]],
                         [10, 0, 100])

    def test_a_truncated_trace_is_shown_as_far_as_it_goes(self):
        text = self.save(exchange(40)).read_text()
        self.write("app.prv", text[:text.index(":20000:")])
        viewer = self.serve()
        self.assertEqual(sum(value["time"] for value in viewer.picture("states", 0, 40000, 50, 2)["values"]), 2 * 19800)
        self.assertEqual(viewer.stop(), 1)
        self.assertIn("truncated", viewer.said)


class Configurations(Viewing):
    def compare(self, made, configuration, view):
        """The truth is what `stats --cfg` lists."""
        self.save(made)
        self.write("a.cfg", "ConfigFile.Version: 3.4\n" + configuration)
        listed, chance = collections.defaultdict(list), random.Random(1)
        for each in self.json("stats", "app.prv", "--cfg", "a.cfg"):
            if each["value"]:
                listed[each["object"]].append((each["from_ns"], each["to_ns"], each["value"]))
        names = [thread.place[2:].replace(":", ".") for thread in made.threads]
        rows = [listed[name] or listed[name.rpartition(".")[0]] for name in names]
        viewer, truth = self.serve("app.prv", "--cfg", "a.cfg"), Truth(made)
        for length, columns, lanes in (truth.duration, 1, 9), (truth.duration, 7, 2), (9000, 30, 1), (40, 100, 9):
            start = chance.randrange(truth.duration - length + 1)
            picture = viewer.picture(view, start, start + length, columns, len(rows), 0, lanes, messages=lanes % 2)
            edges, size = picture["edges"], picture["rowsPerLane"]
            self.assertEqual((edges[0], edges[-1]), (start, start + length))
            if lanes % 2:
                self.assert_true_messages(picture, truth, start, start + length, range(len(rows)))
            for lane, cells in enumerate(picture["cells"]):
                for left, right, _, found in cells:
                    times = collections.Counter()
                    for begin, end, value in sum(rows[lane * size:(lane + 1) * size], []):
                        times[value] += max(0, min(end, edges[right]) - max(begin, edges[left]))
                    if view.startswith("cfg:"):
                        named = {picture["values"][i]["number"]: found[i] for i in found
                                 if picture["values"][i]["label"] != "Other values"}
                        self.assertEqual(named, {value: times[value] for value in named})
                        self.assertEqual(sum(found.values()), times.total())
                        self.assertGreaterEqual(len(named), min(len(+times), 255))
                        continue
                    integral = sum(value * time for value, time in times.items())
                    self.assertEqual(found.get(0, 0), times.total())
                    self.assertAlmostEqual((found.get(1, 0) - found.get(2, 0)) * picture["unit"], integral,
                                           delta=1e-9 * abs(integral))
        for row, intervals in enumerate(rows):
            begin, end, value = chance.choice(intervals)
            found, = json.loads(viewer.ask("at", view=view, row=row, time=end - 1))["intervals"]
            self.assertEqual((found["from"], found["to"]), (begin, end))
            self.assertAlmostEqual(found["number"] or float(found["label"]), value, delta=1e-5 * abs(value))
        self.assertEqual(json.loads(viewer.ask("at", view=view, row=0, time=truth.duration))["intervals"], [])

    def test_codes_of_threads_and_of_tasks(self):
        made = random_trace.make(4)
        self.compare(made, window(thread="State As Is"), "cfg:1")
        self.compare(made, window(thread="Useful", level="task"), "cfg:1")

    def test_more_codes_than_a_node_sums(self):
        made = Trace(1)
        for step in range(9000):
            made.threads[0].event(7, step % 200 if step < 5000 else -(step % 300)).run(1 + step % 7)
        self.compare(made, window(), "cfg:1")

    def test_fractions_are_amounts_whatever_the_colour_mode(self):
        durations = window(1, "Int. Between Evt", level="task", types=f"= {FUNCTION}")
        self.compare(random_trace.make(5), durations.replace("Nanoseconds", "Microseconds"), "cfg-amount:1")

    def test_a_function_that_is_lacking_is_named_before_the_server_starts(self):
        self.save(random_trace.make(4, length=100))
        self.write("a.cfg", "ConfigFile.Version: 3.4\n" + window(thread="No Such"))
        done = self.traceprv("view", "app.prv", "--no-browser", "--cfg", "a.cfg", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("'No Such' is not supported", done.stderr)


class Server(Viewing):
    def setUp(self):
        super().setUp()
        self.save(exchange())

    def test_it_prints_its_address_and_the_tunnel_and_ends_cleanly(self):
        viewer = self.serve(env={})
        self.assertRegex(viewer.address, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertNotEqual(viewer.prefix, self.serve(env={}).prefix)
        status, body, headers = viewer.request(viewer.prefix)
        self.assertEqual((status, headers["Referrer-Policy"], headers["Cache-Control"]),
                         (200, "no-referrer", "no-store"))
        self.assertIn(b"<!DOCTYPE html>", body)
        self.assertIn("efficiency", json.loads(viewer.ask("verdict")))
        self.assertEqual(viewer.stop(), 0)
        self.assertIn(f"ssh -N -L {viewer.port}:127.0.0.1:{viewer.port} ", viewer.said)
        self.assertEqual(self.files(), ["app.pcf", "app.prv", "app.row"])

    def test_it_listens_on_loopback_only(self):
        viewer = self.serve()
        sockets = [line.split() for name in ("tcp", "tcp6") if (table := Path(f"/proc/net/{name}")).exists()
                   for line in table.read_text().splitlines()]
        self.assertEqual([words[1] for words in sockets if words[3] == "0A" and
                          words[1].endswith(f":{viewer.port:04X}")],
                         [f"0100007F:{viewer.port:04X}"])

    def test_the_guards(self):
        viewer = self.serve()
        prefix = viewer.prefix
        other = prefix[:-2] + ("0" if prefix[-2] != "0" else "1") + "/"
        for path in "/", "/verdict", "/app.prv", prefix[:-1], prefix[:-2] + "/", other, "/" + prefix:
            self.assertEqual(viewer.request(path)[0], 403, path)
        for host in "example.org", f"localhost.example.org:{viewer.port}", "127.0.0.1.example.org", "localhost:x", "":
            self.assertEqual(viewer.request(prefix, Host=host)[0], 403, host)
        for host in "localhost", "LocalHost:9000", "127.0.0.1:1", "[::1]:9000":
            self.assertEqual(viewer.request(prefix, Host=host)[0], 200, host)
        for name in "app.prv", "app.pcf", "../app.prv", "%2e%2e/app.prv", str(self.folder / "app.prv"), "verdict/":
            self.assertEqual(viewer.request(prefix + name)[:2], (404, b"There is no such page.\n"), name)
        self.assertEqual(viewer.request(prefix, "POST")[0], 405)

    def test_wrong_parameters_are_named(self):
        viewer = self.serve()
        good = {"view": "mpi", "from": 5, "to": 9, "columns": 4, "firstRow": 1, "rows": 1, "lanes": 9, "quick": 1}
        wrong = {"view": ["", "x", "stack:2", "type:0", "type:1-2"], "from": [-1, 3000, "1.5"], "to": [5, 1 << 64],
                 "columns": [0, 8193], "firstRow": [2], "rows": [0, 2], "lanes": [0], "quick": ["yes"]}
        for name, values in wrong.items():
            for value in values:
                query = "&".join(f"{key}={text}" for key, text in {**good, name: value}.items())
                self.assertEqual(viewer.request(f"{viewer.prefix}picture?{query}")[:2],
                                 (400, f"This parameter is missing or out of range: {name}.\n".encode()))
        for path in "at?view=mpi&row=2&time=0", "at?view=mpi&row=0", "summary?from=1":
            self.assertEqual(viewer.request(viewer.prefix + path)[0], 400)

    def test_a_client_that_hangs_up_leaves_no_process(self):
        viewer = self.serve()
        for _ in range(20):
            with socket.create_connection(("127.0.0.1", viewer.port)) as client:
                client.sendall(f"GET {viewer.prefix}verdict HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
                time.sleep(0.001)
        viewer.ask("verdict")
        children, deadline = Path(f"/proc/{viewer.process.pid}/task/{viewer.process.pid}/children"), time.time() + 60
        while children.exists() and children.read_text():
            self.assertLess(time.time(), deadline)
            time.sleep(0.01)
        self.assertEqual(viewer.stop(), 0)

    def test_a_trace_that_changes_is_not_drawn(self):
        viewer = self.serve()
        self.save(exchange(4))
        status, body, _ = viewer.request(viewer.prefix + "at?view=mpi&row=0&time=0")
        self.assertEqual(status, 500)
        self.assertIn(b"app.prv has changed", body)

    def test_the_port_can_be_chosen(self):
        first = self.serve()
        self.assertIn("Address already in use",
                      self.traceprv("view", "app.prv", f"--port={first.port}", status=1).stderr)
        self.traceprv("view", "app.prv", "--port=65536", status=2)
        self.traceprv("view", "none.prv", status=1)

    def test_the_browser_gets_the_token_in_a_private_file(self):
        os.mkfifo(self.folder / "opened")
        self.write("bin/xdg-open", f'#!/bin/sh\necho "$@" > {self.folder}/opened\n').chmod(0o755)
        viewer = Viewer(self, "traceprv", "view", "app.prv",
                        env={"PATH": f"{self.folder}/bin:{sandbox.ENVIRONMENT['PATH']}", "DISPLAY": ":99",
                             "SSH_CONNECTION": ""})
        page = Path((self.folder / "opened").read_text().strip())
        self.assertIn(viewer.address, page.read_text())
        self.assertEqual(page.parent.stat().st_mode & 0o77, 0)
        self.assertEqual(viewer.stop(), 0)
        self.assertFalse(page.parent.exists())


if __name__ == "__main__":
    sandbox.main()
