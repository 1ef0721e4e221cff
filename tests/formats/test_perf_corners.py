"""Files that perf cannot record on every machine, written by hand."""

import re
from pathlib import Path

import pytest

from formats.perf_files import (
    CALLCHAIN,
    KERNEL,
    PERIOD,
    READ,
    ROUND,
    SECOND,
    Event,
    compressed,
    framed,
    perf_data,
    ring_index,
    words,
)
from harness import functions, run, sonde, sonde_json

CYCLES = Event("cycles:Pu", 1)
START = 5 * SECOND


@pytest.fixture(scope="module")
def program(build):
    """The path, and an address in each function."""
    path = build("nested.c", "-pthread", "-no-pie")
    symbols = re.findall(r"^(\w+) [tT] (\w+)$", run("nm", path).stdout, re.M)
    return path, {name: int(address, 16) for address, name in symbols}


def write(events, records, name="perf.data", **features):
    Path(name).write_bytes(perf_data(events, records, **features))
    return name


def loaded(program, event=CYCLES, time=START, **options):
    return event.mapping(time, program[0], 0x400000, **options)


def own_costs(*arguments):
    rows = functions(*arguments, "--no-inline")
    return {name: row["self"] for name, row in rows.items() if row["self"]}


def test_each_event_is_a_metric_weighed_by_its_periods(program):
    at = program[1]
    misses = Event(
        "cache-misses", 2, config=3, fields=CYCLES.fields & ~PERIOD & ~CALLCHAIN, period=50
    )
    unused = Event("dummy:u", 3, kind=1, config=9)
    data = write(
        [CYCLES, misses, unused],
        [
            loaded(program, unused),
            CYCLES.sample(START + 1, [at["leaf"]], 1),
            CYCLES.sample(START + 2, [at["leaf"]], 1000),
            CYCLES.sample(START + 3, [at["deep"]], 30),
            misses.sample(START + 4, [at["deep"]]),
        ],
    )
    assert sonde_json("info", data)["metrics"] == ["cycles", "cache-misses"]
    assert own_costs(data) == {"leaf": 1001, "deep": 30}
    assert own_costs(data, "-m", "cache-misses") == {"deep": 50}
    assert "no metric 'cpu'" in sonde("report", data, "-m", "cpu", check=False).stderr


def test_two_kinds_of_core_add_up_and_two_modes_stay_apart(program):
    names = ["cpu_atom/cycles/P", "cpu_core/cycles/P", "branches:u", "branches:H"]
    events = [Event(name, number) for number, name in enumerate(names, 1)]
    samples = [event.sample(START, [program[1]["leaf"]], 10**event.id) for event in events]
    data = write(events, [loaded(program), *samples])
    assert sonde_json("info", data)["metrics"] == ["cycles", "branches", "branches:H"]
    assert own_costs(data) == {"leaf": 110}


def test_a_leader_that_samples_for_its_group(program):
    at = program[1]
    leader = Event("cycles", 1, fields=CYCLES.fields | READ)
    member = Event("instructions", 2, config=1, fields=leader.fields)
    samples = [
        leader.sample(START + 1, [at["leaf"]], counts=[(leader, 100), (member, 7)]),
        leader.sample(START + 2, [at["deep"]], counts=[(leader, 250), (member, 407)]),
    ]
    data = write([leader, member], [loaded(program), *samples])
    assert own_costs(data) == {"leaf": 100, "deep": 150}
    assert own_costs(data, "-m", "instructions") == {"leaf": 7, "deep": 400}


def test_records_count_in_order_of_time_across_rounds(program):
    leaf = [program[1]["leaf"]]
    records = [
        CYCLES.sample(START + 30, leaf, 1),
        ROUND,
        CYCLES.sample(START + 50, leaf, 20, pid=8),
        CYCLES.sample(START + 70, leaf, 300, pid=8),
        CYCLES.sample(START + 10, leaf, 4000),
        loaded(program, time=START + 20),
        ROUND,
        CYCLES.fork(START + 40, 8, 7),
        CYCLES.execute(START + 60, "other", pid=8),
    ]
    assert own_costs(write([CYCLES], records)) == {"leaf": 21, "[unknown]": 4300}


def test_a_later_mapping_replaces_part_of_an_earlier_one(program):
    at = program[1]
    records = [
        loaded(program),
        CYCLES.mapping(START + 1, "//anon", at["middle"], 1),
        *[CYCLES.sample(START + 2, [at[name]]) for name in ("leaf", "middle", "in_child")],
    ]
    assert own_costs(write([CYCLES], records)) == {"leaf": 1, "[unknown]": 1, "in_child": 1}


def test_the_kernel_and_idle_processors_in_a_system_wide_file(program):
    records = [
        loaded(program),
        CYCLES.sample(START + 1, [program[1]["leaf"]], 5, mode=KERNEL),
        CYCLES.sample(START + 2, [], 60, pid=2, mode=KERNEL),
        CYCLES.sample(START + 3, [], 700, pid=0, mode=KERNEL),
        CYCLES.lost(START + 4, 9),
    ]
    data = write([CYCLES], records)
    assert own_costs(data) == {"[kernel]": 65, "[idle]": 700}
    assert functions(data, "--no-inline")["leaf"]["inclusive"] == 5
    info = sonde_json("info", data)
    assert (info["lost_samples"], sorted(row["total"] for row in info["rows"])) == (9, [5, 60, 700])


def test_a_chain_ends_where_no_call_returns(program):
    at = program[1]
    records = [loaded(program), CYCLES.sample(START, [at["leaf"], at["deep"] + 1, at["main"] + 1])]
    assert set(functions(write([CYCLES], records), "--no-inline")) == {"leaf", "[incomplete stack]"}


