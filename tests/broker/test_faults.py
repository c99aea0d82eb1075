"""Kills, a disk that takes no more, damage, and a backlog far larger than memory."""

import resource

import pytest

from harness.broker import start_broker
from harness.crashes import survive_kills
from harness.measure import peak_mb
from harness.stomp_client import Client, RefusedError, Wire
from harness.waiting import wait_until

MEBIBYTE = b"x" * (1 << 20)


def test_kills_under_load_lose_nothing_confirmed(caravan):
    assert survive_kills(caravan, kills=12, seed=1) > 100


def test_a_disk_that_takes_no_more_refuses_producers_while_consumers_drain(caravan):
    broker, port = start_broker(caravan)
    with Client(port) as producer:
        producer.send("/queue/q", "a", "b")
        resource.prlimit(broker.pid, resource.RLIMIT_FSIZE, (1 << 19, resource.RLIM_INFINITY))
        with pytest.raises(RefusedError, match="File too large"):
            producer.send("/queue/q", MEBIBYTE)
    with Client(port) as consumer:
        consumer.subscribe("/queue/q", ack="client")
        assert consumer.bodies(2) == ["a", "b"]
    assert broker.stop() == 1
    assert caravan.run("queue", "browse", "q").stdout.count("\n") == 2


def test_a_full_store_makes_a_producer_wait_for_a_consumer(caravan):
    _, port = start_broker(caravan, "--max-disk-mb", 2)
    with Wire(port) as producer, Client(port) as consumer:
        for number in range(3):
            head = f"SEND\ndestination:/queue/q\npersistent:true\nreceipt:{number}\n\n"
            producer.write(head.encode() + MEBIBYTE + b"\0")
        assert [producer.read().headers["receipt-id"] for _ in range(2)] == ["0", "1"]
        producer.socket.settimeout(0.3)
        with pytest.raises(TimeoutError):
            producer.read()
        consumer.subscribe("/queue/q")
        assert [consumer.receive().body for _ in range(3)] == [MEBIBYTE] * 3


@pytest.mark.parametrize("clean", [False, True], ids=["killed", "stopped"])
def test_damage_in_the_journal_is_named(caravan, clean):
    broker, port = start_broker(caravan)
    with Client(port) as client:
        client.send("/queue/q", "first", "second", "third")
    broker.stop() if clean else broker.kill()
    segment = min((caravan.folder / ".caravan" / "journal").glob("segment-*"))
    segment.write_bytes(segment.read_bytes().replace(b"second", b"sec0nd"))

    refused = caravan.run("queue", "browse", "q", status=1)
    assert f"damaged in .caravan/journal/{segment.name} at byte 512" in refused.stderr
    assert refused.stdout.count("\n") == (2 if clean else 0)


def test_one_damaged_checkpoint_is_survived_and_two_are_named(caravan):
    for body in "ab":
        caravan.run("queue", "send", "q", body)
    journal = caravan.folder / ".caravan" / "journal"
    (journal / "checkpoint-1").write_bytes(b"")
    assert caravan.run("queue", "browse", "q").stdout.count("\n") == 2
    for checkpoint in journal.glob("checkpoint-*"):
        checkpoint.write_bytes(b"")
    assert "damaged in" in caravan.run("queue", "list", status=1).stderr


def test_a_large_backlog_reopens_and_drains_in_little_memory_and_frees_its_space(caravan):
    count = 400
    broker, port = start_broker(caravan)
    with Wire(port) as producer:
        for _ in range(count):
            producer.write(b"SEND\ndestination:/queue/q\npersistent:true\n\n" + MEBIBYTE + b"\0")
        producer.write("DISCONNECT\nreceipt:all\n\n\0")
        assert producer.read().command == "RECEIPT"
    assert peak_mb(broker.pid) < 100
    broker.kill()

    broker, port = start_broker(caravan)
    with Wire(port) as consumer:
        consumer.write("SUBSCRIBE\nid:0\ndestination:/queue/q\n\n\0")
        assert all(consumer.read().body == MEBIBYTE for _ in range(count))
    assert peak_mb(broker.pid) < 100

    def is_small():
        return len(list((caravan.folder / ".caravan" / "journal").glob("segment-*"))) <= 12

    wait_until(is_small, "the journal to shrink")
