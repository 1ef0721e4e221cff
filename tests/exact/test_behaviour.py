"""What the engine emulates behaves as it does natively."""

import sys
from pathlib import Path

import pytest

from exact.counts import addresses, assert_as_native, counted, counts_of
from harness import functions, need, sonde, sonde_json

GNU = "-D_GNU_SOURCE"


@pytest.mark.parametrize("mode", ["usual", "far code", "unlinked", "early traces"])
def test_handlers_see_the_faulting_instruction(build, mode):
    program = build("faults.c", GNU, "-lm")
    result = assert_as_native(program, mode=mode)
    assert len(result.stdout.splitlines()) == 2 * 15 + 3
    at, executed = addresses(program), counts_of("profile", program).executed
    # An instruction counts when it completes, which these do only the third time.
    assert (executed[at["load"]], executed[at["load_at"]]) == (3, 1)
    assert (executed[at["call"]], executed[at["call_at"]]) == (2, 0)
    assert executed[at["fill_at"]] == 10 + 10 + 22 + 1


def test_a_wild_call_is_a_general_protection_fault(build):
    assert assert_as_native(build("wild_call.c", GNU)).stdout == "code 128 address (nil) trap 13\n"


@pytest.mark.parametrize("mode", ["usual", "tiny cache", "far code", "checkpoints", "early traces"])
def test_a_storm_of_signals_changes_no_result_and_no_count(build, mode):
    program = build("storm.c")
    assert_as_native(program, "storm", mode=mode)
    stormy, calm = functions("profile"), functions(counted("calm", program))
    for name in ("compute", "mix", "forward", "burn"):
        assert (stormy[name]["self"], stormy[name]["calls"]) == (
            calm[name]["self"],
            calm[name]["calls"],
        )
    assert stormy["forward"]["inclusive"] == calm["forward"]["inclusive"]


@pytest.mark.parametrize("call", ["setitimer", "timer_create"])
@pytest.mark.parametrize("kind", ["periodic", "one-shot"])
def test_a_timer_that_outruns_its_handler_does_not_starve_the_program(build, call, kind):
    result = sonde("record", "-q", "--exact", "-o", "profile", build("outrun.c"), call, kind)
    assert result.stdout == "3 pauses ended by a handler\n"
    assert functions("profile")["burn"]["self"] == 3 * (2 * 100_000 + 1)


@pytest.mark.parametrize(
    "scenario", ["masks", "identity", "executing", "first thread ends", "alone", "generating"]
)
def test_the_kernel_seems_the_same(build, scenario):
    assert assert_as_native(build("kernel.c", GNU), scenario).stdout


@pytest.mark.parametrize("mode", ["usual", "tiny cache"])
def test_a_program_that_ends_with_no_descriptor_free_keeps_its_counts(build, mode):
    assert_as_native(build("kernel.c", GNU), "leaking", mode=mode)
    # 17 fill the table, and two fail.
    assert functions("profile")["dup"]["calls"] == 19


def test_generated_code_is_counted_and_kept(build):
    profile = counted("p", build("kernel.c", GNU), "generating")
    rows = sonde_json("report", profile, "--by", "module")["rows"]
    generated = sum(row["self"] for row in rows if row["module"] == "[generated code]")
    assert generated == 5 * 3 * 3 * 2 + 3 * 3
    # Flops come from the saved bytes, so this fails if any are missing.
    assert sonde_json("report", profile, "--metric", "Flops")["total"] == 0


def test_trampolines_on_the_stack(build):
    result = assert_as_native(build("contained.f90", "-O0", "-Wl,-z,execstack"))
    assert result.stdout.split()[-2:] == ["28", "35"]


def test_what_cannot_be_counted_stops_with_a_message(build):
    command = ("record", "-q", "--exact", "-o", "p", build("kernel.c", GNU), "using gs")
    result = sonde(*command, check=False)
    assert result.returncode == 125
    assert "uses %gs" in result.stderr
    assert "Record without --exact" in result.stderr
    assert any("stopped the program" in text for text in sonde_json("info", "p")["warnings"])


@pytest.mark.parametrize(
    "text", ["#!/bin/sh -e\necho $0 $@", "#! ./inner  an option \n", "#!/missing\n", "echo bare"]
)
def test_scripts(text):
    for name, contents in (("inner", '#!/bin/sh\nprintf "<%s>" "$@"'), ("a script", text)):
        Path(name).write_text(contents)
        Path(name).chmod(0o755)
    assert_as_native("sh", "-c", "'./a script' one 'two words'; echo $?")


def test_the_compiler():
    source = Path(__file__).parent / "programs" / "ordinary.c"
    assert "tree" in assert_as_native("gcc", "-O2", "-S", "-o", "-", source).stdout


def test_python():
    script = """if True:
        import ctypes, decimal, hashlib, json, signal, sqlite3, subprocess, threading, zlib
        signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
        signal.raise_signal(signal.SIGUSR1)
        database = sqlite3.connect(":memory:")
        print(database.execute('''with recursive n(i) as (select 1 union all select i + 1 from n
                                  where i < 20000) select sum(i * i % 7) from n''').fetchall())
        worker = threading.Thread(target=lambda: print(decimal.Decimal(2).sqrt()))
        worker.start(), worker.join()
        print(hashlib.sha256(zlib.compress(json.dumps(list(range(9999))).encode())).hexdigest())
        print(ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda x: x + 1)(41))
        print(subprocess.check_output(["echo", "child"]))"""
    assert "child" in assert_as_native(sys.executable, "-c", script).stdout


def test_a_pipeline_with_threads():
    xz = need("xz")
    pipeline = (
        f"seq 100000 | sort -r | {xz} -1 -T2 --block-size=65536 | {xz} -d | tail -3; yes | head -1"
    )
    assert assert_as_native("bash", "-c", pipeline).stdout.split() == ["100", "10", "1", "y"]
