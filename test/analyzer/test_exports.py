"""traceprv export: the JSON by Perfetto's rules, and the OTF2 archive as otf2-print reads it."""

import json
import re
import shutil
import unittest
from collections import Counter, defaultdict

import sandbox
from traces import (CYCLES, GROUP, INSTANCE, INSTRUCTIONS, REQUEST_COMPLETED, REQUEST_STARTED, Analysis, Trace,
                    exchange, parallel)

COUNTER_SET = 41999999


def counted():
    """One thread, which counts cycles in place of instructions from 300 to 600 ns."""
    trace = Trace(1)
    thread = trace.threads[0].event(INSTRUCTIONS, 0).run(100).event(INSTRUCTIONS, 11).run(200)
    thread.event(INSTRUCTIONS, 22, COUNTER_SET, 2, CYCLES, 0).run(300)
    thread.event(CYCLES, 33, COUNTER_SET, 1, INSTRUCTIONS, 0).run(400).event(INSTRUCTIONS, 44).run(50)
    return trace


class Perfetto(Analysis):
    def events(self, trace, *options):
        self.save(trace)
        self.traceprv("export", "app.prv", *options)
        return json.loads((self.folder / "app.perfetto.json").read_text())["traceEvents"]

    def test_slices_and_flows(self):
        events = self.events(exchange(5), "--to", "1us")
        (track,) = [event["tid"] for event in events if event.get("args") == {"name": "THREAD 1.2.1"}]
        self.assertEqual({(event["name"], event["ts"], event["dur"]) for event in events
                          if event["ph"] == "X" and (event["pid"], event["tid"]) == (2, track)},
                         {("step", 0, 1), ("solve", 0, 0.2), ("MPI_Recv", 0.2, 0.6), ("MPI_Allreduce", 0.8, 0.2)})
        self.assertEqual([(event["ph"], event["id"], event["pid"], event["ts"]) for event in events
                          if event["ph"] in "sf"],
                         [("s", 1, 1, 0.6), ("f", 1, 2, 0.799)])

    def test_a_thread_id_belongs_to_one_thread_and_is_no_process_id(self):
        trace = Trace(3, 1, 2)
        for thread in trace.threads:
            thread.run(100, "work")
        events = self.events(trace)
        named = [(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"]
        self.assertEqual(len({tid for _, tid in named} - {0, 1, 2, 3}), 12)
        self.assertEqual({(event["pid"], event["tid"]) for event in events if "tid" in event}, set(named))

    def drawn(self, trace):
        drawn = defaultdict(list)
        for event in self.events(trace):
            for counter, value in event["args"].items() if event["ph"] == "C" else ():
                drawn[event["name"], counter.split()[0]].append((event["ts"], value))
        return drawn

    def test_a_reading_is_drawn_over_the_time_that_it_counts(self):
        self.assertEqual(self.drawn(counted()), {
            ("Thread 1", "PAPI_TOT_INS"): [(0, 11), (0.1, 22), (0.3, 0), (0.6, 44), (1, 0)],
            ("Thread 1", "PAPI_TOT_CYC"): [(0.3, 33), (0.6, 0)]})

    def test_each_thread_has_its_counters_and_only_changes_are_drawn(self):
        trace = Trace(2)
        for thread, cycles in zip(trace.threads, ((7, 7, 8), (1, 2, 2))):
            thread.event(INSTRUCTIONS, 0, CYCLES, 0)
            for count in cycles:
                thread.run(100).event(INSTRUCTIONS, 5, CYCLES, count)
        self.assertEqual(self.drawn(trace), {
            ("Thread 1", "PAPI_TOT_INS"): [(0, 5), (0.3, 0)], ("Thread 2", "PAPI_TOT_INS"): [(0, 5), (0.3, 0)],
            ("Thread 1", "PAPI_TOT_CYC"): [(0, 7), (0.2, 8), (0.3, 0)],
            ("Thread 2", "PAPI_TOT_CYC"): [(0, 1), (0.1, 2), (0.3, 0)]})

    def test_a_disordered_trace_to_a_pipe_is_one_document(self):
        trace = exchange(5)
        self.save(trace)
        self.write("app.prv", trace.prv(sorted(trace.lines(), key=lambda line: line.split(":")[3])))
        events = json.loads(self.traceprv("export", "app.prv", "-o", "-").stdout)["traceEvents"]
        self.assertEqual(sum(event["name"] == "MPI_Send" for event in events), 5)


def fields(text):
    """Maps the names in otf2-print's 'Root: 0 ("T" <2>), Region: "f" <3>' to "0" and "f"."""
    return {name: quoted or plain for name, quoted, plain in re.findall(r'(\w+): (?:"(.*?)" <|(\w+))', text)}


@unittest.skipUnless((sandbox.BUILD / "libexec/tracecc/export-otf2").exists(), "built without libotf2")
@unittest.skipUnless(shutil.which("otf2-print"), "otf2-print is not on PATH")
class Otf2(Analysis):
    def events(self, *options):
        """Exports app.prv, and returns each location's (kind, time, text) once the archive has proved consistent."""
        shutil.rmtree(self.folder / "app.otf2", ignore_errors=True)
        self.traceprv("export", "app.prv", "--format", "otf2", *options)
        printed = self.command("otf2-print", "-Werror", "app.otf2/traces.otf2")
        self.assertEqual(printed.stderr, "")
        self.assertNotIn("INVALID", printed.stdout)
        events = defaultdict(list)
        for kind, location, time, text in re.findall(r"^([A-Z_]+) +(\d+) +(\d+)  (.*)", printed.stdout, re.M):
            events[int(location)].append((kind, int(time), text))
        self.check_nesting(events)
        self.check_matching(events)
        return events

    def definitions(self):
        return self.command("otf2-print", "-G", "app.otf2/traces.otf2").stdout

    def check_nesting(self, events):
        for own in events.values():
            regions, requests = [], set()
            self.assertEqual(own, sorted(own, key=lambda event: event[1]))
            for kind, time, text in own:
                is_posted_earlier = (kind, time) == ("MPI_IRECV_REQUEST", own[0][1])
                if kind == "ENTER":
                    regions.append(text)
                elif kind == "LEAVE":
                    self.assertEqual(regions.pop(), text)
                elif kind.startswith(("MPI_", "NON_BLOCKING")) and not is_posted_earlier:
                    self.assertRegex(regions[-1], '"MPI_', kind)
                if kind in ("MPI_ISEND", "MPI_IRECV_REQUEST", "NON_BLOCKING_COLLECTIVE_REQUEST"):
                    requests.add(fields(text)["Request"])
                elif "Request: " in text:
                    requests.remove(fields(text)["Request"])
            self.assertEqual(regions, [])

    def check_matching(self, events):
        """A replay, such as Scalasca's, hangs if a message lacks an end or the members' collectives differ."""
        ends, collectives = {"SEND": Counter(), "RECV": Counter()}, defaultdict(lambda: defaultdict(list))
        for location, own in events.items():
            for kind, _, text in own:
                found = fields(text)
                if "Tag" in found:
                    peer = int(re.search(r"<(\d+)>\)", text)[1])
                    pair = (location, peer) if kind.endswith("SEND") else (peer, location)
                    ends[kind[-4:]][pair, found["Communicator"], found["Tag"], found["Length"]] += 1
                elif "Operation" in found:
                    collectives[found["Communicator"]][location].append((found["Operation"], found["Root"]))
        self.assertEqual(ends["SEND"], ends["RECV"])
        for members in collectives.values():
            self.assertGreater(len(members), 1)
            self.assertEqual(len(set(map(tuple, members.values()))), 1)

    def test_regions_messages_and_collectives(self):
        self.save(exchange(1))
        events = self.events()
        self.assertEqual([(kind, time, fields(text).get("Region")) for kind, time, text in events[1]], [
            ("ENTER", 0, "app"), ("ENTER", 0, "step"), ("ENTER", 0, "solve"), ("LEAVE", 200, "solve"),
            ("ENTER", 200, "MPI_Recv"), ("MPI_RECV", 800, None), ("LEAVE", 800, "MPI_Recv"),
            ("ENTER", 800, "MPI_Allreduce"), ("MPI_COLLECTIVE_BEGIN", 800, None), ("MPI_COLLECTIVE_END", 1000, None),
            ("LEAVE", 1000, "MPI_Allreduce"), ("LEAVE", 1000, "step"), ("LEAVE", 1000, "app")])
        self.assertEqual([(time, fields(text)) for kind, time, text in events[0] if kind == "MPI_SEND"],
                         [(600, {"Receiver": "1", "Communicator": "MPI_COMM_WORLD", "Tag": "7", "Length": "4096"})])
        self.assertRegex(self.definitions(), r'Name: "solve".*File: "a.c" <\d+>, Begin: 20')
        # Scalasca finds no wait in a call that lacks this file, nor in a barrier that lacks OPARI2's name.
        self.assertRegex(self.definitions(), r'Name: "MPI_Recv".*File: "MPI"')

    def test_counters_are_sums_from_the_start(self):
        self.save(counted())
        self.assertEqual([(time, re.findall(r"INT64; (\d+)", text)) for kind, time, text in self.events()[0]
                          if kind == "METRIC"],
                         [(0, ["0", "0"]), (100, ["11", "0"]), (300, ["33", "0"]), (600, ["33", "33"]),
                          (1000, ["77", "33"])])

    def test_a_team_waits_for_its_join(self):
        trace = Trace(2)
        parallel(trace.threads, 500, 200)
        self.save(trace)
        self.assertEqual([(kind, time) for kind, time, _ in self.events()[1]],
                         [("THREAD_TEAM_BEGIN", 0), ("ENTER", 0), ("ENTER", 200), ("LEAVE", 500), ("LEAVE", 500),
                          ("THREAD_TEAM_END", 500)])
        self.assertIn('"!$omp implicit barrier @', self.definitions())

    def test_any_window_is_consistent(self):
        self.save(exchange(4))
        for start in range(0, 1100, 150):
            for end in 2650, 2750, 2900:
                with self.subTest(start=start, end=end):
                    kinds = Counter(kind for kind, _, _ in self.events("--from", f"{start}ns", "--to", f"{end}ns")[1])
                    self.assertEqual(kinds["MPI_RECV"], 1 + (start <= 600) + (end >= 2800))

    def test_a_non_blocking_collective_is_left_out_unless_all_complete_it(self):
        trace = Trace(1, 1)
        for thread, work in zip(trace.threads, (100, 500)):
            thread.mpi("MPI_Iallreduce", 50, REQUEST_STARTED, 1, GROUP, 1, INSTANCE, 1).run(work)
            thread.mpi("MPI_Wait", 50, REQUEST_COMPLETED, 1).run(1000 - work)
        self.save(trace)
        for end, expected in ("400ns", 0), ("800ns", 2):
            kinds = Counter(kind for own in self.events("--to", end).values() for kind, _, _ in own)
            self.assertEqual([kinds[f"NON_BLOCKING_COLLECTIVE_{part}"] for part in ("REQUEST", "COMPLETE")],
                             [expected] * 2)
            said = self.traceprv("export", "app.prv", "--format", "otf2", "--to", end, "-o", end).stderr
            self.assertEqual("not all found: 2." in said, not expected, said)

    def test_an_archive_replaces_nothing_and_is_whole_or_absent(self):
        self.save(exchange())
        self.write("taken/mine", "")
        self.assertIn("replaces nothing",
                      self.traceprv("export", "app.prv", "--format", "otf2", "-o", "taken", status=1).stderr)
        self.traceprv("export", "app.prv", "--format", "otf2", "-o", "-", status=2)
        self.traceprv("export", "app.prv", "--format", "otf2", "--from", "1s", status=2)
        self.assertEqual((self.files(), self.files("taken")), (["app.pcf", "app.prv", "app.row", "taken"], ["mine"]))

    @sandbox.needs_mpi
    def test_a_hybrid_program(self):
        self.build(sandbox.ROOT / "test/analyzer/programs/exported.c", "-fopenmp")
        self.command("./app", ranks=3)
        events = self.events()
        kinds = Counter(kind for own in events.values() for kind, _, _ in own)
        expected = {"MPI_SEND": 20, "MPI_RECV": 20, "MPI_ISEND": 30, "MPI_ISEND_COMPLETE": 30, "MPI_IRECV_REQUEST": 30,
                    "MPI_IRECV": 30, "MPI_COLLECTIVE_END": 15, "NON_BLOCKING_COLLECTIVE_COMPLETE": 15,
                    "THREAD_FORK": 15, "THREAD_TEAM_END": 30}
        self.assertEqual({kind: kinds[kind] for kind in expected}, expected)
        # Rank 0 of the reversed communicator is the world's rank 2, whose first thread is location 4.
        self.assertRegex(next(text for kind, _, text in events[0] if kind == "MPI_SEND"), r"Receiver: 0 \(.* <4>\)")
        self.assertRegex(next(text for _, _, text in events[0] if "BCAST" in text), r"Root: 0 \(.* <4>\)")
        times = [time for _, time, _ in events[0]]
        for index in range(10, len(times) // 2, 13):
            with self.subTest(index=index):
                self.events("--from", f"{times[index]}ns", "--to", f"{times[2 * index]}ns")


sandbox.main()
