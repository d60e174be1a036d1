"""A recipe for Spack 1. Put it in a repository as packages/tracecc/package.py, with the source archive beside it.

That archive is your own build, so no checksum is given here: run `spack install --no-checksum tracecc`.
"""

from pathlib import Path

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Tracecc(CMakePackage):
    """A tracer for MPI and OpenMP programs that writes Paraver traces."""

    url = (Path(__file__).parent / "tracecc-0.1.0.tar.gz").as_uri()

    license("BSD-3-Clause")

    version("0.1.0")

    variant("mpi", default=True, description="Trace MPI")
    variant("fortran", default=True, description="Build tracef90 and the Fortran modules")
    variant("papi", default=True, description="Read counters through PAPI")
    variant("libclang", default=False, description="Choose the functions to trace with libclang")
    variant("opencl", default=False, description="Trace OpenCL")
    variant("cuda", default=False, description="Trace CUDA")
    variant("java", default=False, description="Trace Java")

    # The wrappers run these compilers.
    depends_on("c", type=("build", "run"))
    depends_on("cxx", type=("build", "run"))
    depends_on("fortran", type=("build", "run"), when="+fortran")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("opari2@2.0.7:", type="build")
    depends_on("llvm@14: +clang", when="+libclang")
    depends_on("glib@2.74:")
    depends_on("zlib-api")
    # With position-independent code the runtime takes a private copy, and traced programs need no further library.
    depends_on("libdeflate cflags=-fPIC")
    depends_on("elfutils")
    depends_on("libiberty +pic")
    depends_on("libxml2")
    depends_on("libmicrohttpd@0.9.71:")
    depends_on("jansson")
    depends_on("otf2@3:")
    depends_on("mpi", when="+mpi")
    depends_on("papi", when="+papi")
    depends_on("libpfm4", when="+papi")
    depends_on("opencl-c-headers", when="+opencl")
    depends_on("cuda", when="+cuda")
    depends_on("java@11:", type="build", when="+java")

    def cmake_args(self) -> list[str]:
        options = ("mpi", "fortran", "papi", "libclang", "opencl", "cuda", "java")
        arguments = [self.define_from_variant(f"TRACECC_WITH_{option.upper()}", option) for option in options]
        # The build's own compilers are Spack's wrappers, which work only within a build.
        values = {"BUILD_TESTING": False, "TRACECC_DEFAULT_CC": self["c"].cc, "TRACECC_DEFAULT_CXX": self["cxx"].cxx}
        if self.spec.satisfies("+fortran"):
            values["TRACECC_DEFAULT_FC"] = self["fortran"].fortran
        if self.spec.satisfies("+mpi"):
            values["TRACECC_MPI_COMPILERS"] = self.spec["mpi"].mpicc
        return arguments + [self.define(name, value) for name, value in values.items()]
