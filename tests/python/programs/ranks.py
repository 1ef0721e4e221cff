"""Makes the same native call of MPI from two lines, and computes in NumPy."""

import time

import numpy
from mpi4py import MPI


def meet():
    MPI.COMM_WORLD.Barrier()  # the barrier


def step():
    for _ in range(3):
        MPI.COMM_WORLD.Barrier()  # thrice
    meet()


def compute():
    values = numpy.arange(1e6)
    start = time.thread_time()
    while time.thread_time() - start < 0.15:
        numpy.linalg.norm(numpy.sin(values))  # in NumPy


compute()
for _ in range(100):
    step()
