"""The Spack recipe; docs/installing.md says how to use it."""

from typing import List

from spack.package import depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Hpcprof(CMakePackage):
    """A profiler that goes inside a launcher's command line, and says how much
    of a parallel job was wasted, by which ranks and in which function."""

    # Built from a checkout, with 'spack dev-build'.
    has_code = False
    version("0.1.0")

    variant("mpi", default=True, description="Time MPI calls")
    variant("hwloc", default=True, description="Judge where ranks were placed")
    variant("pmix", default=True, description="Need no shared directory")
    variant("unwind", default=True, description="Fall back on libunwind")
    variant("pfm", default=True, description="Know the CPU's own event names")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("awk", type="build")
    depends_on("uthash", type="build")
    depends_on("elfutils@0.176:")
    depends_on("jansson")
    depends_on("msgpack-c@3.1:")
    depends_on("zstd@1.4:")
    depends_on("mpi", when="+mpi")
    depends_on("hwloc@2:", when="+hwloc")
    depends_on("pmix@4:", when="+pmix")
    depends_on("libunwind", when="+unwind")
    depends_on("libpfm4", when="+pfm")

    def cmake_args(self) -> List[str]:
        args = [self.define("HPCPROF_TESTS", False)]
        for name in ("hwloc", "pmix", "unwind", "pfm", "mpi"):
            option = f"HPCPROF_WITH_{name.upper()}"
            args.append(self.define_from_variant(option, name))
        return args
