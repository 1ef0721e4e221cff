"""Every option that the user's pages name exists, in the command that they give it to."""

import functools
import re

from harness import ROOT, command_names, sonde

# Valgrind's flags have a test of their own, against Valgrind's help.
PAGES = [
    page
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("docs/reference/*.md")]
    if page.name != "valgrind.md"
]
OPTION = r"(?<![\w-])--[A-Za-z][\w-]*"
OF_OTHER_TOOLS = {
    "batch systems": "--nodes --ntasks-per-node --time --mpi --pty --export --bcast",
    "launchers": "--env --envnone --no-transfer --bind",
    "building": "--build --install --prefix --fix --icf --dwarf-5",
    "profilers": "--call-graph --threads --buildid-mmap --perf-basic-prof",
}


@functools.cache
def options_of(command):
    return set(re.findall(OPTION, sonde(command, "--help").stdout.split("\nOptions\n")[-1]))


def test_options_belong_to_their_commands():
    command = rf"(?:sonde |`)({'|'.join(command_names())}) ([^`\n#]*)"
    uses = {
        (page.name, name, option)
        for page in PAGES
        for name, words in re.findall(command, page.read_text())
        for option in re.findall(OPTION, words)
    }
    assert len(uses) > 50
    assert [use for use in uses if use[2] not in options_of(use[1])] == []


def test_options_that_stand_alone_exist():
    known = {"--tool", *" ".join(OF_OTHER_TOOLS.values()).split()}
    known.update(re.findall(OPTION, (ROOT / "docs" / "reference" / "valgrind.md").read_text()))
    known.update(*map(options_of, command_names()))
    # Links may have two dashes in their anchors.
    texts = {page.name: re.sub(r"\]\([^)]*\)", "", page.read_text()) for page in PAGES}
    named = {(name, option) for name, text in texts.items() for option in re.findall(OPTION, text)}
    assert len(named) > 100
    assert [use for use in named if use[1] not in known] == []
