"""Persistent 1 KiB messages through ActiveMQ's own JMS client, each one checked."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from bench.broker import peers
from harness.bench import Bench, Row
from harness.broker import start_broker
from harness.camel import THROUGHPUT_OPTIONS
from harness.java import java_command
from harness.jms import client_classpath, openwire_port
from harness.measure import watching
from harness.process import Caravan, Process

# Producers, mode, and the goal for the rate.
SHAPES = [(1, "sync", 2), (16, "sync", 2), (1, "async", 3), (4, "transacted", 3)]
PEERS = [("ActiveMQ default", peers.activemq_default), ("ActiveMQ tuned", peers.activemq_tuned)]


def run(bench: Bench) -> Iterator[Row]:
    classpath = client_classpath([Path(__file__).with_name("Load.java")])
    command = java_command(classpath, "Load", options=THROUGHPUT_OPTIONS)
    warm_up, runs = (200, 1) if bench.quick else (3000, 3)
    with Caravan(bench.folder) as caravan, Process(command) as load:
        broker, _ = start_broker(caravan, "--listen", "tcp://127.0.0.1:0")
        for peer, make_server in PEERS:
            shapes = [s for s in SHAPES if bench.wants(f"{s[0]} {s[1]}, {peer}")]
            if not shapes:
                continue
            server = make_server()
            server.start()
            try:
                assert server.pid
                ours = openwire_port(broker), broker.pid
                theirs = server.port + 3, server.pid  # Its OpenWire port is beside STOMP's.
                for producers, mode, _ in shapes:
                    _measure(load, *theirs, f"{producers} {mode} {warm_up}")
                    _measure(load, *ours, f"{producers} {mode} {warm_up // 4}")
                for producers, mode, goal in shapes:
                    case = f"{producers} {mode}"
                    turns = [
                        (
                            *_measure(load, *ours, f"{case} 1000"),
                            *_measure(load, *theirs, f"{case} 1000"),
                        )
                        for _ in range(runs)
                    ]
                    rate, cpu, peer_rate, peer_cpu = map(
                        statistics.median, zip(*turns, strict=True)
                    )
                    yield Row(case, peer, rate, peer_rate, "msg/s", goal)
                    yield Row(f"{case}: broker CPU", peer, cpu, peer_cpu, "us/msg", 5)
            finally:
                server.kill()
                shutil.rmtree(server.folder)


def _measure(load: Process, port: int, pid: int, shape: str) -> tuple[float, float]:
    """Messages a second, and microseconds of the broker's CPU for each."""
    answered = load.stdout.count("\n")
    with watching(pid) as usage:
        load.write(f"{port} {shape}\n")
        answer = load.wait_for_output(rf"\A(?:.*\n){{{answered}}}(\d+) (\S+)\n", 120)
    count, seconds = int(answer[1]), float(answer[2])
    return count / seconds, usage.cpu_seconds * 1e6 / count
