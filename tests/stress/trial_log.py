"""The trials so far, one line of JSON each, which all workers and invocations append to."""

import json
import random
from collections import Counter
from pathlib import Path

from stress.verdicts import FAILURES, SKIPPED


class TrialLog:
    def __init__(self, folder):
        self.path = Path(folder) / "trials.jsonl"
        self.path.touch()
        self.trials = []
        self.bytes_read = 0
        self.runs = 0
        self.trials_of_test = Counter()
        self.seconds_of_subject = Counter()
        self.seconds_of_test = Counter()
        self.skipped = set()
        self.catch_up()

    def add(self, trial):
        with self.path.open("a") as file:
            file.write(json.dumps(trial) + "\n")

    def catch_up(self):
        with self.path.open("rb") as file:
            file.seek(self.bytes_read)
            for line in file:
                if line.endswith(b"\n"):
                    self.bytes_read += len(line)
                    self.count(json.loads(line))

    def count(self, trial):
        self.trials.append(trial)
        self.runs += trial["sampled"] + trial["exact"]
        self.trials_of_test[trial["test"]] += 1
        self.seconds_of_subject[trial["subject"]] += trial["seconds"]
        self.seconds_of_test[trial["test"]] += trial["seconds"]
        if trial["verdict"] == SKIPPED:
            self.skipped.add(trial["test"])

    def failures(self):
        return [trial for trial in self.trials if trial["verdict"] in FAILURES]

    def next_repeat(self, tests_by_subject):
        """Subjects get equal time, as do the tests of each, so slow ones crowd out no others."""
        usable = {
            subject: [test for test in tests if test not in self.skipped]
            for subject, tests in tests_by_subject.items()
        }
        subjects = sorted(filter(usable.get, usable), key=self.seconds_of_subject.__getitem__)
        if not subjects:
            return None
        # Chance keeps the workers from all taking the same one.
        tests = usable[random.choice(subjects[:3])]
        return min(tests, key=lambda test: (self.seconds_of_test[test], random.random()))
