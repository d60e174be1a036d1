"""Makes the relocatable archive in build-release/. ./dev release installs what it needs, and runs it.

The compiler's system root has glibc 2.28. Shared libraries come from conda-forge, which builds them for that glibc too.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONDA, WORK = ROOT / "build-conda", ROOT / "build-release"
LIBRARIES = CONDA / "libraries"
COMPILER = CONDA / "gcc/bin/gcc"
NEWEST_GLIBC = (2, 28)
OF_THE_SYSTEM = re.compile(r"(ld-linux.*|lib(c|dl|m|pthread|resolv|rt|util|gcc_s))\.so")
# Headers and static libraries that conda-forge lacks, by Debian's package.
FROM_DEBIAN = {
    "libdeflate-dev": r"libdeflate\.[ah]",
    "libiberty-dev": r"libiberty(\.a)?",
    "libopen-trace-format2-dev": r"libopen-trace-format2\.a|otf2",
    "libpomp2-dev": "opari2",
    "opencl-c-headers": "CL",
}
JDK = "openjdk-17-jdk-headless"  # whose headers the build finds beside javac
# CUPTI must be that of the site's CUDA, libclang is too large, and MPI's layers are added afterwards.
LEFT_OUT = ["CUDA", "libclang", "MPI"]
MPI_COMPILERS = ["openmpi/bin/mpicc", "mpich/bin/mpicc", "mpich/bin/mpicc_abi"]


def run(*words: str | Path, **env: str | Path) -> str:
    done = subprocess.run(words, env={**os.environ, **{name: str(value) for name, value in env.items()}},
                          stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}release: {words[0]} failed")
    return done.stdout


def patchelf(*words: str | Path) -> str:
    return run(LIBRARIES / "bin/patchelf", *words)


def stage_debian() -> Path:
    """Links the chosen files into a prefix of their own, so that the build sees nothing else of this system."""
    prefix = WORK / "debian"
    for package, pattern in FROM_DEBIAN.items():
        for path in map(Path, run("dpkg-query", "--listfiles", package).splitlines()):
            if re.fullmatch(pattern, path.name) and path.parts[2] in ("include", "lib"):
                link = prefix / path.parts[2] / path.name
                link.parent.mkdir(parents=True, exist_ok=True)
                if not link.exists():
                    link.symlink_to(path)
    return prefix


def install() -> Path:
    debian, build = stage_debian(), WORK / "build"
    env: dict[str, str | Path] = {"C_INCLUDE_PATH": debian / "include", "PKG_CONFIG_PATH": "",
                                  "PKG_CONFIG_LIBDIR": LIBRARIES / "lib/pkgconfig"}
    summary = run(
        "cmake", "-S", ROOT, "-B", build, "-G", "Ninja", "-DBUILD_TESTING=OFF", f"-DCMAKE_C_COMPILER={COMPILER}",
        f"-DCMAKE_FIND_ROOT_PATH={debian};{LIBRARIES}", "-DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER",
        *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")),
        *(f"-DTRACECC_DEFAULT_{compiler}=" for compiler in ("CC", "CXX", "FC")),
        *(f"-DTRACECC_WITH_{part.upper()}=OFF" for part in LEFT_OUT), **env)
    if lacking := set(re.findall(r"\* (\w+)", summary.partition("have been disabled")[2])) - set(LEFT_OUT):
        sys.exit(f"release: the build did not find what it needs for {', '.join(sorted(lacking))}")
    run("cmake", "--build", build, **env)
    version = run(build / "bin/traceprv", "--version").split()[-1]
    prefix = WORK / f"tracecc-{version}"
    shutil.rmtree(prefix, ignore_errors=True)
    run("cmake", "--install", build, "--prefix", prefix)
    shutil.copytree(debian / "include/opari2", prefix / "include/opari2")
    return prefix


def add_layers(prefix: Path) -> None:
    launcher = os.environ.get("CMAKE_C_COMPILER_LAUNCHER", "").replace(";", " ")
    for mpicc in MPI_COMPILERS:
        run(prefix / "bin/tracecc-mpi", "add", "--quiet", CONDA / mpicc, TRACECC_CC=f"{launcher} {COMPILER}",
            PATH=f"{COMPILER.parent}:{os.environ['PATH']}")
    # These MPIs are not on the user's machine, where a layer serves by its interface alone.
    for description in prefix.glob("lib/tracecc/mpi/*/description"):
        text = re.sub(r"(?m)^(library|compiler)=.*", r"\1=/dev/null/none", description.read_text())
        description.write_text(re.sub(r"(?m)^(c|c\+\+|fortran)=.*\n", "", text))


def binaries(prefix: Path) -> list[Path]:
    return [path for path in sorted(prefix.rglob("*")) if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]


def bundle(prefix: Path) -> set[Path]:
    """Copies the libraries that the binaries need, and returns the originals.

    Traced programs have lib/ as their run path and load some of our libraries. So a copy lies in another folder and has
    another soname, or it would take the place of the program's own.
    """
    folder, bundled, waiting = prefix / "lib/tracecc/bundled", set(), binaries(prefix)
    folder.mkdir()
    for binary in waiting:
        entries = [entry for entry in patchelf("--print-rpath", binary).strip().split(":") if "$ORIGIN" in entry]
        for needed in patchelf("--print-needed", binary).split():
            if OF_THE_SYSTEM.match(needed) or needed.startswith("libtracecc"):
                continue
            copy = folder / needed.replace(".so", "-tracecc.so", 1)
            original = CONDA / ("xml" if needed.startswith("libxml2") else "libraries") / "lib" / needed
            if original not in bundled:
                bundled.add(original)
                shutil.copyfile(original, copy)
                run("strip", "--strip-unneeded", copy)
                patchelf("--set-soname", copy.name, copy)
                waiting.append(copy)
            patchelf("--replace-needed", needed, copy.name, binary)
            entries.append(f"$ORIGIN/{os.path.relpath(folder, binary.parent)}")
        patchelf("--set-rpath", ":".join(dict.fromkeys(entries)) or "$ORIGIN", binary)
    return bundled


def copy_licences(prefix: Path, bundled: set[Path]) -> None:
    folder = prefix / "share/doc/tracecc/licences"
    lines = ["The archive holds these works of others. Each has its licence in a folder here.",
             "A conda-forge package's recipe, which names its source, is in that folder too.", ""]
    for record in sorted(CONDA.glob("*/conda-meta/*.json")):
        package = json.loads(record.read_text())
        if any(record.parents[1] / name in bundled for name in package["files"] if name.startswith("lib/lib")):
            info = Path(package["extracted_package_dir"], "info")
            for part in "licenses", "recipe":
                shutil.copytree(info / part, folder / package["name"] / part)
            lines.append(f"{package['name']} {package['version']}, from conda-forge: {package['license']}")
    for name in *FROM_DEBIAN, JDK:
        (folder / name).mkdir()
        notice = Path(shutil.copy(f"/usr/share/doc/{name}/copyright", folder / name)).read_text()
        for licence in re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice):
            shutil.copy(licence, folder / name)
        lines.append(f"{name} {run('dpkg-query', '--show', '--showformat=${Version}', name)}, from Debian")
    (folder / "README").write_text("\n".join(lines) + "\n")


def faults(prefix: Path) -> Iterator[str]:
    for binary in binaries(prefix):
        for version in set(re.findall(r"Name: GLIBC_(\S+)", run("readelf", "--version-info", binary))):
            if not version[0].isdigit() or tuple(map(int, version.split("."))) > NEWEST_GLIBC:
                yield f"{binary} needs GLIBC_{version}"
    for path in prefix.rglob("*"):
        if path.is_file() and path.parent.name != "bundled" and bytes(ROOT) + b"/" in path.read_bytes():
            yield f"{path} refers to {ROOT}"


def anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def main() -> None:
    prefix = install()
    add_layers(prefix)
    copy_licences(prefix, bundle(prefix))
    if found := list(faults(prefix)):
        sys.exit("\n".join(f"release: {fault}" for fault in found))
    for old in WORK.glob("*.tar.gz"):
        old.unlink()
    path = WORK / f"{prefix.name}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        archive.add(prefix, prefix.name, filter=anonymous)
    print(f"The archive is {path}")


if __name__ == "__main__":
    main()
