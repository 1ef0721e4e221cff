"""Time in a maths or string routine has the name that the program called."""

import shutil
from pathlib import Path

import pytest

from harness import ROOT, functions, line_of, record, run, share_tolerance, sonde_json

PROGRAMS = Path(__file__).parent / "programs"
HEAVY, LIGHT = (line_of(PROGRAMS / "powers.f90", mark) for mark in ("three parts", "one part"))
INTEL = ROOT / ".tools" / "lib"
SCALAR = ("-fno-tree-vectorize", "-fno-inline")


def without_debug_file(library):
    """An environment that loads a copy of a system library for which no symbols can be found."""
    Path("lib").mkdir()
    copy = Path(shutil.copy(run("gcc", f"-print-file-name={library}").stdout.strip(), "lib"))
    build_id = run("readelf", "-n", copy).stdout.split("Build ID: ")[1].split()[0]
    contents = copy.read_bytes().replace(bytes.fromhex(build_id), bytes(len(build_id) // 2))
    copy.write_bytes(contents)
    return {"LD_LIBRARY_PATH": copy.parent.resolve()}


@pytest.fixture(params=["libm", "stripped libm", "through the GOT", "libmvec", "libimf"])
def powers(request, build):
    """The program, its environment, and the library that does its powers."""
    if request.param == "libmvec":
        return build("powers.f90", "-O3", "-ffast-math", "-fno-inline"), {}, "libmvec"
    if request.param == "libimf":
        if not (INTEL / "libimf.so").exists():
            pytest.skip("Intel's libimf is not installed; scripts/setup test installs it")
        linking = (INTEL / "libimf.so", f"-Wl,--disable-new-dtags,-rpath,{INTEL}")
        return build("powers.f90", *SCALAR, *linking), {}, "libimf"
    flags = ("-fno-plt",) if request.param == "through the GOT" else ()
    env = without_debug_file("libm.so.6") if request.param == "stripped libm" else {}
    return build("powers.f90", *SCALAR, *flags), env, "libm."


def check_pow_is_all_of(profile, library):
    rows = sonde_json("report", profile)["rows"]
    inside = [row for row in rows if (row["module"] or "").startswith(library)]
    assert inside[0]["function"] == "pow"
    assert inside[0]["self"] >= 0.97 * sum(row["self"] for row in inside)
    return inside[0]


def test_sampled_powers_are_charged_to_their_lines(powers):
    program, env, library = powers
    profile = record("p", "--rate", 2000, program, 6000, env=env)
    pow_row = check_pow_is_all_of(profile, library)
    callers = {
        row["line"]: row["inclusive"] for row in sonde_json("callers", "pow", profile)["rows"]
    }
    assert callers.keys() == {HEAVY, LIGHT}
    samples = sonde_json("info", profile)["samples"] * pow_row["self"]
    samples /= sonde_json("report", profile)["total"]
    share = callers[HEAVY] / sum(callers.values())
    assert share == pytest.approx(0.75, abs=share_tolerance(0.75, samples))


def test_counted_powers_are_called_once_each(powers):
    program, env, library = powers
    profile = record("p", "--exact", program, 50, env=env)
    pow_row = check_pow_is_all_of(profile, library)
    rows = sonde_json("callers", "pow", profile)["rows"]
    callers = {row["line"]: row["calls"] for row in rows}
    lanes = 2 if library == "libmvec" else 1
    assert callers == {HEAVY: 3 * 50 * 1024 // lanes, LIGHT: 50 * 1024 // lanes}
    assert pow_row["calls"] == sum(callers.values())


def test_a_static_program_calls_pow_too(build):
    rows = functions(record("p", "--exact", build("powers.f90", *SCALAR, "-static"), 10))
    assert rows["pow"]["calls"] == 4 * 10 * 1024
    assert not [name for name in rows if "ieee754_pow" in name]


@pytest.mark.parametrize("engine", [(), ("--exact",)])
@pytest.mark.parametrize("is_stripped", [False, True])
def test_memcpy_is_called_memcpy(build, engine, is_stripped):
    env = without_debug_file("libc.so.6") if is_stripped else {}
    profile = record("p", *engine, build("copier.c"), 2000 if engine else 100000, env=env)
    assert functions(profile)["memcpy"]["self"] > 0.5 * sonde_json("report", profile)["total"]
    caller = sonde_json("callers", "memcpy", profile)["rows"][0]
    assert (caller["function"], caller["line"]) == (
        "main",
        line_of(PROGRAMS / "copier.c", "the copy"),
    )
