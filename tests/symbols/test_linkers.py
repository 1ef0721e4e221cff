"""Every linker, form of PLT and code model gives the same calls from the same lines."""

import itertools
from pathlib import Path

import pytest

from harness import functions, line_of, need, record, run, sonde, sonde_json

SOURCE = Path(__file__).parent / "programs" / "imports.c"
CALLERS = {"exp": "main", "twice": "main", "cbrt": "wrapper"}
ROUNDS = 1000
FORMS = {
    "lazy": "-Wl,-z,lazy",
    "now": "-Wl,-z,now",
    "no-plt": "-fno-plt",
    "no-pie": "-fno-pie -no-pie",
    "ibt": "-fcf-protection -Wl,-z,ibtplt",
    "static": "-static",
    "static-pie": "-static-pie",
    "medium": "-mcmodel=medium",
    # No linker has the relocation that the large model would need for a program's own ifunc.
    "large": "-mcmodel=large -DNO_IFUNC",
    "large-no-pie": "-mcmodel=large -fno-pie -no-pie -DNO_IFUNC",
}
LINKS = {
    f"{linker}-{form}": (linker, flags)
    for linker, (form, flags) in itertools.product(["bfd", "gold", "lld", "mold"], FORMS.items())
    if (linker, form) not in [("gold", "ibt"), ("gold", "static-pie")]  # It has neither.
} | {
    "lld-ibt": ("lld", "-fcf-protection -Wl,-z,force-ibt"),
    "lld-retpoline": ("lld", "-Wl,-z,retpolineplt"),
    "lld-retpoline-now": ("lld", "-Wl,-z,retpolineplt,-z,now"),
}


def link(build, name, *more):
    linker, flags = LINKS[name]
    need(f"ld.{linker}")
    return build("imports.c", f"-fuse-ld={linker}", *flags.split(), *more, "-lm")


def callers(callee, *profile):
    rows = sonde_json("callers", callee, *profile)["rows"]
    return [(row["function"], row["line"], row["calls"]) for row in rows]


def only_call(callee, count):
    return [(CALLERS.get(callee, "main"), line_of(SOURCE, f"calls {callee}"), count)]


@pytest.mark.parametrize("name", LINKS)
def test_counting(build, name):
    program = link(build, name)
    output = sonde("record", "-q", "-o", "p", "--exact", program, ROUNDS).stdout
    assert output == run(program, ROUNDS).stdout
    for callee in CALLERS:
        assert callers(callee, "p") == only_call(callee, ROUNDS)
    assert not [function for function in functions("p") if function.endswith("@plt")]


@pytest.mark.parametrize("name", ["mold-lazy", "lld-retpoline", "lld-retpoline-now", "bfd-large"])
def test_folding_a_stub_changes_no_total(build, name):
    """With folding off, the engine runs the stubs like any other code."""
    program = link(build, name)
    for folds in (0, 1):
        settings = {"SONDE_EXACT_SETTINGS": f"fold-stubs={folds}"}
        record(f"p{folds}", "--cache", program, ROUNDS, env=settings)
    # A retpoline's accesses to the stack are not simulated.
    for metric in ["Ir"] if "retpoline" in name else ["Ir", "Dr", "Dw"]:
        plain, folded = (functions(profile, "--metric", metric) for profile in ("p0", "p1"))
        assert folded["main"]["inclusive"] == plain["main"]["inclusive"]


@pytest.mark.parametrize("name", [name for name in LINKS if "static" not in name])
def test_sampling(build, name):
    program = link(build, name)
    # Lazy binding runs the PLT's header, which belongs to no function and may meet a sample.
    profile = record("p", "--rate", 5000, program, 2_000_000, env={"LD_BIND_NOW": "1"})
    assert callers("exp", profile) == only_call("exp", None)
    rows = functions(profile)
    assert "[incomplete stack]" not in rows
    # A rare sample meets a stub of the C library's own, or that of __cxa_finalize at the exit.
    stubs = [key for key in rows if key.endswith("@plt") and rows[key]["module"] == program.name]
    users = {"main", "wrapper", "__do_global_dtors_aux"}
    for stub in stubs:
        assert {caller for caller, _, _ in callers(stub, profile)} <= users
    # A retpoline's middle is shared by all stubs.
    assert "retpoline" in name or "[unnamed]@plt" not in stubs


@pytest.mark.parametrize("name", [name for name in LINKS if "static-pie" not in name])
def test_gmon(build, name):
    program = link(build, name, "-pg")
    run(program, ROUNDS)
    for callee in ("twice", "wrapper"):
        assert callers(callee, "gmon.out", "--exe", program) == only_call(callee, ROUNDS)
