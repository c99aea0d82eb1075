"""The cql: component, and the repositories."""

import json
import socket
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from harness.paths import ROOT
from harness.search import Search
from harness.waiting import wait_until

HERE = "cql:127.0.0.1/camel_cassandra"
PRINT = ({"marshal": {"json": {}}}, "stream:out")


def cql(statement, address=HERE, **options):
    return {"to": {"uri": address, "parameters": {"cql": statement, **options}}}


def printed(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def rows(db, name, columns="*"):
    return sorted(tuple(row) for row in db.execute(f"SELECT {columns} FROM {name}"))


def test_bodies_bind_by_position_by_name_or_as_one_value(db, table, feed):
    name = table("k int PRIMARY KEY, a text, b text")
    hostile = 'x\'); DROP TABLE t; -- "${body}" ?'
    bodies = [[1, hostile, "kept"], {"K": "1", "a": hostile + "!", "unused": 0}, [2, "a", "b"]]
    bodies.append({"k": 2, "b": None})
    reply = feed(bodies, cql(f"INSERT INTO {name} (k, a, b) VALUES (?, ?, ?)"), *PRINT)
    assert printed(reply) == [[]] * 4
    assert rows(db, name) == [(1, hostile + "!", "kept"), (2, "a", None)]

    select = cql(f"SELECT b FROM {name} WHERE k = :id")
    assert printed(feed([1, {"id": 2}, 3], select, *PRINT)) == [[{"b": "kept"}], [{"b": None}], []]
    feed([{"k": 3, "a": "json"}], cql(f"INSERT INTO {name} JSON ?"))
    assert rows(db, name)[2] == (3, "json", None)


def test_conversion_strategies_and_the_query_header(db, table, feed):
    name = table("k int, c int, PRIMARY KEY (k, c)")
    feed([[0, c] for c in range(30)], cql(f"INSERT INTO {name} (k, c) VALUES (?, ?)"))
    select = f"SELECT c FROM {name} WHERE k = ?"
    for strategy, expected in (
        ("ALL", [{"c": c} for c in range(30)]),
        ("LIMIT_9", [{"c": c} for c in range(9)]),
        ("ONE", {"c": 0}),
    ):
        step = cql(select, resultSetConversionStrategy=strategy, pageSize=4)
        assert printed(feed([0], step, *PRINT)) == [expected]

    header = {"setHeader": {"name": "CamelCqlQuery", "constant": f"SELECT count(*) FROM {name}"}}
    show = {"setBody": {"simple": "${body[0][count]} ${header.CamelCqlQuery}"}}
    for options in ({}, {"prepareStatements": False}):
        output = feed([0], header, cql(select, **options), show, "stream:out").stdout
        assert output == f"30 SELECT count(*) FROM {name}\n"


def test_overlap_changes_no_result(db, table, feed):
    name = table("k int PRIMARY KEY, last int, first int, seen list<int>")
    feed([[n, n % 7] for n in range(7000)], cql(f"UPDATE {name} SET last = ? WHERE k = ?"))
    feed([[[n], 0] for n in range(150)], cql(f"UPDATE {name} SET seen = seen + ? WHERE k = ?"))
    claim = cql(f"UPDATE {name} SET first = ? WHERE k = 0 IF first = null")
    applied = [reply[0]["[applied]"] for reply in printed(feed(range(5), claim, *PRINT))]
    assert applied == [True, False, False, False, False]
    assert rows(db, name, "k, last") == [(k, 6993 + k) for k in range(7)]
    assert rows(db, f"{name} WHERE k = 0", "first, seen") == [(0, list(range(150)))]


def test_consumer_sends_each_polls_whole_result_even_if_empty(caravan, db, table, route):
    name = table("k int PRIMARY KEY")
    db.execute(f"INSERT INTO {name} (k) VALUES (1)")
    source = f"{HERE}?cql=SELECT * FROM {name}&initialDelay=0&delay=1&repeatCount=2"
    path = route(source, *PRINT, cql(f"DELETE FROM {name} WHERE k = 1"))
    assert printed(caravan.run("run", path)) == [[{"k": 1}], []]


def test_scan_gives_each_row_once_and_partitions_in_order(caravan, table, feed, route):
    name = table("a int, b text, c int, v int, PRIMARY KEY ((a, b), c)")
    data = [[a, "b", c, 0] for a in range(300) for c in range(10)]
    feed(data, cql(f"INSERT INTO {name} (a, b, c, v) VALUES (?, ?, ?, ?)", compression="lz4"))
    path = route(f"{HERE}?table={name}&columns=a,C&pageSize=7", *PRINT)
    read = sorted(printed(caravan.run("run", path)), key=lambda row: row["a"])
    assert read == [{"a": a, "c": c} for a, _, c, _ in data]


def test_a_wrong_value_is_named_and_stops_no_other(db, table, feed):
    name = table("k int PRIMARY KEY, age tinyint")
    bodies = [[1, "old"], [2, 128], [3, 1.5], [4], {"x": 1}, [6, 6]]
    log = feed(bodies, cql(f"INSERT INTO {name} (k, age) VALUES (?, ?)"), status=1).stderr
    for value in ("old", 128, 1.5):
        assert f"column age: '{value}' is not a valid tinyint" in log
    assert "takes (k, age), but the body has 1 values" in log
    assert "but the body has the fields (x)" in log
    assert rows(db, name) == [(6, 6)]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (cql("SELECT * FROM absent"), "table absent does not exist"),
        (cql("SELECT 1", "cql:127.0.0.1/nowhere"), "'nowhere' does not exist"),
        (cql("SELEKT"), "SELEKT"),
        (cql("", datacenter="mars"), "no datacenter 'mars'"),
        (cql("", resultSetConversionStrategy="SOME"), "ALL, ONE or LIMIT_n"),
    ],
)
def test_faults_of_the_route_are_named_at_the_start(db, feed, step, message):
    assert message in feed([], step, status=2).stderr


