"""Indexing and copying on one real OpenSearch node, which shares the cores with each client.

Every run writes to a new index with one shard, no replica and the same mappings, and is checked
by its count and by the sum of one field. Contenders take turns, and each one's median counts.
"""

import json
import random
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from harness.bench import Bench, Row
from harness.camel import Camel, Job
from harness.measure import Usage, measure
from harness.paths import CACHE, CARAVAN, locked
from harness.search import Search
from harness.services import opensearch

_HERE = Path(__file__).parent
_NODE = opensearch.server("opensearch-bench", 9202, ("-Xms1g", "-Xmx1g", "-XX:+UseParallelGC"))
_ELASTICDUMP = "elasticdump@6.125.1"
_TUNED = ["--noRefresh", "--concurrencyInterval=1", "--intervalCap=1000"]
_TYPES = {"n": "long", "user": "keyword", "at": "date", "tags": "keyword", "text": "text"}
_MAPPINGS = {"properties": {name: {"type": kind} for name, kind in _TYPES.items()}}
_TARGET = "target"

# Writes the first so many documents to the target.
Contender = tuple[int, Callable[[], Usage]]


def _documents(count: int, words: int) -> list[str]:
    chance = random.Random(1)
    letters = "etaoinshrdlucmfw"
    known = ["".join(chance.choices(letters, k=chance.randint(3, 9))) for _ in range(5000)]

    def document(n: int) -> dict[str, object]:
        return {
            "n": n,
            "user": f"user-{chance.randrange(10_000)}",
            "at": 1_700_000_000_000 + n * 1000,
            "tags": chance.choices(known[:50], k=3),
            "text": " ".join(chance.choices(known, k=words)),
        }

    return [json.dumps(document(n), separators=(",", ":")) for n in range(count)]


def _elasticdump() -> Path:
    folder = CACHE / _ELASTICDUMP
    program = folder / "node_modules" / ".bin" / "elasticdump"
    with locked(folder):
        if not program.exists():
            install = ["npm", "install", "--silent", "--prefix", str(folder), _ELASTICDUMP]
            subprocess.run(install, check=True, stdout=2)
    return program


