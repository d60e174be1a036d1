"""The report in a real Chromium. A script added to the page uses it as a person would, and writes down what it sees."""

import html
import json
import os
import re
import shlex
import shutil
import unittest

import sandbox
from traces import Analysis, Trace, exchange

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--user-data-dir=browser", "--window-size=1300,900",
         "--virtual-time-budget=20000", "--dump-dom", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
WATCHER = """<script>
    const problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));
    requestAnimationFrame = setTimeout;  // virtual time does not wait for frames
    </script>"""
VISITOR = """<script type="module">
    const seen = {}, canvas = document.getElementById("timeline");
    const text = (id) => document.getElementById(id).innerText;
    const settle = () => new Promise((done) => setTimeout(done, 50));
    const press = (title) =>
        [...document.querySelectorAll("button")].find((b) => b.innerText.startsWith(title)).click();
    // Takes fractions of the canvas.
    const point = (Kind, type, x, y, more) => {
        const box = canvas.getBoundingClientRect();
        const place = {clientX: box.x + x * box.width, clientY: box.y + y * box.height};
        canvas.dispatchEvent(new Kind(type, {...place, ...more}));
    };
    const hover = (x, y) => (point(MouseEvent, "mousemove", x, y), text("tooltip"));
    const colour = (x, y) => `${canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data}`;
    canvas.setPointerCapture = () => {};
    try { STEPS } catch (error) { problems.push(`${error}`); }
    document.documentElement.textContent = "SEEN" + JSON.stringify({seen, problems}) + "SEEN";
    </script>"""


class Report(Analysis):
    def page(self, name="app.html"):
        return (self.folder / name).read_text()

    def data(self, name="app.html"):
        return json.loads(re.search("type='application/json'>(.*?)</script>", self.page(name), re.S)[1])

    def visit(self, steps):
        if not CHROMIUM:
            raise unittest.SkipTest("Chromium is not installed")
        watched = self.page().replace("<title>", WATCHER + "<title>", 1)
        page = self.write("visit.html", watched + VISITOR.replace("STEPS", steps))
        dom = self.command(CHROMIUM, *FLAGS, page.as_uri(), env={"HOME": str(self.folder)}).stdout
        result = json.loads(html.unescape(dom.split("SEEN")[1]))
        self.assertEqual(result["problems"], [])
        return result["seen"]

    def test_a_small_trace_is_exact_and_can_be_explored(self):
        self.save(exchange(1))
        self.traceprv("report", "app.prv")
        self.assertNotRegex(self.page(), r"https?:|src=")
        seen = self.visit("""
            seen.reduced = !document.getElementById("reduced").hidden;
            for (const id of ["legend", "efficiency", "findings", "profile", "histogram", "matrix"])
                seen[id] = text(id);
            seen.colours = [colour(0.15, 0.85), colour(0.5, 0.85)];
            seen.state = hover(0.5, 0.85);
            seen.message = [...Array(100).keys()].map((x) => hover(x / 100, 0.59)).find((tip) => /Message/.test(tip));
            press("Waiting a message");
            seen.picked = colour(0.15, 0.85);
            press("MPI calls");
            seen.call = hover(0.5, 0.85);
            press("Regions");
            seen.region = hover(0.15, 0.85);
            press("+"); await settle();
            seen.zoomed = text("window");
            for (const [type, x] of [["pointerdown", 0.9], ["pointermove", 0.1], ["pointerup", 0.1]])
                point(PointerEvent, type, x, 0.5);
            await settle();
            seen.panned = text("window");
            press("Reset");
            point(WheelEvent, "wheel", 0.5, 0.5, {deltaY: -5000}); await settle();
            seen.closest = text("window");
            HTMLAnchorElement.prototype.click = function () { seen.saved = this.href.slice(0, 15); };
            press("Save PNG");""")
        self.assertFalse(seen["reduced"])
        self.assertEqual(seen["colours"], ["53,102,214,255", "232,96,76,255"])
        self.assertNotEqual(seen["picked"], seen["colours"][0])
        for key, pattern in {
                "legend": r"Running\s+45.0%", "efficiency": "45.0%", "findings": "Load imbalance", "profile": "solve",
                "histogram": "67%", "matrix": "4.1 kB", "state": "Waiting a message\n600 ns, from 200 ns\nrank 1",
                "message": "4.1 kB, tag 7\nrank 0 → rank 1", "call": "^MPI_Recv", "region": "^solve",
                "zoomed": "250 ns to 750 ns", "panned": "500 ns to 1 µs", "closest": r"^4\d\d ns to 4\d\d ns",
                "saved": "data:image/png"}.items():
            self.assertRegex(seen[key], pattern, key)

    def test_labels_stay_text(self):
        label = "</script><img src=x onerror=problems.push(1)><!--"
        trace = Trace(1, 1)
        trace.notes.append(label)
        trace.names[trace.threads[0]] = label
        trace.threads[0].run(100, label)
        trace.threads[1].run(10)
        self.save(trace, "<b>&'")
        self.traceprv("report", "<b>&'.prv", "-o", "app.html")
        seen = self.visit("""press("Regions");
            seen.texts = [text("legend"), text("findings"), text("profile"), text("warnings"), hover(0.6, 0.3)];
            seen.name = text("name");
            seen.images = document.images.length;""")
        self.assertEqual((seen["name"], seen["images"]), ("<b>&'.prv", 0))
        for text in seen["texts"]:
            self.assertIn(label, text)

    def test_a_large_trace_is_reduced_truthfully_and_gives_a_command_for_an_exact_window(self):
        threads, steps = 1000, 700
        header = f"#Paraver (x):{steps * 4000}_ns:0:1:{threads}({','.join(['1:0'] * threads)})\n"
        with self.write("my app.prv", header).open("a") as prv:
            running = "".join(f"1:0:1:{task + 1}:1:BEGIN:END:1\n" for task in range(threads))
            for time in range(0, steps * 4000, 4000):
                prv.write(running.replace("BEGIN", str(time)).replace("END", str(time + 1000)))
        self.assertIn("reduced", self.traceprv("report", "my app.prv", "-o", "app.html").stderr)
        self.assertLess(len(self.page()), 20e6)
        seen = self.visit("""seen.notice = text("reduced"); seen.command = text("exact-command");
            seen.tip = hover(0.5, 0.5);""")
        self.assertIn("reduced", seen["notice"])
        self.assertRegex(seen["tip"], r"Idle, about [67]\d%\nRunning, about [23]\d%")
        self.command(*shlex.split(seen["command"]))
        self.assertTrue(self.data("window.html")["timeline"]["exact"])

    def test_devices_and_damage_are_shown(self):
        trace = Trace(2)
        trace.names[trace.threads[1]] = "CUDA-D1.S7"
        trace.threads[0].run(100)
        trace.threads[1].event(63000006, trace.value(63000006, "gemm")).run(40).event(63000006, 0)
        trace.add(50, "garbage")
        self.save(trace)
        self.traceprv("report", "app.prv", status=1)
        seen = self.visit("""press("Regions"); seen.legend = text("legend"); seen.warnings = text("warnings");
            press("Kernels"); seen.kernels = text("profile"); press("Devices"); seen.devices = text("profile");""")
        for key, part in ("legend", "gemm"), ("kernels", "gemm"), ("devices", "40.0%"), ("warnings", "At line 7"):
            self.assertIn(part, seen[key])


sandbox.main()
