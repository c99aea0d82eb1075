"""Both directions against the official Python client."""

import json
import os
import queue
import time

import pytest
from hazelcast.core import HazelcastJsonValue

from harness.paths import CARAVAN, ROOT
from harness.process import Process
from harness.waiting import wait_until

OUT = '{to: "stream:out"}'
FAIL = "{throwException: {exceptionType: java.lang.Exception, message: refused}}"
FAIL_IF_BAD = f"{{filter: {{simple: \"${{body}} == 'bad'\", steps: [{FAIL}]}}}}"


def mq(body, **headers):
    lines = "".join(f"{key.replace('_', '-')}:{value}\n" for key, value in headers.items())
    head = f"HAZELCASTMQ-MESSAGE\n{lines}stomp-converter-content-length:{len(body)}\n\n"
    return bytearray(head.encode() + body + b"\0")


def parse(item):
    head, body = bytes(item).split(b"\n\n", 1)
    first, *lines = head.decode().split("\n")
    assert (first, body[-1:]) == ("HAZELCASTMQ-MESSAGE", b"\0")
    return dict(line.split(":") for line in lines), body[:-1]


def take_all(source):
    items = []
    source.drain_to(items)
    return items


def idle(caravan, file, status=0):
    return caravan.run("run", file, "--max-idle-seconds", 0.5, status=status)


@pytest.mark.parametrize("program", [False, True])
def test_the_example_forwards_a_message(caravan, cluster, program):
    cluster.get_queue("primo.test").blocking().offer(mq(b"hi", content_type="text/plain", a="1"))
    command = [CARAVAN.with_name("example-hazelcast-forward")]
    if not program:
        command = [CARAVAN, "run", ROOT / "examples/hazelcast/forward.yaml"]
    with Process(command, cwd=caravan.folder) as process:
        headers, body = parse(cluster.get_queue("secondo.test").blocking().poll(20))
        assert process.stop() == 0
    assert (body, headers["a"], headers["destination"]) == (b"hi", "1", "/queue/secondo.test")
    assert headers.get("via") == ("forward" if program else None)
    assert cluster.get_queue("primo.test").blocking().size() == 0


def test_sent_messages_keep_their_order_and_headers(caravan, cluster, routes, name):
    header = '{setHeader: {name: "a:b", constant: "x:y\\nz"}}'
    file = routes(("stream:in", f'{header}, {{to: "hazelcastmq:{name}"}}'))
    caravan.run("run", file, stdin="".join(f"é{i}\n" for i in range(3000)))
    items = take_all(cluster.get_queue(name).blocking())
    assert [parse(item)[1].decode() for item in items] == [f"é{i}" for i in range(3000)]
    assert parse(items[0])[0]["a\\cb"] == "x\\cy\\nz"

    cluster.get_queue(name).blocking().add_all(items)
    steps = '{setBody: {simple: "${body} ${header.content-type}"}}, '
    taken = idle(caravan, routes((f"hazelcastmq:queue:{name}", steps + OUT)))
    assert taken.stdout == "".join(f"é{i} text/plain\n" for i in range(3000))


def test_bare_items_are_read_and_a_java_object_is_parked(caravan, cluster, routes, name):
    source = cluster.get_queue(name).blocking()
    source.add_all(["text", HazelcastJsonValue({"n": 1}), object(), bytearray(b"bytes"), "bad", 7])
    steps = f"{FAIL_IF_BAD}, {OUT}"
    process = idle(caravan, routes((f"hazelcastmq:{name}", steps)), status=1)
    assert process.stdout == 'text\n{"n": 1}\nbytes\n7\n'
    assert source.size() == 0
    parked = [
        json.loads(line)
        for line in caravan.run("queue", "browse", "caravan.failed").stdout.splitlines()
    ]
    assert "only Java can read" in parked[0]["properties"]["CaravanError"]
    assert parked[1]["body"] == "bad"


