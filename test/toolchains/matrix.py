"""Tests the release archive with other compilers and MPIs, under Slurm, and on glibc 2.28. ./dev toolchains runs it.

Its arguments choose tests by a part of their name. TEST_BUILD_DIR names an installation to test instead.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONDA, TESTS = ROOT / "build-conda", ROOT / "test"
C, FORTRAN = (".c", ".cpp"), (".f", ".F", ".f90", ".F90")
TIMED = re.compile(r"expect: (state|waited) .*[.][.]")
OWN_NETWORK = ["unshare", "--map-root-user"] if os.geteuid() else ["unshare"]
OWN_NETWORK += ["--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]


def cases(areas, suffixes, without=()):
    """`without` names those that need what the compiler lacks."""
    return [[sys.executable, TESTS / "harness/run_case.py", path] for area in areas.split()
            for path in sorted((TESTS / "cases" / area).iterdir())
            if path.suffix in suffixes and path.stem not in without]


def scenarios(*names):
    return [[sys.executable, TESTS / name] for name in names]


def tools(mpicc="", **compilers):
    """conda-forge's mpicc looks for its compiler on the PATH, and MPICH's gives programs no run path."""
    env = {f"TEST_{name}": str(value) for name, value in compilers.items()}
    path = {"PATH": f"{os.environ['PATH']}:{CONDA}/gcc/bin",
            "MPICH_CC": f"{CONDA}/gcc/bin/gcc -Wl,-rpath,{CONDA}/mpich/lib",
            "OMPI_MCA_btl_tcp_if_include": "lo"}  # spawned processes hang if the machine has no other interface
    return {**env, **path, "TEST_MPICC": str(CONDA / mpicc)} if mpicc else env


GCC = {name: f"{CONDA}/gcc/bin/{program} -Wno-deprecated-openmp"
       for name, program in (("CC", "gcc"), ("CXX", "g++"), ("FC", "gfortran"))}
CLANG = {"CC": CONDA / "clang/bin/clang", "CXX": CONDA / "clang/bin/clang++"}
ICX = {name: f"{CONDA}/intel/bin/{program} -Wno-recommended-option -Wno-pass-failed "
             f"-isystem{CONDA}/intel/include -Wl,-rpath,{CONDA}/intel/lib"
       for name, program in (("CC", "icx"), ("CXX", "icpx"))}
FLANG = {"FC": f"flang-new-19 -L{CONDA}/clang/lib -Wl,-rpath,{CONDA}/clang/lib"}
COMMAS = ("attributes",)  # Clang ignores the clauses after a directive's name and a comma
OF_MPI = scenarios("runtime/mpi/test_jobs.py", "runtime/mpi/test_partly_traced.py")
NEWER_LANGUAGE = scenarios("toolchains/newer_language.py")
MATRIX = [
    ("slurm", {}, [[*OWN_NETWORK, *scenarios("toolchains/slurm.py")[0]]]),
    ("archive", {},
     scenarios("toolchains/bare_system.py", "toolchains/module_file.py", "toolchains/other_languages.py")),
    ("gcc16+openmpi5", tools("openmpi/bin/mpicc", **GCC),
     OF_MPI + NEWER_LANGUAGE + cases("core extrae mpi openmp", C + FORTRAN, without=("loop_barrier",))),
    ("gcc16+mpich5", tools("mpich/bin/mpicc", **GCC), OF_MPI + cases("mpi", C + FORTRAN)),
    ("clang23+abi", tools("mpich/bin/mpicc_abi", **CLANG),
     NEWER_LANGUAGE + cases("core mpi openmp", C, without=COMMAS)),
    ("icx", tools(**ICX), cases("core openmp", C, without=COMMAS)),
    ("flang19", tools(**FLANG), scenarios("toolchains/flang.py")
     + cases("extrae openmp", FORTRAN, without=("do_bounds", "doacross", "loop_barrier", "modern_fortran"))),
    ("intelmpi", {}, scenarios("toolchains/intel_mpi.py")),
]


def run(test):
    name, env, words = test
    began = time.monotonic()
    done = subprocess.run(words, env={**os.environ, **env}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace")
    verdict = {0: "passed", 77: "skipped"}.get(done.returncode, "FAILED")
    print(f"{verdict:8}{time.monotonic() - began:5.1f} s  {name}\n{done.stdout if verdict == 'FAILED' else ''}",
          end="", flush=True)
    return verdict


def main():
    tests = [(f"{row}/{words[-1].relative_to(TESTS)}", env, words)
             for row, env, commands in MATRIX for words in commands]
    tests = [test for test in tests if any(part in test[0] for part in sys.argv[1:] or [""])]
    with tempfile.TemporaryDirectory(prefix="tracecc-archive-") as folder:
        if "TEST_BUILD_DIR" not in os.environ:
            subprocess.run(["tar", "-xf", *ROOT.glob("build-release/*.tar.gz"), "-C", folder], check=True)
            os.environ["TEST_BUILD_DIR"] = str(next(Path(folder).iterdir()))
        os.environ.update(PYTHONPATH=str(TESTS / "harness"), PYTHONDONTWRITEBYTECODE="1",
                          XDG_CACHE_HOME=f"{folder}/cache")
        # One that bounds the length of a sleep from above must not share the machine.
        alone = [test for test in tests if TIMED.search(test[2][-1].read_text(errors="replace"))]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = list(pool.map(run, [test for test in tests if test not in alone]))
        verdicts += map(run, alone)
    print(", ".join(f"{verdicts.count(verdict)} {verdict.lower()}" for verdict in ("passed", "FAILED", "skipped")))
    sys.exit("FAILED" in verdicts or not verdicts)


if __name__ == "__main__":
    main()
