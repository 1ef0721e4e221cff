"""Calls the Fortran library argv[1], the heap, a file and a mutex, each from two lines."""

import ctypes
import os
import sys
import threading
import time

kernel = ctypes.CDLL(sys.argv[1])
libc = ctypes.CDLL(None)
mutex = ctypes.create_string_buffer(64)


def in_fortran():
    kernel.smooth(ctypes.c_double(0.15))  # first region
    kernel.smooth(ctypes.c_double(0.15))  # second region


def allocate():
    first = bytearray(30_000_000)  # first block
    second = bytearray(20_000_000)  # second block
    return first, second


def write():
    descriptor = os.open("output", os.O_WRONLY | os.O_CREAT)
    for _ in range(100):
        os.write(descriptor, b"a")  # first write
        os.write(descriptor, b"abc")  # second write


def wait():
    libc.pthread_mutex_lock(mutex)  # waits


def hold():
    libc.pthread_mutex_lock(mutex)
    waiter = threading.Thread(target=wait)
    waiter.start()
    while mutex.raw[0] != 2:
        time.sleep(0.01)
    libc.pthread_mutex_unlock(mutex)  # releases
    waiter.join()


for part in (in_fortran, allocate, write, hold):
    part()
