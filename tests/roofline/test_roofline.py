"""sonde roofline, on loops whose operations, traffic and bound are known."""

import csv
import io
import os
import shutil
from pathlib import Path

import pytest

from harness import functions, line_of, need, record, run, sonde, sonde_json

SOURCE = Path(__file__).parent / "programs" / "kernels.c"
CACHES = Path("/sys/devices/system/cpu/cpu0/cache")
SWEEPS, WIDTH, HOPS, LINE = 2, 1000, 200_000, 64


def has_flag(flag):
    return flag in Path("/proc/cpuinfo").read_text().split()


@pytest.fixture(scope="module")
def last_level():
    if not (CACHES / "index3").exists() or not has_flag("fma"):
        pytest.skip("the known answers are for three levels of cache and fused multiply-adds")
    size = 1024 * int((CACHES / "index3" / "size").read_text().strip("K\n"))
    if size > 128 << 20:
        pytest.skip("arrays that are larger than this last level would take too long")
    return size


@pytest.fixture(scope="module")
def profiles(build, last_level, tmp_path_factory):
    folder = tmp_path_factory.mktemp("roofline")
    command = [build("kernels.c", "-O3", "-march=native"), last_level]
    timed = record(folder / "timed", "--rate", 4000, *command)
    return timed, record(folder / "counted", "--roofline", *command)


@pytest.fixture(scope="module")
def report(profiles):
    return sonde_json("roofline", *profiles)


@pytest.fixture(scope="module")
def loops(report):
    """The costliest loop of each function."""
    return {row["function"]: row for row in reversed(report["rows"])}


@pytest.fixture(scope="module")
def length(last_level):
    return 2 * last_level // (8 * WIDTH) * WIDTH


def assert_bound(loop, bound):
    """The times and the ceilings are of two runs, between which the machine may have slowed down.
    Under a fifth of every ceiling, the verdict must be latency."""
    assert loop["of_ceiling"] > 0.05
    assert loop["bound"] == bound or (loop["bound"] == "latency" and loop["of_ceiling"] < 0.2)
    assert bound in (loop["level"], "compute")


def test_the_triad_is_bound_by_memory(loops, length):
    triad = loops["triad"]
    assert (triad["file"], triad["line"]) == (str(SOURCE), line_of(SOURCE, "/* triad */"))
    assert triad["flops"] == 2 * SWEEPS * length
    for level in ("L2", "L3", "memory"):
        assert triad[f"bytes_{level}"] == pytest.approx(32 * SWEEPS * length, rel=0.1)
    assert triad["intensity"] == pytest.approx(2 / 32, rel=0.1)
    assert_bound(triad, "memory")


def test_a_non_temporal_store_fetches_no_line(report, length):
    (loop,) = [row for row in report["rows"] if row["function"] == "streaming"]
    assert loop["bytes_memory"] == pytest.approx(24 * SWEEPS * length, rel=0.1)
    assert_bound(loop, "memory")


def test_the_stencil_reads_each_element_from_memory_once(loops, length):
    stencil = loops["stencil"]
    assert stencil["flops"] == pytest.approx(4 * SWEEPS * length, rel=0.02)
    assert stencil["bytes_memory"] == pytest.approx(24 * SWEEPS * length, rel=0.1)
    assert_bound(stencil, "memory")


def test_the_blocked_product_is_bound_by_arithmetic(loops):
    blocked = loops["blocked"]
    assert blocked["flops"] == 2 * 640**3
    # Each product brings in a tile of each factor. A tile of the result serves twenty of them.
    assert blocked["bytes_L2"] == pytest.approx((2 * 20**3 + 2 * 20**2) * 32 * 32 * 8, rel=0.1)
    assert_bound(blocked, "compute")


def test_the_naive_product_fetches_a_line_for_each_element(loops):
    naive, passes = loops["naive"], 320 * 24 * 1024
    assert naive["flops"] == 2 * passes
    assert naive["bytes_L2"] == pytest.approx((LINE + 8) * passes, rel=0.1)
    assert_bound(naive, "L2")


def test_the_pointer_chase_is_far_below_every_ceiling(loops):
    chase = loops["chase"]
    assert chase["bytes_memory"] == pytest.approx(LINE * HOPS, rel=0.1)
    assert (chase["bound"], chase["level"]) == ("latency", "memory")


def test_a_loop_without_arithmetic_is_set_against_the_rate_of_instructions(profiles, report, loops):
    loop, instructions = loops["scramble"], functions(profiles[1], "-m", "Ir")["scramble"]["self"]
    assert (loop["flops"], loop["ceiling"]) == (0, pytest.approx(2 * report["ceilings"]["scalar"]))
    rate = instructions / loop["time"] / 1e9
    assert loop["of_ceiling"] == pytest.approx(rate / loop["ceiling"], rel=1e-3)
    assert loop["bound"] == ("latency" if loop["of_ceiling"] < 0.2 else "compute")