@contextmanager
def proxy(breaks):
    """Forwards to the node. When `breaks` holds for what a client sends, that reaches the node,
    but the client is cut off before any answer."""

    def pump(source, target, outgoing):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                cut = outgoing and breaks(data)
                if cut:
                    source.shutdown(socket.SHUT_RDWR)
                target.sendall(data)
                if cut:
                    return

    def serve():
        with suppress(OSError):
            while True:
                client = sockets.enter_context(listener.accept()[0])
                node = sockets.enter_context(socket.create_connection(("127.0.0.1", 9042)))
                for arguments in ((client, node, True), (node, client, False)):
                    threading.Thread(target=pump, args=arguments, daemon=True).start()

    with ExitStack() as sockets:
        listener = sockets.enter_context(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=serve, daemon=True).start()
        yield f"cql:127.0.0.1:{listener.getsockname()[1]}/camel_cassandra"


def first_times(marker, count):
    seen = []
    return lambda data: marker in data and not seen.append(1) and len(seen) <= count


def test_a_write_keeps_its_timestamp_when_it_is_tried_again(db, table, feed):
    name = table("k text PRIMARY KEY, v text")
    with proxy(first_times(b"cut here", 3)) as address:
        insert = cql(f"INSERT INTO {name} (k, v) VALUES (?, ?)", address)
        stamp = {"setBody": {"simple": "${date:millis}"}}
        finished = feed([["cut here", "v"]], insert, stamp, "stream:out")
    (written,) = db.execute(f"SELECT writetime(v) FROM {name}").one()
    # The pauses between its attempts add up to over 100 ms.
    assert int(finished.stdout) - written / 1000 > 100


def test_an_increment_with_an_unknown_outcome_is_not_repeated(db, table, feed):
    name = table("k text PRIMARY KEY, n counter")
    with proxy(first_times(b"cut here", 1)) as address:
        increment = cql(f"UPDATE {name} SET n = n + 1 WHERE k = ?", address)
        assert "may or may not" in feed([["cut here"]], increment, status=1).stderr
    assert wait_until(lambda: rows(db, name), "the increment") == [("cut here", 1)]


def test_a_port_that_hangs_up_as_thrift_does_is_suspected(caravan, route):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = caravan.start(
            "run", route("stream:in", f"cassandra://127.0.0.1:{listener.getsockname()[1]}/k")
        )
        listener.settimeout(30)
        listener.accept()[0].close()
        process.wait_for_log("Thrift")


def repository(kind, **properties):
    session = {"hosts": "127.0.0.1", "keyspace": "camel_cassandra"}
    return [
        {
            "name": "db",
            "type": "com.datastax.oss.driver.api.core.CqlSession",
            "properties": session,
        },
        {
            "name": "state",
            "type": f"org.apache.camel.processor.cassandra.NamedCassandra{kind}Repository",
            "properties": {"session": "#db", **properties},
        },
    ]


def test_idempotent_keys_last_and_camels_own_rows_count(db, table, feed):
    name = table("name varchar, key varchar, PRIMARY KEY (name, key)")
    db.execute(f"INSERT INTO {name} (name, key) VALUES ('orders', '1')")
    beans = repository("Idempotent", table=name, name="orders")
    once = {"simple": "${body}", "idempotentRepository": "state", "steps": [{"to": "stream:out"}]}
    assert printed(feed([1, 2, 3, 2], {"idempotentConsumer": once}, beans=beans)) == [2, 3]
    assert printed(feed([3, 4], {"idempotentConsumer": once}, beans=beans)) == [4]
    assert rows(db, name) == [("orders", key) for key in "1234"]


def test_open_groups_move_to_the_next_process_and_fence_the_last(caravan, db, route):
    groups = {
        "correlationExpression": {"constant": "all"},
        "aggregationStrategy": "#class:GroupedBodyAggregationStrategy",
        "aggregationRepository": "state",
        "completionSize": 4,
        "steps": [PRINT[0], {"to": PRINT[1]}],
    }
    path = route("stream:in", {"aggregate": groups}, beans=repository("Aggregation"))
    first = caravan.start("run", path, "--data-dir", "first")
    first.write("a\nb\n")

    def saved():
        with suppress(Exception):  # The table is yet to be made.
            return len(rows(db, "caravan_aggregation")) > 1

    wait_until(saved, "the group to be saved")
    second = caravan.run("run", path, "--data-dir", "second", stdin="c\nd\n")
    assert printed(second) == [["a", "b", "c", "d"]]
    first.write("e\n")
    first.wait_for_log("another process has taken over")
    assert len(rows(db, "caravan_aggregation")) == 1


@pytest.fixture
def opensearch(service):
    server = Search(service("opensearch")[0].port)
    yield server
    server.call("DELETE", "/products")


def test_the_examples_load_a_file_and_index_the_table(caravan, db, opensearch):
    example = ROOT / "examples" / "cassandra"
    db.execute("DROP KEYSPACE IF EXISTS shop")
    caravan.run("run", example / "schema.yaml")
    caravan.run("run", example / "load.yaml", "--property", f"input={example / 'input'}")
    products = rows(db, "shop.products", "id, name, price")
    assert len(products) == 4
    assert (products[1][1], str(products[1][2])) == ('Trail map, 24" x 36"', "12.50")

    caravan.run("run", example / "index.yaml")
    stove = opensearch.call("GET", "/products/_doc/3")["_source"]
    assert stove == {"id": 3, "name": "Camp stove", "price": 64.95, "added": "2024-04-18"}
