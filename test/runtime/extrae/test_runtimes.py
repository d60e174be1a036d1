"""Extrae's interface for task runtimes: virtual threads, stacked types, code locations, and the runtime's numbering."""

import json
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import prv
import sandbox

PROGRAMS = Path(__file__).parent / "programs"
TASK_ID, PHASE, FUNCTION, LINE = 9000, 9001, 9010, 9011
TASKS, PIECES = 60, 3
CALLS = {"even task": TASKS // 2, "odd": TASKS // 2, "inner": TASKS // 2}


def pieces_by_task(trace):
    """For each stay of a task on a thread, in the order of time: the row, and its events as (type, value or label)."""
    pieces = defaultdict(list)
    for row, events in trace.timeline.items():
        for at, kind, value in events:
            if kind == TASK_ID and value:
                seen = []
                pieces[value].append((at, row, seen))
            elif kind in (PHASE, FUNCTION):
                seen.append((kind, trace.value_labels[kind].get(value, value) if value else 0))
    return {task: [piece[1:] for piece in sorted(stays)] for task, stays in pieces.items()}


class WorkStealing(sandbox.Sandbox):
    def run_runtime(self, style, *flags, env=None):
        self.build(PROGRAMS / "stealing.c", "-g", "-pthread", "-lnanostrace", *flags)
        self.assertEqual(self.command("./app", style, TASKS, env=env).stderr.count("\n"), 1)

    def check_stacks(self, trace):
        even = [[(FUNCTION, "even task"), (FUNCTION, 0)]] * PIECES
        odd = [[(FUNCTION, "odd"), *[(PHASE, value) for value in phases], *[(PHASE, 0)] * len(phases), (FUNCTION, 0)]
               for phases in ([1], [1, 2], [1, 2])]
        pieces = pieces_by_task(trace)
        self.assertEqual(sorted(pieces), list(range(1, TASKS + 1)))
        for task, stays in pieces.items():
            self.assertEqual([events for _, events in stays], odd if task % 2 else even)
            self.assertTrue(all(first[0] != second[0] for first, second in zip(stays, stays[1:])))
        self.assertEqual(trace.events[TASK_ID, 0], TASKS * PIECES)
        self.assertEqual([(pieces[task][0][0]) for task in (3, 1, 2)], [(1, 1), (1, 2), (1, 3)])

    def calls(self, text=None):
        profile = json.loads(text or self.command("traceprv", "profile", "--format", "json", "app.prv").stdout)
        return {function["name"]: function["calls"] for function in profile["functions"]}

    def test_stacks_and_regions_move_with_their_tasks(self):
        for style in "scheduler", "task":
            with self.subTest(style):
                self.run_runtime(style, env={"TRACECC_OUTPUT": "app.prv"})
                trace = self.trace()
                self.check_stacks(trace)
                self.assertEqual(trace.entries(prv.USER_FUNCTION, "inner"), TASKS // 2 * PIECES)
                self.assertEqual(self.calls(), CALLS)

    def test_traced_functions_move_too(self):
        for style in "scheduler", "task":
            with self.subTest(style):
                self.run_runtime(style, "-finstrument-functions", "-finstrument-functions-exclude-function-list=take",
                                 env={"TRACECC_OUTPUT": "app.prv", "TRACECC_THROTTLE": "0"})
                self.check_stacks(self.trace())
                calls = self.calls()
                self.assertEqual([calls[name] for name in ("inner", "even", "yield")],
                                 [TASKS // 2, TASKS // 2, TASKS * PIECES])

    def test_rows_lines_and_messages(self):
        self.run_runtime("scheduler")
        trace = self.trace()
        self.assertEqual((self.folder / "app.row").read_text().split("LEVEL THREAD SIZE 4\n")[1].split("\n")[:4],
                         [f"worker {number}" for number in range(4)])
        self.assertEqual(trace.state_time[1, 4, prv.RUNNING], 0)
        source = (PROGRAMS / "stealing.c").read_text().split("\n")
        odd_line = source.index("static void odd(struct task *task)") + 2
        self.assertEqual([trace.entries(LINE, name) for name in ("12 (tasks.c)", f"{odd_line} (stealing.c)")],
                         [TASKS // 2 * PIECES] * 2)
        self.assertEqual({value for kind, value in trace.events if kind == FUNCTION}, {0, 3, 4})
        newest_first = sorted((event for events in trace.timeline.values() for event in events), reverse=True)
        began = {value: at for at, kind, value in newest_first if kind == TASK_ID}
        self.assertEqual(sorted((message.size, message.physical_recv) for message in trace.messages),
                         [(task, began[task]) for task in range(1, TASKS + 1)])

    def test_a_worker_runs_while_it_has_a_task(self):
        self.run_runtime("scheduler")
        trace = self.trace()
        for row in (1, 2), (1, 3):
            self.assertEqual(sum(state == prv.RUNNING for *_, state in trace.states[row]),
                             sum(kind == TASK_ID and value > 0 for _, kind, value in trace.timeline[row]))

        self.assertRegex(self.command("traceprv", "efficiency", "app.prv").stdout,
                         r"(?s)Threads +4\n.*first thread counts as running")
        profile = json.loads(self.command("traceprv", "profile", "--format", "json", "app.prv").stdout)
        running = sum(trace.state_time[1, thread, prv.RUNNING] for thread in (1, 2, 3))
        self.assertAlmostEqual(profile["efficiency"]["parallel_efficiency"], running / 4 / trace.duration, places=4)
        self.assertEqual(profile["efficiency_by_region"], [])

    def test_profile_mode(self):
        self.build(PROGRAMS / "stealing.c", "-g", "-pthread")
        self.command("./app", "scheduler", TASKS, env={"TRACECC_MODE": "profile"})
        self.assertEqual(self.calls((self.folder / "app.profile.json").read_text()), CALLS)

    def test_burst_mode(self):
        self.run_runtime("scheduler", env={"TRACECC_MODE": "burst"})
        self.check_stacks(self.trace())


class Stacked(sandbox.Sandbox):
    def test_a_zero_returns_to_the_outer_value(self):
        self.build(self.write("app.c", """
            #include <extrae.h>
            int main(void) {
                Extrae_register_stacked_type(5);
                for (int i = 0; i < 4; i++)
                    Extrae_nevent(2, (extrae_type_t[]){5, 6}, (extrae_value_t[]){i < 2 ? i + 1 : 0, i < 2 ? i + 1 : 0});
                Extrae_suspend_virtual_thread();
            }"""))
        self.command("./app")
        first, second, third, last = (at for at, kind, _ in self.trace().timeline[1, 1] if kind == 5)
        self.command("traceprv", "cut", "app.prv", "--from", "1ns", "-o", "part.prv")
        for name, kind, outer in ("app.prv", 5, last - third), ("part.prv", 5, last - third), ("app.prv", 6, 0):
            table = json.loads(self.command("traceprv", "stats", name, "--by", kind, "--format", "json").stdout)
            self.assertEqual({row["value"]: row["time_ns"] for row in table["totals"]}[1], second - first + outer)


class Processes(sandbox.Sandbox):
    def check_job(self, name, job):
        trace = self.trace(name)
        self.assertEqual({value: count for (kind, value), count in trace.events.items() if kind == 9000}, {job: 3})
        self.assertEqual(sorted((message.source, message.dest, message.size) for message in trace.messages),
                         [(0, 1, 100), (1, 2, 101), (2, 0, 102)])

    def test_jobs_without_a_launcher_get_a_trace_each(self):
        self.build(PROGRAMS / "processes.c")
        with ThreadPoolExecutor(6) as pool:
            runs = []
            for job in 1, 2:
                runs += [pool.submit(self.command, "./app", number, 3, job, env={"TRACECC_OUTPUT": f"{job}.prv",
                                                                                 "TRACECC_SPOOL": "shared.spool"})
                         for number in (2, 0, 1)]
                while sum(name.startswith(f"{job}.sent") for name in self.files()) < 3 and not runs[-1].done():
                    time.sleep(0.01)
            self.write("all.go.0", "")
            for run in runs:
                run.result()
        for job in 1, 2:
            self.check_job(f"{job}.prv", job)

    def test_under_a_launcher(self):
        self.build(PROGRAMS / "processes.c")
        self.write("all.go.0", "")
        self.command("sh", "-c", "exec ./app $((2 - ${OMPI_COMM_WORLD_RANK:-$PMI_RANK})) 3 1", ranks=3)
        self.check_job("app.prv", 1)

    def test_a_number_beyond_the_count_is_said(self):
        self.build(self.write("app.c", """
            #include <extrae.h>
            static unsigned two(void) { return 2; }
            int main(void) {
                Extrae_set_taskid_function(two); Extrae_set_numtasks_function(two); Extrae_event(1, 1);
            }"""))
        self.assertIn("task 2 of 2", self.command("./app").stderr)
        self.assertEqual(self.trace().events[1, 1], 1)


if __name__ == "__main__":
    sandbox.main()
