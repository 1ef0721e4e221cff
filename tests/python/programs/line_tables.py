"""Asks sonde's decoder for the lines of much code, and prints how many Python gives otherwise."""

import argparse
import ctypes
import dis
import sys


class Span(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


def lines_of(code):
    if hasattr(code, "co_lines"):
        return [
            (at, line)
            for start, end, line in code.co_lines()
            for at in (start, end - 2)
            if line and end > start
        ]
    return list(dis.findlinestarts(code))


line_of = ctypes.CDLL(sys.argv[1]).python_line_of
line_of.argtypes = (ctypes.c_uint, Span, ctypes.c_uint32, ctypes.c_uint64)
far_and_wide = "f(" + "\n" * 5000 + "a" + " + a" * 300 + "\n" * 300 + ")\n"
with open(argparse.__file__, encoding="utf-8") as source:
    codes = [compile(text, "", "exec") for text in (source.read(), far_and_wide)]
checked = wrong = 0
for code in codes:
    codes += [constant for constant in code.co_consts if hasattr(constant, "co_code")]
    table = code.co_linetable if hasattr(code, "co_linetable") else code.co_lnotab
    for offset, line in lines_of(code):
        span = Span(table, len(table))
        wrong += line_of(sys.version_info.minor, span, code.co_firstlineno, offset) != line
        checked += 1
print(checked, wrong)
