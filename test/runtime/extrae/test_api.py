"""tracecc.h and Extrae's interface, beyond the cases in cases/extrae."""

import prv
import sandbox

CASES = sandbox.ROOT / "test/cases/extrae"
INCLUDE = sandbox.BUILD / "include"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


class Plain(sandbox.Sandbox):
    def test_the_headers_compile_to_nothing(self):
        source = """
            #include <extrae.h>
            #include <tracecc.h>
            int main(void) {
                int count = 0;
                TRACECC_SCOPE("all");
                tracecc_begin("a"); tracecc_event(1, ++count); tracecc_end("a"); tracecc_pause();
                return count != 1;
            }\n"""
        for compiler, name, standard in [("cc", "app.c", "c99"), ("c++", "app.cpp", "c++11"),
                                         ("clang", "app.c", "c11"), ("clang++", "app.cpp", "c++20")]:
            self.command(compiler, "-O1", f"-std={standard}", *STRICT, f"-I{INCLUDE}", self.write(name, source),
                         "-finstrument-functions", "-o", "app")
            self.command("./app")
            self.assertNotIn("tracecc", self.command("nm", "app").stdout)

    @sandbox.needs_fortran
    def test_the_module_as_source_with_either_compiler(self):
        for compiler, traces in ("gfortran", []), ("tracef90", ["app.prv"]):
            self.command(compiler, "-Wall", "-Werror", "-std=f2008", "-fdefault-integer-8", INCLUDE / "tracecc.F90",
                         CASES / "regions.f90", "-o", "app")
            self.command("./app")
            self.assertEqual([name for name in self.files() if name.endswith(".prv")], traces)
        self.assertEqual(self.trace().entries(1000, "first"), 1)


