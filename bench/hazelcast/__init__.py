"""Hazelcast queues: Caravan beside Camel's component, and beside the official Java client."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import hazelcast

from harness import services
from harness.bench import Bench, Row
from harness.camel import THROUGHPUT_OPTIONS, Camel, Job
from harness.java import compile_java, java_command
from harness.measure import Usage, measure, median_run, watching
from harness.paths import CARAVAN
from harness.services.hazelcast import VERSION, classpath

_TEXT = "x" * 200
_JVM_OPTIONS = [
    *THROUGHPUT_OPTIONS,
    "-Dhazelcast.logging.type=none",
    f"-Dhazelcast.client.config={Path(__file__).with_name('client.xml')}",
    # Left to itself Camel starts a member. Should it try, this missing file stops it.
    "-Dhazelcast.config=no-member.xml",
]
_AS_CLIENT = {"camel.component.hazelcast-queue.hazelcastMode": "client"}
_COUNT = '{setBody: {simple: "${exchangeProperty.CamelTimerCounter} ' + _TEXT + '"}}'


def _timer(count: int) -> str:
    return f"timer:t?delay=-1&repeatCount={count}&includeMetadata=true"


def _routes(path: Path, *pairs: tuple[str, str]) -> Path:
    path.write_text("".join(f'- from: {{uri: "{u}", steps: [{s}]}}\n' for u, s in pairs))
    return path


def _items(count: int) -> list[str]:
    return [f"{number} {_TEXT}" for number in range(1, count + 1)]


def _rows(case: str, peer: str, count: int, ours: Usage, theirs: Usage, goal: int) -> Iterator[Row]:
    yield Row(case, peer, count / ours.seconds, count / theirs.seconds, "msg/s", goal)
    per_message = 1e6 / count
    yield Row(
        f"{case}, CPU",
        peer,
        ours.cpu_seconds * per_message,
        theirs.cpu_seconds * per_message,
        "us",
        3,
    )


def _checked(
    client: Any, count: int, ordered: bool, fills: bool, run: Callable[[], Usage]
) -> Usage:
    """The median of three runs, after one to warm both the client and the member."""

    def once() -> Usage:
        if fills:
            client.get_queue("in").blocking().add_all(_items(count))
        usage = run()
        arrived: list[str] = []
        client.get_queue("out").blocking().drain_to(arrived)
        if (arrived != _items(count)) if ordered else (sorted(arrived) != sorted(_items(count))):
            raise RuntimeError(f"{len(arrived)} of {count} items arrived, or they are wrong")
        return usage

    once()
    return median_run(once, 3)


def _queues(bench: Bench, client: Any) -> Iterator[Row]:
    count = 2_000 if bench.quick else 20_000
    to = '{to: "hazelcast-queue:out"}'
    poll = "hazelcast-queue:in?queueConsumerMode=Poll&pollingTimeout=100"
    cases = [
        ("produce", _timer(count), f"{_COUNT}, {to}", 5, True),
        ("queue to queue", poll, to, 2, True),
        ("queue to queue, 8 consumers", f"{poll}&poolSize=8", to, 2, False),
    ]
    artifacts = ["org.apache.camel:camel-hazelcast:4.17.0", f"com.hazelcast:hazelcast:{VERSION}"]
    with Camel(artifacts, jvm_options=_JVM_OPTIONS) as camel:
        for case, source, steps, goal, ordered in cases:
            if not bench.wants(case):
                continue
            routes = _routes(bench.folder / "r.yaml", (source, steps))
            command = [CARAVAN, "run", routes, "--max-messages", count]
            fills = case != "produce"
            check = partial(_checked, client, count, ordered, fills)
            ours = check(partial(measure, command, cwd=bench.folder))
            theirs = check(partial(camel.run, Job(routes, count, properties=_AS_CLIENT)))
            yield from _rows(case, "Camel", count, ours, theirs, goal)


def _requests(bench: Bench) -> Iterator[Row]:
    count = 2_000 if bench.quick else 20_000
    routes = _routes(
        bench.folder / "r.yaml",
        (_timer(count), f'{_COUNT}, {{to: "seda:callers?blockWhenFull=true"}}'),
        (
            "seda:callers?concurrentConsumers=64",
            '{to: "hazelcastmq:ask?exchangePattern=InOut"}, {to: "stream:out"}',
        ),
        ("hazelcastmq:ask?concurrentConsumers=64", '{setBody: {simple: "re ${body}"}}'),
    )

    def caravan() -> Usage:
        # Each request counts twice: at the timer, and where it is answered.
        usage = measure([CARAVAN, "run", routes, "--max-messages", 2 * count], cwd=bench.folder)
        if sorted(usage.stdout.splitlines()) != sorted(f"re {item}" for item in _items(count)):
            raise RuntimeError("the replies are wrong")
        return usage

    classes = compile_java([Path(__file__).with_name("Requests.java")], classpath())
    command = java_command(classes, "Requests", _TEXT, options=_JVM_OPTIONS)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as program:

        def java() -> Usage:
            assert program.stdin and program.stdout
            with watching(program.pid) as usage:
                print(count, file=program.stdin, flush=True)
                if program.stdout.readline() != "done\n":
                    raise RuntimeError("the Java program failed")
            return usage

        java()
        caravan()
        ours, theirs = median_run(caravan, 3), median_run(java, 3)
    yield from _rows("request and reply, 64 callers", "Java client", count, ours, theirs, 2)


def run(bench: Bench) -> Iterator[Row]:
    with services.running("hazelcast"):
        client = hazelcast.HazelcastClient()
        try:
            yield from _queues(bench, client)
        finally:
            client.shutdown()
        if bench.wants("request and reply"):
            yield from _requests(bench)
