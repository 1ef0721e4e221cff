"""What kind of failure a trial was, judged from the last command that its test ran."""

from pathlib import Path

from harness import sonde

HANG, CRASH, CHANGED, LOST, WRONG, BROKEN = FAILURES = (
    "hang",
    "crash",
    "changed output",
    "lost profile",
    "wrong answer",
    "broken test",
)
PASSED, SKIPPED = "passed", "skipped"

SONDES_OWN_FAILURE = 125
DAMAGE = ("is damaged", "ends inside a record", "is empty", "cannot write")


def classify(commands):
    if not commands:
        return BROKEN
    last = commands[-1]
    if last.stuck_tasks is not None:
        return HANG if last.verb else BROKEN
    status = last.status or 0
    if last.verb and (status < 0 or status >= SONDES_OWN_FAILURE):
        return CRASH
    if last.verb == "record":
        return CHANGED
    if last.verb and status != 0:
        return LOST
    return WRONG if any(command.verb for command in commands) else BROKEN


def find_lost_profile(folder):
    """Why a profile below `folder` is not whole, or None: most tests open only some of theirs."""
    for launch in Path(folder).glob("**/launch"):
        result = sonde("info", launch.parent, "--format", "json", check=False)
        if result.returncode != 0 or any(words in result.stdout for words in DAMAGE):
            return f"{launch.parent} is not whole:\n{result.stdout}{result.stderr}"
    return None
