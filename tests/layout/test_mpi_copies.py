"""A frequent MPI call's own copy of the measuring code keeps only what that call needs."""

import pytest

from harness import BUILD, run

SAMPLER = BUILD / "lib" / "sonde" / "libsonde-sampler.so"


@pytest.mark.parametrize("name", ["Isend", "Waitall", "Iprobe", "Allreduce"])
def test_a_copy_has_no_code_for_new_communicators(name):
    if "clang" in run("readelf", "-p", ".comment", SAMPLER).stdout:
        pytest.skip("only GCC makes the copies")
    code = run("objdump", f"--disassemble=copy_for_{name}", SAMPLER).stdout
    assert "<sampler_call_context>" in code
    assert "<groups_note_new>" not in code, "pass struct mpi_call by value to what is not inlined"
