"""Stands between a test and its commands: makes each recording harder, and keeps what happened."""

import contextlib
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from exact.counts import MODES

TOP_RATE = ["--rate", "20000"]
HOOKS = ["--memory", "--io", "--locks"]
COUNTING = {"--exact", "--cache", "--cache-sample", "--roofline", "--branches"}
SETTINGS = "SONDE_EXACT_SETTINGS"
NOT_STARTED = (125, 126, 127)

# What successive trials of a test add to a sampled run. Without --rate, the rate falls.
SAMPLED_VARIANTS = [TOP_RATE, [], TOP_RATE + HOOKS, TOP_RATE, HOOKS]

# What successive trials of a test add to --exact: options, and settings of the engine.
EXACT_VARIANTS = [
    ([], ""),
    ([], "hot=2"),
    (["--cache", "--branches"], ""),
    ([], "hot=2,checkpoint-ms=1"),
    ([], "code-cache=200000"),
    ([], "hot=2,far-code=1"),
    (["--cache", "--branches"], "hot=2,code-cache=400000,checkpoint-ms=20"),
    ([], "hot=16,code-cache=400000,checkpoint-ms=5"),
    (["--cache-sample"], ""),
    (["--cache-sample", "--I1=256,1,64", "--D1=256,1,64"], "hot=2,checkpoint-ms=20"),
]

# Simulating code is far longer, and a loop that does not fit is translated anew in each round.
TINY_CACHE_FOR_SIMULATION = "code-cache=12000"

REAL_POPEN = subprocess.Popen


@dataclass
class Command:
    words: list
    verb: str | None  # Of sonde, wherever in the words it stands.
    engine: str | None
    settings: str | None
    process: subprocess.Popen | None = None
    output: list = field(default_factory=list)
    stuck_tasks: str | None = None

    @property
    def status(self):
        return self.process and self.process.returncode

    @property
    def has_profiled(self):
        return self.engine is not None and self.status not in NOT_STARTED

    def describe(self):
        lines = [f"$ {self.words}", f"settings: {self.settings}", f"status: {self.status}"]
        return "\n".join(map(str, [*lines, *self.output, self.stuck_tasks or ""]))


def find_verb(words):
    """The index of the word after sonde, or None."""
    return next((at + 1 for at, word in enumerate(words[:-1]) if Path(word).name == "sonde"), None)


def harden(words, env, variant, withheld):
    """The command as the trial runs it. A rate, simulation or settings of the test's own stay."""
    at = find_verb(words)
    if at is None or words[at] != "record":
        return Command(words, at and words[at], None, None)
    counting = COUNTING.intersection(words)
    if not counting:
        unwanted = [*withheld, *(TOP_RATE if "--rate" in words else [])]
        options = SAMPLED_VARIANTS[variant % len(SAMPLED_VARIANTS)]
        added = [option for option in options if option not in unwanted]
        return Command(words[: at + 1] + added + words[at + 1 :], "record", "sampled", None)
    options, settings = EXACT_VARIANTS[variant if counting == {"--exact"} else 0]
    if set(options) & set(withheld):
        options = []
    if env.get(SETTINGS, MODES["usual"]) != MODES["usual"]:
        settings = env[SETTINGS]
    if options and settings == MODES["tiny cache"]:
        settings = TINY_CACHE_FOR_SIMULATION
    return Command(words[: at + 1] + options + words[at + 1 :], "record", "exact", settings)


def list_tasks(session):
    columns = "pid,tid,stat,time,wchan:24,pending,blocked,args"
    command = ["ps", "-ww", "-L", "-o", columns, "--sid", str(session)]
    with REAL_POPEN(command, stdout=subprocess.PIPE, text=True) as listing:
        return listing.stdout.read()


@contextlib.contextmanager
def watching(variant, patience, withheld=()):
    """Gives the list of commands started inside. Sonde has hung after `patience` seconds."""
    commands = []

    class Watched(REAL_POPEN):
        def __init__(self, words, env=None, **options):
            env = dict(env or os.environ)
            self.command = harden([str(word) for word in words], env, variant, withheld)
            self.command.process = self
            if self.command.settings:
                env[SETTINGS] = self.command.settings
            commands.append(self.command)
            super().__init__(self.command.words, env=env, **options)

        def communicate(self, input=None, timeout=None):
            timeout = patience if self.command.verb else timeout
            try:
                self.command.output = super().communicate(input, timeout)
            except subprocess.TimeoutExpired:
                self.command.stuck_tasks = list_tasks(self.pid)
                raise
            return self.command.output

    subprocess.Popen = Watched
    try:
        yield commands
    finally:
        subprocess.Popen = REAL_POPEN
