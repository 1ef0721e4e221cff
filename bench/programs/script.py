"""Takes turns at several kinds of work, argv[1] times, and prints the processor time of each."""

import ast
import json
import sys
import time
from collections.abc import Iterator

import numpy
from mpi4py import MPI


def loops() -> None:
    total = 0
    for number in range(200_000):
        total += number * number


def fibonacci(number: int) -> int:
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)


def calls() -> None:
    fibonacci(24)


def squares(count: int) -> Iterator[int]:
    for number in range(count):
        yield number * number


def generators() -> None:
    sum(square + 1 for square in squares(100_000))


def syntax_trees() -> None:
    """The standard library's own code, 20 to 40 frames deep."""
    with open(__file__, encoding="utf-8") as source:
        tree = ast.parse(source.read())
    for _ in range(10):
        ast.unparse(tree)


def arrays() -> None:
    field = numpy.ones((100, 100))
    for _ in range(150):
        field = 0.5 * (numpy.roll(field, 1, 0) + numpy.roll(field, 1, 1))


def messages() -> None:
    """Ten thousand calls of MPI in a second, or thereabouts."""
    for _ in range(100):
        MPI.COMM_SELF.allreduce(sum(range(5000)))


KINDS = (loops, calls, generators, syntax_trees, arrays, messages)
spent = {kind.__name__: 0.0 for kind in KINDS}
for _ in range(int(sys.argv[1])):
    for kind in KINDS:
        start = time.thread_time()
        kind()
        spent[kind.__name__] += time.thread_time() - start
print(json.dumps(spent))
