"""`traceprv stats --cfg`. The numbers are those that paramedir gives for this trace."""

import re

import sandbox
from traces import CYCLES, INSTRUCTIONS, Analysis, Trace, exchange

TRACE = """#Paraver (01/02/2027 at 10:00):1000_ns:2(2,1):1:2(2:1,1:2),1
c:1:1:2:1:2
1:1:1:1:1:0:100:1
1:3:1:2:1:0:250:1
2:1:1:1:1:50:7:3
1:2:1:1:2:60:500:1
1:1:1:1:1:100:200:4
2:1:1:1:1:100:7:5:8:20
3:1:1:1:1:110:190:3:1:2:1:260:400:1000:9
1:1:1:1:1:200:300:1
2:1:1:1:1:200:7:0
2:2:1:1:2:210:7:2
1:3:1:2:1:250:420:3
1:1:1:1:1:300:350:1
2:1:1:1:1:300:7:0
3:1:1:1:1:310:320:3:1:2:1:500:700:500:9
1:1:1:1:1:400:600:5
2:1:1:1:1:400:7:4
1:3:1:2:1:420:1000:1
2:1:1:1:1:500:7:4
2:1:1:1:1:500:7:6
3:3:1:2:1:550:560:1:1:1:1:450:650:64:1
1:1:1:1:1:600:900:1
2:1:1:1:1:700:8:30
2:1:1:1:1:800:7:9
"""


def window(number=1, thread="Last Evt Val", *lines, level="thread", compose="As Is", task="Adding", types="= 7"):
    test, *numbers = types.split()
    return "\n".join([
        "< NEW DISPLAYING WINDOW w >", f"window_name w{number}", f"window_id {number}", "window_units Nanoseconds",
        f"window_level {level}", f"window_filter_module evt_type {len(numbers)} {' '.join(numbers)}",
        f"window_selected_functions {{ 3, {{ {{task, {task}}}, {{thread, {thread}}}, {{evt_type, {test}}} }} }}",
        f"window_compose_functions {{ 1, {{ {{compose_thread, {compose}}} }} }}", *lines, ""])


def derived(operation, *lines, **options):
    return window(3, "", "window_type composed", "window_identifiers 1 2", f"window_operation {operation}", *lines,
                  **options)


def table(statistic="Time", control=1, data=1, limits=(0, 6, 1), **more):
    keys = {"Name": "t", "ControlWindow": control, "DataWindow": data, "Statistic": statistic,
            "ComputeYScale": not limits, **dict(zip(["Minimum", "Maximum", "Delta"], limits)), **more}
    return "< NEW ANALYZER2D >\n" + "".join(f"Analyzer2D.{key}: {value}\n" for key, value in keys.items())


