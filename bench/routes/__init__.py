"""Route files on Caravan and on Apache Camel: throughput, time to start, and memory.

Caravan's time is its whole process, from start to exit, with its output synced. Camel's is from
its first message to its last, in a warm JVM, and it never syncs.
"""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from bench.routes.orders import Sample, csv_orders, json_orders
from harness.bench import Bench, Row
from harness.camel import QUICK_START_OPTIONS, Camel, Job
from harness.measure import Usage, measure, median_run
from harness.paths import CARAVAN

_HERE = Path(__file__).parent
_BATCHED = [_HERE / "BatchedLines.java"]
_NO_STREAM_CACHE = {"camel.main.streamCachingEnabled": "false"}
_WARM_UP_SECONDS = 12


def run(bench: Bench) -> Iterator[Row]:
    cases = {
        "json lines": _json_lines,
        "json, 8 KB records": _large_records,
        "csv to json": _csv_to_json,
        "in-memory routing": _routing,
        "start to first message": _start,
        "peak memory": _memory,
        "2 GB file": _huge_file,
    }
    for case, rows in cases.items():
        if bench.wants(case):
            yield from rows(bench, case)


class _FileJob:
    """A route from one generated file to another. Every run's output is checked."""

    def __init__(self, bench: Bench, routes: str, sample: Sample, repeats: int) -> None:
        self.routes, self.sample = _HERE / routes, sample
        self.repeats = 1 if bench.quick else repeats
        self.folder = Path(tempfile.mkdtemp(dir=bench.folder))
        self.input, self.output = self.folder / "in" / "orders", self.folder / "out"
        self.input.parent.mkdir()
        sample.write(self.input, self.repeats)
        self.properties = {"folder": self.folder}

    def checked(self, run: Callable[[], Usage]) -> Usage:
        usage = run()
        self.sample.check(self.output, self.repeats)
        self.output.unlink()
        return usage

    def on_caravan(self) -> Usage:
        return self.checked(
            lambda: measure(_caravan(self.routes, self.properties), cwd=self.folder)
        )

    def on_camel(self, camel: Camel, *, batched: bool) -> Usage:
        return self.checked(lambda: camel.run(self.camel_job(batched=batched)))

    def camel_job(self, *, batched: bool) -> Job:
        if not batched:
            return Job(self.routes, properties=self.properties)
        routes = self.folder / "batched.yaml"
        routes.write_text(
            re.sub("to: file:.*", f"to: lines:{self.output}", self.routes.read_text())
        )
        faster = {"camel.beans.lines": "#class:BatchedLines", **_NO_STREAM_CACHE}
        return Job(routes, properties={**self.properties, **faster})

    def rate(self, usage: Usage) -> float:
        return self.sample.records * self.repeats / usage.seconds


def _caravan(routes: Path, properties: Mapping[str, object]) -> list[object]:
    options = (
        word for key, value in properties.items() for word in ("--property", f"{key}={value}")
    )
    return [CARAVAN, "run", routes, *options]


def _warm(bench: Bench, run: Callable[[], Usage]) -> Usage:
    if bench.quick:
        return run()
    warm = time.monotonic() + _WARM_UP_SECONDS
    while time.monotonic() < warm:
        run()
    return median_run(run, 3)


