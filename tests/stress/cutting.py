"""Small real profiles of each kind, and cutter.c to try them."""

import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, SONDE, record, run, sonde
from mpi_harness import mpirun, run_job

KINDS = ["sampled", "exact", "ranks", "merged", "merged ranks"]


def record_kind(build, kind):
    if kind == "exact":
        shutil.copy(
            build("family.c", "-DBARE", "-static", "-nostartfiles", "-Wl,-e,main"), "program"
        )
        record("p", "--exact", "--cache", "--branches", "./program")
    elif kind in ("sampled", "merged"):
        shutil.copy(build("family.c"), "program")
        record("p", "--rate", 500, "./program")
    else:
        source = ROOT / "tests" / "release" / "programs" / "hybrid.c"
        shutil.copy(build(source, "-fopenmp", compiler="mpicc.mpich"), "program")
        run_job(SONDE, "record", "--rate", 100, "-o", "p", *mpirun("mpich", 2), "./program")
    if "merged" not in kind:
        return Path("p")
    sonde("merge", "p", "-o", "merged")
    return Path("merged")


def cut(profile, stride):
    """The number of cuts, and how many of them sonde refused to open."""
    as_root = ["unshare", "--map-root-user"]
    if run(*as_root, "true", check=False).returncode != 0:
        pytest.skip("this machine lets no user make a namespace of their own")
    result = run(*as_root, BUILD / "tests" / "cutter", profile, stride, timeout=3600)
    return map(int, result.stdout.split())
