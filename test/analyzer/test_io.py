"""I/O by file, and the histograms of requests and messages."""

import sandbox
from traces import IO, Analysis, Trace, exchange

CALL, DESCRIPTOR, SIZE, NAME = 40000004, 40000010, 40000011, 40000059
FILES = """#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
static char data[5000];
int main(void) {
    int fd = open("a, b", O_CREAT | O_RDWR, 0600), copy = dup(fd), ends[2];
    long moved = write(fd, data, 1000) + write(copy, data, 3000);
    close(fd), close(copy), mkdir("below", 0700);
    moved += chdir("below");
    fd = open("../a, b", O_RDONLY);
    moved += read(fd, data, 5000);
    close(fd);
    moved += pipe(ends) + write(ends[1], data, 7) + open("missing", O_RDONLY);
    FILE *log = fopen("log", "w");
    fprintf(log, "%ld\\n", moved), fwrite(data, 10, 2, log), fclose(log);
    return 0;
}
"""
SHARED = """#include <mpi.h>
#include <stdio.h>
int main(void) {
    int rank, data[100] = {0};
    char name[20];
    MPI_File all, own;
    MPI_Request request;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sprintf(name, "./own%d", rank);
    MPI_File_open(MPI_COMM_WORLD, "all", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &all);
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &own);
    for (int i = 0; i < 10; i++)
        MPI_File_write_at_all(all, 400 * rank, data, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_seek(all, 0, MPI_SEEK_SET);
    MPI_File_read(all, data, 1 + rank, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite(own, data, 5, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&all), MPI_File_close(&own);
    return MPI_Finalize();
}
"""
FORTRAN = """use MODULE
character(40) :: name = "padded"
FILE_TYPE :: file
integer :: e
call MPI_Init(e)
call MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, e)
call MPI_File_write(file, [1, 2], 2, MPI_INTEGER, MPI_STATUS_IGNORE, e)
call MPI_File_close(file, e)
call MPI_Finalize(e)
end
"""


class Files(Analysis):
    def files_used(self, *keys):
        totals = self.json("stats", "app.prv", "--by", "file")["totals"]
        return {(row["file"].replace(str(self.folder.resolve()), "."), row["interface"]): tuple(map(row.get, keys))
                for row in totals}

    def test_a_file_is_one_however_it_is_reached(self):
        self.build(self.write("app.c", FILES))
        self.command("./app", env={"TRACECC_RECORD": "+io"})
        self.assertEqual(self.files_used("calls", "bytes_read", "bytes_written", "min_request", "max_request"), {
            ("./a, b", "POSIX"): (8, 4000, 4000, 1000, 5000), ("(pipe)", "POSIX"): (1, 0, 7, 7, 7),
            ("missing", "POSIX"): (1, 0, 0, None, None), ("./below/log", "stdio"): (4, 0, 25, 5, 20)})
        self.assertEqual({row["from"]: row["count"] for row in self.csv("stats", "app.prv", "--histogram", "io")},
                         {"5": "1", "7": "1", "20": "1", "1000": "1", "3000": "1", "5000": "1"})

    @sandbox.needs_mpi
    def test_mpi_io(self):
        self.build(self.write("app.c", SHARED))
        self.command("./app", ranks=2, env={"TRACECC_RECORD": "+io"})
        self.assertEqual(self.files_used("ranks", "calls", "bytes_read", "bytes_written"), {
            ("./all", "MPI-IO"): ("0-1", 28, 12, 8000), ("./own0", "MPI-IO"): ("0", 3, 0, 20),
            ("./own1", "MPI-IO"): ("1", 3, 0, 20)})
        self.assertEqual({name for (name, _), (rate,) in self.files_used("bandwidth").items() if rate}, {"./all"})

    @sandbox.needs_mpi
    @sandbox.needs_fortran
    def test_fortran_names(self):
        for module, kind in ("mpi", "integer"), ("mpi_f08", "type(MPI_File)"):
            self.build(self.write("app.f90", FORTRAN.replace("MODULE", module).replace("FILE_TYPE", kind)))
            self.command("./app", ranks=1, env={"TRACECC_OUTPUT": "app.prv"})
            self.assertEqual(self.files_used("calls", "bytes_written"), {("./padded", "MPI-IO"): (3, 8)})

    def test_times_and_files_that_are_named_only_when_opened(self):
        trace = Trace(1, 1, 1, 1)

        def call(thread, name, length, *pairs):
            thread.event(CALL, trace.value(CALL, name), *pairs).state(length, IO).event(CALL, 0)

        for rank, thread in enumerate(trace.threads):
            if rank != 2:
                call(thread, "open()", 10, DESCRIPTOR, 3, NAME, trace.value(NAME, "mesh"))
                call(thread, "pread()", 100 * (rank + 1), DESCRIPTOR, 3, SIZE, 100 * (rank + 1))
                call(thread, "close()", 90, DESCRIPTOR, 3)
        call(trace.threads[0], "write()", 50, DESCRIPTOR, 3, SIZE, 5)
        self.save(trace)
        self.assertEqual(self.files_used("ranks", "rank_count", "read_ns", "other_ns", "mean_request", "bandwidth"), {
            ("mesh", "POSIX"): ("0-1,3", 3, 700, 300, 233, 1.4e9), ("(descriptor 3)", "POSIX"): ("0", 1, 0, 0, 5, 1e8)})
        self.assertEqual([(row["task"], row["time_ns"]) for row in self.csv("stats", "app.prv", "--by", "file")],
                         [("1", "200"), ("2", "300"), ("4", "500"), ("1", "50")])

    def test_message_sizes(self):
        self.save(exchange())
        size = self.json("stats", "app.prv", "--matrix")[0]["bytes"]
        [sizes] = self.json("stats", "app.prv", "--histogram", "messages")["totals"]
        self.assertEqual([sizes["count"], sizes["bytes"], sizes["share"]], [3, size, 1])
        self.assertTrue(sizes["from"] <= size / 3 < sizes["to"])


if __name__ == "__main__":
    sandbox.main()
