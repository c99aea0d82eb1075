"""A server process that outlives the program that started it."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from harness.paths import CACHE, locked
from harness.waiting import port_is_open, wait_until


@dataclass
class Server:
    """One process, known by a pid file in its folder, so any later program can stop it."""

    name: str
    port: int
    # Given the server's folder: installs what is needed, writes the configuration there, and
    # returns a command that stays in the foreground. Called before every start.
    command: Callable[[Path], Sequence[str]]
    # Asked once the port is open, until true. An OSError counts as "not yet".
    answers: Callable[[], bool] = lambda: True
    host: str = "127.0.0.1"
    environment: Mapping[str, str] = field(default_factory=dict)
    start_timeout: float = 180

    @property
    def folder(self) -> Path:
        return CACHE / "services" / self.name

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    @property
    def pid(self) -> int | None:
        """None unless the very process that was started still runs."""
        with suppress(FileNotFoundError, psutil.NoSuchProcess):
            pid, born = (self.folder / "server.pid").read_text().split()
            process = psutil.Process(int(pid))
            # A dead process's other threads may still hold its ports.
            alive = process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
            if alive and born == _birth(process.pid):
                return process.pid
        return None

    def start(self, *, keep_data: bool = False) -> bool:
        """Returns when the server answers: True if this call started it."""
        with locked(self.folder):
            starting = self.pid is None
            if starting:
                self._launch(keep_data)
            try:
                wait_until(self._ready, f"{self.name}; see {self.log}", self.start_timeout)
            except BaseException:
                if starting:
                    self.kill()
                raise
            return starting

    def stop(self, timeout: float = 30) -> None:
        """Asks the server to end, and kills it after `timeout`."""
        try:
            self._end(signal.SIGTERM, timeout)
        except TimeoutError:
            self.kill()

    def kill(self) -> None:
        self._end(signal.SIGKILL, 30)

    def restart(self) -> None:
        """Stops the server if it runs, and starts it on the same data."""
        self.stop()
        self.start(keep_data=True)

    def send_signal(self, number: int) -> None:
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.killpg(pid, number)

    def _end(self, number: int, timeout: float) -> None:
        self.send_signal(number)
        wait_until(lambda: self.pid is None, f"{self.name} to end", timeout)

    def _launch(self, keep_data: bool) -> None:
        # Tests write and delete data, so they must never adopt a server that is not theirs.
        if port_is_open(self.port, self.host):
            raise RuntimeError(f"{self.name}: another program listens on {self.host}:{self.port}")
        if not keep_data and self.folder.exists():
            shutil.rmtree(self.folder)
        self.folder.mkdir(exist_ok=True)
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                self.command(self.folder),
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        (self.folder / "server.pid").write_text(f"{process.pid} {_birth(process.pid)}\n")

    def _ready(self) -> bool:
        if self.pid is None:
            ending = self.log.read_text(errors="replace")[-4000:]
            raise RuntimeError(f"{self.name} ended while starting; {self.log} ends:\n{ending}")
        try:
            return port_is_open(self.port, self.host) and self.answers()
        except OSError:
            return False


def _birth(pid: int) -> str:
    """The start time in clock ticks, which tells a process from a later one with its pid."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
