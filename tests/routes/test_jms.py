"""Routes on the embedded broker, and messages that fail."""

import json
import queue
import random
import time
from contextlib import contextmanager

import pytest
import stomp

from harness.waiting import wait_until

ONCE = "initialDelay=0&repeatCount=1&readLock=none"
FAIL = "{throwException: {exceptionType: java.lang.IllegalStateException, message: refused}}"


def routes(caravan, *pairs):
    text = "".join(f'- from: {{uri: "{uri}", steps: [{steps}]}}\n' for uri, steps in pairs)
    caravan.write("r.yaml", text)
    return "r.yaml"


def browse(caravan, name):
    process = caravan.run("queue", "browse", name, status=None)
    assert process.returncode == 0 or "there is no queue" in process.stderr
    return [json.loads(line) for line in process.stdout.splitlines()]


def bodies(caravan, name):
    return [message["body"] for message in browse(caravan, name)]


def drain(caravan, name, status=0):
    return caravan.run("run", name, "--max-idle-seconds", 0.3, status=status)


@contextmanager
def client(caravan, name, port):
    """Runs the routes with a STOMP listener, and gives a connection and what it receives."""
    process = caravan.start("run", name, "--listen", f"stomp://127.0.0.1:{port}")
    process.wait_for_log("stomp://")
    received = queue.Queue()
    listener = stomp.ConnectionListener()
    listener.on_message = received.put
    connection = stomp.Connection12([("127.0.0.1", port)])
    connection.set_listener("", listener)
    connection.connect(wait=True)
    yield connection, received, process
    connection.disconnect()
    process.stop()


def test_one_bad_line_is_parked_alone_and_can_be_replayed(caravan, tmp_path):
    caravan.write("in/a.jsonl", '{"n":1}\n{"n":"two"}\n{"n":3}\n')

    def steps(conversion):
        each = '{unmarshal: {json: {}}}, {setBody: {simple: "${body[n]} ${file:name}"}}, '
        each += conversion
        return f'{{split: {{tokenize: {{token: "\\n"}}, steps: [{each}, {{to: "stream:out"}}]}}}}'

    picky = f"{{filter: {{simple: \"${{body}} contains 'two'\", steps: [{FAIL}]}}}}"
    first = caravan.run("run", routes(caravan, (f"file:in?{ONCE}", steps(picky))), status=1)
    assert first.stdout == "1 a.jsonl\n3 a.jsonl\n"
    assert "part 2 of a.jsonl: refused" in first.stderr
    assert (tmp_path / "in/.camel/a.jsonl").exists()
    [parked] = browse(caravan, "caravan.failed")
    assert parked["body"] == '{"n":"two"}'
    assert parked["properties"]["CaravanRoute"] == "route1"
    assert "refused" in parked["properties"]["CaravanError"]

    caravan.run("queue", "replay", "caravan.failed")
    mended = routes(caravan, (f"file:in?{ONCE}", steps("{log: mended}")))
    assert caravan.run("run", mended).stdout == "two a.jsonl\n"
    assert browse(caravan, "caravan.failed") == browse(caravan, "caravan.replay") == []


def test_a_message_that_cannot_be_parked_stays_with_its_source(caravan, tmp_path):
    caravan.write("in/a", "a")
    name = routes(caravan, (f"file:in?{ONCE}", FAIL))
    process = caravan.run("run", name, "--data-dir", "/dev/null/data", status=1)
    assert "left unacknowledged" in process.stderr
    assert (tmp_path / "in/a").exists()


def test_a_finite_run_drains_its_queues_in_order(caravan):
    name = routes(
        caravan,
        ("stream:in", '{to: "jms:a"}'),
        ("jms:queue:a", '{to: "activemq:b"}'),
        ("activemq:b", '{to: "stream:out"}'),
    )
    lines = "".join(f"{i}\n" for i in range(20_000))
    assert caravan.run("run", name, stdin=lines).stdout == lines
    assert bodies(caravan, "a") == bodies(caravan, "b") == []


