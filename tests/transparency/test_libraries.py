"""Programs that are deep in libc, the dynamic linker or vector code when interrupted."""

import sys

import pytest

from harness import run
from transparency.engines import (
    each_engine,
    inclusive_costs,
    recorder,
    same_as_native,
    under_limits,
)


@each_engine
def test_threads_that_throw_trace_load_and_allocate_never_hang(engine, build):
    program = build("loader_storm.cpp", "-pthread")
    plugin = build("plugin.c", "-shared", "-fPIC")
    expected = same_as_native(engine, program, plugin, 0.2)
    for attempt in range(20):
        assert run(*recorder(engine, f"p{attempt}"), program, plugin, 0.01).stdout == expected


@each_engine
def test_own_malloc_and_wrappers_are_never_entered(engine, build):
    output = same_as_native(engine, build("own_libc.c", "-rdynamic", "-fno-builtin"))
    assert output == "0 unexpected calls\n"


@each_engine
def test_processor_features_and_results_are_native(engine, build):
    output = same_as_native(engine, build("processor.c", "-O3", "-march=native", "-lm"))
    assert "every round gave the same" in output


@each_engine
@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_huge_common_block_with_an_unlimited_stack(engine, build, linking):
    program = build("huge_common.f90", "-mcmodel=medium", "-fno-inline", linking)
    prefix = under_limits('-s "$(ulimit -Hs)"')
    assert same_as_native(engine, program, prefix=prefix).split() == ["3.0"]
    assert "accumulate" in inclusive_costs()


@each_engine
def test_python_with_native_libraries(engine, build):
    plugin = build("plugin.c", "-shared", "-fPIC")
    script = f"""
import ctypes, hashlib, subprocess, zlib
print(ctypes.CDLL({str(plugin)!r}).plugin_work(100))
print(hashlib.sha256(zlib.compress(bytes(range(256)) * 4000)).hexdigest())
print(subprocess.run(["echo", "child"], capture_output=True).stdout)
"""
    same_as_native(engine, sys.executable, "-c", script)
    assert "plugin_work" in inclusive_costs()


@each_engine
def test_leak_checker_finds_the_lost_block_and_no_other(engine, build):
    program = build("leaking.c", "-fsanitize=leak", "-pthread")
    # A busy thread, stopped during a sample, has its dead stack searched too: a stated limit.
    busy = [] if engine == "sampled" else ["busy"]
    blocks = 1 + len(busy)
    for prefix in ([], recorder(engine)):
        result = run(*prefix, program, *busy, check=False)
        if "ptrace" in result.stderr and not prefix:
            pytest.skip("LeakSanitizer may not use ptrace here")
        assert f"{1234 * blocks} byte(s) leaked in {blocks} allocation(s)" in result.stderr


def test_leak_checker_waits_for_no_thread_that_it_has_stopped(build):
    """So small a code cache fills during the check, and emptying it stops every thread."""
    program = build("leaking.c", "-fsanitize=leak", "-pthread")
    if "ptrace" in run(program, check=False).stderr:
        pytest.skip("LeakSanitizer may not use ptrace here")
    small = {"SONDE_EXACT_SETTINGS": "code-cache=60000,checkpoint-ms=20"}
    result = run(*recorder("exact"), program, "busy", check=False, env=small)
    assert "2468 byte(s) leaked in 2 allocation(s)" in result.stderr


@each_engine
def test_program_that_generates_code(engine, build):
    assert same_as_native(engine, build("generated_code.c")) == "1 2 3\n"


def test_program_whose_unwind_tables_cannot_be_read(build):
    program = build("hidden_tables.c", "-Wl,-z,separate-code")
    assert same_as_native("plain", program) == "done\n"
