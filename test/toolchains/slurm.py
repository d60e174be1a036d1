"""Jobs under a real Slurm of one node. matrix.py runs this in namespaces of its own, which have only the loopback."""

import os
import pty
import subprocess
import tempfile
import time
from pathlib import Path

import sandbox

RING = sandbox.ROOT / "test/runtime/mpi/programs/ring.c"
CONFIGURATION = """ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket={0}/munge.socket
StateSaveLocation={0}
SlurmdSpoolDir={0}/spool
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=localhost CPUs=8
PartitionName=all Nodes=localhost Default=YES State=UP
"""
PLUG_INS = {"openmpi": "pmix", "mpich": "pmi2"}


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.2)


class Slurm(sandbox.Sandbox):
    @classmethod
    def start(cls, *words):
        daemon = subprocess.Popen(words, env=sandbox.ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        cls.addClassCleanup(daemon.wait)
        cls.addClassCleanup(daemon.kill)

    @classmethod
    def setUpClass(cls):
        # glibc resolves no name while 127.0.0.1 is the only address.
        subprocess.run("hostname localhost && ip link set lo up && ip address add 127.0.0.2/8 dev lo", shell=True,
                       check=True)
        kept = tempfile.TemporaryDirectory(prefix="tracecc-slurm-")
        cls.addClassCleanup(kept.cleanup)
        state = Path(kept.name)
        (state / "munge.key").write_bytes(os.urandom(128))
        (state / "slurm.conf").write_text(CONFIGURATION.format(state))
        sandbox.ENVIRONMENT["SLURM_CONF"] = str(state / "slurm.conf")
        cls.start("/usr/sbin/munged", "--foreground", "--force", f"--socket={state}/munge.socket",
                  *(f"--{kind}-file={state}/munge.{kind}" for kind in ("key", "pid", "seed")))
        wait_until((state / "munge.socket").exists, "munged")
        cls.start("/usr/sbin/slurmctld", "-D")
        cls.start("/usr/sbin/slurmd", "-D")
        wait_until(lambda: b"idle" in subprocess.run(["sinfo"], env=sandbox.ENVIRONMENT, capture_output=True).stdout,
                   "the node")

    def assert_ring(self, name="app.prv", messages=4):
        self.assertEqual(len(self.trace(name).messages), messages)
        for path in self.folder.glob("app.[pr]*"):
            path.unlink()
        self.assertEqual([name for name in self.files() if "spool" in name or name.startswith(".")], [])

    def each_mpi(self):
        for mpi, plug_in in PLUG_INS.items():
            env = {"TRACECC_MPI": f"mpicc.{mpi}", "SLURM_MPI_TYPE": plug_in}
            self.build(RING, env=env)
            yield mpi, env

    def test_the_tasks_merge_at_finalize(self):
        for mpi, env in self.each_mpi():
            self.command("srun", "-n", 2, "./app", env=env)
            self.assert_ring()
            self.command(f"mpicc.{mpi}", RING, "-o", "app")
            self.command("srun", "-n", 2, "tracerun", "./app", env=env)
            self.assert_ring()

    def test_a_batch_job_merges_in_a_step_of_its_own(self):
        self.write("job", '#!/bin/sh -e\nexport TRACECC_SPOOL=$PWD/$SLURM_JOB_ID.spool\nTRACECC_MERGE=0 srun ./app\n'
                          'srun traceprv merge "$TRACECC_SPOOL" -o app.prv\n')
        for _, env in self.each_mpi():
            self.command("salloc", "-n", 3, "sh", "-e", "job", env=env)
            self.assert_ring(messages=6)
        self.command("sbatch", "--wait", "-n", 3, "-o", "log", "job", env=env)
        self.assertNotIn("alone", (self.folder / "log").read_text())
        self.assert_ring(messages=6)

    def test_a_merge_that_mpi_cannot_join_is_done_by_the_first_task(self):
        self.build(RING, env={"TRACECC_MPI": "mpicc.mpich"})
        self.command("srun", "--mpi=pmi2", "-n", 2, "./app", env={"TRACECC_MERGE": "0"})
        said = self.command("srun", "--mpi=none", "-n", 2, "traceprv", "merge", "app.spool").stderr
        self.assertIn("merges alone", said)
        self.assert_ring()

    def test_a_cancelled_job_is_recovered(self):
        self.write("stuck.c", """#include <mpi.h>
            #include <stdlib.h>
            int main(void) {
                int rank;
                MPI_Init(0, 0);
                MPI_Comm_rank(MPI_COMM_WORLD, &rank);
                MPI_Barrier(MPI_COMM_WORLD);
                MPI_Barrier(MPI_COMM_WORLD);
                if (rank == 0 && system("scancel $SLURM_JOB_ID")) return 1;
                return MPI_Recv(0, 0, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            }""")
        self.build("stuck.c", env={"TRACECC_MPI": "mpicc.mpich"})
        self.assertNotEqual(self.command("srun", "--mpi=pmi2", "-n", 2, "./app", status=None).returncode, 0)
        self.command("traceprv", "merge", "app.spool")
        self.assertEqual(self.trace().entries(50000002, "MPI_Barrier"), 4)

    def test_an_interactive_shell_merges_alone_and_starts_steps(self):
        for _, env in self.each_mpi():
            self.write("typed", 'test "$SLURM_PROCID" = 0 || exit 0\nexport TRACECC_MERGE=0\n'
                                "srun --overlap ./app; traceprv merge app.spool 2>said\n"
                                "srun --overlap ./app\n"
                                "srun --overlap traceprv merge app.spool -o app.ranks.prv 2>>said")
            ours, theirs = pty.openpty()
            with open(ours), open(theirs) as terminal:
                subprocess.run(["srun", "-n", "2", "--pty", "sh", "-e", "typed"], cwd=self.folder, check=True,
                               env={**sandbox.ENVIRONMENT, **env}, stdin=terminal, stdout=terminal, timeout=120)
            self.assertRegex((self.folder / "said").read_text(), r"^(traceprv: wrote [^\n]*\n){2}$")
            self.assertEqual(len(self.trace("app.ranks.prv").messages), 4)
            self.assert_ring()

    def test_a_script_merges_on_its_first_task_only(self):
        self.build(RING, env={"TRACECC_MPI": "mpicc.mpich"})
        self.command("srun", "--mpi=pmi2", "-n", 2, "./app", env={"TRACECC_MERGE": "0"})
        script = 'test "$SLURM_PROCID" != 0 || traceprv merge app.spool'
        self.command("srun", "--mpi=pmi2", "-n", 2, "sh", "-c", script)
        self.assert_ring()


if __name__ == "__main__":
    sandbox.main()
