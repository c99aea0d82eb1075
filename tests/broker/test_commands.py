"""`caravan queue`, against a running broker and against a stopped data directory."""

import base64
import json

import pytest

from harness.broker import start_broker
from harness.stomp_client import Client


@pytest.fixture(params=["running", "stopped"])
def queue(request, caravan):
    if request.param == "running":
        start_broker(caravan)
    return lambda *arguments, **options: caravan.run("queue", *arguments, **options)


def rows(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def bodies(process):
    return [row["body"] for row in rows(process)]


def test_what_is_sent_is_listed_and_browsed(queue):
    queue("send", "orders", "first", "zwölf", "--property", "region=eu=1")
    queue("send", "orders", stdin="two\nlines\n")
    assert queue("list").stdout.splitlines()[1].split()[::3] == ["3", "orders"]
    assert rows(queue("list", "--json"))[0].items() >= {"name": "orders", "messages": 3}.items()
    found = rows(queue("browse", "orders"))
    assert [row["body"] for row in found] == ["first", "zwölf", "two\nlines\n"]
    assert found[0]["properties"] == {"region": "eu=1"}
    assert bodies(queue("browse", "orders", "--limit", 1)) == ["first"]
    assert bodies(queue("browse", "orders", "--selector", "region IS NULL")) == ["two\nlines\n"]


def test_lines_are_sent_however_they_end(queue):
    many = [f"line {number:0100}" for number in range(20_000)]
    queue("send", "q", "--lines", stdin="\ufeffa\r\n\n" + "\n".join(many))
    assert bodies(queue("browse", "q")) == ["a", *many]


def test_purge_deletes_all_or_what_is_selected(queue):
    queue("send", "q", "a", "b", "--property", "n=1")
    queue("send", "q", "c", "--property", "n=20")
    assert "purged 2 messages" in queue("purge", "q", "--selector", "n < 3").stderr
    assert bodies(queue("browse", "q")) == ["c"]
    assert "purged 1 message" in queue("purge", "q").stderr
    assert bodies(queue("browse", "q")) == []


def test_replay_moves_parked_messages_and_leaves_those_with_no_address(queue):
    queue("send", "caravan.failed", "stray")
    queue("send", "caravan.failed", "a", "b", "c", "--property", "CaravanReplayTo=again")
    queue("replay", "--selector", "CaravanReplayTo = 'again'", "--limit", 1)
    assert bodies(queue("browse", "again")) == ["a"]
    assert "left 1 message" in queue("replay", status=1).stderr
    assert bodies(queue("browse", "again")) == ["a", "b", "c"]
    [stray] = rows(queue("browse", "caravan.failed"))
    assert (stray["body"], stray["redeliveries"]) == ("stray", 0)


def test_mistakes_are_named(queue):
    queue("send", "orders", "x")
    assert "did you mean 'orders'" in queue("purge", "ordres", status=2).stderr
    assert "bad selector" in queue("purge", "orders", "--selector", "a =", status=1).stderr
    assert "not a data directory" in queue("list", "--data-dir", "nowhere", status=2).stderr
    assert bodies(queue("browse", "orders")) == ["x"]


def test_a_nack_is_counted_logged_and_can_be_replayed(caravan):
    broker, port = start_broker(caravan)
    with Client(port) as client:
        client.subscribe("/queue/q", ack="client-individual")
        client.send("/queue/q", "fleeting", persistent="false")
        client.send("/queue/q", b"\xff\x00", content_length=2)
        for _ in range(2):
            client.ack(client.receive(), "NACK")
        broker.wait_for_log("from queue://q is dropped, as it is not persistent")
        broker.wait_for_log("from queue://q is moved to ActiveMQ.DLQ")
        assert rows(caravan.run("queue", "list", "--json"))[1]["rejected"] == 2
        [body] = bodies(caravan.run("queue", "browse", "ActiveMQ.DLQ"))
        assert base64.b64decode(body["base64"]) == b"\xff\x00"

        caravan.run("queue", "replay", "ActiveMQ.DLQ")
        again = client.receive()
        assert again.body == b"\xff\x00"
        assert "dlqDeliveryFailureCause" not in again.headers


def test_a_data_directory_with_a_long_path_has_one_broker(caravan):
    folder = "/".join(["long" * 20] * 3)
    first = caravan.start("broker", "--data-dir", folder, "--listen", "stomp://:0")
    first.wait_for_log("listening")
    second = caravan.run("broker", "--data-dir", folder, "--listen", "stomp://:0", status=2)
    assert "another process is using" in second.stderr
    caravan.run("queue", "send", "q", "x", "--data-dir", folder)
    assert first.stop() == 0
