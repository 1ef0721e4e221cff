"""The pytest plug-in that runs tests again and again, as trials, until the plan is met."""

import json
import os
import random
import shutil
import sys
import time
from pathlib import Path

import pytest

from stress.catalogue import PARTS, PITFALLS, SPOIL_THEIR_PROFILE, WITHHELD
from stress.commands import EXACT_VARIANTS, watching
from stress.trial_log import TrialLog
from stress.verdicts import LOST, PASSED, SKIPPED, classify, find_lost_profile

PLAN = json.loads(os.environ["SONDE_STRESS_PLAN"])
RESULTS = Path(PLAN["results"])
SUBJECTS = {
    name: subject
    for part in PLAN["parts"]
    for subject, names in PARTS[part].items()
    for name in names
}


def name_of(item):
    return item.originalname.removeprefix("test_")


class Observer:
    """Takes in pytest's reports on one trial."""

    def __init__(self):
        self.problem = None
        self.folder = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item):
        report = (yield).get_result()
        self.folder = item.funcargs.get("tmp_path", self.folder)
        if not report.passed:
            self.problem = self.problem or report


def keep_evidence(item, folder, commands, complaint):
    evidence = RESULTS / "failures" / f"{time.time_ns()}-{name_of(item)}"
    evidence.mkdir(parents=True)
    story = [item.nodeid, complaint, *(command.describe() for command in commands)]
    (evidence / "story.txt").write_text("\n\n".join(story))
    if folder:
        shutil.move(folder, evidence / "folder")
    return str(evidence)


def run_trial(item, variant):
    observer = Observer()
    item.config.pluginmanager.register(observer)
    start, cpu_before = time.monotonic(), sum(os.times()[:4])
    withheld = WITHHELD.get(SUBJECTS[name_of(item)], ())
    with watching(variant, PLAN["patience"], withheld) as commands:
        item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    item.config.pluginmanager.unregister(observer)

    verdict, detail, problem = PASSED, None, observer.problem
    if problem and problem.skipped:
        verdict, detail = SKIPPED, problem.longrepr[2].removeprefix("Skipped: ")
    elif problem:
        verdict, detail = classify(commands), problem.longreprtext
    elif name_of(item) not in SPOIL_THEIR_PROFILE and (loss := find_lost_profile(observer.folder)):
        verdict, detail = LOST, loss
    if verdict not in (PASSED, SKIPPED):
        detail = keep_evidence(item, observer.folder, commands, detail)
    elif observer.folder:
        shutil.rmtree(observer.folder, ignore_errors=True)
    engines = [command.engine for command in commands if command.has_profiled]
    tallies, item.user_properties = dict(item.user_properties), []
    return {
        "test": item.nodeid,
        "subject": SUBJECTS[name_of(item)],
        "build": PLAN["build"],
        "variant": variant,
        "sampled": engines.count("sampled"),
        "exact": engines.count("exact"),
        "seconds": round(time.monotonic() - start, 2),
        "cpu_seconds": round(sum(os.times()[:4]) - cpu_before, 2),
        "verdict": verdict,
        "detail": detail,
        "tallies": tallies,
    }


def claim(test):
    """Whether this worker is the one to give the test its first trial."""
    try:
        (Path(PLAN["claims"]) / test.replace("/", " ")).mkdir()
    except FileExistsError:
        return False
    return True


def choose(trial_log, tests_by_subject):
    trial_log.catch_up()
    for tests in tests_by_subject.values():
        for test in tests:
            if not trial_log.trials_of_test[test] and claim(test):
                return test
    repeated = {
        subject: tests for subject, tests in tests_by_subject.items() if subject in PITFALLS
    }
    return trial_log.next_repeat(repeated) if trial_log.runs < PLAN["runs"] else None


def choose_variant(test, earlier_trials):
    """First the plain one. Then each test goes round them all, from a start of its own."""
    if PLAN["variant"] is not None:
        return PLAN["variant"]
    start = random.Random(test).randrange(len(EXACT_VARIANTS)) if earlier_trials else 0
    return (start + earlier_trials) % len(EXACT_VARIANTS)


def give_up(reason):
    print(reason, file=sys.stderr)
    pytest.exit(reason, pytest.ExitCode.INTERRUPTED)


def pytest_runtestloop(session):
    if session.testsfailed:
        give_up("some tests cannot be collected; run pytest-3 to see why")
    if unknown := SUBJECTS.keys() - map(name_of, session.items):
        give_up(f"the catalogue names tests that do not exist: {sorted(unknown)}")
    items = {
        item.nodeid: item
        for item in session.items
        if name_of(item) in SUBJECTS and PLAN["only"] in item.nodeid
    }
    tests_by_subject = {}
    for test, item in items.items():
        tests_by_subject.setdefault(SUBJECTS[name_of(item)], []).append(test)

    trial_log = TrialLog(RESULTS)
    while time.time() < PLAN["deadline"] and (test := choose(trial_log, tests_by_subject)):
        trial_log.add(run_trial(items[test], choose_variant(test, trial_log.trials_of_test[test])))
    return True
