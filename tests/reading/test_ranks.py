"""`sonde mpi` and `sonde merge` on made-up ranks, whose figures follow by arithmetic."""

import zlib
from pathlib import Path

import pytest

from harness import sonde, sonde_json
from records import HEADER, MILLISECOND, encode, record

SPAN = 1000
UNKNOWN_CODE = 1


def rank_file(rank, size, waited, end=(1, 0), is_finalized=1):
    """Each rank sends 10 messages of 80 bytes to the next, and fetches 5 bytes from rank 0."""
    return (
        HEADER
        + record(2, f"node\x1b{rank // 2}", "/model", 100 + rank, 1, 2, 1, 1, "model")
        + record(5, 2, "cpu", "seconds", "wall", "seconds")
        + record(4, 0, 100 + rank, "model", 1)
        + record(9, rank, size)
        + record(16, 1, 1, 1, 0, UNKNOWN_CODE)
        + record(17, 8, 0, 1, 0, 0, 0, 500, SPAN * MILLISECOND, 0)
        + record(64, "Some MPI", 0)
        + record(65, 0, 0, 1, 1, "MPI_Init")
        + record(65, 1, 0, 1, 2, "MPI_Send")
        + record(66, 0, 1, 300 * MILLISECOND, 0, 0, 1, 3, 7, 240, 0)
        + record(67, (rank + 1) % size, 3, 240, 0, 0)
        + record(66, 1, 10, waited * MILLISECOND, 800, 0)
        + record(67, (rank + 1) % size, 10, 800, 0, 0, *([0, 0, 0, 1, 5] if rank == 1 else []))
        + record(68, SPAN * MILLISECOND, is_finalized, 0)
        + (record(8, *end, 1300 * MILLISECOND, 0, 0) if end else b"")
    )


def make(files, suffix="process"):
    folder = Path("job.sonde")
    folder.mkdir()
    (folder / "launch").write_bytes(HEADER + record(1, "job", "sampled", "1", "/", 1, 1, "model"))
    for name, contents in files.items():
        (folder / f"{name}.{suffix}").write_bytes(contents)
    return folder


def three_ranks():
    return {rank: rank_file(rank, 3, waited) for rank, waited in enumerate([500, 200, 800])}


def test_factors_sites_and_links():
    mpi = sonde_json("mpi", make(three_ranks()))
    assert (mpi["ranks"], mpi["elapsed"], mpi["busiest_rank"]) == (3, 1, 1)
    assert mpi["load_balance"] == pytest.approx(500 / 800)
    assert mpi["communication_efficiency"] == pytest.approx(800 / SPAN)
    assert mpi["parallel_efficiency"] == pytest.approx(500 / SPAN)
    keys = ("call", "calls", "time", "bytes_sent", "min_time", "max_time", "max_time_rank")
    assert [mpi["rows"][0][key] for key in keys] == ["MPI_Send", 30, 1.5, 2400, 0.2, 0.8, 2]
    assert sonde("mpi", "--by", "link", "--format", "csv").stdout.splitlines() == [
        "sender,receiver,messages,bytes",
        "0,1,11,805",
        "1,2,10,800",
        "2,0,10,800",
    ]
    text = sonde("mpi").stdout
    assert "62.5%" in text and "to 2" in text and "\x1b" not in text


def test_traffic_of_ranks_out_of_view_is_not_shown_as_none():
    text = sonde("mpi", make(three_ranks()), "--rank", 2).stdout
    assert "to 1" not in text and "·" not in text
    assert ["2", "0", "10", "800", "B"] in [line.split()[:5] for line in text.splitlines()]


def test_text_shows_the_extremes_of_many_ranks_and_merging_keeps_them():
    make({rank: rank_file(rank, 70, 100 + 10 * rank) for rank in range(70)})
    text = sonde("mpi").stdout
    shown = [int(line.split()[0]) for line in text.splitlines() if "node" in line]
    assert shown == [0, 1, 2, 3, 66, 67, 68, 69]
    assert "The heaviest of 70 links" in text
    sonde("merge", "job.sonde", "-o", "merged")
    assert sonde_json("mpi", "merged", "-b", "rank") == sonde_json("mpi", "job.sonde", "-b", "rank")


def test_each_fate_is_named():
    ends = {0: (1, 0), 1: (3, 11), 2: (3, 15), 3: (3, 15), 5: None, 6: (1, 2)}
    make({rank: rank_file(rank, 9, 1, end, rank == 0) for rank, end in ends.items()})
    mpi = sonde_json("mpi")
    assert mpi["ranks"] == 6
    for words in [
        "Rank 1 of 9 was killed by signal 11",
        "Ranks 2-3 of 9 were killed by signal 15",
        "Ranks 4, 7-8 of 9 are missing",
        "Rank 5 of 9 was killed outright, or is still running",
        "Rank 6 of 9 exited with status 2 before MPI_Finalize",
    ]:
        assert any(words in warning for warning in mpi["warnings"]), words


def packed(pieces, size=None):
    return record(112, "a.process", size or len(pieces), zlib.compress(pieces))


def first_of_pack():
    return packed(
        encode(0) + encode(HEADER) + encode(0) + encode(rank_file(0, 2, 1)[len(HEADER) :])
    )


def test_a_pack_as_specified():
    second = packed(encode(1) + encode(0) + encode(rank_file(1, 2, 1)[len(HEADER) :]))
    mpi = sonde_json("mpi", make({"1-of-1": HEADER + first_of_pack() + second}, "pack"))
    assert (mpi["ranks"], mpi["warnings"]) == (2, [])


@pytest.mark.parametrize(
    "bad",
    [
        packed(encode(3)),
        packed(encode(0) + encode(99)),
        packed(b"\0\0", size=1 << 40),
        record(112, "a.process", 5, b"not zlib"),
        record(112),
    ],
    ids=["no such piece", "cut piece", "huge", "not compressed", "no fields"],
)
def test_a_damaged_pack_keeps_what_came_before(bad):
    mpi = sonde_json("mpi", make({"1-of-1": HEADER + first_of_pack() + bad}, "pack"))
    assert mpi["ranks"] == 1 and "damaged at byte" in " ".join(mpi["warnings"])


@pytest.mark.parametrize(
    "bad", [record(66, 9, 1, 1, 1, 1), record(67, 3, 1, 1, 0, 0), record(65, 2, 5, 1, 1, "MPI_X")]
)
def test_records_that_refer_to_nothing_are_damage(bad):
    files = three_ranks()
    files[0] += bad
    mpi = sonde_json("mpi", make(files))
    assert mpi["rows"][0]["calls"] == 30 and "damaged at byte" in " ".join(mpi["warnings"])


@pytest.mark.parametrize("top", [7, 8, 9])
def test_links_are_a_list_whatever_the_number_of_rows(top):
    assert "From rank" in sonde("mpi", make(three_ranks()), "--by", "link", "--top", top).stdout


def test_a_diff_compares_the_efficiencies():
    make(three_ranks()).rename("uneven")
    even = make({rank: rank_file(rank, 3, 100) for rank in range(3)})
    text = sonde("diff", "uneven", even).stdout
    assert "parallel efficiency 50.0% → 90.0%, load balance 62.5% → 100%" in text
