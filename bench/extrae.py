"""Extrae as a peer, where EXTRAE_HOME names an installation of it."""

import os
import shutil
from pathlib import Path

from harness import Bench, Word

HOME = Path(os.environ["EXTRAE_HOME"]) if os.environ.get("EXTRAE_HOME") else None


def preloading(library: str) -> tuple[str, ...]:
    return "env", "EXTRAE_ON=1", f"LD_PRELOAD={HOME}/lib/lib{library}trace.so"


def linking() -> tuple[str, ...]:
    return f"-I{HOME}/include", f"{HOME}/lib/libseqtrace.so", f"-Wl,-rpath,{HOME}/lib"


def clear(bench: Bench) -> None:
    shutil.rmtree(bench.folder / "set-0", ignore_errors=True)
    for path in bench.folder.glob("TRACE.*"):
        path.unlink()


def ns(bench: Bench, *words: Word) -> float:
    try:
        return bench.ns(*words)
    finally:
        clear(bench)
