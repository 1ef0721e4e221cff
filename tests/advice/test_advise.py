"""The command and the summary, on the example model that the manual walks through."""

import csv

import pytest

from advice.advising import findings_in
from harness import ROOT, line_of, record, run, sonde, sonde_json

MODEL = ROOT / "examples" / "model.f90"
SLOW, MENDED = "moisture(i, k)**1.5_dp", "moisture(i, k)*sqrt(moisture(i, k))"


def build_model(folder, power):
    text = MODEL.read_text().replace("steps = 800", "steps = 200").replace(SLOW, power)
    (folder / "model.f90").write_text(text)
    run("gfortran", "-O2", "-g", "model.f90", "-o", "model", cwd=folder)
    return folder / "model"


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    """The profile and the summary of the model as it is."""
    folder = tmp_path_factory.mktemp("before")
    result = sonde("record", "-o", folder / "p", "--rate", 2000, build_model(folder, SLOW))
    return folder / "p", result.stderr


def test_following_the_advice_removes_the_cost_and_the_finding(before, tmp_path):
    first = sonde_json("advise", before[0])["rows"][0]
    assert (first["kind"], first["function"]) == ("pow-constant", "physics::radiate")
    assert first["line"] == line_of(MODEL, SLOW)
    callers = sonde_json("callers", "pow", before[0])["rows"]
    assert first["cost"] == pytest.approx(callers[0]["inclusive"])
    after = record("after", "--rate", 2000, build_model(tmp_path, MENDED))
    assert not findings_in(after, "pow-constant")
    (pow_row,) = [
        row
        for row in sonde_json("diff", before[0], after)["rows"]
        if row["function"] == "pow" and row["significant"]
    ]
    assert pow_row["after"] < pow_row["before"]


def test_the_summary_has_the_top_finding(before):
    summary = " ".join(before[1].split())
    assert "Advice: pow with the constant exponent 1.5" in summary
    assert "Next: sonde advise" in summary


def test_every_format_has_the_same_findings(before):
    rows = sonde_json("advise", before[0])["rows"]
    table = csv.DictReader(sonde("advise", before[0], "--format", "csv").stdout.splitlines())
    assert [row["text"] for row in table] == [row["text"] for row in rows]
    text = sonde("advise", before[0], env={"COLUMNS": 80}).stdout
    assert max(map(len, text.splitlines())) <= 80
    assert all(row["remedy"] in " ".join(text.split()) for row in rows)


def test_a_run_too_short_for_evidence_gets_no_advice():
    profile = record("p", "true")
    assert sonde_json("advise", profile)["rows"] == []
    assert "No rule found anything" in sonde("advise", profile).stdout
