"""Help, manual pages and completion."""

import re
import shlex

import pytest

from harness import BUILD, ROOT, SONDE, need, run, sonde


def command_names():
    section = sonde("--help").stdout.split("Commands\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in section.splitlines()]


def test_every_command_has_help_a_manual_page_and_a_place_in_the_docs():
    reference = (ROOT / "docs" / "commands.md").read_text()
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


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sonde calle", ["callers", "callees"]),
        ("sonde tree --inv", ["--inverted"]),
        ("sonde report --format j", ["json"]),
        ("sonde report --by mod", ["module"]),
        ("sonde report some", []),
    ],
)
def test_bash_completes(line, expected):
    script = f"""
        eval "$({shlex.quote(str(SONDE))} completion bash)"
        COMP_WORDS=({line}) COMP_CWORD={len(line.split()) - 1}
        _sonde; echo "${{COMPREPLY[@]}}"
    """
    assert run("bash", "-c", script).stdout.split() == expected
