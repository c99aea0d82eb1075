"""No item that the cluster still holds is lost or stuck."""

import random
import time

import pytest

from harness.services.hazelcast import server
from harness.waiting import free_port, wait_until


def fill(client, name, count):
    client.get_queue(name).blocking().add_all([str(i) for i in range(count)])


def has_all(client, name, count):
    return {int(item) for item in client.get_queue(name).blocking().iterator()} == set(range(count))


@pytest.mark.parametrize("transacted", [False, True])
def test_killing_caravan_loses_nothing(caravan, cluster, routes, name, transacted):
    count = 12_000
    fill(cluster, name, count)
    file = routes(
        (f"hazelcastmq:{name}?transacted={transacted}", f'{{to: "hazelcast-queue:{name}.out"}}')
    )
    target = cluster.get_queue(f"{name}.out").blocking()
    chance = random.Random(1)
    for _ in range(8):
        before = target.size()
        process = caravan.start("run", file)
        wait_until(lambda before=before: target.size() > before or before >= count, "progress")
        time.sleep(chance.uniform(0, 0.03))
        process.kill()
    process = caravan.start("run", file)
    wait_until(
        lambda: target.size() >= count and has_all(cluster, f"{name}.out", count), "every item", 60
    )
    assert process.stop() == 0
    assert cluster.get_queue(name).blocking().size() == 0
    if transacted:
        assert target.size() == count


@pytest.fixture(scope="module")
def pair():
    ports = [free_port(), free_port()]
    members = [server(f"hazelcast-pair-{i}", port, ports) for i, port in enumerate(ports)]
    for member in members:
        member.start()
    yield members
    for member in members:
        member.kill()


def test_killing_a_member_and_then_the_cluster(caravan, pair, connect, routes):
    first, second = pair
    client = connect(second.port)
    members = f"members=127.0.0.1:{first.port},127.0.0.1:{second.port}"
    # Several queues, so that each member owns some.
    names = [f"q{i}" for i in range(6)]
    for name in names:
        fill(client, name, 1000)
    file = routes(
        *(
            (f"hazelcastmq:{n}?{members}", f'{{to: "hazelcast-queue:{n}.out?{members}"}}')
            for n in names
        ),
        (f"hazelcast-topic:news?{members}", '{to: "stream:out"}'),
    )
    process = caravan.start("run", file)
    wait_until(lambda: client.get_queue("q0.out").blocking().size() > 100, "progress", 60)
    first.kill()
    for name in names:
        wait_until(lambda name=name: has_all(client, f"{name}.out", 1000), name, 60)

    client.shutdown()
    second.kill()
    process.wait_for_log("is unreachable")
    second.start()
    client = connect(second.port)
    fill(client, "q0", 10)
    wait_until(lambda: has_all(client, "q0.out", 10), "the waiting consumer", 60)
    wait_until(
        lambda: client.get_topic("news").blocking().publish("x") or process.stdout,
        "the listener",
        60,
    )
    assert process.stop() == 0
