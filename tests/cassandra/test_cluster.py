"""Three nodes, with a login and TLS."""

import random
import threading
from collections import Counter

import pytest
from cassandra import ConsistencyLevel
from cassandra.auth import PlainTextAuthProvider
from cassandra.cluster import Cluster, NoHostAvailable

from harness.waiting import wait_until

LOGIN = {"username": "cassandra", "password": "cassandra"}


@pytest.fixture(scope="module")
def nodes(service):
    return service("cassandra_cluster")


@pytest.fixture(scope="module")
def ring(nodes):
    """The official driver, with the keyspaces `one` and `three`, named for their replicas."""

    def connect():
        login = PlainTextAuthProvider(**LOGIN)
        cluster = Cluster([nodes[0].host], protocol_version=4, auth_provider=login)
        try:
            session = cluster.connect(wait_for_all_pools=True)
        except NoHostAvailable:
            return None
        return session if len(session.get_pool_state()) == 3 else cluster.shutdown()

    session = wait_until(connect, "three nodes", 90)
    session.default_timeout = 60
    for name, replicas in (("one", 1), ("three", 3)):
        session.execute(f"DROP KEYSPACE IF EXISTS {name}")
        replication = {"class": "SimpleStrategy", "replication_factor": replicas}
        session.execute(f"CREATE KEYSPACE {name} WITH replication = {replication}")
    with session.cluster:
        yield session


def cql(nodes, statement, **options):
    parameters = {"cql": statement, **LOGIN, **options}
    return {"to": {"uri": f"cql:{nodes[0].host}", "parameters": parameters}}


def test_each_write_goes_to_the_node_that_the_official_driver_picks(nodes, ring, feed):
    ring.execute("CREATE TABLE one.t (a text, b bigint, via timeuuid, PRIMARY KEY ((a, b)))")
    rng = random.Random(7)
    keys = [["".join(rng.choices("aé€", k=n % 30)), rng.getrandbits(63)] for n in range(400)]
    feed(keys, cql(nodes, "INSERT INTO one.t (a, b, via) VALUES (?, ?, now())"))

    # The last part of a time UUID tells which node made it.
    metadata = ring.cluster.metadata
    now = "SELECT now() FROM system.local"
    makers = {ring.execute(now, host=host).one()[0].node: host for host in metadata.all_hosts()}
    select = ring.prepare("SELECT via FROM one.t WHERE a = ? AND b = ?")
    used = Counter()
    for key in keys:
        bound = select.bind(key)
        coordinator = makers[ring.execute(bound).one().via.node]
        assert [coordinator] == metadata.get_replicas("one", bound.routing_key)
        used[coordinator] += 1
    assert len(used) == 3


def test_logins_and_certificates_are_checked(caravan, nodes, ring, feed):
    def ask(status, **options):
        select = cql(nodes, "SELECT ssl_enabled FROM system_views.clients", **options)
        return feed([0], select, "stream:out", status=status)

    refused = ask(1, password="guessed")
    assert "username cassandra and/or password are incorrect" in refused.stderr
    assert "guessed" not in refused.stderr
    assert "needs a username" in ask(1, username="").stderr

    certificates = [(node.folder / "certificate.pem").read_text() for node in nodes]
    trusted = caravan.write("trusted.pem", "".join(certificates))
    assert "ssl_enabled=true" in ask(0, certificatePath=str(trusted), compression="lz4").stdout
    assert "certificate" in ask(1, ssl=True).stderr


@pytest.mark.timeout(240)
def test_a_node_is_killed_and_restarted_under_load(caravan, nodes, ring, route):
    ring.execute("CREATE TABLE three.t (k int PRIMARY KEY)")
    insert = cql(nodes, "INSERT INTO three.t (k) VALUES (?)", consistencyLevel="QUORUM")
    process = caravan.start(
        "run", route("stream:in", insert, {"setBody": {"constant": "ok"}}, "stream:out")
    )
    sent, ending = 0, threading.Event()

    def send(count):
        nonlocal sent
        process.write("".join(f"{k}\n" for k in range(sent, sent + count)))
        sent += count

    def trickle():
        while not ending.wait(0.1):
            send(10)

    send(3000)
    process.wait_for_output("ok")
    nodes[2].kill()
    sender = threading.Thread(target=trickle)
    sender.start()
    try:
        process.wait_for_log(f"lost the connection to {nodes[2].host}")
        nodes[2].start(keep_data=True)
        process.wait_for_log(f"connected to {nodes[2].host}")
    finally:
        ending.set()
        sender.join()
    send(1000)
    process.close_input()
    assert process.wait(60) == 0, process.stderr
    assert process.stdout.count("ok") == sent

    select = ring.prepare("SELECT k FROM three.t")
    select.consistency_level = ConsistencyLevel.QUORUM
    assert sorted(row.k for row in ring.execute(select)) == list(range(sent))
