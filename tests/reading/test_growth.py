"""Four times the code may cost about four times the work. The work is sonde's own instructions,
counted by sonde, so the machine's load plays no part."""

from pathlib import Path

import pytest

from harness import BUILD, SONDE, need, record, run, sonde_json

SMALL, LARGE = 150, 600
ROUNDS = 3_000_000
STATEMENTS = [
    "if (limit == 7) return;",
    "for (int i = 0; i < 2; i++) sum += 1;",
    "if (limit == 8) cold%d();",
    "sum += pow(1, 2.5 + limit);",
    "hot%d();",
]


def source(size):
    """Many functions, half of which never run, and one long one that calls them."""
    lines = ["#include <math.h>", "volatile double sum; volatile int limit;"]
    for number in range(size):
        for name in ("hot", "cold"):
            lines += [f"void {name}{number}(void) {{", STATEMENTS[1], "}"]
    lines.append("void all(void) {")
    lines += [text.replace("%d", str(number)) for number in range(size) for text in STATEMENTS]
    main = f"int main(int count) {{ for (int i = count > 1 ? {ROUNDS // size} : 1; i--;) all(); }}"
    return "\n".join([*lines, "}", main, ""])


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Each has a profile of both engines, a gmon file, and a Callgrind file."""
    made = []
    for size in (SMALL, LARGE):
        folder = tmp_path_factory.mktemp("growth")
        (folder / "p.c").write_text(source(size))
        run("gcc", "-g", "-pg", "p.c", "-o", "p", "-lm", cwd=folder)
        run("./p", cwd=folder)
        run("gcc", "-g", "p.c", "-o", "q", "-lm", cwd=folder)
        # With a few dozen samples, chance would decide which code the rules look at.
        record(folder / "sampled", "--rate", 10000, folder / "q", "long")
        record(folder / "counted", "--exact", folder / "q")
        run(SONDE, "export", "counted", "--to", "callgrind", "-o", "callgrind.out", cwd=folder)
        made.append(folder)
    return made


@pytest.mark.parametrize(
    "command",
    [
        "advise counted",
        "advise sampled",
        "report callgrind.out --by loop",
        "report gmon.out --exe p",
        "annotate all counted",
        "annotate p.c callgrind.out --asm",
        "html counted -o page.html",
    ],
)
def test_work_grows_with_the_code(folders, command):
    small, large = (
        sonde_json(
            "report",
            record(Path.cwd() / folder.name, "--exact", SONDE, *command.split(), cwd=folder),
        )["total"]
        for folder in folders
    )
    assert large < 1.25 * LARGE / SMALL * small


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_long_listing_needs_little_memory(build, form):
    if "SONDE_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("AddressSanitizer holds on to freed memory")
    profile = record("p", "--exact", build("long_function.S"))
    command = [SONDE, "annotate", "main", profile, "--asm", "--format", form]
    # A child's peak starts at the size of its parent, so a small one has to start it.
    listing = run(need("time"), "-f", "%M", "-o", "peak", *command).stdout
    instructions = listing.count("lea ")
    assert instructions == 100_000
    assert int(Path("peak").read_text()) * 1024 < 800 * instructions
