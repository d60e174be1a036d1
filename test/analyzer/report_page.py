"""What the report and the viewer must both do, in a real browser with a real mouse and keyboard."""

from browser import BACKSPACE, CONTROL, DOWN, ENTER, ESCAPE, LEFT, RIGHT, SHIFT, TAB, UP, Browser, wait_for
from traces import CYCLES, FUNCTION, IO, PARALLEL_FUNCTION, RUNNING, Analysis, Trace, exchange

SAMPLE, SAMPLE_LINE = 30000000, 30000100
IO_CALL, IO_SIZE, FILE_NAME = 40000004, 40000011, 40000059
MEMORY_OBJECT, FAULT_ADDRESS = 32000007, 32000010
CUT_SHORT_IN_RECEIVE = 40000100, 1, 50200007, 2
BLUE, WAITING, NOTHING, INK = [53, 102, 214], [232, 96, 76], [241, 243, 248], [27, 35, 51]
ROWS_TOP, STACK_TOP, LEVEL_HEIGHT, RIGHT_MARGIN = 26, 6, 19, 4
SETTLE = """await new Promise(requestAnimationFrame);
    while (document.querySelector("[aria-busy=true]")) await new Promise((done) => setTimeout(done, 5));"""
WATCH = """window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("unhandledrejection", (event) => problems.push(`${event.reason}`));
    addEventListener("securitypolicyviolation", (event) => problems.push(event.blockedURI));"""


