"""Recorded in the stored profiles: it works for 0.2 s in a method."""

import os


class Model:
    def step(self):
        while sum(os.times()[:2]) < 0.2:
            sum(range(10000))


Model().step()