class Configurations(Analysis):
    def setUp(self):
        super().setUp()
        self.write("app.prv", TRACE)

    def evaluate(self, text, *words):
        self.write("a.cfg", text)
        return self.json("stats", "app.prv", "--cfg", "a.cfg", *words)

    def values(self, text, name="1.1.1"):
        return [round(row["value"], 2) for row in self.evaluate(text) if row["object"] == name]

    def test_thread_functions(self):
        for name, values in {
                "State As Is": [1, 4, 1, 1, 0, 5, 1, 0], "Useful": [1, 0, 1, 1, 0, 0, 1, 0],
                "State Record Dur.": [100, 0, 100, 50, 0, 0, 300, 0], "Last Evt Val": [0, 3, 5, 0, 0, 4, 6, 9],
                "Next Evt Val": [3, 5, 0, 0, 4, 4, 9, 0], "Avg Next Evt Val": [.06, .1, 0, 0, .04, .04, .03, 0],
                "Int. Between Evt": [0, 50, 100, 100, 100, 100, 300, 0], "Event Bytes": [0, 0, 1000, 0, 500, 64, 64, 0],
                "Send BandWidth": [0, 3.45, 3.45, 4.73, 1.28, 1.28, 0], "Recv Bytes in Transit": [0, 0, 64, 0],
                "Comm Partner": [0, 3, 3], "Comm Recv. Partner": [0, 3, 0]}.items():
            self.assertEqual(self.values(window(1, name)), values, name)
        physical = window(1, "Send BandWidth", "window_logical_filtered false", "window_physical_filtered true")
        self.assertEqual(self.values(physical), [0, 4.76, 6.08, 1.32, 0])

    def test_filters(self):
        for types, values in {"= 7 8": [0, 3, 20, 0, 0, 4, 6, 30, 9], "!= 7 9": [0, 20, 30], "None": [0],
                              "[x,y] 8 9": [0, 20, 30]}.items():
            self.assertEqual(self.values(window(types=types)), values, types)
        chosen = ["window_selected_functions { 1, { {evt_value, =} } }", "window_filter_module evt_value 1 4"]
        self.assertEqual(self.values(window(1, "Last Evt Val", *chosen, "window_comm_typeval false", types="= 8")),
                         [0, 20, 4, 4, 30])
        self.write("app.pcf", "EVENT_TYPE\n0 8 Phase\n")
        self.assertEqual(self.values(window(1, "Last Evt Val", 'window_filter_module evt_type_label 1 "Phase"')),
                         [0, 20, 30])

    def test_compose_functions(self):
        for name, values in {"Stacked Val": [0, 3, 5, 3, 0, 4, 6, 9], "Nesting level": [0, 1, 2, 1, 0, 1, 3, 4],
                             "Add": [0, 3, 5, 0, 0, 4, 6, 9], "Is In Range": [1, 0, 0, 1, 1, 0, 0, 0],
                             "Delta": [0, 3, 2, -5, 0, 4, 2, 3], "Select Range": [0, 0, 5, 0, 0, 4, 0, 0]}.items():
            parameters = "window_semantic_module compose_thread Select Range { 2, { 1 5.000, 1 4.000 } }"
            self.assertEqual(self.values(window(1, "Last Evt Val", parameters, compose=name)), values, name)

    def test_names_of_early_versions(self):
        for place in "compose1", "compose2", "topcompose", "thread":
            chosen = "window_compose_functions { 1, { {%s, Prod} } }" % place
            factor = "window_semantic_module %s Prod { 1, { 1 2.0 } }" % place.replace("thread", "compose_thread")
            self.assertEqual(self.values(window(1, "Last Evt Val", chosen, factor)), [0, 6, 10, 0, 0, 8, 12, 18], place)
        self.assertEqual(self.evaluate(window(level="ptask")), self.evaluate(window(level="appl")))

    def test_a_table_of_its_windows_time(self):
        for lines, values in {
                ("window_scale_relative 0.45",): [250, 50, 50, 100],
                ("window_scale_relative 0.45", "window_end_time_relative 1.0"): [250, 50, 100, 100, 300],
                ("window_begin_time 150", "window_stop_time 450"): [200, 50, 50],
                ("window_begin_time 5000", "window_stop_time 9000"): [250, 50, 100, 100, 300]}.items():
            text = window(1, "Last Evt Val", *lines) + table(AnalysisLimits="Allwindow")
            self.assertEqual(self.values(text), values, lines)

    def test_columns_of_later_versions(self):
        def columns(**keys):
            text = window(1, "Last Evt Val", "window_color_mode window_in_gradient_mode") + table(**keys)
            return [(row["from"], row["value"]) for row in self.evaluate(text) if row["object"] == "1.1.1"]
        self.assertEqual(columns(limits=(0, 9, 2), NumColumns=2), [(0, 400), (4.5, 600)])
        self.assertEqual(columns(limits=(0, 9, 5), ComputeYScale=True, UseFixedDelta=True), [(2, 550), (7, 200)])
        self.assertEqual(columns(limits=(0, 9, 5), ComputeYScale=True, UseFixedDelta=True, ComputeYScaleZero=True),
                         [(0, 400), (5, 600)])

    def test_messages_within_and_between_nodes(self):
        for key, values in ("intracomms", [2]), ("intercomms", []):
            self.assertEqual(self.values(window(1, "Useful", f"window_{key}_enabled false") + table("#Sends")), values)

    def test_levels_and_derived_windows(self):
        for name, values in {"Adding": [0, 3, 5, 0, 2, 2, 6, 8, 11], "Maximum": [0, 3, 5, 0, 2, 2, 4, 6, 9],
                             "Changed value": [0, 3, 5, 0, 2, 0, 4, 6, 9]}.items():
            self.assertEqual(self.values(window(level="task", task=name), "1.1"), values, name)
        self.assertEqual(self.values(window() + window(2, "State As Is") + derived("divide")),
                         [0, 3, 1.25, 0, 0, 0, .8, 1.2, 6, 9, 0])
        self.assertEqual(self.values(window() + window(2, "Useful") + derived("add", "window_factors 2 100")),
                         [100, 106, 10, 100, 100, 0, 8, 12, 112, 118, 18])
        self.assertEqual(self.values(window() + window(2, "Useful", level="task") + derived("add")),
                         [1, 4, 5, 6, 2, 2, 1, 5, 6, 7, 10, 9])

    def test_levels_of_the_machine(self):
        def states(level, name):
            return self.values(window(1, "State As Is", level=level), name)

        self.assertEqual(states("node", "1"), [1, 2, 5, 2, 2, 1, 6, 5, 1, 0])
        self.assertEqual(states("node", "2"), [1, 3, 1])
        self.assertEqual(states("system", "1"), [2, 3, 6, 3, 5, 5, 4, 9, 7, 6, 2, 1])
        # The first thread moves to the second CPU at 600.
        self.write("app.prv", re.sub(r"^([12]):1:(1:1:1:[678]00:)", r"\1:2:\2", TRACE, flags=re.M))
        self.assertEqual(states("cpu", "1.1"), [1, 4, 1, 1, 0, 5, 0])
        self.assertEqual(states("cpu", "1.2"), [0, 1, 0, 1, 0])
        self.assertEqual(states("cpu", "2.1"), [1, 3, 1])
        # Each thread's share of its node's useful threads.
        self.assertEqual(self.values(window(1, "Useful") + window(2, "Useful", level="node") + derived("divide"))[:3],
                         [1, .5, 0])

    def test_statistics_of_messages(self):
        for name, values in {"#Sends": [2, 1], "#Receives": [1, 2], "Bytes sent": [1500, 64],
                             "Average bytes sent": [750, 64], "Minimum bytes received": [64, 500]}.items():
            cells = [(row["object"], row["label"], row["value"]) for row in self.evaluate(window() + table(name))]
            self.assertEqual(cells, [("1.1.1", "1.2.1", values[0]), ("1.2.1", "1.1.1", values[1])], name)
        by_task = self.evaluate(window(level="task") + table("#Sends"))
        self.assertEqual([(row["label"], row["value"]) for row in by_task], [("1.2", 2), ("1.1", 1)])

    def test_statistics(self):
        for name, values in {"Time": [150, 550, 100, 200], "% Time Not Zero": [0, 64.71, 11.76, 23.53],
                             "# Bursts": [2, 6, 1, 2], "Integral": [900, 2250, 500, 1000], "Minimum": [9, 3, 5, 4],
                             "Average value": [6, 4.09, 5, 5], "Stdev Burst Time": [25, 53.36, 0, 0]}.items():
            self.assertEqual(self.values(window() + window(2, "State As Is") + table(name, 2)), values, name)

    def test_bins_and_planes(self):
        def cells(text, *keys):
            return [tuple(row[key] for key in keys) for row in self.evaluate(text) if row["object"] == "1.1.1"]
        self.assertEqual(cells(window() + table(limits=(1, 6, 2)), "from", "to", "value"), [(3, 5, 150), (5, 6, 400)])
        gradient = window(1, "Last Evt Val", "window_color_mode window_in_gradient_mode")
        self.assertEqual(cells(gradient + table(limits=()), "from", "value")[0], (2.99225, 50))
        planes = table("# Bursts", **{"3D_ControlWindow": 2})
        self.assertEqual(cells(window() + window(2, "State As Is") + planes, "plane_label", "from", "value")[:3],
                         [("Running", 0, 3), ("Running", 3, 1), ("Running", 6, 1)])

    def test_a_window_of_the_trace(self):
        rows = self.evaluate(window() + table(), "--from=150ns", "--to=450ns")
        self.assertEqual([row["value"] for row in rows if row["object"] == "1.1.1"], [200, 50, 50])

    def test_our_own_configurations(self):
        folder = sandbox.BUILD / "share/tracecc/cfgs"
        self.save(exchange(9000))
        rows = self.csv("stats", "app.prv", "--cfg", folder / "regions.cfg")
        self.assertEqual({row["label"]: round(float(row["value"])) for row in rows if row["object"] == "1.1.1"},
                         {"step": 3600, "solve": 5400})
        made = Trace(1)
        made.threads[0].run(100).event(INSTRUCTIONS, 300, CYCLES, 200).idle(50).event(INSTRUCTIONS, 9, CYCLES, 1)
        self.save(made)
        self.assertRegex(self.traceprv("stats", "app.prv", "--cfg", folder / "ipc.cfg").stdout, r"to 1\.5\d* +1 +0\.1")
        for path in folder.glob("*.cfg"):
            self.traceprv("stats", "app.prv", "--cfg", path)

    def test_more_marks_than_fit_in_memory(self):
        made = Trace(1)
        for number in range(40000):
            made.threads[0].run(300).event(7, number)
        self.save(made)
        self.assertEqual(self.values(window(1, "Next Evt Val") + table("Sum bursts", limits=(0, 40000, 40000))),
                         [sum(range(40000))])

    def test_a_file_as_people_save_it(self):
        text = window() + window(2, "State As Is") + table("Integral", 2)
        for saved in (text.replace("\n", "\r\n"), "\ufeff" + text.replace("\n", "\r"), text.replace("\n", " \n\n  "),
                      text.replace("window_id 1\n", "").replace("window_id 2\n", "")):
            self.assertEqual(self.evaluate(saved), self.evaluate(text))

    def test_what_cannot_be_evaluated_is_named(self):
        for text, cause in {
                window(1, "Last Tag"): "a.cfg:7: the thread function 'Last Tag' is not supported",
                window(level="core"): "a.cfg:5: 'core' is not supported as window_level",
                window() + table("Mode"): "the statistic 'Mode' is not supported",
                window() + window(2) + derived("add", "window_shifts 0 1"): "a shift of an operand is not supported",
                window(1, "Useful", "window_compose_functions { 2, { {extratopcompose1, Abs}, "
                       "{extratopcompose1, As Is} } }"): "an extra top compose function, 'Abs', is not supported",
                window() + derived("add"): "window_identifiers does not name an earlier window",
                window() + table(limits=(0, 6, 0)): "Delta must be above 0",
                window() + table(limits=(0, "6,5", 1)): "takes one number", window(types="= x"): "'x' is not a number",
                "": "no Paraver configuration"}.items():
            self.write("a.cfg", text)
            self.assertIn(cause, self.traceprv("stats", "app.prv", "--cfg", "a.cfg", status=1).stderr)
        self.write("a.cfg", window(types="= 77"))
        self.assertIn("none of the events of the window 'w1'", self.traceprv("stats", "app.prv", "--cfg=a.cfg").stderr)


if __name__ == "__main__":
    sandbox.main()
