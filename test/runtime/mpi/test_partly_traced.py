"""Jobs in which only some ranks are traced, and launchers that tell more or less about who is."""

import prv
import sandbox
from mpi_sandbox import PROGRAMS, MpiSandbox

IS_MPICH = "mpich" in sandbox.MPIEXEC


class PartlyTraced(MpiSandbox):
    def setUp(self):
        super().setUp()
        self.build(PROGRAMS / "wary.c")
        self.build_plainly("wary.c")

    def launch(self, *commands, env=None):
        """Runs one rank for each line of shell, and returns what the tracer said."""
        words = [word for line in commands for word in (":", "-n", 1, "sh", "-c", line)]
        done = self.command(sandbox.MPIEXEC, *words[1:], env=env, timeout=120)
        self.assertEqual("".join(done.stdout.split()), "right" * len(commands))
        return done.stderr

    def take_senders(self, name="app.prv"):
        """The ranks whose message round the ring is in the trace, which is then removed."""
        trace = prv.read(self.folder / name)
        for suffix in ".prv", ".pcf", ".row":
            (self.folder / name).with_suffix(suffix).unlink()
        self.assertEqual(dict(trace.faults), {})
        for message in trace.messages:
            self.assertEqual(message.dest, (message.source + 1) % len(trace.threads))
        return sorted(message.source for message in trace.messages)

    def assert_spool_merges(self, said, senders):
        self.assertEqual(said.count("traceprv merge app.spool"), 1, said)
        self.assertEqual(self.files(), ["app", "app.spool", "plain"])
        self.command("traceprv", "merge", "app.spool")
        self.assertEqual(self.take_senders(), senders)

    def test_the_traced_ranks_merge_among_themselves(self):
        for pattern in "T-", "-T", "-TT", "T--TT", "--TTT-T":
            with self.subTest(pattern):
                said = self.launch(*["./app" if rank == "T" else "./plain" for rank in pattern])
                self.assertIn(f"{pattern.count('T')} of the job's {len(pattern)} ranks", said)
                self.assertEqual(self.take_senders(),
                                 [rank for rank in range(len(pattern)) if (2 * pattern)[rank:rank + 2] == "TT"])
                self.assertEqual(self.files(), ["app", "plain"])

    def test_late_ranks_in_other_folders_with_other_settings(self):
        (self.folder / "there").mkdir()
        self.launch("LATE=300 ./plain", "./app", "cd there && LATE=600 tracerun ../plain", "TRACECC_MODE=off ./app")
        self.assertEqual(self.take_senders(), [1])
        self.assertEqual([self.files(), self.files("there")], [["app", "plain", "there"], []])

    def test_solo_need_not_agree(self):
        self.assert_spool_merges(self.launch("./app", "./app", "TRACECC_SOLO=1 ./app"), [0, 1, 2])
        self.assert_spool_merges(self.launch("TRACECC_SOLO=1 ./app", "./app", "./plain"), [0])

    def test_a_launcher_that_does_not_tell(self):
        app = "env -u MPI_LOCALNRANKS ./app" if IS_MPICH else "./app"
        env = {"OMPI_MCA_pmix_base_collect_data": "0"}
        self.launch(app, app, env={**env, "TRACECC_ALL_TRACED": "1"})
        self.assertEqual(self.take_senders(), [0, 1])
        self.assert_spool_merges(self.launch(app, app, "./plain", env=env), [0])

    if IS_MPICH:
        def test_the_tasks_of_srun_are_counted_in_their_folder(self):
            app = ("env -u MPI_LOCALNRANKS SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3 "
                   "SLURM_PROCID=$PMI_RANK ./app")
            self.launch(app, f"LATE=300 {app}", app)
            self.assertEqual(self.take_senders(), [0, 1, 2])
            self.assertEqual(self.files(), ["app", "plain"])
            self.assert_spool_merges(self.launch("./plain", app, app), [1])


if __name__ == "__main__":
    sandbox.main()
