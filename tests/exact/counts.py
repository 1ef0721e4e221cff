"""Counts by instruction, call site and jump, read from a Callgrind file: sonde's or Valgrind's."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from harness import record, run, sonde

# Switches that send the engine down its rare paths. None may change a count.
MODES = {
    "usual": "link=1",
    "unlinked": "link=0",
    "tiny cache": "code-cache=3000",
    "far code": "far-code=1",
    "checkpoints": "checkpoint-ms=1",
    "no traces": "hot=0",
    "early traces": "hot=2,new-contexts=0",
    "early traces, checkpoints": "hot=16,checkpoint-ms=1",
}


@dataclass
class Counts:
    """Of one ELF file. Calls are by (site, target); a target in another file is None."""

    executed: Counter = field(default_factory=Counter)
    calls: Counter = field(default_factory=Counter)
    inclusive: Counter = field(default_factory=Counter)
    taken: Counter = field(default_factory=Counter)


def position(text, last):
    if text == "*":
        return last
    return last + int(text, 0) if text[0] in "+-" else int(text, 0)


def read_callgrind(text, program):
    files, names = defaultdict(Counts), {}
    current, callee, call, address = None, None, None, 0
    for line in text.splitlines():
        if named := re.match(r"(c?ob)=\((\d+)\) ?(.*)", line):
            name = names.setdefault(named[2], Path(named[3]).name)
            current, callee = (name, None) if named[1] == "ob" else (current, name)
        elif transfer := re.match(r"(calls|jump|jcnd)=(\d+)\S* (\S+)", line):
            call = (transfer[1], int(transfer[2]), position(transfer[3], address))
        elif re.match(r"[\d+*-]", line):
            words, counts = line.split(), files[current]
            address = position(words[0], address)
            cost = int(words[2]) if len(words) > 2 else 0
            if not call:
                counts.executed[address] += cost
            elif call[0] == "calls":
                edge = (address, call[2] if callee in (None, current) else None)
                counts.calls[edge] += call[1]
                counts.inclusive[edge] += cost
                callee = None
            else:
                counts.taken[address, call[2]] += call[1]
            call = None
    return files[Path(program).name]


def counted(profile, *command, mode="usual", **options):
    return record(
        profile, "--exact", *command, env={"SONDE_EXACT_SETTINGS": MODES[mode]}, **options
    )


def counts_of(profile, program):
    return read_callgrind(sonde("export", profile, "--to", "callgrind", "-o", "-").stdout, program)


def addresses(program):
    lines = [line.split() for line in run("nm", "--defined-only", program).stdout.splitlines()]
    return {name: int(address, 16) for address, _, name in lines}


def assert_as_native(*command, mode="usual", **options):
    native = run(*command, check=False, **options)
    result = sonde(
        *("record", "-q", "--exact", "-o", "profile", *command),
        env={"SONDE_EXACT_SETTINGS": MODES[mode]},
        check=False,
        **options,
    )
    assert (result.stdout, result.stderr) == (native.stdout, native.stderr)
    assert result.returncode == native.returncode
    return result