def _against_camel(bench: Bench, case: str, job: _FileJob, goal: float) -> Iterator[Row]:
    def camel_rate(job: _FileJob, batched: bool) -> float:
        with Camel(sources=_BATCHED) as camel:
            return job.rate(_warm(bench, lambda: job.on_camel(camel, batched=batched)))

    ours = job.rate(median_run(job.on_caravan, 5))
    yield Row(case, "Camel, batched writes", ours, camel_rate(job, True), "msg/s", goal)
    # Unbatched, the whole file would take minutes.
    part = _FileJob(bench, job.routes.name, job.sample, job.repeats // 5)
    yield Row(case, "Camel, same route", ours, camel_rate(part, False), "msg/s", goal)


def _against_simdjson(bench: Bench, case: str, job: _FileJob) -> Row:
    loop = [bench.program("simdjson_loop"), job.input, job.output]
    ours = median_run(job.on_caravan, 5)
    theirs = median_run(lambda: job.checked(lambda: measure(loop)), 5)
    return Row(case, "bare simdjson loop", job.rate(ours), job.rate(theirs), "msg/s", 0.25)


def _json_lines(bench: Bench, case: str) -> Iterator[Row]:
    job = _FileJob(bench, "json_lines.yaml", json_orders(20_000, items=2), repeats=20)
    yield from _against_camel(bench, case, job, goal=5)
    yield _against_simdjson(bench, case, job)


def _large_records(bench: Bench, case: str) -> Iterator[Row]:
    job = _FileJob(bench, "json_lines.yaml", json_orders(500, items=250), repeats=40)
    yield from _against_camel(bench, case, job, goal=2)
    yield _against_simdjson(bench, case, job)


def _csv_to_json(bench: Bench, case: str) -> Iterator[Row]:
    job = _FileJob(bench, "csv_to_json.yaml", csv_orders(20_000), repeats=20)
    yield from _against_camel(bench, case, job, goal=5)


def _routing(bench: Bench, case: str) -> Iterator[Row]:
    count = 20_000 if bench.quick else 1_000_000
    routes, properties = _HERE / "routing.yaml", {"count": count}

    def lane(number: int) -> str:
        if number % 10 == 0:
            return "express"
        return "freight" if number > 1000 and "3" in str(number) else "standard"

    sampled = (number for number in range(1, count + 1) if "777" in str(number))
    expected = "".join(f"order-{number} goes {lane(number)}\n" for number in sampled)

    def checked(usage: Usage) -> Usage:
        if usage.stdout != expected:
            raise AssertionError(f"{routes.name} printed something else: {usage.stdout[:200]!r}")
        return usage

    ours = median_run(lambda: checked(measure(_caravan(routes, properties), cwd=bench.folder)), 5)
    job = Job(routes, count, properties={**properties, **_NO_STREAM_CACHE})
    with Camel() as camel:
        theirs = _warm(bench, lambda: checked(camel.run(job)))
    yield Row(case, "Camel", count / ours.seconds, count / theirs.seconds, "msg/s", 5)


def _start(bench: Bench, case: str) -> Iterator[Row]:
    def milliseconds(command: Sequence[object]) -> float:
        start = time.perf_counter()
        with subprocess.Popen(
            list(map(str, command)),
            cwd=bench.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            if not process.stdout or process.stdout.readline() != b"hello\n":
                raise AssertionError(f"{command[0]} did not say hello")
            return (time.perf_counter() - start) * 1000

    routes = _HERE / "hello.yaml"
    commands = _caravan(routes, {}), Camel(jvm_options=QUICK_START_OPTIONS).command(Job(routes))
    runs = range(1 if bench.quick else 7)
    ours, theirs = (statistics.median(milliseconds(c) for _ in runs) for c in commands)
    yield Row(case, "Camel, quick-start JVM", ours, theirs, "ms", 30)


def _memory(bench: Bench, case: str) -> Iterator[Row]:
    job = _FileJob(bench, "json_lines.yaml", json_orders(20_000, items=2), repeats=20)
    ours = job.on_caravan().peak_mb
    for peer, options, goal in (
        ("Camel, default JVM", (), 8),
        ("Camel, 32 MB heap", (*QUICK_START_OPTIONS, "-Xmx32m"), None),
    ):
        command = Camel(sources=_BATCHED, jvm_options=options).command(job.camel_job(batched=True))
        theirs = job.checked(partial(measure, command))
        yield Row(case, peer, ours, theirs.peak_mb, "MB", goal)


def _huge_file(bench: Bench, case: str) -> Iterator[Row]:
    sample = json_orders(20_000, items=2)
    job = _FileJob(bench, "json_lines.yaml", sample, repeats=2 * 10**9 // len(sample.block) + 1)
    yield Row(f"{case}, peak memory", "limit", job.on_caravan().peak_mb, 64, "MB", 1)
