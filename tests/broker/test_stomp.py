"""Each test runs against ActiveMQ, which settles what is right, and against Caravan."""

import time
import uuid
from contextlib import ExitStack

import pytest

from harness.broker import start_broker
from harness.process import Caravan
from harness.stomp_client import Client, RefusedError, Wire

VERSIONS = ["1.0", "1.1", "1.2"]
DEAD_LETTERS = "/queue/ActiveMQ.DLQ"


@pytest.fixture(scope="module", params=["activemq", "caravan"])
def broker_port(request, service, tmp_path_factory):
    if request.param == "activemq":
        yield service("activemq")[0].port
        return
    with Caravan(tmp_path_factory.mktemp("broker")) as caravan:
        yield start_broker(caravan)[1]


@pytest.fixture
def connect(broker_port):
    with ExitStack() as clients:
        yield lambda *args, **headers: clients.enter_context(Client(broker_port, *args, **headers))


@pytest.fixture
def name():
    return "t" + uuid.uuid4().hex


@pytest.fixture
def queue(name):
    return f"/queue/{name}"


@pytest.fixture
def topic(name):
    return f"/topic/{name}"


def subscribed(client, destination, **headers):
    client.subscribe(destination, **headers)
    return client


def soon(milliseconds):
    return int(time.time() * 1000) + milliseconds


@pytest.mark.parametrize("version", VERSIONS)
def test_a_message_keeps_its_headers(connect, queue, version):
    client = connect(version)
    assert client.connected.headers["version"] == version
    sent = {
        "correlation-id": "c1",
        "reply-to": "/topic/answers",
        "type": "order",
        "priority": "7",
        "expires": str(soon(60_000)),
        "timestamp": "1234",
        "persistent": "true",
        "content-type": "text/plain",
        "colour": "grün" if version == "1.0" else "a:b\\c\ngrün",
    }
    client.send(queue, "héllo 😀", **sent)
    message = subscribed(client, queue, id="s").receive()
    assert message.body.decode() == "héllo 😀"
    assert message.headers.items() >= {**sent, "destination": queue, "subscription": "s"}.items()
    assert message.headers["message-id"].startswith("ID:")
    assert not {"content-length", "redelivered", "receipt", "ack"} & message.headers.keys()


def test_a_message_is_fleeting_and_of_priority_4_unless_it_says_otherwise(connect, queue):
    client = subscribed(connect(), queue)
    client.request("SEND", destination=queue)
    message = client.receive()
    assert (message.headers["priority"], message.headers["expires"]) == ("4", "0")
    assert "persistent" not in message.headers
    assert message.body == b""


def test_content_length_makes_a_body_bytes(connect, queue):
    client = subscribed(connect(), queue)
    body = bytes(range(256)) * 1200
    client.send(queue, body, content_length=len(body))
    message = client.receive()
    assert (message.body, message.headers["content-length"]) == (body, str(len(body)))


def test_the_first_of_repeated_headers_counts(broker_port, queue):
    with Wire(broker_port) as wire:
        wire.write(f"SEND\ndestination:{queue}\nx:1\nx:2\ndestination:/queue/other\n\n\0")
        wire.write(f"SUBSCRIBE\nid:0\ndestination:{queue}\n\n\0")
        assert wire.read().headers["x"] == "1"


def test_a_queue_shares_messages_in_turn(connect, queue):
    first, second = (subscribed(connect(), queue) for _ in range(2))
    connect().send(queue, *"123456")
    assert sorted([first.bodies(3), second.bodies(3)]) == [list("135"), list("246")]


