"""TRACECC_MODE=burst, and switching to and from it."""

import signal

import sandbox
from modes import BURST, MS, TRACING_MODE, USER_FUNCTION, Modes, bursts, totals

SYNC_COUNT, OVERHEAD_COUNT, OMP_BARRIER = 54000104, 54000105, 60000005
MAIN, WORKER = (1, 1), (1, 2)


def long_bursts(trace, row):
    return [(begin, end) for begin, end in bursts(trace, row) if end - begin > 29.9 * MS]


class Burst(Modes):
    def check_phases(self, trace, phases, barriers):
        self.assertGreaterEqual(min(len(long_bursts(trace, row)) for row in (MAIN, WORKER)), phases)
        self.assertEqual([value for _, kind, value in trace.timeline[MAIN] if kind == 1000], [*range(1, phases + 1)])
        self.assertFalse(trace.rows[OMP_BARRIER])
        # Each thread also waits at the end of a region.
        self.assertEqual(totals(trace)[SYNC_COUNT], phases * 2 * 3 + barriers + 1)
        self.assertEqual(totals(trace)[OVERHEAD_COUNT], phases + 1)

    def test_keeps_a_little_of_many_blocks(self):
        self.work("barriers=2000000", "phases=3", env={**BURST, "TRACECC_MAX_SIZE": "1MB"})
        self.check_phases(self.trace(), 3, 2000000)
        self.assertLess((self.folder / "app.prv").stat().st_size, 100_000)

    def test_a_killed_run_loses_nothing(self):
        self.work("barriers=100000", "phases=3", f"die={signal.SIGKILL:d}", env=BURST, status=-signal.SIGKILL)
        self.assertIn("cut short", self.command("traceprv", "merge", "app.spool").stderr)
        self.check_phases(self.trace(), 3, 100000)

    def test_on_a_network_file_system_the_helper_filters_too(self):
        self.command("cc", "-shared", "-fPIC", sandbox.FAULTS, "-o", "faults.so")
        self.work("barriers=100", "phases=3", "nap=3300", "tiny=1",
                  env={**BURST, "LD_PRELOAD": "./faults.so", "FAULT_NETWORK": "1"})
        self.check_phases(self.trace(), 3, 100)

    def test_a_run_with_no_burst_is_a_valid_trace(self):
        for window in "all", "paused":
            self.work("barriers=10", env={**BURST, "TRACECC_BURST": "1000s", "TRACECC_WINDOW": window,
                                          "TRACECC_OUTPUT": "app.prv"})
            (begin, end), = bursts(self.trace(), MAIN)
            self.assertLess(end - begin, 10)

    def test_a_pause_holds_no_burst(self):
        self.work("phases=1", "hold=1", "phases=2", "hold=0", env=BURST)
        trace = self.trace()
        for row in MAIN, WORKER:
            self.assertGreaterEqual(trace.state_time[(*row, 14)], 59 * MS)
        self.assertEqual(totals(trace)[SYNC_COUNT], 6)

    def test_counters_add_up_at_both_ends(self):
        self.need_perf()
        self.work("barriers=20000", "phases=3", env={**BURST, "TRACECC_COUNTERS": "perf::TASK-CLOCK"})
        trace = self.trace()
        clock = [kind for kind, label in trace.type_labels.items() if label.startswith("perf::TASK-CLOCK")]
        self.assertEqual(len(clock), 1, trace.type_labels)
        readings = {time: value for time, kind, value in trace.timeline[MAIN] if kind == clock[0]}
        for begin, end in long_bursts(trace, MAIN)[-3:]:
            self.assertIn(begin, readings)
            self.assertLess(readings[end], 15 * MS, "the thread slept")
        self.assertGreater(sum(readings.values()), 20000 * 100)

    def test_no_sum_of_counters_spans_two_sets(self):
        self.need_perf()
        self.build(self.write("sets.c", """
            #include <extrae.h>
            #include <unistd.h>
            int main(void) {
                for (int i = 0; i < 8; i++) {
                    #pragma omp parallel num_threads(1)
                    {
                        Extrae_counters();
                        usleep(i % 2 * 3000);
                        Extrae_next_hwc_set();
                        Extrae_counters();
                    }
                }
            }"""), "-fopenmp")
        self.command("./app", env={**BURST, "TRACECC_BURST": "2ms", "TRACECC_ROTATE": "0",
                                   "TRACECC_COUNTERS": "perf::TASK-CLOCK;perf::CPU-CLOCK"})
        trace, active, read = self.trace(), 1, set()
        for _, kind, value in trace.timeline[MAIN]:
            active = value if kind == 41999999 else active
            if value and trace.type_labels[kind].startswith("perf::"):
                read.add((active, trace.type_labels[kind].split()[0]))
        self.assertEqual(read, {(1, "perf::TASK-CLOCK"), (2, "perf::CPU-CLOCK")})

    def test_switching(self):
        self.work("phases=1", "mode=15", "phases=2", "hold=1", "mode=0", "hold=0", "phases=1", "tiny=5")
        trace = self.trace()
        for row in MAIN, WORKER:
            self.assertEqual([value for _, kind, value in trace.timeline[row] if kind == TRACING_MODE], [2, 1])
            self.assertGreaterEqual(len(long_bursts(trace, row)), 4)
        self.assertEqual([trace.events[OMP_BARRIER, 1], totals(trace)[SYNC_COUNT]], [2 * 4, 2 * 6])
        self.assertEqual([trace.entries(USER_FUNCTION, "leaf"), trace.events[40000001, 1]], [2 * 2 + 5, 1])


@sandbox.needs_mpi
class Messages(Modes):
    def sizes(self, *arguments, env=None):
        """A message's size is the receiver's, and its time the sender's: both must tell the same order."""
        self.use("switching.c")
        self.command("./app", *arguments, ranks=2, env=env)
        trace = self.trace()
        sends = [time for time, kind, value in trace.timeline[MAIN] if kind == 50000001 and value][-20:]
        shown = dict(zip(sends, [*range(1, 11), *range(21, 31)]))
        return [(shown[message.logical_send], message.size) for message in trace.messages if message.tag == 0]

    def test_keep_their_partners_across_switches(self):
        self.assertEqual(self.sizes(20, env=BURST), [(n, n) for n in (*range(1, 11), *range(21, 31))])

    def test_are_left_out_once_there_were_too_many_tags_to_count(self):
        self.assertEqual(self.sizes(1000, env=BURST), [])
        self.assertIn("unmatched messages", " ".join(self.trace().comments))


if __name__ == "__main__":
    sandbox.main()