class _Trial:
    def __init__(self, bench: Bench, server: Search, documents: list[str]) -> None:
        self.bench, self.server, self.documents = bench, server, documents
        self.count = len(documents)
        # Documents in a peer's request, which must stay under the server's limit.
        self.batch = 2000 if len(documents[0]) < 2000 else 200

    def timed(self, work: Callable[[], object]) -> Usage:
        began = time.perf_counter()
        work()
        return Usage(time.perf_counter() - began)

    def bulk_loader(self, index: str, count: int, connections: int) -> Callable[[], Usage]:
        """Sends ready-made requests, and lets the server make the ids: its fastest path."""
        lines = [f'{{"index":{{}}}}\n{text}\n'.encode() for text in self.documents[:count]]
        each = max(1, 2**20 * len(lines) // sum(map(len, lines)))
        bodies = [b"".join(lines[at : at + each]) for at in range(0, count, each)]
        send = partial(self.server.call, "POST", f"/{index}/_bulk?filter_path=errors")

        def load() -> None:
            with ThreadPoolExecutor(connections) as pool:
                list(pool.map(send, bodies))

        return lambda: self.timed(load)

    def fresh(self, index: str) -> None:
        self.server.raw("DELETE", f"/{index}")
        self.server.create(index, _MAPPINGS)

    def checked(self, count: int, run: Callable[[], Usage]) -> Usage:
        self.fresh(_TARGET)
        usage = run()
        found = self.server.count(_TARGET)
        adding = {"size": 0, "aggs": {"n": {"sum": {"field": "n"}}}}
        total = self.server.call("POST", f"/{_TARGET}/_search", adding)["aggregations"]["n"]
        if (found, total["value"]) != (count, sum(range(count))):
            raise AssertionError(f"the target has {found} documents, not the {count} wanted")
        self.server.call("DELETE", f"/{_TARGET}")
        return usage

    def medians(self, contenders: Mapping[str, Contender]) -> dict[str, Usage]:
        """Seconds, of both kinds, for each 100,000 documents. The first round only warms up."""
        rounds = [
            {name: self.checked(*contender) for name, contender in contenders.items()}
            for _ in range(1 if self.bench.quick else 4)
        ][-3:]
        results = {}
        for name, (count, _) in contenders.items():
            usage = sorted((r[name] for r in rounds), key=lambda u: u.seconds)[len(rounds) // 2]
            scale = 100_000 / count
            results[name] = Usage(usage.seconds * scale, usage.cpu_seconds * scale, usage.peak_mb)
        return results


def _speed(case: str, results: Mapping[str, Usage], peer: str, goal: float) -> Row:
    ours, theirs = (100_000 / results[name].seconds for name in ("ours", peer))
    return Row(case, peer, ours, theirs, "docs/s", goal)


def _cpu(case: str, results: Mapping[str, Usage], peer: str, goal: float) -> Row:
    ours, theirs = (results[name].cpu_seconds for name in ("ours", peer))
    return Row(f"{case}, client CPU", peer, ours, theirs, "s/100k", goal)


def _reindex(trial: _Trial, case: str) -> Iterator[Row]:
    server, few = trial.server, trial.count // 10
    for name, count in (("source", trial.count), ("few", few)):
        trial.fresh(name)
        trial.bulk_loader(name, count, 2)()
        server.count(name)
    target = f"{server.url}/{_TARGET}"

    def own() -> Usage:
        request = {"source": {"index": "source"}, "dest": {"index": _TARGET}}
        return trial.timed(lambda: server.call("POST", "/_reindex?refresh=true", request))

    def dump(source: str, *options: str) -> Usage:
        ends = f"--input={server.url}/{source}", f"--output={target}"
        return measure([_elasticdump(), *ends, "--quiet", *options])

    tuned = [f"--limit={trial.batch * 5 // 2}", *_TUNED]
    ours = [CARAVAN, "reindex", f"{server.url}/source", target]
    results = trial.medians(
        {
            "ours": (trial.count, lambda: measure(ours, cwd=trial.bench.folder)),
            "the server's _reindex": (trial.count, own),
            "elasticdump, tuned": (trial.count, lambda: dump("source", *tuned)),
            "elasticdump, defaults": (few, lambda: dump("few")),
        }
    )
    server.call("DELETE", "/source,few")
    yield _speed(case, results, "the server's _reindex", 1)
    yield _speed(case, results, "elasticdump, tuned", 1.5)
    yield _speed(case, results, "elasticdump, defaults", 5)
    yield _cpu(case, results, "elasticdump, tuned", 10)
    yield Row(f"{case}, peak memory", "limit", results["ours"].peak_mb, 64, "MB", 1)


def _route(trial: _Trial, case: str) -> Iterator[Row]:
    def properties(count: int) -> dict[str, object]:
        folder = trial.bench.folder / f"{case} {count}".replace(" ", "-").replace(",", "")
        folder.mkdir()
        (folder / "lines").write_text("\n".join(trial.documents[:count]) + "\n")
        return {"folder": folder, "host": f"127.0.0.1:{trial.server.port}", "index": _TARGET}

    few = trial.count // 50
    whole, part = properties(trial.count), properties(few)
    ours = [
        CARAVAN,
        "run",
        _HERE / "single.yaml",
        *(f"--property={k}={v}" for k, v in whole.items()),
    ]
    grouped = Job(
        _HERE / "grouped.yaml", trial.count // trial.batch, "bulks", {**whole, "batch": trial.batch}
    )
    with Camel(["org.apache.camel:camel-opensearch:4.17.0"]) as camel:
        results = trial.medians(
            {
                "ours": (trial.count, lambda: measure(ours, cwd=trial.bench.folder)),
                "ready-made bulk requests": (
                    trial.count,
                    trial.bulk_loader(_TARGET, trial.count, 3),
                ),
                "Camel, same route": (
                    few,
                    lambda: camel.run(Job(_HERE / "single.yaml", properties=part)),
                ),
                "Camel, aggregate and bulk": (trial.count, lambda: camel.run(grouped)),
            }
        )
    yield _speed(case, results, "Camel, same route", 10)
    yield _speed(case, results, "ready-made bulk requests", 0.9)
    yield _speed(case, results, "Camel, aggregate and bulk", 1)
    yield _cpu(case, results, "Camel, aggregate and bulk", 4)


@contextmanager
def _node() -> Iterator[Search]:
    started = _NODE.start()
    try:
        # Tracking would add a header for each page to the reply to _reindex.
        untracked = {"persistent": {"task_resource_tracking.enabled": False}}
        server = Search(_NODE.port)
        server.call("PUT", "/_cluster/settings", untracked)
        yield server
    finally:
        if started:
            _NODE.kill()


def run(bench: Bench) -> Iterator[Row]:
    with _node() as server:
        for size, count, words in (("0.5 KB", 100_000, 55), ("10 KB", 10_000, 1400)):
            for name, rows in (("reindex", _reindex), ("route", _route)):
                if bench.wants(case := f"{name}, {size}"):
                    documents = _documents(4000 if bench.quick else count, words)
                    yield from rows(_Trial(bench, server, documents), case)