def test_a_topic_reaches_all_who_listen_and_keeps_nothing(connect, topic):
    sender = connect()
    sender.send(topic, "unheard")
    listeners = [subscribed(connect(), topic) for _ in range(2)]
    sender.send(topic, "a", "b")
    assert [listener.bodies(2) for listener in listeners] == [["a", "b"]] * 2


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize(("mode", "left"), [("client", "34"), ("client-individual", "134")])
def test_what_is_not_acknowledged_is_redelivered(connect, queue, version, mode, left):
    client = subscribed(connect(version), queue, ack=mode)
    client.send(queue, *"1234")
    client.ack([client.receive() for _ in range(4)][1])
    client.disconnect()
    heir = subscribed(connect(), queue)
    again = [heir.receive() for _ in left]
    assert [message.body.decode() for message in again] == list(left)
    assert all(message.headers["redelivered"] == "true" for message in again)


def test_prefetch_bounds_what_is_unacknowledged(connect, queue):
    client = subscribed(connect(), queue, ack="client-individual", activemq__prefetchSize=2)
    client.send(queue, *"123")
    first, _ = client.receive(), client.receive()
    assert client.is_quiet()
    client.ack(first)
    assert client.bodies(1) == ["3"]


def test_a_dead_subscriber_is_given_nothing(connect, queue):
    subscribed(connect(), queue).drop()
    time.sleep(0.2)
    connect().send(queue, "a", "b")
    assert subscribed(connect(), queue).bodies(2) == ["a", "b"]


def test_unsubscribing_gives_back_what_is_held(connect, queue):
    client = subscribed(connect(), queue, ack="client", id="s")
    client.send(queue, "a")
    client.receive()
    client.request("UNSUBSCRIBE", id="s")
    assert subscribed(connect(), queue).bodies(1) == ["a"]


def test_nack_dead_letters_a_persistent_message_and_drops_another(connect, name, queue):
    client = subscribed(connect(), queue, ack="client-individual")
    client.send(queue, "fleeting", persistent="false", test=name)
    client.send(queue, "kept", test=name, expires=soon(60_000))
    originals = {message.body: message for message in [client.receive(), client.receive()]}
    for body in [b"fleeting", b"kept"]:
        client.ack(originals[body], "NACK")
    letter = subscribed(connect(), DEAD_LETTERS, selector=f"test = '{name}'").receive()
    assert letter.body == b"kept"
    assert letter.headers["original-destination"] == queue
    assert letter.headers["message-id"] == originals[b"kept"].headers["message-id"]
    assert letter.headers["expires"] == "0"
    assert client.is_quiet()


def test_an_expired_message_is_dead_lettered(connect, name, queue):
    client = connect()
    client.send(queue, "late", expires=soon(100), test=name)
    client.send(queue, "fresh")
    time.sleep(0.15)
    assert subscribed(client, queue).bodies(1) == ["fresh"]
    letter = subscribed(connect(), DEAD_LETTERS, selector=f"test = '{name}'").receive()
    assert letter.body == b"late"
    assert "Expired" in letter.headers["dlqDeliveryFailureCause"]


def test_a_delayed_message_is_overtaken_and_repeats(connect, queue):
    client = subscribed(connect(), queue)
    start = time.monotonic()
    schedule = {"AMQ_SCHEDULED_DELAY": 300, "AMQ_SCHEDULED_PERIOD": 50, "AMQ_SCHEDULED_REPEAT": 1}
    client.send(queue, "later", **schedule)
    client.send(queue, "now")
    assert client.bodies(3) == ["now", "later", "later"]
    assert time.monotonic() - start > 0.3
    assert client.is_quiet()


def test_sends_and_acks_of_a_transaction_happen_together(connect, queue):
    client = subscribed(connect(), queue, ack="client-individual")
    watcher = subscribed(connect(), queue + ".out")
    client.send(queue, "in")
    message = client.receive()
    client.request("BEGIN", transaction="t")
    client.send(queue + ".out", "aborted", transaction="t")
    client.ack(message, transaction="t")
    client.request("ABORT", transaction="t")
    client.request("BEGIN", transaction="t")
    client.send(queue + ".out", "a", "b", transaction="t")
    client.ack(message, transaction="t")
    assert watcher.is_quiet()
    client.request("COMMIT", transaction="t")
    assert watcher.bodies(2) == ["a", "b"]
    client.disconnect()
    assert subscribed(connect(), queue).is_quiet()


