"""Profiles that released versions wrote open whole, though their programs are long gone.

Never record these again: add a folder for each new format version. They are of programs/, with the
machine code of other people's libraries taken out.
"""

from pathlib import Path

import pytest

from harness import functions, line_of, sonde, sonde_json

HERE = Path(__file__).parent
each_version = pytest.mark.parametrize("version", ["version-1", "version-2", "version-3"])


@each_version
@pytest.mark.parametrize("name", ["sampled", "merged"])
def test_a_sampled_hybrid_profile(version, name):
    profile = HERE / version / name
    info = sonde_json("info", profile)
    assert (info["finished"], info["ranks"]) == (True, 2)
    assert all("queued for" in warning for warning in info["warnings"])
    used = sum(row["user_time"] + row["system_time"] for row in info["rows"])
    assert info["total"] == pytest.approx(used, rel=0.05)

    (region,) = sonde_json("openmp", profile)["rows"]
    assert region["line"] == line_of(HERE / "programs" / "hybrid.c", "#pragma")
    assert (region["instances"], region["threads"]) == (2 * 10, 2)
    calls = {row["call"]: row for row in sonde_json("mpi", profile)["rows"]}
    assert (calls["MPI_Allreduce"]["calls"], calls["MPI_Allreduce"]["bytes_sent"]) == (20, 20 * 4)
    assert "value * 0.999" in sonde("annotate", "work", profile).stdout
    assert '"work"' in sonde("export", profile, "--to", "trace", "-o", "-").stdout


@each_version
@pytest.mark.parametrize(
    ("metric", "expected"), [("Ir", 3000), ("Dr", 2000), ("DLmr", 1000), ("Flops", 1000)]
)
def test_an_exact_profile(version, metric, expected):
    profile = HERE / version / "exact"
    leaf = functions(profile, "--metric", metric)["leaf"]
    assert (leaf["self"], leaf["calls"]) == (expected, 1000)
    assert "addsd" in sonde("annotate", "leaf", profile, "--asm").stdout


@each_version
def test_only_a_tree_made_from_edges_is_an_estimate(version):
    tree = sonde_json("tree", HERE / version / "exact")
    assert tree["estimated"] == (version == "version-1")
    assert [row["inclusive"] for row in tree["rows"] if row["function"] == "leaf"] == [3000]


def test_a_summary():
    summary, whole = (HERE / "version-3" / name for name in ("summary", "sampled"))
    assert functions(summary)["work"]["self"] == pytest.approx(functions(whole)["work"]["self"])
    calls = {row["call"]: row["calls"] for row in sonde_json("mpi", summary)["rows"]}
    assert calls["MPI_Allreduce"] == 20


def test_memory_files_locks_and_phases():
    profile = HERE / "version-3" / "options"
    assert sonde_json("memory", profile)["rows"][0]["peak"] == 4_000_000
    files = sonde_json("io", profile, "--phase", "output")["rows"]
    assert [row["bytes_written"] for row in files if "field" in row["path"]] == [4_000_000]
    (wait,) = sonde_json("locks", profile)["rows"]
    assert (wait["lock"], wait["waiter"], wait["holder"]) == ("gate", "pass", "main")


@pytest.mark.parametrize("name", ["attached", "killed"])
def test_a_program_that_was_attached_to_or_killed(name):
    """The last third of the killed one's samples are only in its unsaved record."""
    rows = functions(HERE / "version-3" / name)
    for function in ("first", "second"):
        assert rows[function]["inclusive"] == pytest.approx(0.1, abs=0.01)
    assert functions(HERE / "version-3" / name, "--metric", "wall")["sleep"]["inclusive"] > 0.5


def test_a_merged_perf_data():
    profile = HERE / "version-3" / "from-perf"
    assert sonde_json("info", profile)["engine"] == "perf"
    # By perf script, of samples that are 2 ms apart.
    for function, samples in {"first": 50, "second": 52}.items():
        assert functions(profile)[function]["inclusive"] == pytest.approx(samples * 0.002)


def test_pythons_frames():
    report = sonde_json("report", HERE / "version-3" / "python", "--mine", "--by", "line")
    hottest = report["rows"][0]
    line = line_of(HERE / "programs" / "script.py", "sum(range")
    assert (hottest["function"], hottest["line"]) == ("Model.step", line)
    assert hottest["self"] > 0.1