class Traced(sandbox.Sandbox):
    def run_main(self, body, *flags, env=None):
        self.build(self.write("app.c", "#include <extrae.h>\n#include <tracecc.h>\n"
                                       f"int main(void) {{ {body} }}"), *flags)
        self.said = self.command("./app", env=env).stderr
        return self.trace()

    def test_types_that_would_break_the_trace_are_moved(self):
        types = {0: 1000000000, 60000019: 1060000019, 50000001: 1050000001, 42000050: 1042000050,
                 70000003: 1070000003, 4000000001: 2000000001, 2147483647: 2147483647, 90000000: 90000000}
        trace = self.run_main("".join(f'tracecc_event({t}u, 77); tracecc_label_value({t}u, 77, "x");' for t in types))
        self.assertEqual({kind for kind, value in trace.events if value == 77}, set(types.values()))
        self.assertTrue(all(trace.entries(kind, "x") == 1 for kind in types.values()))
        self.assertEqual(self.said.count("is shown as"), 1)

    def test_labels_that_would_break_the_trace(self):
        trace = self.run_main(r"""
            tracecc_label_type(1, " MPI\tI/O\n"); tracecc_label_type(2, "two\nEVENT_TYPE"); tracecc_label_type(3, "");
            tracecc_label_type(4, 0); tracecc_label_value(1, 1LL << 40, "wide"); tracecc_begin(0); tracecc_end(0);
            for (int type = 1; type <= 4; type++) tracecc_event(type, 1);""")
        self.assertEqual([" ".join(trace.type_labels[kind].split()) for kind in range(1, 5)],
                         ["MPI I/O (user)", "two EVENT_TYPE", "Event type 3", "Event type 4"])
        self.assertIn("32-bit", self.said)

    def test_small_values_of_more_types_than_get_definitions(self):
        trace = self.run_main("for (int i = 0; i < 14000; i++) tracecc_event(1 + i % 100, i / 100 % 70);")
        self.assertEqual([(kind, value) for _, kind, value in trace.timeline[1, 1] if kind <= 100],
                         [(1 + i % 100, i // 100 % 70) for i in range(14000)])
        self.assertEqual(trace.value_labels[1], {})

    def test_changing_to_bursts_and_back(self):
        trace = self.run_main("Extrae_init(); Extrae_tracing_mode(1000); Extrae_event(1, 1); "
                              "Extrae_tracing_mode(0); Extrae_event(1, 2);")
        self.assertEqual([value for _, kind, value in trace.timeline[1, 1] if kind == 40000018][-2:], [2, 1])
        self.assertEqual((trace.events[1, 1], trace.events[1, 2]), (1, 1))

    def test_many_events_at_once(self):
        trace = self.run_main("""
            static extrae_type_t types[50000]; static extrae_value_t values[50000];
            for (int i = 0; i < 50000; i++) types[i] = 5, values[i] = i;
            Extrae_nevent(50000, types, values);""")
        self.assertEqual([value for _, kind, value in trace.timeline[1, 1] if kind == 5], list(range(50000)))

    def test_the_call_path_names_functions(self):
        trace = self.run_main("""
            char path[32];
            TRACECC_SCOPE("inner");
            tracecc_call_path(path, sizeof path);
            tracecc_begin(path); tracecc_end(path);""", "-finstrument-functions")
        self.assertEqual(trace.entries(prv.USER_FUNCTION, "main/inner"), 1)

    def test_combined_events_with_messages_and_a_function(self):
        trace = self.run_main("""
            extrae_type_t type = 7; extrae_value_t value = 3;
            extrae_user_communication_t ends[2];
            extrae_combined_events_t events;
            Extrae_init_CombinedEvents(&events);
            events.nEvents = 1, events.Types = &type, events.Values = &value;
            events.nCommunications = 2, events.Communications = ends;
            for (int receives = 0; receives < 2; receives++) {
                for (int i = 0; i < 2; i++) {
                    Extrae_init_UserCommunication(&ends[i]);
                    ends[i].type = receives ? EXTRAE_USER_RECV : EXTRAE_USER_SEND;
                    ends[i].partner = EXTRAE_COMM_PARTNER_MYSELF, ends[i].id = receives ? i : 2 * i;
                    ends[i].tag = 5, ends[i].size = 10 + ends[i].id;
                }
                events.UserFunction = receives ? EXTRAE_USER_FUNCTION_LEAVE : EXTRAE_USER_FUNCTION_ENTER;
                Extrae_emit_CombinedEvents(&events);
            }""", "-g")
        self.assertEqual([(message.tag, message.size) for message in trace.messages], [(5, 10)])
        self.assertEqual((trace.events[7, 3], trace.entries(prv.USER_FUNCTION, "main")), (2, 1))

    def test_code_locations_get_names(self):
        trace = self.run_main("""
            Extrae_register_codelocation_type(2000, 2020, "Function", "Line");
            Extrae_register_function_address((void *)1234, "made up", "far.c", 10);
            Extrae_event(2020, 1234); Extrae_event(2020, 0); Extrae_event(2000, (unsigned long)main);
            Extrae_event(5, 1234);""", "-g")
        self.assertEqual([trace.entries(2000, "made up"), trace.entries(2020, "10 (far.c)"), trace.events[2000, 0],
                          trace.entries(2000, "main"), trace.events[5, 1234]], [1] * 5)

    def test_what_we_lack_is_said(self):
        trace = self.run_main("Extrae_network_counters(); Extrae_network_routes(0); Extrae_event(1, 1);")
        self.assertEqual((self.said.count("network"), "".join(trace.comments).count("network")), (1, 1))

    def test_counters_sets_and_their_option(self):
        self.need_perf()
        trace = self.run_main("""
            Extrae_eventandcounters(1, 1); Extrae_next_hwc_set(); Extrae_counters(); Extrae_previous_hwc_set();
            Extrae_set_options(EXTRAE_ENABLE_ALL_OPTIONS & ~EXTRAE_HWC_OPTION); Extrae_eventandcounters(1, 2);""",
                              env={"TRACECC_COUNTERS": "perf::TASK-CLOCK;perf::PAGE-FAULTS", "TRACECC_ROTATE": "0"})
        self.assertNotRegex(self.said, "perf::|TRACECC_COUNTERS")
        events = trace.timeline[1, 1]
        self.assertEqual([value for _, kind, value in events if kind == 41999999], [1, 2, 1])
        first, second = (time for time, kind, _ in events if kind == 1)
        readings = [time for time, kind, _ in events if trace.type_labels[kind].startswith("perf::")]
        self.assertTrue(first in readings and max(readings) < second, events)

    def test_counts_start_anew_when_they_are_switched_on_again(self):
        self.need_perf()
        trace = self.run_main("""
            Extrae_eventandcounters(1, 1);
            Extrae_set_options(EXTRAE_ENABLE_ALL_OPTIONS & ~EXTRAE_HWC_OPTION); Extrae_eventandcounters(1, 2);
            Extrae_set_options(EXTRAE_ENABLE_ALL_OPTIONS); Extrae_eventandcounters(1, 3); Extrae_eventandcounters(1, 4);
            """, env={"TRACECC_COUNTERS": "perf::TASK-CLOCK"})
        events = trace.timeline[1, 1]
        counts = {time: value for time, kind, value in events if trace.type_labels[kind].startswith("perf::")}
        _, off, restart, later = (counts.get(time) for time, kind, _ in events if kind == 1)
        self.assertEqual((off, restart), (None, 0))
        self.assertGreater(later, 0)

    def test_a_name_that_is_cut_is_said(self):
        self.run_main('''
            static char name[9000];
            for (int i = 0; i < 8999; i++) name[i] = 'n';
            tracecc_begin(name); tracecc_end(name); tracecc_label_type(1, name);''')
        self.assertEqual(self.said.count("is cut to 8191 bytes"), 1)


if __name__ == "__main__":
    sandbox.main()
