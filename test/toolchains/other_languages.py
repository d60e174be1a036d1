"""The archive's Python modules, Java agent and jar, with the system's interpreters."""

import sandbox


class OtherLanguages(sandbox.Sandbox):
    def traced(self, source, *words):
        self.command("tracerun", *words, env={"TRACECC_RECORD": f"+{source}", "TRACECC_OUTPUT": "app.prv"})
        return self.trace()

    def test_python(self):
        self.write("app.py", "import tracecc\ntracecc.event(1000, 7)\n")
        self.assertEqual(self.traced("python", "/usr/bin/python3", "app.py").events[1000, 7], 1)

    def test_java(self):
        jar = sandbox.BUILD / "share/tracecc/java/javatrace.jar"
        self.write("App.java", "class App { public static void main(String[] words) {"
                               " es.bsc.cepbatools.extrae.Wrapper.Event(1000, 7); } }")
        self.command("javac", "-cp", jar, "App.java")
        self.assertEqual(self.traced("java", "java", "-cp", f"{jar}:.", "App").events[1000, 7], 1)


if __name__ == "__main__":
    sandbox.main()