class PageTests(Analysis):
    """A subclass supplies `address`."""

    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)
        cls.browser.resize(1300, 1100)

    def tearDown(self):
        self.assertEqual(self.look("return window.problems ?? []"), [])

    def look(self, script, *arguments):
        """Runs a script once the page has done its work."""
        return self.browser.run(SETTLE + script, *arguments)

    def load(self, address):
        self.browser.open(address)
        self.look(WATCH)
        self.assertEqual(self.text("#failure"), "")

    def show(self, trace, *options, name="app"):
        self.save(trace, name)
        self.load(self.address(f"{name}.prv", *options))

    def texts(self, selector):
        return self.look("""return [...document.querySelectorAll(args[0])]
            .filter((found) => found.checkVisibility()).map((found) => found.innerText.replace(/[^\\S\\n]+/g, " "))""",
                         selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def box(self, selector, start=""):
        """Scrolls to the first such element whose text starts so, and returns where it is."""
        return self.look("""const found = [...document.querySelectorAll(args[0])]
                .find((other) => other.innerText.startsWith(args[1]));
            found.scrollIntoView({block: "nearest"});
            return found.getBoundingClientRect().toJSON();""", selector, start)

    def click(self, selector, start=""):
        box = self.box(selector, start)
        self.browser.point((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), presses=True)

    def focus(self, selector):
        self.look("document.querySelector(args[0]).focus()", selector)

    def window(self):
        """In nanoseconds, as the fields have it."""
        texts = self.look("return ['from', 'to'].map((id) => document.getElementById(id).value.split(' '))")
        return [round(float(number) * 1000 ** ["ns", "µs", "ms", "s"].index(unit)) for number, unit in texts]

    def set_window(self, start, end):
        self.focus("#from")
        self.browser.type("a", held=CONTROL)
        self.browser.type(start + TAB + end + ENTER)

    def locate(self, time, y, canvas):
        """The point of a canvas for a time. The plot starts at the first pixel of its top line that is not white."""
        box, (start, end) = self.box(canvas), self.window()
        left = self.look("""const {width} = document.getElementById("timeline");
            const {data} = document.getElementById("timeline").getContext("2d").getImageData(0, args[0], width, 1);
            return data.findIndex((channel) => channel < 255) >> 2;""", ROWS_TOP)
        return box, left + (time - start) / (end - start) * (box["width"] - left - RIGHT_MARGIN), y

    def point(self, time, row, rows=2):
        height = self.box("#timeline")["height"] - ROWS_TOP
        box, x, y = self.locate(time, ROWS_TOP + row * height / rows, "#timeline")
        return box["x"] + x, box["y"] + y

    def hover(self, time, row, rows=2):
        self.browser.point(self.point(time, row, rows))
        return self.text("#tooltip")

    def colour(self, time, row, rows=2):
        return self.colour_at(self.point(time, row, rows), "#timeline")

    def stack_point(self, time, depth):
        box, x, y = self.locate(time, STACK_TOP + LEVEL_HEIGHT * depth + 1, "#stack")
        return box["x"] + x, box["y"] + y

    def colour_at(self, point, canvas):
        return self.look("""const canvas = document.querySelector(args[1]), box = canvas.getBoundingClientRect();
            return [...canvas.getContext("2d").getImageData(args[0][0] - box.x, args[0][1] - box.y, 1, 1).data];""",
                         point, canvas)[:3]

    def swatches(self):
        return self.look("""return Object.fromEntries([...document.querySelectorAll("#legend .swatch")]
            .map((swatch) => [swatch.nextSibling.textContent, swatch.style.background.match(/\\d+/g).map(Number)]))""")

    def test_what_is_drawn_and_told_is_what_the_trace_has(self):
        self.show(exchange(2))
        self.assertEqual([self.colour(time, 1.8) for time in (100, 500, 1100, 1500)], [BLUE, WAITING] * 2)
        self.assertEqual(self.hover(1500, 1.8), "Waiting a message\n600 ns, from 1.2 µs\nrank 1")
        self.assertRegex(self.hover(700, 1), "^Message of 4,096 bytes, tag 7\nrank 0 → rank 1\nsent at 600 ns, "
                                             "received 200 ns later")
        self.assertRegex(self.text("#legend"), r"Running\s45.0%\sWaiting a message\s30.0%")
        self.assertRegex(self.text("#efficiency"), r"45.0%\sparallel efficiency")
        self.assertEqual(self.text("#reduced"), "")
        self.assertEqual(self.texts("#pairs tbody td"), ["0 → 1", "8,192", "2"])
        self.assertIn("8.19 kB", self.text("#matrix-scale"))

        self.click("#views button", "Regions")
        self.assertEqual(self.hover(1750, 0.2), "step\n1 µs, from 1 µs\nrank 0")
        self.assertEqual(self.hover(1300, 0.2), "solve\n600 ns, from 1 µs\nin step: 1 µs, from 1 µs\nrank 0")
        colours = self.swatches()
        for time, depth, colour in (300, 0, colours["step"]), (300, 1, colours["solve"]), (750, 1, NOTHING):
            self.assertEqual(self.colour_at(self.stack_point(time, depth), "#stack"), colour)
        self.browser.point(self.stack_point(900, 1.4))
        self.assertEqual(self.text("#tooltip"), "MPI_Allreduce\n200 ns, from 800 ns\nin step: 1 µs, from 0 ns\nrank 0")
        x, y = self.stack_point(1000, 0)
        self.assertIn([255] * 3, [self.colour_at((x + side, y), "#stack") for side in (-1, 0, 1)], "steps are parted")
        self.browser.point(self.stack_point(300, 0.4), presses=True)
        self.assertEqual(self.text("#selection"), "step · 1 µs, from 0 ns · rank 0")

        self.assertIn("Exclusive time, each thread's total", self.text("#profile"))
        self.click("#profile-tabs button", "Call paths")
        self.assertIn("Inclusive time, each thread's total", self.text("#profile"))
        self.assertIn("Mean is over the threads", self.text("#profile-notes"))

    def test_short_intervals_weigh_what_they_should_and_crowded_messages_are_told(self):
        trace = Trace(1, 1)
        sender, receiver = trace.threads
        for step in range(6000):
            sender.run(30).send(receiver, 10, sender.now, sender.now + 10, size=1234567)
            receiver.run(10).mpi("MPI_Recv", 30)
        self.show(trace)
        self.assertRegex(self.text("#thinned"), r"^[\d,]+ of about [56],\d00 messages are drawn")
        self.assertRegex(self.hover(120000, 1), "^Message of 1,234,567 bytes")
        self.click("#show-messages")
        self.assertEqual([self.colour(120000, row) for row in (1.1, 1.55, 1.9)], [WAITING, WAITING, BLUE])
        self.set_window("120us", "120.08 µs")
        self.assertEqual([self.colour(time, 1.5) for time in (120005, 120025, 120045)], [BLUE, WAITING, BLUE])

    def test_a_finding_leads_to_its_place_and_line_and_the_critical_path_is_drawn(self):
        self.write("a.c", "".join(f"code of line {line} <b>\n" for line in range(1, 30)))
        trace = Trace(1, 1)
        for step in range(10):
            longest = 3000 if step == 6 else 600
            for thread, work in zip(trace.threads, (200, longest)):
                thread.run(work, "solve", 20).mpi("MPI_Barrier", longest + 10 - work)
        self.show(trace)
        finding = self.json("efficiency", "app.prv")[0]["findings"][0]
        self.assertIn(f"{finding['share']:.1%}", self.text("#findings summary"))
        self.assertIn(finding["text"], self.text("#findings"))
        self.assertRegex(self.text("#findings mark"), r"^20\s?code of line 20 <b>")
        self.assertRegex(self.text("#efficiency"), r"Serialisation\s+\d.*\sTransfer\s+\d")

        self.click("#findings .link")
        start, end = self.window()
        self.assertTrue(0 < start < finding["from_ns"] < 5000 < finding["to_ns"] < end < 8500)
        self.assertRegex(self.text("#selection"), "^Load imbalance.* rank 1$")
        self.assertEqual(self.colour(5000, 1.5), BLUE)
        self.click("#show-path")
        self.assertEqual([self.colour(5000, row) == INK for row in (0.5, 1.5)], [False, True])

    def test_the_steps_of_the_main_loop_are_shown_and_lead_to_their_time(self):
        self.show(exchange(30))
        box, x, y = self.locate(12500, 12, "#steps")
        self.browser.point((box["x"] + x, box["y"] + y))
        self.assertEqual(self.text("#tooltip"), "Step 13 of 30\n1 µs, from 12 µs\nthe median is 1 µs")
        self.browser.point((box["x"] + x, box["y"] + y), presses=True)
        self.assertEqual(self.window(), [11900, 13100])
        self.browser.type("ssS")
        self.assertEqual((self.window(), self.text("#selection b")), ([12900, 14100], "Step 14 of 30"))

    def test_a_killed_job_starts_with_who_waits_for_whom(self):
        trace = Trace(1, 1)
        trace.notes.append("cut short: some ranks did not reach the end")
        for thread, peer in zip(trace.threads, (2, 1)):
            thread.run(1000).mpi("MPI_Recv", 3 * 10**9).event(*CUT_SHORT_IN_RECEIVE, 50200005, peer, 50200008, 1)
        self.show(trace)
        self.assertEqual(self.texts("h2")[0], "Where the job had stopped")
        self.assertEqual(self.texts("#hang li"), self.json("efficiency", "app.prv")[0]["hang"])
        self.assertRegex(self.text("#hang"), "(?i)deadlock")

    def test_rows_bars_and_cells_lead_to_their_place(self):
        trace = exchange(20)
        sender, receiver = trace.threads
        sender.run(100).send(receiver, 100, 20000, 29500, size=9999).run(9300)
        receiver.run(9000, "solve", 20).mpi("MPI_Recv", 500)
        self.show(trace)
        for selector, start, told in [
                ("#profile .name", "solve", "solve · 9 µs, from 20 µs · rank 1"),
                ("#histogram button:last-child", "", "Running · 9.3 µs, from 20.2 µs · rank 0"),
                ("#pairs .name", "0 → 1", "Message of 9,999 bytes, tag 7 · rank 0 → rank 1 · sent at 20.1 µs")]:
            self.click(selector, start)
            self.assertIn(told, self.text("#selection"))
            self.assertTrue(15000 < self.window()[0] <= 20000)
            self.assertTrue(self.look("return document.activeElement.getBoundingClientRect().top >= 0"))
            self.browser.ask("/back")
            wait_for(lambda: self.window() == [0, 29500])

        box = self.box("#matrix")
        self.browser.point((box["x"] + 0.8 * box["width"], box["y"] + 0.3 * box["height"]))
        self.assertEqual(self.text("#tooltip"), "Ranks 0 → 1\n91,919 bytes in 21 messages")
        self.browser.point((box["x"] + 0.8 * box["width"], box["y"] + 0.3 * box["height"]), presses=True)
        self.assertIn("9,999 bytes", self.text("#selection"))

    def test_files_data_and_efficiency_by_region_have_tables(self):
        trace = exchange(4)
        name = trace.value(FILE_NAME, "/data/out.bin")
        trace.threads[0].event(FAULT_ADDRESS, 4096, MEMORY_OBJECT, trace.value(MEMORY_OBJECT, "grid"))
        for thread, lengths in zip(trace.threads, ([100, 200], [900])):
            for length in lengths:
                thread.event(IO_CALL, trace.value(IO_CALL, "write"), FILE_NAME, name, IO_SIZE, 1000)
                thread.state(length, IO).event(IO_CALL, 0)
        self.show(trace)
        self.click("#profile-tabs button", "Efficiency by region")
        self.assertRegex(self.text("#profile tbody"), r"solve.*\s2.4 µs\s+66.7%\s+66.7%\s+100.0%")
        self.click("#profile-tabs button", "Data")
        self.assertRegex(self.text("#profile"), r"Page faults.*\sgrid.*\s1 100.0%$")
        self.click("#profile-tabs button", "I/O by file")
        self.assertRegex(self.text("#profile tbody"), r"^/data/out.bin\s?POSIX, ranks 0-1\s+3 1.2 µs .*3,000 1 kB")
        self.click("#profile .name")
        self.assertEqual(self.text("#selection"), "write · 900 ns, from 4 µs · rank 1")

    def test_the_address_keeps_window_view_and_selection(self):
        self.show(exchange())
        self.set_window("1us", "2000ns")
        self.click("#views button", "MPI calls")
        self.click("#legend button", "MPI_Recv")
        self.browser.point(self.point(1400, 1.8), presses=True)
        self.click("#profile-tabs button", "States")
        address = wait_for(lambda: self.look("return location.hash.includes('table=') && location.href"))
        self.load(address)
        self.assertEqual(self.window(), [1000, 2000])
        self.assertEqual([text.split("\n")[0] for text in self.texts("[aria-pressed=true]")],
                         ["MPI calls", "MPI_Recv", "States"])
        self.assertEqual(self.text("#selection"), "MPI_Recv · 600 ns, from 1.2 µs · rank 1")
        self.assertGreater(min(self.colour(1900, 1.8)), 200, "other calls fade")

        self.click("#reset")
        self.assertEqual((self.window(), self.text("#selection"), self.texts("#legend [aria-pressed=true]")),
                         ([0, 3000], "", []))
        for start, end in ("12", "2us"), ("2us", "1us"), ("5s", "6s"):
            self.set_window(start, end)
            self.assertEqual(len(self.texts("input:invalid")), 1)
            self.browser.type(ESCAPE + ESCAPE)
        self.load(address.split("#")[0] + "#view=none&from=x&to=-4&row=99&at=1e99&message=1_2_9_9&finding=7&rows=0.2")
        self.assertEqual(self.texts("#views [aria-pressed=true]"), ["States"])

    def test_the_mouse_zooms_and_pans_but_leaves_the_page_its_wheel(self):
        self.show(exchange(10))
        self.browser.point(self.point(2000, 1), self.point(3000, 1), self.point(4000, 1), presses=True, held=SHIFT)
        self.assertAlmostEqual(self.window()[0], 2000, delta=15)
        self.assertAlmostEqual(self.window()[1], 4000, delta=15)
        self.browser.point(self.point(3500, 1), self.point(3000, 1), self.point(2500, 1), presses=True)
        self.assertAlmostEqual(self.window()[0], 3000, delta=20)

        self.assertRegex(self.hover(3100, 1.8), "^Running")
        self.browser.type(RIGHT)
        self.assertRegex(self.text("#tooltip"), "^Waiting a message")

        self.browser.scroll(self.point(4000, 1), 0, -200, held=CONTROL)
        wait_for(lambda: self.window()[1] - self.window()[0] < 1500)
        window, top = self.window(), self.look("return scrollY")
        self.browser.scroll(self.point(4000, 1), 0, 120)
        wait_for(lambda: self.look("return scrollY") > top)
        self.assertTrue(self.look("""return document.getElementById("timeline").dispatchEvent(
            new KeyboardEvent("keydown", {key: "+", ctrlKey: true, cancelable: true}))"""), "the browser gets the key")
        self.assertEqual(self.window(), window)

    def test_the_keyboard_reads_every_value_in_a_narrow_window(self):
        self.browser.resize(900, 1100)
        self.addCleanup(self.browser.resize, 1300, 1100)
        self.show(exchange(2))
        places = "return [...document.querySelectorAll('#timeline-panel .bar :is(button, input)')].map((control) => " \
                 "[control.offsetLeft, control.offsetTop])"
        before = self.look(places)
        self.focus("#save")
        for keys, held, told in [
                (TAB + DOWN + DOWN, "", "rank 1"), (RIGHT, SHIFT, "Running · 200 ns, from 0 ns · rank 1"),
                (RIGHT + RIGHT, SHIFT, "Group Communication · 200 ns, from 800 ns · rank 1"),
                (LEFT, SHIFT, "Waiting a message · 600 ns, from 200 ns · rank 1"),
                (UP, "", "Running · 600 ns, from 0 ns · rank 0"), ("mm" + ENTER, "", "sent at 1.6 µs")]:
            self.browser.type(keys, held)
            self.assertIn(told, self.text("#selection"))
        self.assertEqual(self.window(), [1580, 1820])
        self.browser.type("0")
        self.assertEqual(self.window(), [0, 2000])
        self.browser.type(TAB + RIGHT + ENTER)
        self.assertRegex(self.text("#legend :focus[aria-pressed=true]"), "^Waiting a message")

        self.focus("#views button")
        self.browser.type(RIGHT + ENTER)
        self.assertEqual(self.text(":focus[aria-pressed=true]"), "MPI calls")
        self.assertEqual(self.look(places), before)
        self.focus("#histogram button:last-child")
        self.assertEqual(self.text("#tooltip"), "500 ns to 700 ns\n2 bursts, 1.2 µs, 66.7% of the useful time")
        self.browser.type(TAB + RIGHT)
        self.assertEqual(self.text("#matrix-cell"), "Ranks 0 → 1: 8,192 bytes in 2 messages")
        self.click("#profile-tabs button", "MPI calls")
        self.assertEqual(self.look("""return [document.documentElement, ...document.querySelectorAll(".scroll")]
            .filter((part) => part.scrollWidth > part.clientWidth).length"""), 0)

    def test_many_long_names_are_told_apart_and_found(self):
        trace = Trace(1, 1)
        head = "ns::Solver<std::vector<double, std::allocator<double>>, Policy<"
        names = [f"region{i}" for i in range(30)] + [f"{head}{i}>>::apply(Field const&, Field&)" for i in range(6)]
        for i, name in enumerate(names):
            trace.threads[0].run(100 + i, name)
        trace.threads[1].enter("region7", 50).run(500).leave().event(FUNCTION, 99, FUNCTION + 100, 0).run(300).leave()
        self.show(trace)
        self.click("#views button", "Regions")
        self.click("#legend .link")
        colours = self.swatches()
        self.assertEqual(len({tuple(colour) for colour in colours.values()}), len(names) + 1)
        self.assertLess(max(map(len, colours)), 60)
        self.assertEqual(self.colour(50, 0.1), colours["region0"])
        self.assertEqual(sum(name.startswith("region7") for name in self.texts("#profile td:first-child")), 2)
        self.click("#legend button", "region0")
        self.assertEqual(self.colour(50, 0.1), colours["region0"])
        self.assertNotEqual(self.colour(150, 0.1), colours["region1"])

        self.focus("#search")
        self.browser.type("POLICY<x")
        self.assertEqual(self.text("#matches"), "No name matches.")
        self.browser.type(BACKSPACE)
        self.assertEqual((len(self.texts("#matches button")), len(self.swatches())), (6, 6))
        self.browser.type("4" + ENTER)
        self.assertIn(f"{names[34]} · 134 ns", self.text("#selection"))

    def test_openmp_counters_and_any_event_type_have_views(self):
        trace = Trace(2)
        first, second = trace.threads
        first.event(CYCLES, 0, 1000, 5).run(1000).event(CYCLES, 3000, 1000, -8).run(1000).event(CYCLES, 1000, 1000, 0)
        second.idle(500).enter("loop", kind=PARALLEL_FUNCTION).run(1000).leave(PARALLEL_FUNCTION)
        self.show(trace)
        self.click("#views button", "OpenMP")
        self.assertEqual(self.hover(700, 1.8), "loop\n1 µs, from 500 ns\nthread 1")
        self.assertEqual([self.colour(200, 1.8), self.colour(1200, 1.8)], [NOTHING, self.swatches()["loop"]])

        self.focus("#more-views")
        self.browser.type("PAPI")
        self.assertEqual(self.hover(1500, 0.5), "1 G/s: 1,000 counted\n1 µs, from 1 µs\nthread 0")
        self.assertRegex(self.text("#legend"), r"^0\s3 G/s$")
        self.assertEqual([self.colour(500, 0.5), self.colour(500, 1.5)], [[23, 37, 92], NOTHING])
        self.focus("#more-views")
        self.browser.type(DOWN)
        self.assertEqual(self.hover(1500, 0.5), "-8\n1 µs, from 1 µs\nthread 0")

    def test_a_sampled_program_leads_with_hot_functions_and_balance(self):
        trace = Trace(2)
        for thread, functions in zip(trace.threads, (["dot"] * 6 + ["axpy"] * 2, ["dot"] * 2)):
            for function in functions:
                thread.event(SAMPLE, trace.value(SAMPLE, function), SAMPLE_LINE, trace.value(SAMPLE_LINE, "7 (b.c)"))
                thread.state(100, RUNNING)
        self.show(trace)
        self.assertEqual(self.texts("h2")[:2], ["Hot functions", "Balance of the threads"])
        self.assertRegex(self.text("#hot-functions"), r"^dot\s?most at b.c:7\s80.0%\saxpy.*\s20.0%$")
        self.assertRegex(self.text("#thread-balance"), r"^62.5%\s.*\sthread 0\s8\sthread 1\s2$")
        self.click("#hot-functions button", "axpy")
        self.assertRegex(self.text("#selection"), "^axpy · sampled at 600 ns.* thread 0$")

    def test_the_saved_picture_says_what_it_shows(self):
        self.show(exchange(), name="saved")
        self.set_window("1us", "2us")
        self.click("#legend button", "Running")
        self.browser.point(self.point(1400, 1.8), presses=True)
        written = self.save_picture()
        for part in "saved.prv", "States", "1 µs to 2 µs", "Picked out: Running", "Selected: Waiting a message":
            self.assertIn(part, written)
        picture = self.browser.downloads / "saved.prv.png"
        wait_for(lambda: picture.exists() and picture.read_bytes().endswith(b"IEND\xaeB`\x82"))

    def save_picture(self):
        """Returns the words in it."""
        self.look("""const {fillText} = CanvasRenderingContext2D.prototype;
            window.written = [];
            CanvasRenderingContext2D.prototype.fillText = function (...given) {
                if (!this.canvas.isConnected) written.push(given[0]);
                fillText.apply(this, given);
            };""")
        self.click("#save")
        return self.look("return written.join(' ')")

    def test_labels_stay_text(self):
        label = "</script><img src=x onerror=problems.push(1)><!--"
        trace = Trace(1, 1)
        trace.notes.append(label)
        trace.names[trace.threads[0]] = label
        trace.threads[0].run(100, label[:40]).mpi("MPI_Barrier", 5)
        trace.threads[1].run(10).mpi("MPI_Barrier", 95)
        self.show(trace, name="<b>&'")
        self.click("#views button", "Regions")
        self.focus("#search")
        self.browser.type("<img")
        for text in (self.text("#matches"), self.text("#legend"), self.text("#findings"), self.text("#profile"),
                     self.text("#warnings"), self.hover(20, 0.8)):
            self.assertIn(label[:40], text)
        self.assertEqual((self.text("#name"), self.look("return document.images.length")), ("<b>&'.prv", 0))
