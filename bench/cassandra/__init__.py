"""Single-row inserts and table scans on one real node: Caravan, Camel and the Java driver.

Caravan's figures are of its whole process, from start to exit. The peers' are of the job alone, in
a warm JVM that is already connected. The node shares the machine with its client.
"""

import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cassandra.cluster import Cluster

from harness.bench import Bench, Row
from harness.camel import THROUGHPUT_OPTIONS, Camel, Job
from harness.java import compile_java, java_command, maven_classpath
from harness.measure import Usage, measure, watching
from harness.paths import CARAVAN
from harness.services.cassandra import node

_HERE = Path(__file__).parent
_HOST = "127.0.0.21"
_DRIVER = "org.apache.cassandra:java-driver-core:4.19.0"
_SILENCE = "org.slf4j:slf4j-nop:1.7.26"
_CAMEL_CQL = "org.apache.camel:camel-cassandraql:4.17.0"
# The commit log is Cassandra's default. A synced one would hide the clients' differences.
_SETTINGS = {
    "commitlog_sync": "periodic",
    "commitlog_sync_period": "10000ms",
    "memtable_heap_space": "1024MiB",
    "memtable_cleanup_threshold": 0.9,
}
_NODE = node(
    "cassandra-bench",
    _HOST,
    settings=lambda _: _SETTINGS,
    jvm_options=("-Xms3g", "-Xmx3g", *THROUGHPUT_OPTIONS),
)


def run(bench: Bench) -> Iterator[Row]:
    cases: dict[str, tuple[Callable[[_Contest, str], Iterator[Row]], int, int]] = {
        "insert, 100 B rows": (_inserts, 100_000, 100),
        "insert, 4 KB rows": (_inserts, 30_000, 4000),
        "scan, 100 B rows": (_scans, 500_000, 100),
        "scan, 4 KB rows": (_scans, 50_000, 4000),
    }
    started = _NODE.start()
    try:
        with Cluster([_HOST], protocol_version=4) as cluster:
            session = cluster.connect()
            session.default_timeout = 120
            replication = {"class": "SimpleStrategy", "replication_factor": 1}
            session.execute(f"CREATE KEYSPACE IF NOT EXISTS bench WITH replication = {replication}")
            session.execute(
                "CREATE TABLE IF NOT EXISTS bench.events (id text PRIMARY KEY, n int, note text)"
            )
            with _java_driver() as java:
                for case, (rows, count, width) in cases.items():
                    if bench.wants(case):
                        yield from rows(_Contest(bench, session, java, count, width), case)
    finally:
        if started:
            _NODE.kill()


@contextmanager
def _java_driver() -> Iterator[Callable[[str], Usage]]:
    classes = compile_java([_HERE / "DriverPeer.java"], maven_classpath([_DRIVER, _SILENCE]))
    options = [*THROUGHPUT_OPTIONS, "-Xmx1g", "-Ddatastax-java-driver.basic.request.timeout=12s"]
    command = java_command(classes, "DriverPeer", _HOST, options=options)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:

        def ask(order: str) -> Usage:
            assert jvm.stdout
            with watching(jvm.pid) as usage:
                print(order, file=jvm.stdin, flush=True)
                while (line := jvm.stdout.readline()) != "done\n":
                    if not line:
                        raise RuntimeError("the Java driver failed")
                    usage.stdout += line
            return usage

        yield ask


class _Contest:
    """One table's worth of rows, and the ways to write and read them. Each run is checked."""

    def __init__(
        self, bench: Bench, session: Any, java: Callable[[str], Usage], count: int, width: int
    ) -> None:
        self.bench, self.session, self.java, self.width = bench, session, java, width
        self.count = 2000 if bench.quick else count

    def properties(self, count: int) -> dict[str, object]:
        folder = self.bench.folder / f"{count}x{self.width}"
        if not folder.exists():
            folder.mkdir()
            rows = ([f"event-{i}", i % 1000, "x" * self.width] for i in range(count))
            (folder / "rows").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        return {"folder": folder, "host": _HOST}

    def caravan(self, routes: str) -> Usage:
        options = [f"--property={k}={v}" for k, v in self.properties(self.count).items()]
        return measure([CARAVAN, "run", _HERE / routes, *options], cwd=self.bench.folder)

    def inserting(self, insert: Callable[[], Usage], count: int) -> Usage:
        self.session.execute("TRUNCATE bench.events")
        usage = insert()
        stored = self.session.execute("SELECT count(note), sum(n) FROM bench.events").one()
        if tuple(stored) != (count, sum(i % 1000 for i in range(count))):
            raise AssertionError(f"of {count} rows, the table has {stored}")
        return usage

    def scanning(self, usage: Usage) -> Usage:
        wanted = [f"event-{i} {self.width}" for i in range(777, self.count, 1000)]
        if sorted(usage.stdout.splitlines()) != sorted(wanted):
            raise AssertionError(f"a scan printed something else: {usage.stdout[:200]!r}")
        return usage

    def in_turns(self, sides: Sequence[Callable[[], Usage]], warm_ups: int) -> list[Usage]:
        """Each side's median run of three, after the warm-ups."""
        rounds = [
            [side() for side in sides] for _ in range(1 if self.bench.quick else warm_ups + 3)
        ]
        timed = (sorted(runs, key=lambda u: u.seconds) for runs in zip(*rounds[-3:], strict=True))
        return [runs[len(runs) // 2] for runs in timed]


def _against_java(case: str, count: int, ours: Usage, theirs: Usage) -> Iterator[Row]:
    yield Row(case, "Java driver", count / ours.seconds, count / theirs.seconds, "rows/s", 1)
    cpu = (usage.cpu_seconds / count * 1e6 for usage in (ours, theirs))
    yield Row(f"{case}, client CPU", "Java driver", next(cpu), next(cpu), "us/row", 3)


def _inserts(contest: _Contest, case: str) -> Iterator[Row]:
    count = contest.count
    ours, java = contest.in_turns(
        [
            lambda: contest.inserting(lambda: contest.caravan("insert.yaml"), count),
            lambda: contest.inserting(
                lambda: contest.java(f"insert {count} {contest.width}"), count
            ),
        ],
        warm_ups=3,
    )
    yield from _against_java(case, count, ours, java)

    part = count // 5  # Camel waits for each row.
    job = Job(_HERE / "insert.yaml", properties=contest.properties(part))
    with Camel([_CAMEL_CQL]) as camel:
        (theirs,) = contest.in_turns([lambda: contest.inserting(lambda: camel.run(job), part)], 3)
    yield Row(case, "Camel", count / ours.seconds, part / theirs.seconds, "rows/s", 5)
    cpu = ours.cpu_seconds / count * 1e6, theirs.cpu_seconds / part * 1e6
    yield Row(f"{case}, client CPU", "Camel", *cpu, "us/row")


def _scans(contest: _Contest, case: str) -> Iterator[Row]:
    contest.inserting(lambda: contest.caravan("insert.yaml"), contest.count)
    ours, java = contest.in_turns(
        [
            lambda: contest.scanning(contest.caravan("scan.yaml")),
            lambda: contest.scanning(contest.java("scan")),
        ],
        warm_ups=5,
    )
    yield from _against_java(case, contest.count, ours, java)
    yield Row(f"{case}, peak memory", "limit", ours.peak_mb, 64, "MB", 1)