def test_rates_follow_from_counts_times_and_ceilings(report, loops):
    ceilings, triad, blocked = report["ceilings"], loops["triad"], loops["blocked"]
    assert ceilings["threads"] == triad["threads"] == 1
    assert ceilings["L2"] > ceilings["memory"] and ceilings["compute"] > 2 * ceilings["scalar"]
    assert triad["gflops"] == pytest.approx(triad["flops"] / triad["time"] / 1e9)
    assert triad["gbytes"] == pytest.approx(triad["bytes_memory"] / triad["time"] / 1e9)
    assert triad["of_ceiling"] == pytest.approx(triad["gbytes"] / ceilings["memory"], rel=0.03)
    assert blocked["of_ceiling"] == pytest.approx(blocked["gflops"] / ceilings["compute"])


def test_text_draws_each_loop_and_csv_lists_it(profiles, report):
    text = sonde("roofline", *profiles).stdout
    plot = text[text.index("GFLOP/s\n") : text.index("operations per byte")]
    marks = "".join(line[9:] for line in plot.splitlines()[1:-3])
    drawn = [str(number) for number, row in enumerate(report["rows"][:9], 1) if row["flops"] > 0]
    assert len(drawn) >= 5 and all(word in marks for word in ["memory", "compute", *drawn])
    table = csv.DictReader(io.StringIO(sonde("roofline", *profiles[::-1], "-f", "csv").stdout))
    assert [row["bound"] for row in table] == [row["bound"] for row in report["rows"]]


def test_80_columns_name_each_loop(profiles, report):
    text = sonde("roofline", *profiles, env={"COLUMNS": 80}).stdout
    assert all(f" {row['loop']}\n" in text for row in report["rows"] if row["file"] == str(SOURCE))


def test_a_focus_and_merging_keep_a_loop_s_figures(profiles, loops):
    sonde("merge", profiles[1], "-o", "merged")
    rows = sonde_json("roofline", profiles[0], "merged", "--focus", "triad")["rows"]
    assert rows == [{**loops["triad"], "time_error": rows[0]["time_error"]}]


def test_wrong_profiles_are_refused_with_the_remedy(profiles):
    timed, counted = profiles
    shutil.copytree(counted, "killed", ignore=shutil.ignore_patterns("ceilings*"))
    for arguments, words in [
        ([timed], "two profiles"),
        ([timed, timed], "neither"),
        ([timed, "killed"], "no ceilings"),
        ([timed, counted, "--metric", "wall"], "--metric"),
    ]:
        result = sonde("roofline", *arguments, check=False)
        assert result.returncode != 0 and words in result.stderr
    result = sonde("record", "--roofline", "--LL", "8388608,16,64", "true", check=False)
    assert (result.returncode, "Leave out --LL" in result.stderr) == (125, True)


def test_threads_share_the_ceilings_and_a_serial_loop_has_its_own(build):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two processors")
    program = build("shared.c", "-fopenmp")
    options = {"env": {"OMP_NUM_THREADS": 2, "OMP_WAIT_POLICY": "passive"}}
    timed = record("timed", "--rate", 4000, program, **options)
    report = sonde_json("roofline", timed, record("counted", "--roofline", program, **options))
    loops = {row["function"]: row for row in reversed(report["rows"])}
    ceilings, both, alone = report["ceilings"], loops["by_all"], loops["by_one"]
    assert (ceilings["threads"], both["threads"], alone["threads"]) == (2, 2, 1)
    assert both["gflops"] == pytest.approx(both["flops"] / (both["time"] / 2) / 1e9)
    assert both["ceiling"] == pytest.approx(ceilings["compute"])
    assert alone["ceiling"] == pytest.approx(ceilings["one_thread"]["compute"])


def test_ranks_share_the_last_level(build, last_level):
    if (CACHES / "index3" / "shared_cpu_list").read_text() != (
        CACHES.parents[1] / "online"
    ).read_text():
        pytest.skip("the known answer is for one last level")
    if os.cpu_count() < 2:
        pytest.skip("it needs two processors")
    size = last_level * 3 // 4
    command = [need("mpirun.mpich"), "-np", 2, build("resident.c"), size]
    profile = record("run", "--roofline", *command, env={"HYDRA_IFACE": "lo"})
    # One rank's data would fit, and miss only in the first of the four sweeps.
    misses = functions(profile, "--metric", "DLmr")["main"]["self"]
    assert misses == pytest.approx(2 * 4 * size / LINE, rel=0.01)


@pytest.mark.parametrize("option", ["--exact", "--cache"])
def test_masked_lanes_are_no_flops(build, option):
    if not has_flag("avx512f"):
        pytest.skip("this processor lacks AVX-512")
    program = build("masked.c")
    run(program)
    profile = record("run", option, program)
    rows = functions(profile, "--metric", "Flops")
    assert rows["masked"]["self"] == 10_000 * (3 + 2 * 5 + 0 + 8)
    assert rows["main"]["inclusive"] == rows["masked"]["self"]