def test_windows_of_time(program):
    names = ["leaf", "deep", "middle", "main"]
    samples = [
        CYCLES.sample(START + SECOND * number + SECOND // 2, [program[1][name]], number + 1)
        for number, name in enumerate(names)
    ]
    data = write([CYCLES], [loaded(program), *samples])
    sonde("merge", data, "-o", "merged")
    for path in (data, "merged"):
        assert own_costs(path, "--from", 1, "--to", 3) == {"deep": 2, "middle": 3}
    rows = sonde_json("report", data, "--by", "time")["rows"]
    assert [row["self"] for row in rows if row["self"]] == [1, 2, 3, 4]


def test_files_numbered_by_rank_keep_their_ranks_in_a_merge(program):
    for rank in range(2):
        sample = CYCLES.sample(START, [program[1]["leaf"]], 10 + rank)
        write([CYCLES], [loaded(program), sample], f"rank{rank}.data")
    sonde("merge", "rank0.data", "rank1.data", "-o", "merged")
    assert own_costs("rank0.data", "rank1.data", "--rank", 1) == {"leaf": 11}
    assert own_costs("merged", "--rank", 1) == {"leaf": 11}


def test_no_name_comes_from_another_build_or_inode(program):
    sample = CYCLES.sample(START, [program[1]["leaf"]])
    inode = program[0].stat().st_ino
    assert own_costs(write([CYCLES], [loaded(program, inode=inode), sample])) == {"leaf": 1}
    assert "leaf" not in own_costs(write([CYCLES], [loaded(program, inode=inode + 1), sample]))
    other = [(program[0], b"another build")]
    assert "leaf" not in own_costs(write([CYCLES], [loaded(program), sample], build_ids=other))


def test_another_architecture_gives_modules_and_a_warning():
    records = [
        CYCLES.mapping(START, "/far/away/model", 0x10000),
        CYCLES.sample(START, [0x10100], 8),
    ]
    result = sonde("report", write([CYCLES], records, architecture="aarch64"), "--by", "module")
    assert all(word in result.stdout for word in ("aarch64", "model", "missing"))


def test_a_cut_damaged_or_unfinished_file_gives_what_it_holds(program):
    samples = [CYCLES.sample(START + number, [program[1]["leaf"]]) for number in range(5)]
    trace = framed(71, 0, words(16, 0, 0, 0, 0)) + b"\xff" * 16
    whole = perf_data([CYCLES], [loaded(program), trace, *samples])
    fourth = whole.index(samples[3])
    for contents, remark in [
        (whole[: fourth + 20], "is cut short"),
        (whole[:fourth] + bytes(8) + whole[fourth + 8 :], "is damaged"),
        (whole[:48] + bytes(8) + whole[56:fourth], "perf was killed"),
    ]:
        Path("perf.data").write_bytes(contents)
        assert own_costs("perf.data") == {"leaf": 3}
        assert sonde_json("info", "perf.data")["metrics"] == ["cycles"]
        assert remark in sonde("report", "perf.data", "-f", "csv").stderr


@pytest.mark.parametrize("kind", [81, 83])
def test_records_that_straddle_compressed_ones(program, kind):
    samples = [CYCLES.sample(START + n, [program[1]["leaf"]], 10**n) for n in range(5)]
    records = compressed(kind, [loaded(program), *samples], piece=51)
    assert own_costs(write([CYCLES], records)) == {"leaf": 11111}
    assert "cut short" not in sonde("info", "perf.data").stdout
    assert own_costs(write([CYCLES], records[:-1])) == {"leaf": 1111}
    assert "cut short" in sonde("info", "perf.data").stdout


def test_throttling_is_a_warning(program):
    records = [loaded(program), CYCLES.sample(START, [program[1]["leaf"]])]
    for more in ([], [CYCLES.throttle(START + 1)]):
        warnings = sonde_json("info", write([CYCLES], records + more))["warnings"]
        assert any("throttled" in warning for warning in warnings) == bool(more)


@pytest.mark.parametrize(
    ("index", "present", "total", "remark"),
    [
        ([ring_index(3)], [0, 1, 2], 111, None),
        ([ring_index(3)], [0, 1], 11, "lacks data.2,"),
        ([ring_index(3)], [2], 100, "lacks data.0 and 1 more,"),
        ([], [0, 2], 101, "lacks data.1,"),
    ],
)
def test_a_folder_gives_the_files_that_it_has_and_names_the_rest(
    program, index, present, total, remark
):
    Path("folder").mkdir()
    write([CYCLES], [*index, loaded(program)], "folder/data", is_folder=True)
    assert "data.0 is missing" in sonde("report", "folder", check=False).stderr
    for number in present:
        sample = CYCLES.sample(START + 1, [program[1]["leaf"]], 10**number)
        Path(f"folder/data.{number}").write_bytes(sample)
    assert own_costs("folder") == {"leaf": total}
    lacks = [text for text in sonde_json("info", "folder")["warnings"] if "lacks" in text]
    assert [remark in text for text in lacks] == ([True] if remark else [])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"2ELIFREP" + bytes(200), "big-endian"),
        (b"", "perf leaves it so"),
        (b"PERFFILE" + bytes(200), "older than"),
        (perf_data([CYCLES], [])[:60], "in its header"),
        (perf_data([CYCLES], [ROUND]), "holds no samples"),
        (b"\x28\xb5\x2f\xfd" + bytes(20), "Unpack it"),
    ],
    ids=["swapped", "nothing", "old", "header", "empty", "zstd"],
)
def test_a_file_that_gives_nothing_says_why(contents, cause):
    Path("perf.data").write_bytes(contents)
    result = sonde("report", "perf.data", check=False)
    assert result.returncode == 1 and cause in result.stderr
    assert len(result.stderr.splitlines()) == 2
