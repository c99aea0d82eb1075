"""Wall time, CPU time and peak memory of a process."""

import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass
class Usage:
    seconds: float = 0
    cpu_seconds: float = 0  # User and system, all threads.
    peak_mb: float = 0  # Resident, in millions of bytes, since the process began.
    stdout: str = ""


def measure(
    command: Sequence[object], *, cwd: Path | None = None, timeout: int = 600, stdin: str = ""
) -> Usage:
    """Runs a command to its end. It must succeed."""
    # Linux counts the memory of the process that forked in a child's peak, so the command is
    # forked by GNU time, which is small, and not by Python.
    with tempfile.NamedTemporaryFile("r") as report:
        wrapper = ["timeout", timeout, "time", "--format=%U %S %M", f"--output={report.name}"]
        words = [str(word) for word in (*wrapper, *command)]
        start = time.perf_counter()
        result = subprocess.run(words, cwd=cwd, input=stdin, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise RuntimeError(f"{command[0]}: status {result.returncode}\n{result.stderr[-4000:]}")
        user, system, peak_kib = map(float, report.read().split())
    return Usage(seconds, user + system, peak_kib * 1024 / 1e6, result.stdout)


@contextmanager
def watching(pid: int) -> Iterator[Usage]:
    """What a running process uses during the `with` block; filled in when the block ends."""
    usage = Usage()
    process = psutil.Process(pid)
    cpu, start = sum(process.cpu_times()[:2]), time.perf_counter()
    yield usage
    usage.seconds = time.perf_counter() - start
    usage.cpu_seconds = sum(process.cpu_times()[:2]) - cpu
    usage.peak_mb = peak_mb(pid)


def peak_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def median_run(run: Callable[[], Usage], times: int) -> Usage:
    """Of several runs, the one with the median wall time."""
    return sorted((run() for _ in range(times)), key=lambda usage: usage.seconds)[times // 2]
