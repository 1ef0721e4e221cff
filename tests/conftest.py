from pathlib import Path

import pytest

from harness import COMPILERS, need, run


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    """Every test runs in an empty folder, at a known terminal width."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")


@pytest.fixture(scope="module")
def build(request, tmp_path_factory):
    """build("a.c", "-lm") compiles programs/a.c beside the test file, once, with -O2 -g first."""
    built = {}

    def compile_program(source, *flags, compiler=None, name=None):
        key = (source, flags, compiler, name)
        if key not in built:
            path = Path(request.path).parent / "programs" / source
            folder = tmp_path_factory.mktemp("build")
            output = folder / (name or path.stem)
            driver = need(compiler or COMPILERS[path.suffix])
            run(driver, "-O2", "-g", path, *flags, "-o", output, cwd=folder)
            built[key] = output
        return built[key]

    return compile_program