def test_camels_queue_writes_bare_items_and_has_its_operations(caravan, cluster, routes, name):
    uri = f"hazelcast-queue:{name}"
    steps = f'{{to: "{uri}"}}, {{unmarshal: {{json: {{}}}}}}, {{to: "{uri}?defaultOperation=put"}}'
    caravan.run("run", routes(("stream:in", steps)), stdin='{"a":1}\n5\n')
    target = cluster.get_queue(name).blocking()
    text, structure, *rest = target.iterator()
    assert (text, structure.loads(), rest) == ('{"a":1}', {"a": 1}, ["5", 5])

    choose = '{setHeader: {name: CamelHazelcastOperationType, simple: "${body}"}}'
    file = routes(
        ("stream:in", f'{choose}, {{setBody: {{constant: "5"}}}}, {{to: "{uri}"}}, {OUT}')
    )
    done = caravan.run("run", file, stdin="peek\nREMOVE_VALUE\ntake\nremainingCapacity\ndrainTo\n")
    assert done.stdout.split() == ['{"a":1}', "5", '{"a":1}', str(2**31 - 3), "2"]
    assert target.size() == 0


def test_camels_queue_only_observes_unless_it_polls(caravan, cluster, routes, name):
    steps = '{setBody: {simple: "${header.CamelHazelcastListenerAction} ${body}"}}, ' + OUT
    process = caravan.start(
        "run",
        routes((f"hazelcast-queue:{name}", steps), ("timer:t?delay=0&period=0", "{log: ready}")),
    )
    process.wait_for_log("ready")
    cluster.get_queue(name).blocking().offer("a")
    process.wait_for_output("added a")
    assert process.stop() == 0
    assert (
        idle(caravan, routes((f"hazelcast-queue:{name}?queueConsumerMode=Poll", OUT))).stdout
        == "a\n"
    )


def test_an_expired_message_is_dropped_and_a_header_redirects_once(caravan, cluster, routes, name):
    redirect = f"{{setHeader: {{name: CamelHzMqDestination, constant: 'queue:{name}'}}}}"
    for life in (1, 60_000):
        file = routes(
            ("stream:in", f'{redirect}, {{to: "hazelcastmq:elsewhere?timeToLive={life}"}}')
        )
        caravan.run("run", file, stdin=f"lives {life}\n")
    cluster.get_queue(name).blocking().offer(mq(b"foreign", CamelHzMqDestination="queue:evil"))
    idle(caravan, routes((f"hazelcastmq:{name}", f'{{to: "hazelcastmq:{name}.next"}}')))
    items = take_all(cluster.get_queue(f"{name}.next").blocking())
    assert [parse(item)[1] for item in items] == [b"lives 60000", b"foreign"]


@pytest.mark.parametrize("reliable", [False, True])
def test_topics_work_both_ways_without_duplicates(caravan, cluster, routes, name, reliable):
    topic = cluster.get_reliable_topic if reliable else cluster.get_topic
    heard = queue.Queue()
    topic(f"{name}.out").blocking().add_listener(lambda event: heard.put(event.message))
    file = routes(
        (
            f"hazelcastmq:topic:{name}?concurrentConsumers=4&reliable={reliable}",
            f'{{to: "hazelcast-topic:{name}.out?reliable={reliable}"}}',
        ),
        ("timer:t?delay=0&period=0", "{log: ready}"),
    )
    process = caravan.start("run", file)
    process.wait_for_log("ready")
    topic(name).blocking().publish_all([str(i) for i in range(100)])
    assert sorted(int(heard.get(timeout=20)) for _ in range(100)) == list(range(100))
    assert process.stop() == 0
    assert "took 101 messages" in process.stderr


def test_a_reliable_topic_is_read_on_after_a_restart(caravan, cluster, routes, name):
    file = routes((f"hazelcast-topic:{name}?reliable=true", OUT))
    topic = cluster.get_reliable_topic(name).blocking()
    topic.publish("before")
    assert idle(caravan, file).stdout == ""
    for word in ("first", "second"):
        topic.publish(word)
        assert idle(caravan, file).stdout == word + "\n"


@pytest.mark.parametrize("options", ["", "&replyTo=/queue/answers"])
def test_ten_thousand_requests_get_their_own_replies(caravan, cluster, routes, name, options):
    ask = f"hazelcastmq:{name}?exchangePattern=InOut&requestTimeout=60000{options}"
    count = 500 if options else 10_000
    caller = f'{{to: "{ask}"}}, {OUT}'
    file = routes(
        ("stream:in", '{to: "seda:calls?blockWhenFull=true"}'),
        (f"seda:calls?concurrentConsumers={count}", caller),
    )
    process = caravan.start("run", file)
    process.write("".join(f"{i}\n" for i in range(count)))
    requests = cluster.get_queue(name).blocking()
    wait_until(lambda: requests.size() == count, "all requests to be open")
    assert len(os.listdir(f"/proc/{process.pid}/task")) < 10
    answerer = caravan.write(
        "answer.yaml",
        f'- from: {{uri: "hazelcastmq:{name}", steps: [{{setBody: {{simple: "re ${{body}}"}}}}]}}',
    )
    caravan.run("run", answerer, "--max-messages", count)
    process.close_input()
    assert process.wait() == 0
    assert sorted(process.stdout.splitlines()) == sorted(f"re {i}" for i in range(count))
    assert not [o for o in cluster.get_distributed_objects() if o.name.startswith("caravan.reply.")]


