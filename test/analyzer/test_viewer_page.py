"""The page of `traceprv view`, through its server in a real browser."""

import report_page
import sandbox
from browser import DOWN
from traces import exchange
from viewer import Viewer

CFGS = sandbox.BUILD / "share/tracecc/cfgs"


class ViewerPage(report_page.PageTests):
    def address(self, trace, *options):
        # With so small a step, even these traces are drawn from the index's pyramid.
        self.viewer = Viewer(self, "traceprv", "view", "--no-browser", trace, *options,
                             env={"TRACEPRV_INDEX_STEP": "4000"})
        return self.viewer.address

    def test_the_tables_follow_the_window_and_a_call_keeps_its_own_length(self):
        self.show(exchange(50))
        self.set_window("1700ns", "3500ns")
        self.assertEqual(self.texts(".tables-span"), ["1.7 µs to 3.5 µs"] * 3)
        self.assertEqual(self.texts("#pairs tbody td"), ["0 → 1", "4,096", "1"])
        self.click("#profile-tabs button", "MPI calls")
        self.assertRegex(self.text("#profile tbody"), r"MPI_Recv\s?cut \S+\s+3 1 µs")
        self.click("#views button", "MPI calls")
        self.assertEqual(self.hover(3400, 1.9), "MPI_Recv\n600 ns, from 3.2 µs\nrank 1")

    def test_the_page_opens_at_the_window_that_was_asked_for(self):
        self.show(exchange(50), "--from", "1700ns", "--to", "3500ns")
        self.assertEqual(self.texts(".tables-span"), ["1.7 µs to 3.5 µs"] * 3)
        [cut] = self.json("efficiency", "app.prv", "--iterations", "3-5")
        self.assertTrue(self.address("app.prv", "--iterations", "3-5").endswith(
            f"/#from={cut['from_ns']}&to={cut['to_ns']}"))

    def test_a_configuration_is_shown_first_with_its_labels_or_as_shades(self):
        self.show(exchange(), "--cfg", CFGS / "mpi_calls.cfg", "--cfg", CFGS / "useful_duration.cfg")
        self.assertEqual(self.hover(1400, 1.9), "MPI_Recv\n600 ns, from 1.2 µs\nrank 1")
        self.assertRegex(self.hover(1700, 1), "^Message of 4,096 bytes")
        colours = self.swatches()
        self.assertEqual([self.colour(1400, 1.9), self.colour(1100, 1.9)], [colours["MPI_Recv"], report_page.NOTHING])
        self.focus("#more-views")
        self.browser.type(DOWN)
        self.assertEqual(self.hover(1300, 0.2), "0.6\n600 ns, from 1 µs\nrank 0")
        self.assertRegex(self.text("#legend"), r"^0\s0.6$")
        self.assertEqual([self.colour(1300, 0.2), self.colour(1400, 1.9)], [[23, 37, 92], report_page.NOTHING])
        self.click("#views button", "MPI calls")
        self.assertEqual(self.swatches(), colours)

    def test_the_page_says_when_its_server_has_ended(self):
        self.show(exchange())
        self.viewer.stop()
        self.click("#zoom-in")
        self.assertIn("traceprv view does not answer", self.text("#failure"))


sandbox.main()
