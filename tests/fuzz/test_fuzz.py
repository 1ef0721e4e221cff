"""A short, seeded run of each fuzz target. scripts/fuzz does the long ones."""

import pytest

from harness import BUILD, ROOT, need, run

RUNS = {
    "binary": 200,
    "callgrind": 3000,
    "flags": 1000,
    "folded": 1000,
    "gmon": 200,
    "names": 3000,
    "perf": 150,
    "python": 2000,
    "recording": 500,
    "statement": 1000,
    "unwinder": 200,
}


@pytest.mark.parametrize(("target", "runs"), RUNS.items())
def test_no_mutation_breaks_a_parser(target, runs, tmp_path):
    need("clang")
    settings = {"SONDE_BUILD": BUILD, "SONDE_CORPUS": tmp_path, "SONDE_FUZZ_QUICK": 1}
    # What the code compares includes addresses and times, so it may not suggest mutations.
    options = [f"-runs={runs}", "-seed=1", "-use_cmp=0", "-use_memmem=0", "-reload=0"]
    result = run(ROOT / "scripts" / "fuzz", target, *options, env=settings, timeout=800)
    assert f"Done {runs} runs" in result.stderr