def test_a_lost_connection_aborts_its_transaction(connect, queue):
    client = subscribed(connect(), queue, ack="client")
    client.send(queue, "held")
    client.request("BEGIN", transaction="t")
    client.ack(client.receive(), transaction="t")
    client.send(queue, "never", transaction="t")
    client.drop()
    heir = subscribed(connect(), queue)
    assert heir.bodies(1) == ["held"]
    assert heir.is_quiet()


@pytest.mark.parametrize(
    ("selector", "wanted"),
    [
        ("n > 9", "bc"),
        ("n BETWEEN 1 AND 10 AND colour <> 'red'", "b"),
        ("colour IN ('red', 'blue')", "a"),
        ("colour NOT IN ('red')", "b"),
        ("NOT (colour = 'red')", "b"),
        ("colour LIKE 'gr_e%' OR colour IS NULL", "bc"),
        ("urgent = true", "c"),
        ("JMSPriority > 4 and JMSType = 'x'", "c"),
    ],
)
def test_a_selector_picks_messages(connect, queue, selector, wanted):
    client = connect()
    client.send(queue, "a", n=2, colour="red")
    client.send(queue, "b", n=10, colour="green")
    client.send(queue, "c", n=11, urgent="true", priority=9, type="x")
    client.send(queue, "end", last="yes", colour="red")
    client.subscribe(queue, selector=f"({selector}) OR last = 'yes'")
    assert client.bodies(len(wanted) + 1) == [*wanted, "end"]


@pytest.mark.parametrize("kind", ["queue", "topic"])
def test_wildcards_match_segments(connect, name, kind):
    base = f"/{kind}/{name}"
    one, rest = subscribed(connect(), f"{base}.*"), subscribed(connect(), f"{base}x.>")
    sender = connect()
    for suffix in ["", ".a.b", ".a", "x", "x.a.b"]:
        sender.send(base + suffix, name + suffix)
    assert one.receive().headers["destination"] == f"{base}.a"
    assert sorted(rest.bodies(2)) == [f"{name}x", f"{name}x.a.b"]
    assert one.is_quiet()


def test_a_composite_names_several_destinations(connect, queue, topic):
    parts = [f"{queue}.a", f"{queue}.b", topic]
    listeners = [subscribed(connect(), part) for part in parts]
    connect().send(",".join(parts), "all")
    assert [listener.receive().headers["destination"] for listener in listeners] == parts


def test_a_virtual_topic_feeds_each_consumer_queue(connect, name):
    queues = [f"/queue/Consumer.{group}.VirtualTopic.{name}" for group in "AB"]
    subscribed(connect(), queues[0]).disconnect()
    online = subscribed(connect(), queues[1])
    connect().send(f"/topic/VirtualTopic.{name}", "news")
    for queue, client in zip(queues, [subscribed(connect(), queues[0]), online], strict=True):
        message = client.receive()
        assert (message.body, message.headers["destination"]) == (b"news", queue)
        assert message.headers["original-destination"] == f"/topic/VirtualTopic.{name}"


def test_a_durable_subscription_keeps_messages_until_it_is_deleted(connect, name, topic):
    def attach(**headers):
        return subscribed(connect(client_id=name), topic, activemq__subscriptionName="d", **headers)

    attach().disconnect()
    sender = connect()
    sender.send(topic, "a", "b")
    client = attach()
    assert client.bodies(2) == ["a", "b"]
    client.disconnect()

    sender.send(topic, "discarded with the old selector")
    client = attach(selector="x IS NULL", id="s")
    client.request("UNSUBSCRIBE", id="s")
    sender.send(topic, "discarded with the subscription")
    client.request("UNSUBSCRIBE", id="s", activemq__subscriptionName="d")
    client.disconnect()
    client = attach(selector="x IS NULL")
    sender.send(topic, "c")
    assert client.bodies(1) == ["c"]


