"""extrae.xml and the EXTRAE_ variables."""

import shlex
import unittest

import sandbox

FULL = """<?xml version='1.0'?>
<!-- résumé -->
<trace enabled="yes" home="/opt/extrae" initial-mode="detail" type="paraver">
  <mpi enabled="yes"><counters enabled="yes"/></mpi>
  <openmp enabled="no"><unheard-of enabled="yes"/></openmp>
  <pthread enabled="YES"><locks enabled="no"/></pthread>
  <callers enabled="yes"><mpi enabled="yes">1-3</mpi><sampling enabled="yes">1,5</sampling></callers>
  <counters enabled="yes">
    <cpu enabled="yes" starting-set-distribution="cyclic">
      <set enabled="yes" changeat-time="2M">
        PAPI_TOT_INS, PAPI_TOT_CYC
        <sampling enabled="no" period="1000">PAPI_TOT_CYC</sampling>
      </set>
      <set enabled="no">PAPI_L1_DCM</set>
      <set enabled="yes">perf::TASK-CLOCK</set>
    </cpu>
    <resource-usage enabled="yes"/><memory-usage enabled="no"/>
  </counters>
  <storage enabled="yes">
    <size enabled="yes">5</size>
    <temporal-directory enabled="yes">$SCRATCH$</temporal-directory>
    <final-directory enabled="yes">my traces</final-directory>
  </storage>
  <trace-control enabled="yes"><file enabled="yes" frequency="5M">go</file></trace-control>
  <burst enabled="yes" threshold="500u"/>
  <sampling enabled="yes" period="50m" variability="10m"/>
  <dynamic-memory enabled="yes"><alloc enabled="yes" threshold="4096"/></dynamic-memory>
  <input-output enabled="yes"/><syscall enabled="no"/>
  <merge enabled="yes" overwrite="yes">résumé.prv</merge>
</trace>
"""
FULL_SETTINGS = {
    "RECORD": {"mpi", "user", "pthread", "io", "memory", "rusage", "opencl", "openacc"},
    "PTHREAD_LOCKS": "0", "CALLERS": "5",
    "COUNTERS": "PAPI_TOT_INS,PAPI_TOT_CYC;perf::TASK-CLOCK", "ROTATE": "2min", "MAX_SIZE": "5MB", "SPOOL": "/local",
    "OUTPUT": "my traces/résumé.prv", "WINDOW": "file:go", "BURST": "500us", "SAMPLING": "50ms",
    "MEMORY_THRESHOLD": "4096B", "MERGE": "1"}
DEFAULT_SOURCES = {"mpi", "openmp", "user", "opencl", "openacc"}
CLOSER = "#include <unistd.h>\nint main(void) { return !close(1000); }"


def document(body, attributes=""):
    return f'<trace enabled="yes" {attributes}>\n{body}\n</trace>\n'


class Base(sandbox.Sandbox):
    def settings(self, xml=None, env=None):
        options = [] if xml is None else ["--config", self.write("extrae.xml", xml).name]
        done = self.command("tracerun", *options, "--print-settings", env=env)
        self.said = done.stderr.splitlines()
        found = dict(word.removeprefix("TRACECC_").split("=", 1) for word in shlex.split(done.stdout))
        return {**found, "RECORD": set(found["RECORD"].split(","))}


