"""Calls a new function soon after sonde has saved, and falls asleep."""

import time


def spin():
    end = time.thread_time() + 0.025
    while time.thread_time() < end:
        sum(range(1000))


def last():
    spin()


time.sleep(1.5)
spin()
last()
print(flush=True)
time.sleep(600)
