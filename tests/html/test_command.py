"""`sonde html` and `record --html` as commands. viewer/tests/ opens their pages in a browser."""

import base64
import gzip
import re
import time
from pathlib import Path

import pytest

from harness import BUILD, sonde
from mpi_harness import record_job

HAS_VIEWER = (BUILD / "viewer" / "page.html").exists()
with_viewer = pytest.mark.skipif(not HAS_VIEWER, reason="this build has no viewer")
without_viewer = pytest.mark.skipif(HAS_VIEWER, reason="this build has the viewer")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.c").write_text("int trade_secret;\n")
    (tmp_path / "run.out").write_text(f"events: Ir\nfl={tmp_path}/a.c\nfn=main\n1 70\n")
    return tmp_path


def data_of(page):
    return gzip.decompress(base64.b64decode(re.search(r'text/plain">([^<]*)', page)[1]))


@with_viewer
def test_the_page_is_named_after_the_profile_or_goes_to_standard_output(folder):
    assert "run.out.html" in sonde("html", "run.out", cwd=folder).stderr
    piped = sonde("html", "run.out", "-o", "-", cwd=folder)
    assert (piped.stdout, piped.stderr) == ((folder / "run.out.html").read_text(), "")


@with_viewer
def test_no_source_leaves_the_text_out_of_the_file(folder):
    command = ["html", "run.out", "-o", "-"]
    assert b"trade_secret" in data_of(sonde(*command, cwd=folder).stdout)
    assert b"trade_secret" not in data_of(sonde(*command, "--no-source", cwd=folder).stdout)


@with_viewer
def test_open_gives_the_browser_the_whole_path(folder):
    browser, opened = folder / "browser", folder / "opened"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" >"{opened}.part"\nmv "{opened}.part" "{opened}"')
    browser.chmod(0o755)
    sonde("html", "run.out", "-o", "é x.html", "--open", cwd=folder, env={"BROWSER": browser})
    deadline = time.monotonic() + 60
    while not opened.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert opened.read_text() == str(folder / "é x.html")


@with_viewer
def test_a_missing_browser_does_not_lose_the_page(folder):
    result = sonde("html", "run.out", "--open", cwd=folder, env={"BROWSER": "./no"}, check=False)
    assert result.returncode == 1
    assert "Name one in BROWSER" in result.stderr
    assert (folder / "run.out.html").exists()


@with_viewer
def test_a_failure_leaves_an_earlier_page_alone(folder):
    (folder / "page.html").write_text("earlier")
    (folder / "other.out").write_text("events: Apples\nfn=main\n1 5\n")
    result = sonde(
        "html", "run.out", "--base", "other.out", "-o", "page.html", cwd=folder, check=False
    )
    assert result.returncode == 1
    assert "no metric in common" in result.stderr
    assert (folder / "page.html").read_text() == "earlier"


@with_viewer
def test_the_page_never_replaces_its_profile(folder):
    result = sonde("html", "run.out", "-o", "./run.out", cwd=folder, check=False)
    assert result.returncode == 2
    assert (folder / "run.out").read_text().startswith("events:")


@with_viewer
def test_record_writes_the_page_quietly_and_keeps_the_exit_status(folder):
    command = ["record", "-q", "--html", "job.html", "sh", "-c", "echo out; exit 7"]
    result = sonde(*command, cwd=folder, check=False)
    assert (result.returncode, result.stdout, result.stderr) == (7, "out\n", "")
    assert b'"engine":"sampled"' in data_of((folder / "job.html").read_text())


@pytest.mark.parametrize("page", ["missing/job.html", "-", "."])
def test_record_refuses_an_impossible_page_before_the_program_runs(folder, page):
    result = sonde("record", f"--html={page}", "touch", "ran", cwd=folder, check=False)
    assert result.returncode == 125
    assert "--html" in result.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["a.c", "run.out"]


@without_viewer
def test_a_build_without_the_viewer_says_how_to_get_it(folder):
    for command, status in (["html", "run.out"], 1), (["record", "--html", "a.html", "true"], 125):
        result = sonde(*command, cwd=folder, check=False)
        assert result.returncode == status
        assert "without the viewer" in result.stderr
        assert "scripts/setup" in result.stderr


@with_viewer
def test_helper_threads_stay_out_of_the_verdicts(build):
    source = Path(__file__).parents[1] / "reading" / "programs" / "helped.c"
    record_job("job", "openmpi", 1, build(source, compiler="mpicc.openmpi"))

    def sample_weights(*options):
        data = data_of(sonde("html", "job", "--base", "job", "-o", "-", *options).stdout)
        return re.findall(rb'"wall": ?{[^{]*"sampleWeight": ?([^,]*)', data)

    assert sample_weights() == sample_weights("--thread", 0) != []
    assert sample_weights() != sample_weights("--internals")
