"""Files as they really come give the clean file's numbers, or a message that names the cause. Also `check`."""

import gzip
import os
import random
import re

import sandbox
from traces import RUNNING, Analysis, Trace, exchange


class Variants(Analysis):
    def setUp(self):
        super().setUp()
        self.made = exchange()
        self.save(self.made)

    def results(self, name="app.prv"):
        [figures] = self.json("efficiency", name)
        return [self.stats(by, name=name) for by in ("state", "mpi", "region")], {**figures, "trace": ""}

    def test_forms_of_the_same_trace(self):
        expected, text = self.results(), self.made.prv()
        by_thread = sorted(self.made.lines(), key=lambda line: line.split(":")[3], reverse=True)
        forms = {
            "CRLF": text.replace("\n", "\r\n"),
            "byte order mark": "\ufeff" + text,
            "no last newline": text.rstrip("\n"),
            "comments and blanks": text.replace("\n1:", "\n# note\n\n \n1:"),
            "trailing blanks": text.replace("\n", " \n"),
            "thread by thread": self.made.prv(by_thread),
            "duration too short": text.replace(":3000_ns", ":10_ns"),
            "no resources": text.replace("_ns:1(2):", "_ns:0:"),
            "no count of communicators": text.replace("),1\nc:1:1:2:1:2", ")"),
            "several gzip members": gzip.compress(text[:301].encode()) + gzip.compress(text[301:].encode()),
        }
        for name, form in forms.items():
            with self.subTest(name):
                self.write("app.prv", form)
                self.assertEqual(self.results(), expected)

    def test_headers_that_paraver_reads(self):
        expected, body = self.results(), self.made.prv().partition("\n")[2]
        for header in ["(x):3000_ns:1(2):1:2:(1:1,1:1),1", "(x):3000_ns:2:1:2(1:1,1:2),1",
                       "(x):3000_ns:0(0):1:2(1:0,1:0):1",
                       "(x): 3000_ns: 1( 2 ): 1: 2 ( 1: 1, 1: 1 ), 1", "():3000.0_ns:1(2,2):1:2(1:1,1:1,1:1),1:",
                       "v3 (1/2/27 at 10:00) 3e3_ns:+1(2),1:2(1:1:7,1:1;) 1", "(x):3000_ns:0:1:2(1:-1,1:-1),1"]:
            for records in body, body.replace("c:", "C:"):
                with self.subTest(header):
                    self.write("app.prv", f"#Paraver {header}\n{records}")
                    self.assertEqual(self.results(), expected)
                    self.traceprv("cut", "app.prv", "--to", "1us", "-o", "cut.prv")
                    self.assertIn("\nc:1:1:2:1:2\n", (self.folder / "cut.prv").read_text())

    def test_nodes_without_a_list_have_one_cpu_each(self):
        self.write("two.prv", "#Paraver (x):9_ns:2:1:2(1:1,1:2)\n1:1:1:1:1:0:9:1\n1:2:1:2:1:0:9:1\n")
        self.assertEqual(self.stats("state", name="two.prv"), {(task, 1, "Running"): (1, 9) for task in (1, 2)})

    def test_an_unknown_unit_is_said(self):
        self.write("app.prv", self.made.prv().replace("_ns", "_s"))
        self.assertIn("read as microseconds", self.traceprv("stats", "app.prv").stderr)
        self.assertEqual(self.stats("mpi")[2, 1, "MPI_Recv"], (3, 1800_000))

    def test_labels_survive_crlf_and_a_gzipped_name(self):
        expected = self.results()
        self.write("other.prv.gz", gzip.compress(self.made.prv().encode()))
        self.write("other.pcf", "\ufeff" + self.made.pcf().replace("\n", "\r\n").replace("    ", "\t"))
        self.assertEqual(self.results("other.prv.gz"), expected)

    def test_labels_survive_lone_carriage_returns(self):
        expected = self.results()
        self.write("other.prv", self.made.prv())
        self.write("other.pcf", self.made.pcf().replace("\n", "\r").encode())
        self.assertEqual(self.results("other.prv"), expected)

    def test_labels_that_cannot_be_read_are_named(self):
        for suffix, text in ("pcf", self.made.pcf()), ("row", self.made.row()):
            for content in "", text.encode("utf-16"), text.replace("L T", "L\u00a0T").replace("_TYPE", " TYPE"):
                self.save(self.made)
                self.write(f"app.{suffix}", content)
                self.assertIn(f"app.{suffix}", self.traceprv("stats", "app.prv").stderr)

    def test_without_labels_numbers_stand_in(self):
        self.write("bare.prv", self.made.prv())
        self.assertEqual(self.stats("mpi", name="bare.prv")[2, 1, "2"], (3, 1800))
        self.assertEqual(self.stats("state", name="bare.prv")[1, 1, "Running"], (6, 2100))

    def test_microseconds_and_milliseconds(self):
        for suffix, factor in ("", 1000), ("_us", 1000), ("_ms", 1000000):
            self.write("app.prv", self.made.prv().replace("_ns", suffix))
            self.assertEqual(self.stats("mpi")[2, 1, "MPI_Recv"], (3, 1800 * factor))

    def test_several_applications(self):
        for applications in "1(1:1),2(1:1,2:1),0", "1(1:1),0:2(1:1,2:1),0", "1:(1:1):2:(1:1,2:1)":
            self.write("two.prv", f"#Paraver (x):9_ns:1(4):2:{applications}\n1:1:1:1:1:0:9:1\n1:4:2:2:2:0:9:1\n")
            running = [key[:2] for key in self.stats("state", name="two.prv") if key[2] == "Running"]
            self.assertEqual(running, [(1, 1), (3, 2)])

    def test_overlapping_states_and_odd_values_read_as_in_paraver(self):
        self.write("odd.prv", "#Paraver (x):100_ns:0:1:1(1:0)\n1:0:1:1:1:0:100:1\n2:0:1:1:1:10:7:18446744073709551615\n"
                              "1:0:1:1:1:20:30:5\n2:0:1:1:1:40:7:1.5\n2:0:1:1:1:90:7:-3\n")
        self.assertEqual(self.stats("state", name="odd.prv"),
                         {(1, 1, "Running"): (1, 20), (1, 1, "Synchronization"): (1, 10), (1, 1, "Idle"): (1, 70)})
        self.assertEqual(self.stats("7", name="odd.prv"),
                         {(1, 1, "0"): (1, 10), (1, 1, "-1"): (1, 30), (1, 1, "1"): (1, 50), (1, 1, "-3"): (1, 10)})

    def test_more_disorder_than_memory_holds(self):
        lines = [f"2:0:1:1:1:{time}:7:{time % 3}" for time in range(300_000)]
        random.Random(1).shuffle(lines)
        self.write("big.prv", "#Paraver (x):300000_ns:0:1:1(1:0)\n" + "\n".join(lines) + "\n")
        self.assertEqual(self.stats("7", name="big.prv"), {(1, 1, value): (100_000, 100_000) for value in "012"})