class Variables(Base):
    def test_the_common_ones(self):
        given = {"ON": "1", "HOME": "/opt", "DIR": "/local", "FINAL_DIR": "out", "PROGRAM_NAME": "run",
                 "COUNTERS": "PAPI_TOT_INS", "MPI_CALLER": "1,2", "DISABLE_OMP": "1", "DISABLE_MPI": "0",
                 "PTHREAD_LOCKS": "1", "RUSAGE": "1\r", "INITIAL_MODE": "bursts", "BURST_THRESHOLD": "1m",
                 "SAMPLING_PERIOD": "1D", "CONTROL_FILE": "go", "BUFFER_SIZE": "9", "NETWORK_COUNTERS": "0",
                 "FILE_SIZE": "7"}
        self.assertEqual(self.settings(env={f"EXTRAE_{name}": value for name, value in given.items()}), {
            "RECORD": {"mpi", "user", "pthread", "rusage", "opencl", "openacc"},
            "SPOOL": "/local", "OUTPUT": "out/run.prv",
            "MAX_SIZE": "7MB", "COUNTERS": "PAPI_TOT_INS", "CALLERS": "2", "PTHREAD_LOCKS": "1", "MODE": "burst",
            "BURST": "1ms", "SAMPLING": "24h", "WINDOW": "file:go"})
        self.assertEqual(self.said, ["tracerun: EXTRAE_BUFFER_SIZE is not supported, and is ignored."])

    def test_a_wrong_value_is_named(self):
        done = self.command("tracerun", "true", env={"EXTRAE_SAMPLING_PERIOD": "often"}, status=125)
        self.assertIn('EXTRAE_SAMPLING_PERIOD: "often" is not a time', done.stderr)

    def test_a_file_of_labels(self):
        self.build(self.write("app.c", "#include <extrae.h>\nint main(void) { Extrae_event(1001, 2); }"))
        self.write("labels", "\ufeffEVENT_TYPE\r\n0 1000 One\r\n0\t1001\tOther type\r\n\r\nVALUES\r\n2  two\r\n?\r\n")
        self.assertIn("labels:7", self.command("./app", env={"EXTRAE_LABELS": "labels"}).stderr)
        self.assertEqual((self.trace().type_labels[1001], self.trace().entries(1001, "two")), ("Other type", 1))

    def test_labels_need_no_call_to_extrae_and_are_never_ignored_in_silence(self):
        self.build(self.write("app.c", "#include <tracecc.h>\nint main(void) { tracecc_event(1000, 2); }"))
        labels = "EVENT_TYPE\n0 1000 Phase\nVALUES\n2 two\n"
        env = {"EXTRAE_LABELS": "labels", "TRACECC_OUTPUT": "app.prv"}
        for content, said in [(labels, ""), (labels.replace("\n", "\r"), ""), ("STATES\n1 Busy\n" + labels, "labels:1"),
                              (labels.replace("VALUES", "VALUES\nEnd"), "labels:4")]:
            self.write("labels", content)
            self.assertRegex(self.command("./app", env=env).stderr, said or "^tracecc: wrote")
            self.assertEqual(self.trace().entries(1000, "two"), 1)
        for content in "", labels.encode("utf-16"), labels.removeprefix("EVENT_TYPE"), labels.replace(" ", ","):
            self.write("labels", content)
            self.assertIn("has no labels", self.command("./app", env=env).stderr)
        self.assertIn("directory", self.command("./app", env={"EXTRAE_LABELS": "."}).stderr)


