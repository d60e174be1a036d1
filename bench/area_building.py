"""What the wrappers add to a build."""

from collections.abc import Iterator

from harness import WORKLOADS, Bench, Row, Word

REGION = """void step{0}(double *cells, int n)
{{
#pragma pomp inst begin(step{0})
#pragma omp parallel for
\tfor (int i = 0; i < n; i++)
\t\tcells[i] += {0};
#pragma pomp inst end(step{0})
}}
"""
RUNS = 10  # of a compilation too short to time alone


def build_ratio(bench: Bench, *words: Word) -> float:
    def ratio() -> float:
        pairs = [(bench.run("tracecc", *words).seconds, bench.run("cc", *words).seconds) for _ in range(RUNS)]
        return min(traced for traced, _ in pairs) / min(plain for _, plain in pairs)
    return bench.median(ratio)


def rewriting_seconds(bench: Bench, regions: int) -> float:
    """The source counts as preprocessed and the compiler does nothing, so only the rewriting is left."""
    (bench.folder / "many.i").write_text("".join(REGION.format(i) for i in range(regions)))
    return bench.run("tracecc", "--trace-strict", "-fopenmp", "-c", "many.i", env={"TRACECC_CC": "true"}).seconds


def measure(bench: Bench) -> Iterator[Row]:
    flags = "-O2", "-fopenmp", "-c"
    yield Row("Compiling a small file with nothing to trace", build_ratio(bench, *flags, WORKLOADS / "calls.c"),
              "times plain", 1.1)
    yield Row("Compiling a small OpenMP file", build_ratio(bench, *flags, WORKLOADS / "omp_loops.c"), "times plain")
    growth = bench.median(lambda: rewriting_seconds(bench, 50_000) / rewriting_seconds(bench, 5_000))
    yield Row("Rewriting 50,000 regions", growth, "times 5,000", 12)