def test_a_queue_to_queue_route_neither_loses_nor_doubles_when_killed(caravan):
    count = 150_000
    caravan.run("queue", "send", "a", "--lines", stdin="".join(f"{i}\n" for i in range(count)))
    name = routes(caravan, ("jms:a", '{to: "jms:b"}, {to: "log:moved?groupSize=2000"}'))
    chance = random.Random(1)
    for _ in range(6):
        process = caravan.start("run", name)
        process.wait_for_log("Received")
        time.sleep(chance.uniform(0, 0.01))
        process.kill()
    assert 0 < len(bodies(caravan, "b")) < count
    drain(caravan, name)
    assert bodies(caravan, "b") == [str(i) for i in range(count)]


@pytest.mark.parametrize(
    ("options", "sent"), [("transacted=true&transferException=true", []), ("", ["x"])]
)
def test_a_failing_message_is_redelivered_and_then_dead_lettered(caravan, options, sent):
    caravan.run("queue", "send", "a", "x")
    source = f"jms:a?maximumRedeliveries=2&redeliveryDelay=1&{options}"
    steps = '{to: "jms:b"}, {setBody: {header: JMSRedelivered}}, {to: "stream:out"}, ' + FAIL
    process = drain(caravan, routes(caravan, (source, steps)), status=1)
    assert process.stdout.split() == ["false", "true", "true"]
    assert (bodies(caravan, "a"), bodies(caravan, "b")) == ([], sent)
    [dead] = browse(caravan, "ActiveMQ.DLQ")
    assert "refused" in dead["properties"]["dlqDeliveryFailureCause"]


def test_a_group_larger_than_the_prefetch_completes(caravan):
    caravan.run("queue", "send", "a", "--lines", stdin="x\n" * 5000)
    group = (
        '{aggregate: {constant: all, aggregationStrategy: "#class:GroupedBodyAggregationStrategy",'
        ' completionSize: 2500, steps: [{setBody: {simple: "${body.size}"}}, {to: "stream:out"}]}}'
    )
    assert drain(caravan, routes(caravan, ("jms:a", group))).stdout == "2500\n2500\n"


def test_an_open_group_survives_a_kill(caravan):
    group = (
        '{aggregate: {constant: all, aggregationStrategy: "#class:GroupedBodyAggregationStrategy",'
        ' completionSize: 3, steps: [{to: "stream:out"}]}}'
    )
    name = routes(caravan, ("jms:a", group))
    caravan.run("queue", "send", "a", "1", "2")
    process = caravan.start("run", name)
    listed = lambda: json.loads(caravan.run("queue", "list", "--json").stdout.splitlines()[0])  # noqa: E731
    wait_until(
        lambda: (caravan.folder / ".caravan/control.sock").exists() or process.returncode,
        "the start",
    )
    wait_until(lambda: listed()["messages"] == 0, "the inputs to be journalled")
    time.sleep(0.5)  # Acknowledgements are synced a moment later.
    process.kill()
    caravan.run("queue", "send", "a", "3")
    assert drain(caravan, name).stdout == "[1, 2, 3]\n"


@pytest.mark.parametrize(
    "options", ["", "&replyTo=answers", "&replyTo=answers&replyToType=Exclusive"]
)
def test_requests_get_their_own_replies(caravan, options):
    name = routes(
        caravan,
        ("stream:in", f'{{to: "jms:ask?exchangePattern=InOut{options}"}}, {{to: "stream:out"}}'),
        (
            "jms:ask?concurrentConsumers=8",
            '{delay: {simple: "${random(3)}"}}, {setBody: {simple: "re ${body}"}}',
        ),
    )
    process = caravan.run("run", name, stdin="".join(f"{i}\n" for i in range(200)))
    assert process.stdout == "".join(f"re {i}\n" for i in range(200))


def test_an_unanswered_request_times_out_and_expires(caravan):
    name = routes(caravan, ("stream:in", '{to: "jms:ask?exchangePattern=InOut&requestTimeout=50"}'))
    assert (
        "not received within: 50 millis" in caravan.run("run", name, stdin="a\n", status=1).stderr
    )
    assert bodies(caravan, "caravan.failed") == ["a"]


