"""Frames stay true and bounded: across jumps, fibers, vfork and signals, and when begins and ends do not match."""

from collections import Counter

import sandbox
from modes import BURST, PROFILE, PROGRAMS, USER_FUNCTION, Modes, by_name

EACH = {"TRACECC_OUTPUT": "app.prv"}


def paths(trace):
    """The call path of each entry, row by row."""
    for row in sorted(trace.timeline):
        stack = []
        for _, kind, value in trace.timeline[row]:
            if kind == USER_FUNCTION and value:
                stack.append(trace.value_labels[kind][value].split()[0])
                yield stack
            elif kind == USER_FUNCTION:
                stack.pop()


def messages(done):
    return [line for line in done.stderr.splitlines() if not line.startswith("tracecc: wrote")]


class Switches(Modes):
    HERE = {
        "scheduled": ["main/scheduled/resume/first", "main/scheduled/resume/second", "main"],
        "linked": ["main/linked/resume/first", "main/linked/resume/second", "main"],
        "moved": ["main", "adopt/resume/first", "adopt"],
        "set": ["main/set/abandon", "main/set/abandon", "main"],
        "hop": ["main/hop/hopper", "main"],
        "deep": ["main/deep/resume/diver/" + "dive/" * 300 + "first", "main/deep/resume/diver", "main"],
        "hot": ["main/hot/resume/hot_first", "main/hot/resume/hot_second/hot_inner", "main"],
        "arguments": ["main/arguments/resume/arrive", "main"],
        "nest": ["main/nest", "main"],
        "spawn": ["main/spawn", "main"],
    }

    def check(self, *words, env=None):
        for action, wanted in self.HERE.items():
            with self.subTest(action):
                done = self.command(*words, action, env={**EACH, **(env or {})})
                self.assertEqual(["/".join(path[:-1]) for path in paths(self.trace()) if path[-1] == "here"], wanted)
                self.assertEqual(messages(done), [])

    def test_wrappers(self):
        self.use("switches.c", "--trace-functions=all")
        self.check("./app")
        self.check("tracerun", "./app", env={"TRACECC_RECORD": "+syscall"})

    def test_compiler_hooks(self):
        self.use("switches.c", "-finstrument-functions")
        self.check("./app")

    def test_tracerun(self):
        self.command("cc", "-O1", "-g", "-pthread", "-finstrument-functions", PROGRAMS / "switches.c", "-o", "app")
        self.check("tracerun", "./app")

    def test_a_fiber_that_is_resumed_is_not_called_again(self):
        self.use("switches.c", "--trace-functions=all")
        self.command("./app", "deep")
        self.command("./app", "deep", env=PROFILE)
        for functions in self.functions(), by_name(self.profile()["functions"]):
            self.assertEqual([functions[name]["calls"] for name in ("diver", "dive", "here")], [1, 300, 3])

    def test_a_program_keeps_its_own_getcontext(self):
        self.write("own.c", "double getcontext(int a, int b, int c, double d) { return a + b * c + d; }\n")
        self.build(self.write("app.c", "double getcontext(int, int, int, double);\n"
                                       "int main(void) { return getcontext(1, 2, 3, 0.5) != 7.5; }\n"), "own.c")
        self.command("./app")

    def test_a_switch_that_is_not_followed_is_said(self):
        self.command("cc", "-shared", "-fPIC", "-o", "libswap.so", self.write("swap.c", (
            "#include <ucontext.h>\nint swap(ucontext_t *a, ucontext_t *b) { return swapcontext(a, b); }\n")))
        self.build(PROGRAMS / "switches.c", "--trace-functions=all", "-Dswapcontext=swap", "./libswap.so", "-pthread")
        [message] = messages(self.command("./app", "scheduled"))
        self.assertIn("switches stacks", message)
        self.assertIn("stacks were switched", "".join(self.trace().comments))


class Unmatched(Modes):
    def run_app(self, how, count, env=None):
        self.use("unmatched.c")
        return messages(self.command("./app", how, count, env={**EACH, **(env or {})}, timeout=60))

    def shape(self):
        """The entries of each region, the deepest nesting, and the regions in which `inner` lay."""
        entries, deepest, parents = Counter(), 0, set()
        for path in paths(self.trace()):
            entries[path[-1].rstrip("0123456789")] += 1
            deepest = max(deepest, len(path))
            parents |= {path[-2]} if path[-1] == "inner" else set()
            last = len(path)
        self.assertEqual(last, 2, "the end of the outer region closes all")
        return entries["Solve"], deepest, parents

    def test_regions_that_are_never_ended_do_not_pile_up(self):
        for how, count, most in ("typo", 3000, 400), ("several", 3000, 400), ("varied", 9000, 4200):
            with self.subTest(how):
                self.assertEqual(len(self.run_app(how, count)), 1)
                entries, deepest, parents = self.shape()
                self.assertEqual((entries, parents), (count, {"work"}))
                self.assertLess(deepest, most)
                self.assertIn("had no end of their own", "".join(self.trace().comments))

    def test_other_modes(self):
        self.assertEqual(len(self.run_app("typo", 1_000_000, BURST)), 1)
        for how in "typo", "endless", "pomp":
            [message] = self.run_app(how, 1_000_000, PROFILE)
            self.assertIn("end", message)
            functions = by_name(self.profile()["functions"])
            self.assertEqual([functions[name]["calls"] for name in ("Solve", "inner")], [1_000_000, 100_001])

    def test_true_nesting_is_kept(self):
        for how, said in ("recursion", 1), ("recursion-typo", 1), ("nested", 0):
            with self.subTest(how):
                self.assertEqual(len(self.run_app(how, 30_000)), said)
                self.assertEqual(self.shape(), (30_000, 30_001, {"work"}))


class Interrupted(Modes):
    def test_recording_goes_on_after_a_handler_leaves_an_event(self):
        self.use("interrupted.cpp", "-ldl", "-fnon-call-exceptions")
        for how in "returns", "seen", "unseen", "throw", "exit":
            with self.subTest(how):
                self.assertEqual(messages(self.command("./app", how, env=EACH)), [])
                entries = Counter("/".join(path) for path in paths(self.trace()))
                self.assertEqual((entries["round"], entries["after"]), (30, 30))


if __name__ == "__main__":
    sandbox.main()
