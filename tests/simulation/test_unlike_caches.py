"""Misses of different caches are not summed, and a comparison of them says so."""

import shutil
from pathlib import Path

import pytest

from harness import need, record, sonde, sonde_json

SMALL, LARGE = "--D1=4096,4,64", "--D1=8192,1,64"
OTHERS = ["--I1=4096,4,64", "--LL=65536,8,64"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unlike")
    return [record(folder / size[2:], size, *OTHERS, need("true")) for size in (SMALL, LARGE)]


def assert_sum_is_refused(*profiles):
    for command in (["report"], ["merge", "-o", "refused"]):
        result = sonde(*command, *profiles, check=False)
        assert result.returncode == 1 and not Path("refused").exists()
        assert all(words in result.stderr for words in (SMALL, LARGE, "the same --I1"))


def test_only_like_caches_are_summed(runs):
    small, large = runs
    sonde("merge", "-o", "twice", small, small)
    misses = [sonde_json("report", each, "--metric", "D1mr")["total"] for each in (small, "twice")]
    assert misses[1] == 2 * misses[0] > 0
    assert_sum_is_refused("twice", large)


def test_callgrind_files_keep_their_caches(runs):
    Path("large.out").write_text(
        "desc: I1 cache: 4096 B, 64 B, 4-way associative\n"
        "desc: D1 cache: 8192 B, 64 B, direct-mapped\n"
        "desc: LL cache: 65536 B, 64 B, 8-way associative\n"
        "events: Ir D1mr\nfn=main\n1 10 2\n"
    )
    sonde("merge", "-o", "twice.out", "large.out", "large.out")
    sonde("export", runs[0], "--to", "callgrind", "-o", "small.out")
    assert_sum_is_refused("small.out", "twice.out")
    assert not any(
        "simulated" in text for text in sonde_json("diff", "large.out", runs[1])["warnings"]
    )


def test_the_callgrind_files_of_unlike_hosts_open_with_a_warning(runs):
    Path("job").mkdir()
    for rank, profile in enumerate(runs):
        sonde("export", profile, "--to", "callgrind", "-o", f"job/callgrind.out.{rank}")
    sonde("merge", "-o", "sum.out", "job")
    instructions = sum(sonde_json("report", profile)["total"] for profile in runs)
    for path in ("job", "sum.out"):
        report = sonde_json("report", path)
        assert report["total"] == instructions
        assert any("different caches" in text for text in report["warnings"])


def test_a_comparison_names_both(runs):
    (warning,) = (text for text in sonde_json("diff", *runs)["warnings"] if "simulated" in text)
    assert warning.index(LARGE) < warning.index(SMALL)
    assert "--LL, and without --roofline" in warning


def test_one_run_on_unlike_hosts_opens_with_a_warning(runs):
    shutil.copytree(runs[0], "job")
    for file in Path(runs[1]).glob("*.process"):
        shutil.copy(file, "job/other.process")
    assert any("different caches" in text for text in sonde_json("report", "job")["warnings"])
