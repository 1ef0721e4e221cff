"""A profile says where it ran, and code of another architecture is never decoded."""

import shutil
from pathlib import Path

import pytest

from harness import functions, record, sonde, sonde_json
from records import HEADER, encode, framed, split_records
from records import record as make_record

STORED = Path(__file__).parent / "version-1" / "exact"
IMAGE = 2


def copy_with(change):
    shutil.copytree(STORED, "p")
    (path,) = Path("p").glob("*.process")
    path.write_bytes(HEADER + b"".join(map(change, split_records(path.read_bytes()))))


@pytest.mark.parametrize("engine", [[], ["--exact"]])
def test_both_engines_store_it(engine):
    record("p", *engine, "true")
    assert sonde_json("info", "p")["architecture"] == "x86-64"
    assert b"x86-64" in next(Path("p").glob("*.process")).read_bytes()[:200]


def test_format_1_is_x86_64():
    assert sonde_json("info", STORED)["architecture"] == "x86-64"


def test_code_of_another_architecture_is_refused():
    added = encode(b"") + encode("aarch64")
    copy_with(lambda body: framed(body + added if body[0] == IMAGE else body))
    info = sonde_json("info", "p")
    assert info["architecture"] == "aarch64"
    assert any("decodes only x86-64" in warning for warning in info["warnings"])
    assert functions("p")["leaf"]["self"] == functions(STORED)["leaf"]["self"]
    refusal = sonde("annotate", "leaf", "p", "--asm", check=False)
    assert refusal.returncode == 1
    assert "'leaf' ran on aarch64" in refusal.stderr


def test_records_of_later_families_are_passed_over():
    copy_with(lambda body: framed(body) + make_record(900, 1) + make_record(1000, "text"))
    assert functions("p") == functions(STORED)
    assert sonde_json("info", "p")["warnings"] == sonde_json("info", STORED)["warnings"]
