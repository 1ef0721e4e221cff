"""Help, manual pages and completion."""

import re
import shlex
from pathlib import Path

import pytest

from harness import BUILD, ROOT, command_names, need, run, sonde


def test_the_overview_starts_with_three_commands_and_lists_all():
    start = sonde("--help").stdout.split("\n\n")[1]
    assert re.findall(r"sonde (\w+)", start) == ["record", "advise", "html"]
    pages = (BUILD / "share" / "man" / "man1").glob("sonde-*.1")
    assert sorted(command_names()) == sorted(page.stem.removeprefix("sonde-") for page in pages)


def test_every_command_has_help_a_manual_page_and_a_place_in_the_docs():
    reference = (ROOT / "docs" / "reference" / "commands.md").read_text()
    for name in command_names():
        text = sonde(name, "--help").stdout
        assert text.startswith(f"Usage: sonde {name}")
        assert "sonde " in text.split("Examples\n")[1]
        page = (BUILD / "share" / "man" / "man1" / f"sonde-{name}.1").read_text()
        for option in re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text.split("Options\n")[1], re.M):
            assert option.replace("-", "\\-") in page
        assert f"`{name}" in reference


def test_manual_pages_are_valid_roff():
    pages = sorted((BUILD / "share" / "man" / "man1").iterdir())
    assert run(need("groff"), "-man", "-Tutf8", "-ww", "-z", *pages).stderr == ""


@pytest.mark.parametrize(
    ("word", "remedy"),
    [("reprot", "Did you mean: sonde report"), ("sleep", "sonde record sleep"), ("zzz", "--help")],
)
def test_a_wrong_command_gets_a_suggestion(word, remedy):
    result = sonde(word, check=False)
    assert result.returncode == 2
    assert remedy in result.stderr


COMPLETIONS = {
    "advi": "advise",
    "tree --inv": "tree --inverted",
    "report --format j": "report --format json",
    "report --format=j": "report --format=json",
    "report -f j": "report -f json",
    "mpi --by l": "mpi --by link",
    "report --by pha": "report --by phase",
    "help ann": "help annotate",
    "completion z": "completion zsh",
    "--tool=cal": "--tool=callgrind",
    "report some": "report some.file",
}


def type_into(shell, keys):
    """What an interactive shell prints as it is given these keys, on a terminal of its own."""
    command = shlex.join([need(shell[0]), *shell[1:]])
    environment = {"TERM": "dumb", "HOME": Path.cwd(), "SHELL": "/bin/sh"}
    return run(need("script"), "-qc", command, "/dev/null", input=keys, env=environment).stdout


@pytest.mark.parametrize("shell", [("bash", "--norc"), ("zsh", "-f")])
def test_the_tab_key_completes(shell):
    Path("some.file").touch()
    completions = {**COMPLETIONS, "report --by rank,fu": "report --by rank,function"}
    Path("start").write_text(
        sonde("completion", shell[0]).stdout + 'sonde() { echo "$*" >>completed; }\n'
    )
    lines = "".join(f"sonde {start}\t\n" for start in completions)
    type_into(shell, f". ./start\n{lines}exit\n")
    assert Path("completed").read_text().splitlines() == list(completions.values())


def test_fish_completes():
    Path("some.file").touch()
    Path("start").write_text(sonde("completion", "fish").stdout)
    script = "source start\n" + "".join(f"complete -C 'sonde {start}'\n" for start in COMPLETIONS)
    lines = run(need("fish"), "--no-config", "-c", script, env={"HOME": Path.cwd()}).stdout
    assert [line.split("\t")[0] for line in lines.splitlines()] == [
        completed.split()[-1] for completed in COMPLETIONS.values()
    ]
