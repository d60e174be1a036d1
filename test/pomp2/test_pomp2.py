"""The whole POMP2 interface gives the same events from the wrappers and from objects of a stock opari2."""

import shutil
from pathlib import Path

import sandbox

COUNTS = {
    (60000001, 3): 1, (60000001, 1): 0,  # the parallel loop lies in a pause
    (60000002, 4): 2, (60000002, 5): 2, (60000002, 6): 2, (60000002, 7): 1,
    (60000033, 3): 4, (60000033, 6): 4, (60000033, 5): 4,
    (60000007, 3): 2, (60000007, 6): 2, (60000007, 5): 2,
    (60000006, 3): 5, (60000006, 6): 7, (60000006, 5): 7,
    (60000022, 1): 1, (60000023, 0): 2, (60000024, 0): 2, (60000080, 1): 2, (60000081, 1): 2,
    (40000012, 0): 2, (40000012, 1): 2,
}


class Interface(sandbox.Sandbox):
    def check(self, barriers):
        self.command("./app")
        trace = self.trace()
        self.assertEqual({event: trace.events[event] for event in COUNTS}, COUNTS)
        self.assertEqual([trace.threads, trace.entries(60000019, "all"), trace.events[60000005, 1]], [[2], 1, barriers])
        self.assertEqual(trace.entries(60000032, "name"), 2)

    def wrapped(self, name):
        self.build(Path(__file__).with_name(name), "-fopenmp", "--trace-atomics")
        self.check(barriers=12)

    def stock(self, name, compiler):
        source = Path(shutil.copy(Path(__file__).with_name(name), self.folder))
        self.command("opari2", "--nosrc", name)
        self.command(compiler, "-fopenmp", "-c", f"constructs.mod{source.suffix}", "-o", "stock.o")
        self.command(sandbox.WRAPPERS[source.suffix], "-fopenmp", "stock.o", "-o", "app")
        self.check(barriers=14)

    def test_c(self):
        self.wrapped("constructs.c")

    def test_c_from_stock_opari2(self):
        self.stock("constructs.c", "cc")

    @sandbox.needs_fortran
    def test_fortran(self):
        self.wrapped("constructs.f90")

    @sandbox.needs_fortran
    def test_fortran_from_stock_opari2(self):
        self.stock("constructs.f90", "gfortran")


if __name__ == "__main__":
    sandbox.main()