def test_another_client_answers_a_request_and_gets_an_answer(caravan, cluster, routes, name):
    ask = f'{{to: "hazelcastmq:{name}.python?requestTimeout=20000"}}'
    process = caravan.start("run", routes((f"hazelcastmq:{name}", ask)))
    cluster.get_queue(name).blocking().offer(
        mq(b"?", reply_to=f"/queue/{name}.me", correlation_id="7")
    )
    headers, _ = parse(cluster.get_queue(f"{name}.python").blocking().poll(20))
    replies = cluster.get_queue(headers["reply-to"].removeprefix("/temp-queue/")).blocking()
    replies.offer(mq(b"!", correlation_id=headers["correlation-id"]))
    headers, body = parse(cluster.get_queue(f"{name}.me").blocking().poll(20))
    assert (body, headers["correlation-id"], "reply-to" in headers) == (b"!", "7", False)
    assert process.stop() == 0


def test_an_unanswered_request_times_out(caravan, cluster, routes, name):
    file = routes(
        ("stream:in", f'{{to: "hazelcastmq:{name}?exchangePattern=InOut&requestTimeout=50"}}')
    )
    assert "within: 50 millis" in caravan.run("run", file, stdin="a\n", status=1).stderr


def test_a_crashed_callers_temporary_queue_is_swept(caravan, cluster, routes, name):
    def temporaries():
        return [
            o.name for o in cluster.get_distributed_objects() if o.name.startswith("caravan.reply.")
        ]

    caller = caravan.start(
        "run", routes(("timer:t?delay=0", f'{{to: "hazelcastmq:{name}?exchangePattern=InOut"}}'))
    )
    [left] = wait_until(temporaries, "a temporary queue")
    caller.kill()
    other = routes((f"hazelcastmq:{name}.other", OUT))
    idle(caravan, other)
    assert temporaries() == [left]
    leases = cluster.get_map("caravan.leases").blocking()
    assert leases.get_entry_view(left).ttl == 20_000
    leases.delete(left)  # As its time to live would.
    idle(caravan, other)
    assert temporaries() == []


@pytest.mark.parametrize("transacted", [False, True])
def test_a_full_queue_slows_the_producer(caravan, cluster, routes, name, transacted):
    cluster.get_queue(name).blocking().add_all([str(i) for i in range(40)])
    file = routes(
        (f"hazelcastmq:{name}?transacted={transacted}", f'{{to: "hazelcast-queue:small{name}"}}')
    )
    process = caravan.start("run", file)
    small = cluster.get_queue(f"small{name}").blocking()
    wait_until(small.size, "items")
    time.sleep(0.2)
    assert [small.poll(20) for _ in range(40)] == [str(i) for i in range(40)]
    assert process.stop() == 0


def test_a_transacted_route_that_fails_offers_nothing(caravan, cluster, routes, name):
    cluster.get_queue(name).blocking().add_all(["a", "bad", "c"])
    steps = f'{{to: "hazelcast-queue:{name}.out"}}, {FAIL_IF_BAD}'
    idle(caravan, routes((f"hazelcastmq:{name}?transacted=true", steps)), status=1)
    assert take_all(cluster.get_queue(f"{name}.out").blocking()) == ["a", "c"]


def test_a_wrong_cluster_name_or_address_is_named(caravan, cluster, routes, port):
    refused = caravan.run("run", routes(("hazelcastmq:a?clusterName=prod", OUT)), status=2)
    assert "cluster at 127.0.0.1:5701 is not named 'prod'" in refused.stderr
    waiting = caravan.start("run", routes((f"hazelcastmq:a?members=127.0.0.1:{port}", OUT)))
    waiting.wait_for_log(f"cluster 'dev' is unreachable: cannot connect to 127.0.0.1:{port}")
    assert waiting.stop() == 0
