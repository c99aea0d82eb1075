"""Persistent STOMP messages, each confirmed by a receipt, checked and acknowledged."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.broker import peers
from harness.bench import Bench, Row
from harness.broker import start_broker
from harness.measure import peak_mb
from harness.process import Caravan
from harness.server import Server


@dataclass(frozen=True)
class Shape:
    name: str
    flags: str
    goal: float = 2  # Against ActiveMQ.
    for_all_peers: bool = False
    seconds: int = 1


SHAPES = [
    Shape("1 x 1, 1 KiB", "--producers 1", seconds=2),
    Shape("16 x 1, 1 KiB", "--producers 16", 3, for_all_peers=True, seconds=2),
    Shape("4 x 256, 1 KiB", "--producers 4 --window 256", 25, for_all_peers=True, seconds=2),
    Shape("4 x 256, 100 B", "--producers 4 --window 256 --size 100"),
    Shape("4 x 4, 1 MiB", "--producers 4 --window 4 --size 1048576 --prefetch 8"),
    Shape("4 x 256, 1,000 queues", "--producers 4 --window 256 --queues 1000"),
    Shape("4 x 16, 50 subscribers", "--producers 4 --window 16 --consumers 50 --copies 50"),
]
PEERS: dict[str, Callable[[], Server]] = {
    "ActiveMQ default": peers.activemq_default,
    "ActiveMQ tuned": peers.activemq_tuned,
    "Artemis": peers.artemis,
    "RabbitMQ": peers.rabbitmq,
}


class Load:
    """Runs stomp_load, which checks every body."""

    def __init__(self, bench: Bench) -> None:
        self._program = bench.program("stomp_load")
        self._numbers = itertools.count()

    def run(self, port: int, flags: str) -> float:
        command = f"--port {port} --login guest --passcode guest --linger-ms 0 {flags}".split()
        done = subprocess.run([self._program, *command], capture_output=True, text=True)
        result = json.loads(done.stdout)
        if done.returncode != 0 or result["duplicated"] or result["foreign"]:
            raise RuntimeError(f"port {port}, {flags}: {done.stdout}")
        return float(result["msgs_per_s"])

    def rate(self, port: int, shape: Shape, seconds: int) -> float:
        kind = "topic" if "--copies" in shape.flags else "queue"
        number = 0 if "--queues" in shape.flags else next(self._numbers)
        destination = f"--dest /{kind}/load{number}"
        self.run(port, f"{destination} --count 1")  # RabbitMQ cannot create it for four at once.
        flags = f"--consumers 4 --count 999999999 --seconds {seconds} {shape.flags}"
        return self.run(port, f"{destination} {flags}")


def run(bench: Bench) -> Iterator[Row]:
    load = Load(bench)
    with Caravan(bench.folder) as caravan:
        yield from _throughput(bench, caravan, load)
        for count, limit in [(500_000, 64), (5_000_000, 256)]:
            if bench.wants(f"backlog of {count:,}"):
                yield from _backlog(caravan, load, count // 50 if bench.quick else count, limit)


def _throughput(bench: Bench, caravan: Caravan, load: Load) -> Iterator[Row]:
    """Caravan and one peer take turns, so that both meet the same disk."""
    broker, port = start_broker(caravan)
    warm_up, runs = (1, 1) if bench.quick else (8, 3)
    if bench.wants(f"{SHAPES[0].name}, the disk alone"):
        load.rate(port, SHAPES[2], 1)
        ours = load.rate(port, SHAPES[0], 2)
        yield Row(SHAPES[0].name, "the disk alone", ours, _syncs_a_second(bench.folder), "msg/s")
    for peer, make_server in PEERS.items():
        is_activemq = peer.startswith("ActiveMQ")
        shapes = [shape for shape in SHAPES if is_activemq or shape.for_all_peers]
        if not (shapes := [shape for shape in shapes if bench.wants(f"{shape.name}, {peer}")]):
            continue
        server = make_server()
        server.start()
        try:
            for shape in SHAPES[1:3]:
                load.rate(server.port, shape, warm_up)
                load.rate(port, shape, 1)
            for shape in shapes:
                pairs = [
                    [load.rate(side, shape, shape.seconds) for side in (port, server.port)]
                    for _ in range(runs + 1)
                ]
                ours, theirs = map(statistics.median, zip(*pairs[1:], strict=True))
                yield Row(shape.name, peer, ours, theirs, "msg/s", shape.goal if is_activemq else 2)
        finally:
            server.kill()
            shutil.rmtree(server.folder)
    broker.stop()


def _syncs_a_second(folder: Path, count: int = 8000) -> float:
    """What one producer could reach if neither the network nor the broker took any time."""
    block = bytes(1536)
    with (folder / "syncs").open("wb", buffering=0) as file:
        file.write(block * count)
        os.fsync(file)
        start = time.perf_counter()
        for number in range(count):
            os.pwrite(file.fileno(), block, number * len(block))
            os.fdatasync(file)
        return count / (time.perf_counter() - start)


def _backlog(caravan: Caravan, load: Load, count: int, limit_mb: float) -> Iterator[Row]:
    """Fills a queue, kills the broker, and drains the queue after a restart."""
    case = f"backlog of {count:,}"
    common = f"--ids {caravan.folder / 'ids'} --deadline 600"
    broker, port = start_broker(caravan)
    load.run(port, f"{common} --mode produce --count {count} --producers 4 --window 256")
    filling = peak_mb(broker.pid)
    broker.kill()

    start = time.perf_counter()
    broker, port = start_broker(caravan)
    yield Row(f"{case}: reopen", "limit", time.perf_counter() - start, 2, "s", 1)
    load.run(port, f"{common} --mode consume --consumers 4")
    yield Row(f"{case}: memory", "limit", max(filling, peak_mb(broker.pid)), limit_mb, "MB", 1)
    broker.stop()
