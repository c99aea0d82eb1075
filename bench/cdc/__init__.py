"""Scylla's change log, as laid out in Cassandra: catching up, and the delay until a write is found.

scylla-cdc-java reads system tables that Cassandra cannot have, so the peer is a bare paged scan of
the same log by the Java driver, in a warm JVM. Caravan's figures are of its whole process.
"""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from cassandra.cluster import Cluster

from harness import services
from harness.bench import Bench, Row
from harness.camel import THROUGHPUT_OPTIONS
from harness.java import compile_java, java_command, maven_classpath
from harness.measure import Usage, measure, median_run, watching
from harness.paths import CARAVAN
from harness.process import Caravan
from harness.scylla import StandIn, Table, iso, now
from harness.search import Search
from harness.services.cassandra import node
from harness.waiting import wait_until

_HOST = "127.0.0.22"
_JARS = ["org.apache.cassandra:java-driver-core:4.19.0", "org.slf4j:slf4j-nop:1.7.26"]
_COLUMNS = {"pk": "text", "n": "bigint", "note": "text"}
_NODE = node(
    "cassandra-cdc-bench",
    _HOST,
    settings=lambda _: {"memtable_heap_space": "1024MiB", "memtable_cleanup_threshold": 0.9},
    jvm_options=("-Xms3g", "-Xmx3g", *THROUGHPUT_OPTIONS),
)


def _catch_up(bench: Bench, cluster: StandIn) -> Iterator[Row]:
    count = 20_000 if bench.quick else 500_000
    total = count * (count - 1) // 2
    table = Table(cluster, _COLUMNS, groups=32, shards=8)
    classes = compile_java([Path(__file__).with_name("LogScan.java")], maven_classpath(_JARS))
    options = [*THROUGHPUT_OPTIONS, "-Xmx1g", "-Ddatastax-java-driver.basic.request.timeout=12s"]
    arguments = [_HOST, table.log, cluster.metadata, count]
    command = java_command(classes, "LogScan", *arguments, options=options)
    output = bench.folder / "changes.jsonl"

    def caravan() -> Usage:
        words = ["cdc", "print", *table.arguments(_HOST), "--format", "json"]
        until = ["--until", iso(now() - 40_000_000)]
        return measure(["sh", "-c", 'exec "$@" >"$0"', output, CARAVAN, *words, *until])

    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as jvm:
        assert jvm.stdout
        replies = jvm.stdout

        def java() -> Usage:
            with watching(jvm.pid) as usage:
                print(file=jvm.stdin, flush=True)
                if int(replies.readline()) != total:
                    raise RuntimeError("the Java driver read other rows")
            return usage

        replies.readline()
        for _ in range(2):
            java()
            caravan()
        ours, theirs = median_run(caravan, 3), median_run(java, 3)
    with output.open() as lines:
        if sorted(json.loads(line)["columns"]["n"] for line in lines) != list(range(count)):
            raise RuntimeError("Caravan printed other changes")
    yield Row(
        "catch-up", "Java driver", count / ours.seconds, count / theirs.seconds, "rows/s", 0.8
    )
    cpu = (usage.cpu_seconds * 1e6 / count for usage in (ours, theirs))
    yield Row("catch-up, CPU", "Java driver", next(cpu), next(cpu), "us/row", 3)
    yield Row("catch-up, memory", "limit", ours.peak_mb, 100, "MB", 1)


def _delay(bench: Bench, cluster: StandIn, search: Search) -> Iterator[Row]:
    count = 20 if bench.quick else 200
    table = Table(cluster, _COLUMNS, groups=32, shards=8)
    index = ["--index", f"{search.url}/{table.name}", "--confidence-window", "3s"]
    written: list[float] = []
    delays: dict[int, float] = {}
    with Caravan(bench.folder) as caravan:
        caravan.start("cdc", "index", *table.arguments(_HOST), *index)
        table.write(["first"], note="Warms both servers.")
        wait_until(lambda: search.count(table.name), "the first document")
        deadline = time.monotonic() + 60
        while len(delays) < count:
            if time.monotonic() > deadline:
                raise RuntimeError(f"only {len(delays)} of {count} writes became searchable")
            if len(written) < count:
                written.append(time.monotonic())
                table.write([f"key{len(written)}"], n=len(written) - 1)
            query = {"size": count, "query": {"exists": {"field": "n"}}}
            for hit in search.call("POST", f"/{table.name}/_search", query)["hits"]["hits"]:
                number = hit["_source"]["n"]
                delays.setdefault(number, time.monotonic() - written[number])
            time.sleep(0.04)
    search.call("DELETE", f"/{table.name}")
    yield Row("searchable, p99", "limit", sorted(delays.values())[count * 99 // 100], 5, "s", 1)


def run(bench: Bench) -> Iterator[Row]:
    started = _NODE.start()
    try:
        with Cluster([_HOST], protocol_version=4, schema_metadata_enabled=False) as driver:
            session = driver.connect()
            session.default_timeout = 120
            cluster = StandIn(session, "bench")
            if bench.wants("catch-up"):
                yield from _catch_up(bench, cluster)
            if bench.wants("searchable"):
                with services.running("opensearch") as [server]:
                    yield from _delay(bench, cluster, Search(server.port))
    finally:
        if started:
            _NODE.kill()
