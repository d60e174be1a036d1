"""The table of calls, against the manual and the built libraries."""

import re
from collections import defaultdict

import sandbox

TABLE = (sandbox.ROOT / "runtime/mpi/calls.def").read_text()
ROW = re.compile(r"^(UNIQUE|CALL|COUNTED)\((\w+), (?:[a-z]\w*, )?([A-Z_]+), (\d+), ([A-Z_]+),", re.M)

# The calls that never wait for another process. A call that a new standard adds must go here or into the table.
LOCAL = re.compile(r"""
    (Abi|Add_error|Remove_error|Aint|Attr|Errhandler|Error|Grequest|Group|Info|Keyval|Op|Sizeof|Status|T|Type)_\w+
  | \w+_(c2f|f2c|fromint|toint|errhandler|keyval|attr|attach_buffer)
  | (Comm|Win)_(get_\w+|set_name) | Comm_(compare|group|remote_group|remote_size|test_inter) | Win_shared_query
  | Session_(get_\w+|set_info) | File_get_(amode|atomicity|byte_offset|group|info|position|type_extent|view)
  | Cart_(coords|get|map|rank|shift) | Graph_(get|map) | (Dist_g|G)raph_neighbors(_count)? | (Cartdim|Graphdims)_get
  | Dims_create | Topo_test | (Pack|Unpack)\w* | (Alloc|Free)_mem | (Open|Close)_port | Address | Buffer_attach
  | Initialized | Finalized | Is_thread_main | Query_thread | Reduce_local | Register_datarep | Test_cancelled
  | Get_(?!accumulate)\w+ | Wtick | Wtime""", re.X)


def numbers(path, macro):
    """NAME -> (number, label), from one of the writer's tables."""
    text = (sandbox.ROOT / "events" / path).read_text()
    return {name: (int(number), label) for name, number, label in re.findall(rf'{macro}\((\w+), (\d+), "(.*?)"', text)}


def manual_table():
    types, states = numbers("types.def", "EVENT_TYPE"), numbers("states.def", "STATE")
    groups = defaultdict(list)
    for form, name, kind, value, state in ROW.findall(TABLE):
        groups[types[f"MPI_{kind}"][0], states[state]].append(f"`{name}`{'†' * (form == 'COUNTED')} {value}")
    return "".join(f"| {kind} | {label} | {', '.join(calls)} |\n"
                   for (kind, (_, label)), calls in sorted(groups.items()))


class Table(sandbox.Sandbox):
    def test_each_call_has_a_number_of_its_own(self):
        values = [row[3] for row in ROW.findall(TABLE)]
        self.assertEqual(len(set(values)), len(re.findall(r"^(UNIQUE|CALL|COUNTED)\(", TABLE, re.M)))

    def test_fortran_names_are_the_c_names_in_lower_case(self):
        names = re.findall(r"^(?:CALL|COUNTED)\((\w+), (\w+),", TABLE, re.M)
        self.assertEqual([name.lower() for name, _ in names], [name for _, name in names])

    def test_the_values_that_readers_know_are_the_tables(self):
        values = {name.upper(): value for _, name, _, value, _ in ROW.findall(TABLE)}
        known = re.findall(r"MPI_VALUE_(\w+) = (\d+)", (sandbox.ROOT / "events/values.h").read_text())
        self.assertTrue(known)
        self.assertEqual(known, [(name, values[name]) for name, _ in known])

    def test_the_manual_lists_the_table(self):
        manual = (sandbox.ROOT / "doc/mpi.md").read_text()
        self.assertTrue(manual.endswith("|---|\n" + manual_table()), f"doc/mpi.md must end with:\n{manual_table()}")

    @sandbox.needs_mpi
    def test_every_call_of_each_mpi_h_that_can_wait_is_in_the_table(self):
        traced = {name for _, name, *_ in ROW.findall(TABLE)} | {"Init_thread", "Pcontrol"}
        counted = {f"{name}_c" for form, name, *_ in ROW.findall(TABLE) if form == "COUNTED"}
        self.assertEqual(list(filter(LOCAL.fullmatch, traced)), [])
        compilers = {re.search("^compiler=(.*)", path.read_text(), re.M)[1]
                     for path in sandbox.BUILD.glob("lib/tracecc/mpi/*/description")}
        for compiler in compilers | {sandbox.MPICC}:
            header = self.command(compiler, "-E", self.write("header.c", "#include <mpi.h>\n")).stdout
            declared = set(re.findall(r"\bPMPI_(\w+) *\(", header))
            self.assertIn("Waitall", declared)
            self.assertEqual([name for name in sorted(declared - traced - counted)
                              if not LOCAL.fullmatch(name.removesuffix("_c"))], [], compiler)

    @sandbox.needs_mpi
    def test_every_call_of_mpi_3_is_wrapped_in_every_binding(self):
        libraries = sandbox.layer_file("description").parent.glob("libtracecc-layer-mpi*.so")
        symbols = set(self.command("nm", "-D", "--defined-only", *libraries).stdout.split())
        for _, name, *_ in ROW.findall(TABLE.partition("#ifndef ONLY_MPI_3")[0]):
            lower = f"mpi_{name.lower()}_"
            self.assertIn(f"MPI_{name}", symbols)
            self.assertEqual(lower in symbols, "mpi_init_" in symbols)
            self.assertEqual(bool({f"{lower}f08_", f"{lower}f08ts_"} & symbols), "mpi_init_f08_" in symbols)


if __name__ == "__main__":
    sandbox.main()
