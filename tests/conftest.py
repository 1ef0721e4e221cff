import contextlib
import fcntl
import hashlib
import os
import signal
import subprocess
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
    # The stress run names a store, which its workers share.
    store = Path(os.environ.get("SONDE_TEST_PROGRAMS") or tmp_path_factory.mktemp("build"))

    def compile_program(source, *flags, compiler=None, name=None):
        path = Path(request.path).parent / "programs" / source
        key = repr((path, path.stat().st_mtime, flags, compiler, name))
        folder = store / hashlib.sha256(key.encode()).hexdigest()[:12]
        folder.mkdir(parents=True, exist_ok=True)
        output = folder / (name or path.stem)
        with open(folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not output.exists():
                driver = need(compiler or COMPILERS[path.suffix])
                run(driver, "-O2", "-g", path, *flags, "-o", output, cwd=folder)
        return output

    return compile_program


@pytest.fixture
def spawn():
    """Starts a command with pipes, and ends it with the test."""
    with contextlib.ExitStack() as stack:

        def end(process):
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)

        def start(*command, env=None):
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
                start_new_session=True,
            )
            stack.enter_context(process)
            stack.callback(end, process)
            return process

        yield start
