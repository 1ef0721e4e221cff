"""The unwinder on its own: against the true stack at every instruction, and in odd places."""

from collections import namedtuple
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run

Score = namedtuple("Score", "complete lost wrong")
UNWINDER = (
    "-D_GNU_SOURCE",
    f"-I{ROOT}/src",
    f"-I{BUILD}/include",
    BUILD / "src/unwind/libsonde_unwind.a",
    BUILD / "src/base/libsonde_base.a",
)
LIBRARY = ("-shared", "-fPIC", "-Wl,-z,lazy")
EVERY_ALIGNMENT = pytest.mark.parametrize("shift", [0, 16, 32, 48])
PROCESSOR_FLAGS = Path("/proc/cpuinfo").read_text().split()


@pytest.fixture
def step(build):
    def step_through(source, *flags, compiler=None, env=None, shift=0):
        """The scores with all registers and with SP and PC alone, and where they fell short."""
        library = build(source, *LIBRARY, *flags, compiler=compiler)
        result = run(build("stepper.c", *UNWINDER, "-ldl"), library, shift, env=env)
        scores = [Score(*map(int, line.split())) for line in result.stdout.splitlines()]
        return *scores, result.stderr

    return step_through


@pytest.fixture
def situation(build):
    program = build("situations.c", *UNWINDER, "-rdynamic", "-pthread", "-ldl")
    return lambda *arguments: run(program, *arguments).stdout.split()


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", "-O0"),
        ("gcc", "-O2"),
        ("gcc", "-O3 -fno-omit-frame-pointer -fcf-protection -fno-plt -fstack-protector-all"),
        ("clang", "-O0"),
        ("clang", "-O2"),
    ],
)
def test_compiled_code_at_every_instruction(step, compiler, flags):
    full, blocked, where = step("compiled.c", *flags.split(), "-lm", compiler=compiler)
    assert full.complete > 3000
    assert (full.lost, full.wrong, blocked.wrong) == (0, 0, 0), where
    # SP and PC cannot lead out of a frame of computed size, such as those in which printf converts
    # a number, nor out of the lazy binder's, which is in rbx. Guessing gave wrong stacks. That is a
    # seventh of the instructions, or a third where no symbols are looked up.
    assert blocked.complete > (0.6 if "-fno-plt" in flags else 0.8) * full.complete, where


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_compiled_code_without_unwind_data(step, compiler, level):
    flags = ("-fno-asynchronous-unwind-tables", "-g0", "-Wl,--no-ld-generated-unwind-info", "-lm")
    full, blocked, where = step("compiled.c", level, *flags, compiler=compiler)
    assert (full.wrong, blocked.wrong) == (0, 0), where
    assert full.complete > 3000
    assert full.lost <= 0.005 * full.complete, where


def test_handwritten_assembly(step):
    full, blocked, where = step("handwritten.S")
    assert full.complete > 60
    assert (full.lost, full.wrong, blocked.wrong) == (0, 0, 0), where


@pytest.mark.parametrize(
    ("core", "feature"), [("Nehalem", "sse4_2"), ("Haswell", "avx2"), ("SkylakeX", "avx512vl")]
)
def test_openblas_kernels(step, core, feature):
    if feature not in PROCESSOR_FLAGS:
        pytest.skip(f"this processor lacks {feature}")
    if not Path(run("gcc", "-print-file-name=libopenblas.so").stdout.strip()).is_absolute():
        pytest.skip("OpenBLAS is not installed")
    environment = {"OPENBLAS_CORETYPE": core, "OPENBLAS_NUM_THREADS": 1}
    full, blocked, where = step("blas.c", "-lopenblas", env=environment)
    assert full.complete > 10000
    assert (full.lost, full.wrong, blocked.wrong) == (0, 0, 0), where


@EVERY_ALIGNMENT
def test_vector_maths_library(step, shift):
    if "avx2" not in PROCESSOR_FLAGS:
        pytest.skip("this processor lacks avx2")
    full, blocked, where = step("vector_math.c", "-mavx2", "-lmvec", shift=shift)
    assert full.complete > 300
    assert (full.lost, full.wrong, blocked.wrong) == (0, 0, 0), where


@EVERY_ALIGNMENT
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_old_return_addresses_in_a_frame_never_mislead(step, compiler, level, shift):
    full, blocked, where = step("littered.c", level, compiler=compiler, shift=shift)
    assert full.complete > 300
    assert (full.lost, full.wrong, blocked.wrong) == (0, 0, 0), where


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_frames_of_fixed_size_need_no_frame_pointer_register(step, compiler, level):
    flags = (level, "-fno-omit-frame-pointer", "-Wl,-z,now")
    full, blocked, where = step("fixed_frames.c", *flags, compiler=compiler)
    assert full.complete > 100
    assert blocked == full == (full.complete, 0, 0), where


def test_deep_recursion(situation):
    verdict, omitted, *names = situation("recursion", 5000)
    assert (verdict, omitted) == ("root", "0")
    assert names[:5002] == ["report", *["recurse"] * 5000, "main"]


def test_a_stack_deeper_than_the_buffer_keeps_both_ends(situation):
    _, _, *shallow = situation("recursion", 1)
    verdict, omitted, *names = situation("recursion", 100_000)
    assert verdict == "root"
    assert names == ["report", *["recurse"] * (6000 - len(shallow)), *shallow[1:]]
    assert names.count("recurse") + int(omitted) == 100_000


def test_depth_is_limited(situation):
    assert situation("recursion", 300_000)[0] == "too-deep"


def test_nested_signals_on_another_stack(situation):
    verdict, _, *names = situation("signals")
    ours = [name for name in names if name in ("report", "handler", "illegal", "main")]
    assert (verdict, ours) == ("root", ["report", "handler", "handler", "illegal", "main"])


@pytest.mark.parametrize("kind", ["thread", "coroutine"])
def test_other_roots(situation, kind):
    verdict, _, *names = situation(kind)
    assert (verdict, names[:3]) == ("root", ["report", "recurse", "begin"])
    assert "main" not in names


def test_generated_code(situation):
    verdict, _, *names = situation("generated")
    assert (verdict, names[:3]) == ("root", ["report", "generated", "main"])


def test_rubbish_never_faults(situation):
    assert situation("rubbish", 10_000) == ["10000"]