def test_a_client_id_has_one_connection(connect, name):
    connect(client_id=name)
    with pytest.raises(RefusedError, match="already connected"):
        connect(client_id=name)


def test_no_local_skips_a_connections_own_messages(connect, topic):
    client = subscribed(connect(), topic, activemq__noLocal="true")
    client.send(topic, "own")
    connect().send(topic, "foreign")
    assert client.bodies(1) == ["foreign"]


def test_an_exclusive_consumer_gets_all_until_it_leaves(connect, queue):
    other = subscribed(connect(), queue)
    exclusive = subscribed(connect(), queue, activemq__exclusive="true")
    other.send(queue, *"123")
    assert exclusive.bodies(3) == list("123")
    exclusive.disconnect()
    other.send(queue, "4")
    assert other.bodies(1) == ["4"]


def test_a_consumer_of_higher_priority_is_served_first(connect, queue):
    other = subscribed(connect(), queue)
    favoured = subscribed(connect(), queue, activemq__priority=5)
    other.send(queue, *"123")
    assert favoured.bodies(3) == list("123")


def test_a_group_stays_with_one_consumer_until_it_leaves(connect, queue):
    clients = [subscribed(connect(), queue) for _ in range(2)]
    sender = connect()
    for group in "abbaab":
        sender.send(queue, group, JMSXGroupID=group)
    assert sorted(client.bodies(3) for client in clients) == [list("aaa"), list("bbb")]
    clients[0].disconnect()
    for group in "ab":
        sender.send(queue, group, JMSXGroupID=group)
    assert clients[1].bodies(2) == ["a", "b"]


def test_a_browser_sees_the_queue_and_leaves_it(connect, queue):
    client = connect()
    client.send(queue, "a", "b")
    assert subscribed(client, queue, browser="true").bodies(2) == ["a", "b"]
    assert client.receive().headers["browser"] == "end"
    assert subscribed(connect(), queue).bodies(2) == ["a", "b"]


@pytest.mark.parametrize("kind", ["queue", "topic"])
def test_a_reply_finds_its_private_temporary_destination(connect, queue, kind):
    private = f"/temp-{kind}/replies"
    asker, stranger = (subscribed(connect(), private) for _ in range(2))
    server = subscribed(connect(), queue)
    asker.send(queue, "question", reply_to=private)
    address = server.receive().headers["reply-to"]
    assert address.startswith(f"/remote-temp-{kind}/")
    server.send(address, "answer")
    reply = asker.receive()
    assert (reply.body, reply.headers["destination"]) == (b"answer", private)
    assert stranger.is_quiet()


@pytest.mark.parametrize(
    ("command", "headers"),
    [
        ("SUBSCRIBE", {"id": 1, "destination": "/queue/q", "selector": "a = = 1"}),
        ("SUBSCRIBE", {"destination": "/queue/q"}),
        ("UNSUBSCRIBE", {"id": "unknown"}),
        ("ACK", {"id": "unknown"}),
        ("ABORT", {"transaction": "unknown"}),
    ],
)
def test_a_wrong_request_is_refused_and_the_connection_goes_on(connect, queue, command, headers):
    client = connect()
    with pytest.raises(RefusedError):
        client.request(command, **headers)
    subscribed(client, queue).send(queue, "still here")
    assert client.bodies(1) == ["still here"]


def test_a_send_in_an_unknown_transaction_is_refused(connect, queue):
    with pytest.raises(RefusedError):
        connect().send(queue, "x", transaction="unknown")


def test_the_broker_beats_and_drops_a_client_that_does_not(broker_port):
    with Wire(broker_port, "heart-beat:300,100\n") as wire:
        assert wire.connected.headers["heart-beat"] == "100,300"
        for _ in range(6):
            assert wire.socket.recv(100).strip(b"\n") == b""
            wire.write("\n")
        wire.write("BEGIN\ntransaction:alive\nreceipt:r\n\n\0")
        assert wire.read().command == "RECEIPT"
        with pytest.raises(ConnectionError):
            while True:
                wire.read()
