"""Each row of events/types.def shows in the analyzer's outputs as its role says. The test reads the table, so a new row
is covered with no change here or in the analyzer."""

import json
import re

import sandbox
from traces import Analysis, Trace

TABLE = (sandbox.ROOT / "events/types.def").read_text()
ROWS = re.findall(r'^EVENT_TYPE\(\w+,\s+(\d+),\s+"([^"]*)",.*?(\w+)\)$', TABLE, re.MULTILINE | re.DOTALL)
REGIONS, DEVICE_WORK = {"FUNCTION", "PARALLEL", "TASK"}, {"KERNEL", "TRANSFER"}
OTHERS = {"DEVICE_CALL", "CALL", "CONSTRUCT"}
ROLES = REGIONS | DEVICE_WORK | OTHERS | {"MPI_CALL"}
FRAMES = [(int(number), label, role) for number, label, role in ROWS if role in ROLES]
TASKGROUP, TASKLOOP, TARGET, IO_CALL, MEMORY_CALL, PTHREAD_CALL = (
    60000027, 60000029, 60000034, 40000004, 40000040, 61000000)


def names(roles):
    return {label if role == "CONSTRUCT" else f"frame {number}" for number, label, role in FRAMES if role in roles}


class EveryFrame(Analysis):
    """The trace has one frame of each type, 100 ns long."""

    def setUp(self):
        super().setUp()
        trace = Trace(2)
        host, device = trace.threads
        trace.names[device] = "GPU-D1.S1"
        for number, _, role in FRAMES:
            row = device if role in DEVICE_WORK else host
            row.event(number, trace.value(number, f"frame {number}")).run(100).event(number, 0)
        self.save(trace)

    def test_the_table_is_read_whole(self):
        self.assertEqual(len(ROWS), len(re.findall(r"^EVENT_TYPE\(", TABLE, re.MULTILINE)))
        self.assertLessEqual({TASKGROUP, TASKLOOP, TARGET, IO_CALL, MEMORY_CALL, PTHREAD_CALL},
                             {number for number, _, _ in FRAMES})

    def test_export(self):
        events = json.loads(self.traceprv("export", "app.prv", "-o", "-").stdout)["traceEvents"]
        slices = {(event["name"], event["dur"]) for event in events if event["ph"] == "X" and event["cat"] != "State"}
        self.assertEqual(slices, {(name, 0.1) for name in names(ROLES)})

    def test_statistics(self):
        for number, _, role in FRAMES:
            thread = 2 if role in DEVICE_WORK else 1
            self.assertEqual(self.stats(str(number))[1, thread, f"frame {number}"], (1, 100))

    def test_profile(self):
        shown = {(row["name"], row["calls"], row["inclusive_ns"] or row["time_ns"])
                 for row in self.csv("profile", "app.prv") if row["calls"]}
        self.assertEqual(shown, {(name, "1", "100") for name in names(ROLES)})

    def test_timeline(self):
        page = self.traceprv("report", "app.prv", "-o", "-").stdout
        data = json.loads(page.split("<script id='data' type='application/json'>")[1].split("</script>")[0])
        shown = {track["view"]: {value["label"] for value in track["values"]}
                 for track in data["runs"][0]["timeline"]["tracks"]}
        self.assertEqual([shown["mpi"], shown["code"], shown["calls"] | shown["openmp"] - shown["code"]],
                         [names({"MPI_CALL"}), names(REGIONS | DEVICE_WORK), names(OTHERS)])


sandbox.main()
