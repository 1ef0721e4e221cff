import contextlib
import os
import signal
import subprocess

import pytest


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
