#!/usr/bin/env python3
"""Checks the product's layout, as doc/architecture.md describes it. Run it from the project's root."""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LIBRARIES = [
    ["base"],
    ["events", "tools-common"],
    ["settings", "spool", "symbols"],
    ["profile", "tracerun/protocol"],
    ["paraver-writer"],
]
# A folder may include only those of earlier rows. "runtime" stands for the sources of events.
RUNTIME = [*LIBRARIES, ["runtime/libc", "runtime/merger"], ["runtime/core"], ["runtime"], ["pomp2"]]
TOOLS = [*LIBRARIES, ["analyzer", "instrumenter", "tracerun"]]
MOST_FILES_IN_A_FOLDER = 26

Graph = dict[str, set[str]]


def layer_of(path: Path) -> str:
    layers = [name for row in RUNTIME + TOOLS for name in row if path.is_relative_to(name)]
    return max(layers, key=len, default="")


def may_include(layer: str, other: str) -> bool:
    return layer == other or any(layer in row and any(other in earlier for earlier in rows[:number])
                                 for rows in (RUNTIME, TOOLS) for number, row in enumerate(rows))


def cycle_in(graph: Graph) -> Iterator[str]:
    try:
        TopologicalSorter({node: targets - {node} for node, targets in graph.items()}).prepare()
    except CycleError as error:
        yield "includes form a cycle: " + " -> ".join(reversed(error.args[1]))


def include_faults(texts: dict[Path, str]) -> Iterator[str]:
    modules: Graph = defaultdict(set)
    folders: Graph = defaultdict(set)
    for path, text in texts.items():
        for included in map(Path, re.findall(r'^#include "(.*/.*)"', text, re.MULTILINE)):
            if not may_include(layer_of(path), layer_of(included)):
                yield f"{path} includes {included}, which is not in a lower layer"
            modules[str(path.with_suffix(""))].add(str(included.with_suffix("")))
            # A folder's own files may both use its subfolders and serve them.
            if not included.is_relative_to(path.parent) and not path.is_relative_to(included.parent):
                folders[str(path.parent)].add(str(included.parent))
    yield from cycle_in(modules)
    yield from cycle_in(folders)


def tag_faults(texts: dict[Path, str]) -> Iterator[str]:
    homes = defaultdict(set)
    for path, text in texts.items():
        for tag in re.findall(r"\b(?:struct|enum|union) (\w+) {", text):
            homes[tag].add(str(path))
    return (f"the type name {tag} has several meanings: {', '.join(sorted(paths))}"
            for tag, paths in sorted(homes.items()) if len(paths) > 1)


def folder_faults(paths: list[Path]) -> Iterator[str]:
    for folder, count in Counter(path.parent for path in paths).items():
        if count > MOST_FILES_IN_A_FOLDER:
            yield f"{folder} has {count} files; divide it by their jobs"
    for path in paths:
        if path.name == "CMakeLists.txt" and layer_of(path) in TOOLS[-1] and "/runtime/" in path.read_text():
            yield f"{path} compiles a file of the runtime"


def main() -> int:
    listing = subprocess.check_output(["git", "ls-files", "--cached", "--others", "--exclude-standard"], text=True)
    paths = [path for path in map(Path, listing.splitlines()) if layer_of(path) and path.exists()]
    texts = {path: path.read_text() for path in paths if path.suffix in (".c", ".h", ".def")}
    faults = [*include_faults(texts), *tag_faults(texts), *folder_faults(paths)]
    for fault in faults:
        print("layout:", fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
