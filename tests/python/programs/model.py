"""Spends processor time in each kind of Python call, and prints what each part took.

With the argument `calls` it prints instead every call that Python's own profiler sees.
"""

import contextlib
import ctypes
import json
import os
import sys
import threading
import time
import zlib

TRACES_CALLS = sys.argv[1] == "calls"
SECONDS = 0 if TRACES_CALLS else float(sys.argv[1])
NOISE = os.urandom(1 << 17)
libc = ctypes.CDLL(None)
spent = {}
calls = set()
finished = threading.Event()


def repeat(step):
    start = time.thread_time()
    while spent.get(step.__qualname__, -1) < SECONDS:
        step()
        spent[step.__qualname__] = time.thread_time() - start


def add_up(count=3000):
    total = 0
    while count:
        total, count = total + count, count - 1  # the sum


class Grid:
    """A text with
    def misleading(lines):
    """

    class Cell:
        def __init__(self):
            add_up(20)

    @contextlib.contextmanager
    def halo(self):
        yield

    def relax(self):
        def sweep():
            with self.halo():
                Grid.Cell()

        for _ in range(200):
            sweep()


def numbers():
    yield from range(2000)


def squares():
    for number in numbers():
        yield number * number


def generate():
    sum(squares())


class Pause:
    def __await__(self):
        yield


async def wait():
    for _ in range(500):
        await Pause()


async def serve():
    await wait()


def run_coroutine():
    list(serve().__await__())


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
def compare(left, right):
    add_up(20)
    return 0


def sort():
    libc.qsort((ctypes.c_int * 64)(), 64, 4, compare)


def descend(depth):
    if depth:
        descend(depth - 1)
    else:
        add_up(20000)


def recurse():
    descend(1500)


def größe_λ():
    add_up()


def compress():
    zlib.compress(NOISE)  # without the GIL


def make(name):
    """Its code is freed at once, so that the next is likely to have the same address."""
    space = {"add_up": add_up}
    exec(compile(f"def {name}():\n    add_up()\n", "<made>", "exec"), space)
    space.pop(name)()


def make_one():
    make("one")


def make_two():
    make("two")


def alternate():
    make_one()
    make_two()


def nap():
    finished.wait()  # asleep


def in_child():
    add_up()


def note_call(frame, event, _):
    if event == "call" and frame.f_back:
        calls.add((frame.f_back.f_code.co_name, frame.f_back.f_lineno, frame.f_code.co_name))


def main():
    sys.setrecursionlimit(5000)
    threads = [threading.Thread(target=repeat, args=(compress,)), threading.Thread(target=nap)]
    for thread in threads:
        thread.start()
    for step in (Grid().relax, generate, run_coroutine, sort, größe_λ, alternate, recurse):
        repeat(step)
    finished.set()
    for thread in threads:
        thread.join()
    if TRACES_CALLS or os.fork() == 0:
        repeat(in_child)
        if not TRACES_CALLS:
            os._exit(0)
    else:
        os.wait()


if TRACES_CALLS:
    threading.setprofile(note_call)
    sys.setprofile(note_call)
main()
sys.setprofile(None)
print(json.dumps(list(calls) if TRACES_CALLS else spent))
