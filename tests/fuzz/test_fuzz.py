"""A short, seeded run of each fuzz target. scripts/fuzz does the long ones."""

import pytest

from harness import BUILD, ROOT, need, run


@pytest.mark.parametrize(
    ("target", "runs"), [("callgrind", 3000), ("gmon", 200), ("recording", 500)]
)
def test_no_mutation_breaks_a_parser(target, runs, tmp_path):
    need("clang")
    places = {"SONDE_BUILD": BUILD, "SONDE_CORPUS": tmp_path}
    result = run(
        ROOT / "scripts" / "fuzz", target, f"-runs={runs}", "-seed=1", env=places, timeout=800
    )
    assert f"Done {runs} runs" in result.stderr
