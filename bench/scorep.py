"""Score-P as a peer, where `scorep` is on PATH. It traces into memory, and its final write is not counted."""

import shutil
import sys

from harness import Bench, Word, installed

INSTALLED = installed("scorep")
PROGRAM = "./for_scorep"
FOLDER = "scorep"
ENVIRONMENT = {"SCOREP_ENABLE_TRACING": "1", "SCOREP_ENABLE_PROFILING": "0", "SCOREP_TOTAL_MEMORY": "1G",
               "SCOREP_EXPERIMENT_DIRECTORY": FOLDER}


def build(bench: Bench, *words: Word) -> None:
    """The words are Score-P's options, the compiler and its arguments."""
    bench.run("scorep", "--nocompiler", *words, "-O2", "-o", PROGRAM)


def ns(bench: Bench, *words: Word) -> float:
    try:
        return bench.ns(*words, env=ENVIRONMENT)
    finally:
        shutil.rmtree(bench.folder / FOLDER, ignore_errors=True)


def runs(bench: Bench, *words: Word) -> bool:
    """Says so if it does not. Some builds crash on MPI_STATUSES_IGNORE."""
    try:
        ns(bench, *words)
    except RuntimeError as error:
        print(f"Score-P is left out: {error}", file=sys.stderr)
        return False
    return True


def trace_bytes(bench: Bench, *words: Word) -> int:
    bench.run(*words, env=ENVIRONMENT)
    size = sum(path.stat().st_size for path in (bench.folder / FOLDER).rglob("*.evt"))
    shutil.rmtree(bench.folder / FOLDER)
    return size
