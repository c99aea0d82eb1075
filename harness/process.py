"""Programs that a test or benchmark runs in the background, the caravan binary above all."""

import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self

from harness.paths import CARAVAN
from harness.waiting import wait_until


class Process:
    """A child whose output can be read at any time. Leaving its `with` block kills it."""

    def __init__(
        self,
        command: Sequence[object],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        # Files, unlike pipes, never fill up and block the child.
        self._stdout = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._stderr = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._child = subprocess.Popen(
            [str(word) for word in command],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=self._stdout,
            stderr=self._stderr,
        )
        assert self._child.stdin
        self._stdin = self._child.stdin
        self.pid = self._child.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.close_input()

    @property
    def stdout(self) -> str:
        return _contents(self._stdout)

    @property
    def stderr(self) -> str:
        return _contents(self._stderr)

    @property
    def returncode(self) -> int | None:
        return self._child.poll()

    def write(self, text: str) -> None:
        self._stdin.write(text.encode())
        self._stdin.flush()

    def close_input(self) -> None:
        with suppress(BrokenPipeError):
            self._stdin.close()

    def wait_for_log(self, pattern: str, timeout: float = 30) -> re.Match[str]:
        """Waits until the regular expression matches in standard error."""
        return self._wait_for(self._stderr, pattern, timeout)

    def wait_for_output(self, pattern: str, timeout: float = 30) -> re.Match[str]:
        """Waits until the regular expression matches in standard output."""
        return self._wait_for(self._stdout, pattern, timeout)

    def wait(self, timeout: float = 30) -> int:
        return self._child.wait(timeout)

    def send_signal(self, number: int) -> None:
        self._child.send_signal(number)

    def stop(self, timeout: float = 30) -> int:
        """Sends SIGTERM and returns the exit status."""
        self.send_signal(signal.SIGTERM)
        return self.wait(timeout)

    def kill(self) -> None:
        self._child.kill()
        self.wait()

    def _wait_for(self, stream: IO[bytes], pattern: str, timeout: float) -> re.Match[str]:
        def search() -> re.Match[str] | None:
            status = self.returncode
            match = re.search(pattern, _contents(stream), re.MULTILINE)
            if not match and status is not None:
                raise RuntimeError(f"exit status {status} before {pattern!r}:\n{self.stderr}")
            return match

        try:
            return wait_until(search, repr(pattern), timeout)
        except TimeoutError as error:
            error.add_note(self.stderr[-4000:])
            raise


class Caravan:
    """Runs the binary in one folder. Leaving its `with` block kills what still runs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._started: list[Process] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._started:
            process.__exit__()

    def write(self, name: str, content: str | bytes) -> Path:
        """Makes a file in the folder, such as a route or its input."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run(
        self,
        *arguments: object,
        stdin: str = "",
        status: int | None = 0,
        env: Mapping[str, str] | None = None,
        timeout: float = 60,
    ) -> Process:
        """Runs to the end and checks the exit status, unless `status` is None."""
        process = self.start(*arguments, env=env)
        with suppress(BrokenPipeError):
            process.write(stdin)
        process.close_input()
        try:
            actual = process.wait(timeout)
        except subprocess.TimeoutExpired as error:
            error.add_note(process.stderr[-4000:])
            raise
        if status is not None and actual != status:
            raise AssertionError(f"exit status {actual}, not {status}:\n{process.stderr[-4000:]}")
        return process

    def start(self, *arguments: object, env: Mapping[str, str] | None = None) -> Process:
        self._started.append(Process([CARAVAN, *arguments], cwd=self.folder, env=env))
        return self._started[-1]


def _contents(file: IO[bytes]) -> str:
    size = os.fstat(file.fileno()).st_size
    return os.pread(file.fileno(), size, 0).decode(errors="replace")