@unittest.skipUnless(b"libxml2.so" in (sandbox.BUILD / "bin/tracerun").read_bytes(), "built without libxml2")
class Xml(Base):
    def test_everything_however_the_file_was_saved(self):
        latin = FULL.replace("'1.0'", "'1.0' encoding='ISO-8859-1'").encode("latin-1")
        for xml in FULL, FULL.replace("\n", "\r\n"), "\ufeff" + FULL, FULL.encode("utf-16"), latin:
            self.assertEqual((self.settings(xml, {"SCRATCH": "/local"}), self.said), (FULL_SETTINGS, []))

    def test_own_settings_come_first(self):
        found = self.settings(FULL, {"TRACECC_RECORD": "-io,+syscall", "TRACECC_CALLERS": "1", "EXTRAE_DIR": "unused"})
        self.assertEqual(found["RECORD"], FULL_SETTINGS["RECORD"] - {"io"} | {"syscall"})
        self.assertEqual((found["CALLERS"], found.get("SPOOL")), ("1", None))
        self.assertEqual(self.settings(FULL, {"TRACECC_RECORD": "user"})["RECORD"], {"user"})

    def test_modes(self):
        self.assertEqual(self.settings('<trace enabled="no" initial-mode="burst"><cuda enabled="yes"/></trace>'),
                         {"RECORD": DEFAULT_SOURCES, "MODE": "off"})
        self.assertEqual(self.settings(document('<merge enabled="no"/>', 'initial-mode="bursts"')),
                         {"RECORD": DEFAULT_SOURCES, "MODE": "burst", "MERGE": "0"})

    def test_what_we_lack_is_named_once(self):
        self.settings(document("""<hip enabled="yes"/><hip enabled="yes"/><gaspi enabled="no"/>
            <openshmem enabled="yes"><counters enabled="yes"/></openshmem>
            <buffer enabled="yes"><circular enabled="yes"/></buffer>
            <user-functions enabled="yes" list="names"/> <syscall/>"""))
        self.assertEqual([line.split(" is ")[0].removeprefix("tracerun: extrae.xml:") for line in self.said],
                         ["2: <hip>", "3: <openshmem>", "4: <circular> in <buffer>", "5: <user-functions list>",
                          '5: <syscall> lacks enabled="yes", and'])

    def test_a_bad_file_is_refused_before_the_program_starts(self):
        self.write("secret", "words")
        for xml, said in [(document('<mpi enabled="yes">'), "extrae.xml:3: malformed XML"),
                          (document('<mpi enabled="maybe"/>'), 'extrae.xml:2: <mpi>: "maybe"'),
                          (document('\n<sampling enabled="yes" period="5"/>'), 'extrae.xml:3: <sampling>: "5"'),
                          ("<html/>", "is <html>"), ("", "empty"), (" " * (5 << 20), "4 MiB"),
                          ('<!DOCTYPE trace [<!ENTITY e SYSTEM "secret">]>'
                           + document('<merge enabled="yes">&e;</merge>'), "entities are not read")]:
            self.write("extrae.xml", xml)
            self.assertIn(said, self.command("tracerun", "--config=extrae.xml", "touch", "ran", status=125).stderr)
        done = self.command("tracerun", "touch", "ran", env={"EXTRAE_CONFIG_FILE": "absent.xml"}, status=125)
        self.assertIn("absent.xml: No such file", done.stderr)
        self.assertNotIn("ran", self.files())

    def test_a_program_built_with_the_wrappers_heeds_the_file(self):
        self.build(self.write("app.c", CLOSER))
        self.write("extrae.xml", document("""<input-output enabled="yes"/>
            <merge enabled="yes" overwrite="no">run</merge>
            <storage enabled="yes"><final-directory enabled="yes">a/b</final-directory></storage>"""))
        for name in "a/b/run.prv", "a/b/run.1.prv":
            self.command("./app", env={"EXTRAE_CONFIG_FILE": "extrae.xml"})
            self.assertEqual(self.trace(name).entries(40000004, "close()"), 1)
        self.assertIn("the program goes on", self.command("./app", env={"EXTRAE_CONFIG_FILE": "absent.xml"}).stderr)

    def test_a_script_under_tracerun_sets_it(self):
        self.command("cc", "-shared", "-fPIC", "-o", "libloud.so", self.write(
            "loud.c", '#include <stdio.h>\n__attribute__((constructor)) void loud(void) { dprintf(1, "once"); }'))
        self.command("cc", self.write("app.c", CLOSER), "-Wl,--no-as-needed", self.folder / "libloud.so", "-o", "app")
        self.build("app.c", "-Wl,--no-as-needed", self.folder / "libloud.so", output="rebuilt")
        for name, source in ("io", "input-output"), ("other", "syscall"):
            self.write(f"{name}.xml", document(f"""<{source} enabled="yes"/><hip enabled="yes"/>
                <merge enabled="yes">{name}.prv</merge>
                <storage enabled="yes"><final-directory enabled="yes">$PLACE$</final-directory></storage>"""))
        for before, script, name in [
            ([], "export EXTRAE_CONFIG_FILE=io.xml; mkdir sub; ./app; true", "io"),
            ([], "env EXTRAE_CONFIG_FILE=io.xml timeout 100 ./rebuilt", "io"),
            ([], "TRACECC_RECORD=+io EXTRAE_PROGRAM_NAME=named ./app", "named"),
            ([], "TRACECC_RECORD=+io exec ./app", "app"),
            (["EXTRAE_CONFIG_FILE=other.xml"], "EXTRAE_CONFIG_FILE=io.xml ./app", "io"),
            (["EXTRAE_CONFIG_FILE=io.xml", "PLACE=wrong"], "cd sub; PLACE=.. ../app", "io"),
            (["EXTRAE_CONFIG_FILE=other.xml"], "TRACECC_RECORD=$TRACECC_RECORD,+io ./app", "other"),
            (["TRACECC_MODE=off", "TRACECC_RECORD=+io"], "TRACECC_MODE=trace ./app", "app"),
        ]:
            with self.subTest(script):
                done = self.command("env", "PLACE=.", *before, "tracerun", "bash", "-c", script)
                self.assertEqual((done.stdout, done.stderr.count("io.xml:2: <hip>")), ("once", name == "io"))
                self.assertEqual([path.stem for path in self.folder.rglob("*.prv")], [name])
                self.assertEqual(self.trace(f"{name}.prv").entries(40000004, "close()"), 1)
                self.command("rm", f"{name}.prv", f"{name}.pcf", f"{name}.row")
        self.command("tracerun", "--config", "io.xml", "env", "PLACE=.", "EXTRAE_CONFIG_FILE=other.xml", "./app")
        self.trace("io.prv")

    @sandbox.needs_mpi
    def test_one_rank_speaks(self):
        self.write("extrae.xml", document('<hip enabled="yes"/>'))
        self.assertEqual(self.command("tracerun", "--config", "extrae.xml", "true", ranks=2).stderr.count("<hip>"), 1)


if __name__ == "__main__":
    sandbox.main()