class Damage(Analysis):
    def test_a_truncated_file_is_analysed_as_far_as_it_goes(self):
        trace = exchange()
        self.save(trace)
        start = trace.prv()[:trace.prv().index("1:0:1:1:1:2600:2700:4") + 12]
        self.write("app.prv", start)
        self.assertEqual(self.stats("mpi", status=1)[1, 1, "MPI_Allreduce"], (2, 400))
        for subcommand in "stats", "profile", "efficiency", "report", "export":
            self.assertIn(f"app.prv:{start.count(chr(10)) + 1}: the file is truncated",
                          self.traceprv(subcommand, "app.prv", status=1).stderr)
        self.traceprv("filter", "app.prv", "--drop-messages", "-o", "saved.prv", status=1)
        self.assertEqual(self.trace("saved.prv").duration, 2600)

    def test_truncation_between_lines_or_in_gzip(self):
        trace = exchange(2000)
        trace.records.insert(0, (0, "2:0:1:1:1:0:40000001:1"))
        packed = gzip.compress(trace.prv().encode())
        for content in trace.prv(trace.lines()[:9000]), trace.prv(["#"]), packed[:len(packed) // 2]:
            self.write("app.prv", content)
            self.assertRegex(self.traceprv("stats", "app.prv", status=1).stderr, r"app.prv:\d+: .* is truncated")
        self.write("app.prv", packed[:-8] + bytes(8))
        self.assertIn("damaged", self.traceprv("stats", "app.prv", status=1).stderr)

    def test_bad_records_are_skipped_and_named(self):
        trace = exchange()
        self.save(trace)
        expected = self.stats("state")
        for line, cause in [("1:0:1:1:1:x", "malformed"), ("\0\0\0", "malformed"), ("1:0:1:3:1:0:5:1", "not declare"),
                            ("1:9:1:1:1:0:5:1", "cpu"), ("1:0:1:1:1:-4:5:1", "negative"), ("2:0:1:1:1:0:7",
                                                                                           "malformed"),
                            ("1:0:1:1:1:9:5:1", "ends before"), ("2:0:1:1:1:" + "9" * 30 + ":7:1", "malformed")]:
            self.write("app.prv", trace.prv([line] + trace.lines()))
            self.assertRegex(self.traceprv("stats", "app.prv", status=1).stderr, f"app.prv:3: .*{cause}")
            self.assertEqual(self.stats("state", status=1), expected)

    def test_headers_that_are_refused(self):
        for header, cause in [("", "empty"), ("a,b\n", "not a Paraver trace"),
                              (exchange().prv().replace("\n", "\r"), "carriage return"),
                              ("#Paraver (x):5_ns\n", "not of the form"),
                              ("#Paraver (x):5_ns:0:1:4000000000(1:1)\n", "limit"),
                              ("#Paraver (x):5_ns:0:1:1(4000000000:1)\n", "limit"),
                              ("#Paraver (x):5_ns:999999999(1):1:1(1:1)\n", "limit"),
                              ("#Paraver (x):99999999999999999999999_ns:0:1:1(1:1)\n", "limit")]:
            self.write("app.prv", header)
            self.assertRegex(self.traceprv("stats", "app.prv", status=1).stderr, f"app.prv:1: .*{cause}")
        self.assertIn("No such file", self.traceprv("stats", "missing.prv", status=1).stderr)
        self.assertIn("folder", self.traceprv("stats", ".", status=1).stderr)


class Outputs(Analysis):
    def test_no_output_replaces_an_input(self):
        trace = exchange()
        self.save(trace)
        os.symlink("app.prv", self.folder / "link.prv")
        before = self.files()
        for words in ["report"], ["export"], ["stats"], ["profile"], ["efficiency"], ["cut", "--to", "1us"]:
            for name in "./app.prv", "link.prv", "app.prv.gz" if "cut" in words else "app.pcf":
                self.assertIn("never replaced", self.traceprv(*words, "app.prv", "-o", name, status=1).stderr)
        self.assertEqual(self.files(), before)
        self.assertEqual((self.folder / "app.prv").read_text(), trace.prv())

    def test_a_failure_leaves_nothing_and_says_why(self):
        self.save(exchange())
        self.assertIn("ends at 3.00 us", self.traceprv("report", "app.prv", "--from", "1s", status=2).stderr)
        self.assertIn("No space", self.command("sh", "-c", "traceprv stats app.prv >/dev/full", status=1).stderr)
        self.assertIn("such as 1.5ms", self.traceprv("stats", "app.prv", "--to", "5", status=2).stderr)
        self.assertEqual(self.files(), ["app.pcf", "app.prv", "app.row"])

    def test_labels_stay_text(self):
        trace = Trace(1)
        trace.threads[0].run(5, '=cmd("a",b)').run(4, "\033[2J</script>\\")
        self.save(trace)
        self.write("app.pcf", trace.pcf().encode().replace(b"2J", b"2J\xff"))
        self.assertEqual([key[2] for key in self.stats("region")], ['\'=cmd("a",b)', "\ufffd[2J\ufffd</script>\\"])
        self.assertEqual(self.json("profile", "app.prv")["functions"][1]["name"], "\033[2J\ufffd</script>\\")
        self.assertNotIn("\033", self.traceprv("profile", "app.prv").stdout)

    def test_every_subcommand_and_option_is_documented(self):
        texts = [(sandbox.ROOT / "doc/man/traceprv.1").read_text().replace("\\-", "-"),
                 "".join(page.read_text() for page in sandbox.ROOT.glob("doc/*.md"))]
        for subcommand in re.findall(r"^  (\w+)", self.traceprv("--help").stdout, re.M):
            self.assertIn("Tracecc", self.traceprv(subcommand, "--version").stdout)
            options = set(re.findall(r"^ +(--[\w-]+)", self.traceprv(subcommand, "--help").stdout, re.M))
            for word in subcommand, *options - {"--version"}:
                self.assertIn(word, texts[0])
                self.assertTrue(word in texts[1], word)

    def test_completion(self):
        script = f'. "{sandbox.ROOT}/completion/traceprv"; COMP_WORDS=(traceprv "$@"); COMP_CWORD=$#; ' \
                 '_traceprv; echo "${COMPREPLY[@]}"'
        self.save(exchange())
        for words, expected in [(["ef"], "efficiency"), (["stats", "--hi"], "--histogram"), (["stats", ""], "app.prv"),
                                (["stats", "--by", "m"], "mpi"), (["stats", "--format", "=", "j"], "json")]:
            self.assertEqual(self.command("bash", "-c", script, "bash", *words).stdout.strip(), expected)

    def test_settings_show_the_environment(self):
        rows = {row["name"]: row for row in self.json("settings", env={"TRACECC_MODE": "off"})}
        self.assertEqual((rows["TRACECC_MODE"]["value"], rows["TRACECC_MODE"]["default"]), ("off", "trace"))
        self.assertIn("TRACECC_MODE", self.traceprv("settings", env={"TRACECC_MOED": "off"}, status=1).stderr)


class Check(Analysis):
    def test_a_good_trace_breaks_no_rule(self):
        self.save(exchange())
        self.assertEqual(self.traceprv("check", "app.prv").stdout, "app.prv: no rule broken\n")

    def test_each_rule_is_named_with_its_line(self):
        trace = Trace(1, 1)
        for thread in trace.threads:
            thread.state(100, RUNNING)
        trace.types.update([50000001, 60000019])
        self.save(trace)
        for lines, number, rule in [
            (["2:0:1:1:1:9:60000019:1", "2:0:1:1:1:8:60000019:0"], 6, "out of time order"),
            (["1:0:1:1:1:50:60:5"], 5, "overlaps"), (["1:0:1:1:1:100:100:5"], 5, "empty"),
            (["1:0:1:1:1:100:101:5"], 5, "beyond"), (["2:0:1:1:1:9:60000019:0"], 5, "never entered"),
            (["2:0:1:1:1:9:60000019:1"], 5, "still open"), (["2:0:1:1:1:9:5:1"], 5, "no label"),
            (["2:0:1:1:1:1:50000001:1", "2:0:1:1:1:2:50000001:2:50000001:0"], 6, "inside another"),
            (["3:0:1:1:1:9:9:0:1:2:1:1:8:4:0"], 5, "received before"), (["2:0:1:1:2:9:5:1"], 5, "not declare"),
        ]:
            self.write("app.prv", trace.prv(trace.lines() + lines))
            self.assertRegex(self.traceprv("check", "app.prv", status=1).stdout, rf"^app.prv:{number}: .*{rule}.*\n$")

    def test_rules_of_the_whole_file(self):
        self.write("app.prv", "#Paraver (x):9_ns:1(1):1:1(1:2),2\n# early\nc:1:1:1:1\n1:0:1:1:1:0:9:5\n")
        rules = " ".join(row["rule"] for row in self.json("check", "app.prv", status=1))
        for part in ".pcf", ".row", "number of communicators", "before a communicator", "node", "never Running":
            self.assertIn(part, rules)


sandbox.main()
