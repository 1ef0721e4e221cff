"""What the tests of the rules share."""

import itertools
import re
from pathlib import Path

from harness import line_of, record, sonde_json

PROGRAMS = Path(__file__).parent / "programs"
numbers = itertools.count()


def findings_in(profile, kind):
    return [row for row in sonde_json("advise", profile)["rows"] if row["kind"] == kind]


def findings(kind, *command, **options):
    """Records `command`, and gives the findings of one kind."""
    rate = () if str(command[0]).startswith("--") else ("--rate", 2000)
    return findings_in(record(f"p{next(numbers)}", *rate, *command, **options), kind)


def flags_in(finding):
    return re.findall(r"(?<= )-[Ofm][\w=-]+", finding["remedy"])


def is_at(finding, source, mark):
    path = PROGRAMS / source
    return (finding["file"], finding["line"]) == (str(path), line_of(path, mark))