def test_selectors_expiry_and_durable_subscriptions(caravan):
    subscriber = (
        "jms:topic:news?clientId=me&durableSubscriptionName=s&selector=n > 1",
        '{to: "stream:out"}',
    )
    drain(caravan, routes(caravan, subscriber))
    number = '{setHeader: {name: n, simple: {expression: "${body}", resultType: Integer}}}'
    caravan.run(
        "run",
        routes(caravan, ("stream:in", number + ', {to: "jms:topic:news"}')),
        stdin="1\n2\n3\n",
    )
    caravan.run(
        "run",
        routes(caravan, ("stream:in", number + ', {to: "jms:topic:news?timeToLive=1"}')),
        stdin="4\n",
    )
    assert drain(caravan, routes(caravan, subscriber)).stdout == "2\n3\n"


def test_a_stomp_client_gets_a_routes_reply(caravan, port):
    name = routes(caravan, ("jms:ask", '{setBody: {simple: "${body} for ${header.who}"}}'))
    with client(caravan, name, port) as (connection, received, _):
        connection.subscribe("/temp-queue/answers", id="1")
        headers = {"reply-to": "/temp-queue/answers", "correlation-id": "7", "who": "you"}
        connection.send("/queue/ask", "tea", headers=headers)
        reply = received.get(timeout=10)
    assert (reply.body, reply.headers["correlation-id"]) == ("tea for you", "7")


@pytest.mark.parametrize(
    ("options", "expected"), [("", "|kept"), ("allowSteeringHeaders=true", "evil|kept")]
)
def test_steering_headers_from_the_network_are_dropped(caravan, port, options, expected):
    steps = '{setBody: {simple: "${header.CamelFileName}|${header.plain}"}}, {to: "stream:out"}'
    with client(caravan, routes(caravan, (f"jms:a?{options}", steps)), port) as (
        connection,
        _,
        process,
    ):
        connection.send("/queue/a", "x", headers={"cAmElFileName": "evil", "plain": "kept"})
        process.wait_for_output("\n")
        assert process.stdout == expected + "\n"


def test_a_parked_part_lets_the_whole_go_on_unless_its_result_is_needed(caravan):
    def steps(options):
        split = (
            f'{{split: {{simple: "${{body}}", {options}steps: [{{unmarshal: {{json: {{}}}}}}]}}}}, '
        )
        return split + '{setBody: {exchangeProperty: CaravanParkedParts}}, {to: "stream:out"}'

    for options, printed in [
        ("", "1\n"),
        ('aggregationStrategy: "#class:StringAggregationStrategy", ', ""),
    ]:
        name = routes(caravan, ("stream:in", steps(options)))
        assert caravan.run("run", name, stdin="1,bad,3\n", status=1).stdout == printed
    assert bodies(caravan, "caravan.failed") == ["bad", "1,bad,3"]


def test_sends_keep_the_order_of_their_deliveries(caravan):
    caravan.run("queue", "send", "a", *range(1, 7))
    even = '{simple: "${body} in \'2,4,6\'", steps: [{to: "jms:even"}]}'
    choice = f'{{choice: {{when: [{even}], otherwise: {{steps: [{{to: "file:out"}}]}}}}}}'
    drain(caravan, routes(caravan, ("jms:a", choice + ', {to: "jms:all"}')))
    assert bodies(caravan, "all") == list("123456")


def test_an_idempotent_key_counts_only_once_its_message_has_committed(caravan):
    caravan.run("queue", "send", "a", "x,x,y", "y,z")
    once = '{idempotentConsumer: {simple: "${body}", steps: [{to: "jms:b"}]}}'
    first_time = f'{{filter: {{simple: "${{header.JMSRedelivered}} == false", steps: [{FAIL}]}}}}'
    steps = f'{{split: {{simple: "${{body}}", steps: [{once}]}}}}, {first_time}'
    drain(caravan, routes(caravan, ("jms:a?transacted=true&redeliveryDelay=1", steps)))
    assert sorted(bodies(caravan, "b")) == ["x", "y", "z"]


def test_nested_idempotent_consumers_keep_their_keys_apart(caravan):
    steps = '{to: "stream:out"}'
    for _ in range(2):
        steps = f'{{idempotentConsumer: {{simple: "${{body}}", steps: [{steps}]}}}}'
    assert (
        caravan.run("run", routes(caravan, ("stream:in", steps)), stdin="a\na\nb\n").stdout
        == "a\nb\n"
    )
