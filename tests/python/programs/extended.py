"""Spends a while in Fortran, in f2py's and SWIG's wrappers, and in Cython's code."""

import time

import _halves
import numpy
import python_solver as solver
import series

large, small = numpy.ones(200_000), numpy.ones(2)


def repeat(work, seconds=0.2):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        work()


repeat(lambda: solver.relax(large))  # in Fortran
repeat(lambda: [solver.first(small, 2) for _ in range(1000)])  # in the wrappers
repeat(lambda: series.squares(20_000))  # in Cython
repeat(lambda: [_halves.half(1.0) for _ in range(1000)])  # in SWIG's
repeat(lambda: _halves.half(1e6), 0.04)  # below SWIG's
