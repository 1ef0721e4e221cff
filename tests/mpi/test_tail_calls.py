"""An MPI call that the compiler made a jump is shown at its own line, or else at none."""

import re
import shutil
from pathlib import Path

from harness import line_of, need, run, sonde, sonde_json
from mpi_harness import record_job

SOURCE = Path(__file__).parent / "programs" / "tail_calls.c"


def sites(profile):
    rows = sonde_json("mpi", profile, "--by", "site", "--top", 0)["rows"]
    return {(row["call"], row["function"], row["line"]): row["calls"] for row in rows}


def test_jumps_in_c_also_without_the_binary(build):
    program = shutil.copy(build("tail_calls.c", compiler="mpicc.mpich"), "./model")
    assert len(re.findall(r"jmp .*<MPI_", run("objdump", "-d", program).stdout)) >= 4
    record_job("p", "mpich", 1, program)
    Path(program).unlink()
    sonde("merge", "-o", "merged", "p")
    sonde("merge", "--summary", "-o", "summary", "p")
    expected = {
        ("MPI_Barrier", "meet", line_of(SOURCE, "in meet")): 2,
        ("MPI_Bcast", "share", line_of(SOURCE, "in share")): 2,
        ("MPI_Allreduce", "add_up_either_way", None): 1,
    }
    for profile in ("p", "merged", "summary"):
        assert {
            site: calls for site, calls in sites(profile).items() if site[1] != "main"
        } == expected
        line = line_of(SOURCE, "through a pointer")
        told = f"through a pointer: MPI_Scan at tail_calls.c:{line}. "
        assert any(told in warning for warning in sonde_json("mpi", profile)["warnings"])
    contexts = sonde("mpi", "p", "--by", "context").stdout
    for mark in ("to share", "to meet", "calls meet", "calls share_or_meet"):
        assert f"tail_calls.c:{line_of(SOURCE, mark)}" in contexts


def test_the_last_call_of_a_fortran_program():
    source = Path("last.f90")
    source.write_text("program last\nuse mpi_f08\ncall MPI_Init()\ncall MPI_Finalize()\nend\n")
    run(need("mpif90.mpich"), "-O2", "-g", source, "-o", "last")
    record_job("p", "mpich", 1, "./last")
    assert sites("p") == {("MPI_Init", "last", 3): 1, ("MPI_Finalize", "last", 4): 1}
    # The main that the compiler writes has the line of `use`, and is nobody's caller.
    assert [row["callers"] for row in sonde_json("mpi", "p")["rows"]] == [[], []]
