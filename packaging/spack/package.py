"""A Spack recipe. docs/installing.md says how to use it."""

from spack.package import conflicts, depends_on, requires, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Sonde(CMakePackage):
    """A profiler for Fortran, C and C++ programs with MPI and OpenMP."""

    # sonde has no public address yet, so the source is a checkout given to `spack dev-build`.
    has_code = False
    version("1.0.0")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("elfutils")
    depends_on("glib@2.58:")
    depends_on("jansson")
    depends_on("libiberty+pic")
    depends_on("zlib-api")
    depends_on("zydis@4")

    requires("target=x86_64:", msg="sonde runs on x86-64 only")
    conflicts("platform=darwin", msg="sonde runs on Linux only")
