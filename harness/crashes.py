"""Kills a broker at random moments under load, and checks what it has afterwards.

Usage: scripts/python -m harness.crashes [KILLS [SEED]]
"""

import itertools
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from harness.broker import start_broker
from harness.paths import BUILD
from harness.process import Caravan
from harness.stomp_client import Wire

# Each message is sent to queue "a", moved to "b" in a transaction, and consumed from there.
ABSENT, IN_A, IN_B, CONSUMED = range(4)


def _body(number: int) -> str:
    size = 200_000 if number % 97 == 0 else number * 7919 % 8000
    return f"{number} " + chr(ord("a") + number % 26) * size


def _send(queue: str, number: int, headers: str) -> str:
    return f"SEND\ndestination:/queue/{queue}\npersistent:true\n{headers}\n\n{_body(number)}\0"


class History:
    """For each message, the furthest stage that was tried, and the furthest confirmed."""

    def __init__(self) -> None:
        self.tried: dict[int, int] = {}
        self.confirmed: list[tuple[int, int]] = []
        self.finished = 0
        self._numbers: Iterator[int] = itertools.count()

    def produce(self, port: int, window: int) -> None:
        with suppress(ConnectionError), Wire(port) as wire:
            while True:
                numbers = [next(self._numbers) for _ in range(window)]
                self.tried.update(dict.fromkeys(numbers, IN_A))
                wire.write("".join(_send("a", n, f"receipt:{n}") for n in numbers))
                for _ in numbers:
                    self.confirmed.append((int(wire.read().headers["receipt-id"]), IN_A))
                time.sleep(window / 4000)  # Leaves the consumers time to keep up.

    def consume(self, port: int, queue: str, stage: int) -> None:
        with suppress(ConnectionError), Wire(port) as wire:
            wire.write(
                f"SUBSCRIBE\nid:0\ndestination:/queue/{queue}\nack:client-individual\n"
                "activemq.prefetchSize:50\n\n\0"
            )
            while True:
                frame = wire.read()
                if frame.command == "RECEIPT":
                    self.confirmed.append((int(frame.headers["receipt-id"]), stage))
                    continue
                number = int(frame.body.split()[0])
                assert self.tried[number] == stage - 1, f"message {number} came twice"
                self.tried[number] = stage
                ack = f"ACK\nid:{frame.headers['ack']}\n"
                if stage == CONSUMED:
                    wire.write(f"{ack}receipt:{number}\n\n\0")
                else:
                    wire.write(
                        f"BEGIN\ntransaction:t\n\n\0{ack}transaction:t\n\n\0"
                        + _send("b", number, "transaction:t")
                        + f"COMMIT\ntransaction:t\nreceipt:{number}\n\n\0"
                    )

    def check(self, found: dict[int, int]) -> None:
        """Compares where the messages are with what happened, and goes on from there."""

        def stage_of(number: int) -> int:
            return found.get(number, CONSUMED if self.tried[number] == CONSUMED else ABSENT)

        for number, stage in self.confirmed:
            assert stage_of(number) >= stage, f"message {number} fell back from stage {stage}"
        for number, stage in found.items():
            assert stage <= self.tried.get(number, ABSENT), f"message {number} came back"
        self.finished += sum(stage == CONSUMED for _, stage in self.confirmed)
        self.tried, self.confirmed = found, list(found.items())


def _stored(caravan: Caravan) -> dict[int, int]:
    found: dict[int, int] = {}
    for queue, stage in [("a", IN_A), ("b", IN_B)]:
        for line in caravan.run("queue", "browse", queue).stdout.splitlines():
            body = json.loads(line)["body"]
            number = int(body.split()[0])
            assert body == _body(number), f"message {number} is altered"
            assert number not in found, f"message {number} is doubled"
            found[number] = stage
    return found


def survive_kills(caravan: Caravan, kills: int, seed: int) -> int:
    """Returns how many messages went all the way."""
    chance = random.Random(seed)
    history = History()
    caravan.run("queue", "send", "old", "stays behind")
    caravan.run("queue", "send", "a,b", "makes the queues")
    for queue in "ab":
        caravan.run("queue", "purge", queue)
    broker, port = start_broker(caravan)
    for _ in range(kills):
        with ThreadPoolExecutor(4) as pool:
            clients = [
                pool.submit(history.produce, port, 1),
                pool.submit(history.produce, port, 64),
                pool.submit(history.consume, port, "a", IN_B),
                pool.submit(history.consume, port, "b", CONSUMED),
            ]
            time.sleep(chance.uniform(0.01, 0.5))
            broker.kill()
        for client in clients:
            client.result()
        broker, port = start_broker(caravan)
        history.check(_stored(caravan))
    assert "stays behind" in caravan.run("queue", "browse", "old").stdout
    return history.finished


def main(kills: str = "200", seed: str = "1") -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder, Caravan(Path(folder)) as caravan:
        finished = survive_kills(caravan, int(kills), int(seed))
    print(f"{kills} kills, {finished:,} messages sent, moved and consumed; none lost or doubled")


if __name__ == "__main__":
    main(*sys.argv[1:])
