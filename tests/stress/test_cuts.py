"""A profile that has lost its end says so, even if the cut falls between two records."""

import struct

import pytest

from harness import record, sonde_json
from records import HEADER
from stress.cutting import cut, record_kind


def record_starts(contents):
    offset = len(HEADER)
    while offset < len(contents):
        yield offset, contents[offset + 8]
        offset += 8 + struct.unpack_from("<I", contents, offset)[0]


def warnings_after_cut(file, record_type):
    """The cut is before the last record of that type."""
    contents = file.read_bytes()
    offset = max(start for start, kind in record_starts(contents) if kind == record_type)
    file.write_bytes(contents[:offset])
    return " ".join(sonde_json("report", file.parent)["warnings"])


@pytest.mark.parametrize("kind", ["sampled", "exact", "merged"])
def test_some_cuts_of_every_file(build, kind):
    cuts, refusals = cut(record_kind(build, kind), stride=17)
    assert cuts > refusals > 0


def test_pack_cut_between_two_processes(build):
    (pack,) = record_kind(build, "merged").glob("*.pack")
    assert "holds 1 of its 2 processes" in warnings_after_cut(pack, record_type=112)


def test_cut_just_after_an_exec():
    # A program that runs exec within milliseconds is not kept.
    script = "for ((turn = 0; turn < 50000; turn++)); do :; done; exec true"
    (file,) = record("p", "bash", "-c", script).glob("*.process")
    assert "What bash became by exec" in warnings_after_cut(file, record_type=2)


def test_cut_just_after_the_header():
    file = max(record("p", "sh", "-c", "/bin/true; :").glob("*.process"))
    assert "its process is missing" in warnings_after_cut(file, record_type=2)
