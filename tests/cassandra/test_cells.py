"""The cassandra: component."""

import json
from itertools import product

import pytest

from harness.paths import BUILD
from harness.process import Process
from harness.waiting import wait_until

STANDARD = "key text, column1 text, value blob, PRIMARY KEY (key, column1)"
SUPER = "key text, column1 text, column2 text, value blob, PRIMARY KEY (key, column1, column2)"
PARTS = ["keyspace", "columnFamily", "key", "supercolumn", "column"]
SHOW = (
    {
        "setBody": {
            "simple": "|".join(f"${{header.camel-cassandra-{part}}}" for part in PARTS) + "|${body}"
        }
    },
    "stream:out",
)
POLLS = "initialDelay=0&delay=1&repeatCount"


def headers(**values):
    return [
        {"setHeader": {"name": f"camel-cassandra-{part}", "constant": value}}
        for part, value in values.items()
    ]


def cells(db, name):
    return sorted(tuple(row) for row in db.execute(f"SELECT * FROM {name}"))


def store(db, name, *cell):
    names = "key, column1, column2, value" if len(cell) == 4 else "key, column1, value"
    db.execute(f"INSERT INTO {name} ({names}) VALUES ({', '.join(['%s'] * len(cell))})", cell)


@pytest.fixture(scope="module")
def families(db):
    db.execute(f'CREATE TABLE "stringCols" ({STANDARD})')
    db.execute(f'CREATE TABLE "superCols" ({SUPER})')


@pytest.fixture
def empty_families(db, families):
    for name in ('"stringCols"', '"superCols"'):
        for key in {cell[0] for cell in cells(db, name)}:
            db.execute(f"DELETE FROM {name} WHERE key = %s", [key])


@pytest.mark.parametrize(
    ("uri", "family", "names"),
    [
        ("//127.0.0.1:9042", "stringCols", "k||c"),
        ("//127.0.0.1:9042", "superCols", "k|s|c"),
        ("/camel-cassandra", "stringCols", "k||c"),
        ("//127.0.0.1:9042/camel-cassandra", "stringCols", "k||c"),
        ("/camel-cassandra/stringCols", "stringCols", "k||c"),
        ("//127.0.0.1:9042/camel-cassandra/stringCols", "stringCols", "k||c"),
        ("/camel-cassandra/stringCols/C", "stringCols", "k||C"),
        ("/camel-cassandra/stringCols/~K", "stringCols", "K||c"),
        ("/camel-cassandra/superCols/!S", "superCols", "k|S|c"),
        ("//127.0.0.1:9042/camel-cassandra/superCols/~K/!S", "superCols", "K|S|c"),
        ("/camel-cassandra/superCols/~K/!S/C", "superCols", "K|S|C"),
    ],
)
def test_producer_takes_from_headers_what_the_uri_leaves_open(
    db, empty_families, feed, uri, family, names
):
    given = headers(
        keyspace="wrong" if "camel" in uri else "camel-cassandra",
        columnFamily="wrong" if "Cols" in uri else family,
        key="k",
        column="c",
        **({"supercolumn": "s"} if family == "superCols" else {}),
    )
    reply = feed(['"it\'s"'], *given, f"cassandra:{uri}", *SHOW).stdout
    assert reply == f"camel-cassandra|{family}|{names}|it's\n"
    assert cells(db, f'"{family}"') == [(*filter(None, names.split("|")), b"it's")]


@pytest.mark.parametrize(
    ("uri", "wanted"),
    [
        ("/camel-cassandra/stringCols", {}),
        ("//127.0.0.1:9042/camel-cassandra/stringCols", {}),
        ("/camel-cassandra/stringCols/b", {1: "b"}),
        ("/camel-cassandra/stringCols/~b", {0: "b"}),
        ("/camel-cassandra/stringCols/~b/c", {0: "b", 1: "c"}),
        ("/camel-cassandra/superCols", {}),
        ("/camel-cassandra/superCols/!b", {1: "b"}),
        ("/camel-cassandra/superCols/c", {2: "c"}),
        ("//127.0.0.1:9042/camel-cassandra/superCols/~a/!b", {0: "a", 1: "b"}),
    ],
)
def test_consumer_takes_and_deletes_what_the_uri_names(
    caravan, db, empty_families, route, uri, wanted
):
    family, depth = ("superCols", 3) if "super" in uri else ("stringCols", 2)
    for names in product("abc", repeat=depth):
        store(db, f'"{family}"', *names, "".join(names).encode())
    stored = [tuple(row) for row in db.execute(f'SELECT * FROM "{family}"')]
    taken = [cell for cell in stored if all(cell[i] == name for i, name in wanted.items())]

    path = route(f"cassandra:{uri}?cassandraPollingMaxMessages=3&{POLLS}=12", *SHOW)
    assert caravan.run("run", path).stdout.splitlines() == [
        f"camel-cassandra|{family}|{c[0]}|{c[1] if depth == 3 else ''}|{c[-2]}|{c[-1].decode()}"
        for c in taken
    ]
    assert cells(db, f'"{family}"') == sorted(set(stored) - set(taken))


@pytest.mark.parametrize("uri", ["//127.0.0.1:9042", "/keyspace", "//127.0.0.1:9042/keyspace"])
def test_consumer_without_a_column_family_is_refused_at_load(caravan, route, uri):
    process = caravan.run("check", route(f"cassandra:{uri}", "stream:out"), status=2)
    assert "needs a keyspace and a column family" in process.stdout + process.stderr


@pytest.mark.parametrize(
    ("limit", "sizes"), [("MaxMessages=4", [4, 4, 1]), ("MaxKeyRange=2", [6, 3])]
)
def test_polls_keep_to_their_limits(caravan, db, empty_families, route, limit, sizes):
    for key, column in product("abc", repeat=2):
        store(db, '"stringCols"', key, column, b"")
    batch = " ".join(f"${{exchangeProperty.CamelBatch{p}}}" for p in ("Index", "Size", "Complete"))
    source = f"cassandra:/camel-cassandra/stringCols?cassandraPolling{limit}&{POLLS}=4"
    output = caravan.run("run", route(source, {"setBody": {"simple": batch}}, "stream:out")).stdout
    assert output.splitlines() == [
        f"{i} {size} {str(i == size).lower()}" for size in sizes for i in range(1, size + 1)
    ]


SPRING = """<beans xmlns="http://www.springframework.org/schema/beans"
       xmlns:camel="http://camel.apache.org/schema/spring">
  <camel:camelContext id="camel">
    <camel:route>
      <camel:from uri="direct:cassandraInbound"/>
      <camel:to uri="cassandra://localhost:PORT/camel-cassandra?columnFamilyExtractor=cfEx&amp;columnExtractor=colEx"/>
    </camel:route>
  </camel:camelContext>
  BEANS
</beans>"""
BEAN = """<bean id="{}" class="org.apache.camel.builder.ExpressionBuilder" factory-method="{}">
  <constructor-arg index="0" type="java.lang.String" value="{}"/></bean>"""


def test_spring_beans_extract_by_given_or_default_name(caravan, db, empty_families, route):
    beans = [
        ("cfEx", "headerExpression", "camel-cassandra-columnFamily"),
        ("colEx", "headerExpression", "camel-cassandra-elsewhere"),
        ("keyExtractor", "bodyOgnlExpression", "getIdentifier()"),
        ("valueExtractor", "bodyOgnlExpression", "getImportantData().asByteArray()"),
    ]
    spring = SPRING.replace("BEANS", "".join(BEAN.format(*bean) for bean in beans))
    given = headers(columnFamily="stringCols", elsewhere="c")
    sender = route("stream:in", {"unmarshal": {"json": {}}}, *given, "direct:cassandraInbound")
    message = json.dumps({"identifier": 17, "importantData": "data"})

    caravan.run(
        "run", caravan.write("a.xml", spring.replace("PORT", "9042")), sender, stdin=message
    )
    assert cells(db, '"stringCols"') == [("17", "c", b"data")]
    old = caravan.write("a.xml", spring.replace("PORT", "9160"))
    assert "localhost:9160 is a Thrift port" in caravan.run("run", old, sender, status=2).stderr


def test_data_format_component_defaults_and_batches(caravan, db):
    caravan.write(
        "routes.xml",
        """<beans>
  <bean id="cassandra" class="org.apache.camel.component.cassandra.CassandraComponent">
    <property name="cassandraHost" value="127.0.0.1"/><property name="autoCreate" value="true"/>
  </bean>
  <bean id="batchCreator" class="ListBatchCreator"/>
  <bean id="columnExtractor" class="ExpressionBuilder" factory-method="bodyOgnlExpression">
    <constructor-arg value="id"/></bean>
  <camelContext>
    <dataFormats><json id="cassandraDataFormat"/></dataFormats>
    <route autoStartup="{{write}}"><from uri="stream:in"/><unmarshal><json/></unmarshal>
      <to uri="cassandra:/camel-cassandra/made/~k?cassandraConsistency=ALL"/>
      <setBody><simple>${header.camel-casandra-batch-size} ${body.size()}</simple></setBody>
      <to uri="stream:out"/></route>
    <route autoStartup="{{read}}">
      <from uri="cassandra:/camel-cassandra/made?initialDelay=0&amp;repeatCount=1"/>
      <setBody><simple>${body[n]}</simple></setBody><to uri="stream:out"/></route>
  </camelContext></beans>""",
    )

    def run(write, read, stdin=""):
        options = "--property", f"write={write}", "--property", f"read={read}"
        return caravan.run("run", "routes.xml", *options, stdin=stdin).stdout

    assert run("true", "false", '[{"id":"a","n":9},{"id":"b","n":2},{"id":"a","n":1}]') == "3 3\n"
    assert cells(db, "made") == [("k", "a", b'{"id":"a","n":1}'), ("k", "b", b'{"id":"b","n":2}')]
    assert run("false", "true") == "1\n2\n"


def test_what_is_missing_is_named(db, families, table, feed):
    def log(uri, status):
        return feed([1], f"cassandra:/camel-cassandra/{uri}", status=status).stderr

    assert "camel_cassandra.absent does not exist" in log("absent", 2)
    assert "not shaped as a column family" in log(table("k int PRIMARY KEY"), 2)
    assert "found no key" in log("stringCols/c", 1)
    assert "found no supercolumn" in log("superCols/~k/c", 1)
    assert "has no supercolumns" in log("stringCols/~k/!s/c", 1)


def test_a_failed_cell_stays_and_holds_up_no_other(caravan, db, table, route):
    name = table(STANDARD)
    for column in "abc":
        store(db, name, "k", column, column.encode())
    fail = {"throwException": {"exceptionType": "java.lang.Exception", "message": "bad cell"}}
    picky = {"filter": {"simple": "${body} == 'a'", "steps": [fail]}}
    source = f"cassandra:/camel-cassandra/{name}?cassandraPollingMaxMessages=1&{POLLS}=9"
    process = caravan.run("run", route(source, picky, "stream:out"), status=1)
    assert (process.stdout, process.stderr.count("bad cell")) == ("b\nc\n", 1)
    assert cells(db, name) == [("k", "a", b"a")]


def test_an_overwrite_during_the_exchange_is_not_erased(caravan, db, table, route):
    name = table(STANDARD)
    store(db, name, "k", "c", b"old")
    here = f"cassandra:/camel-cassandra/{name}"
    overwrite = [{"setBody": {"constant": "new"}}, {"to": here}]
    steps = "stream:out", {"filter": {"simple": "${body} == 'old'", "steps": overwrite}}
    process = caravan.start("run", route(f"{here}?{POLLS}=0", *steps))
    process.wait_for_output("new")
    wait_until(lambda: not cells(db, name), "the new cell to be consumed")
    assert (process.stop(), process.stdout) == (0, "old\nnew\n")


def bury(db, name, cell):
    """Leaves what consuming 200,000 cells does. `cell` gives the key and column of each."""
    delete = db.prepare(f"DELETE FROM {name} USING TIMESTAMP 1 WHERE key IN ? AND column1 IN ?")
    for start in range(0, 200_000, 2000):
        keys, columns = zip(*map(cell, range(start, start + 2000)), strict=True)
        db.execute(delete, [list(set(keys)), list(set(columns))])


@pytest.mark.parametrize(
    ("cell", "paths"),
    [(lambda n: [f"k{n}", "c"], [""]), (lambda n: ["k", f"col-{n:06}"], ["", "/~k"])],
    ids=["keys", "columns"],
)
def test_live_cells_are_found_behind_200_000_consumed(caravan, db, table, route, cell, paths):
    name = table(STANDARD)
    bury(db, name, cell)
    with pytest.raises(Exception, match="TOO_MANY_TOMBSTONES|failure"):
        cells(db, name)
    for path in paths:
        live = [cell(n) for n in (0, 77_777, 199_999, 250_000)] + [["k", "é"]]
        for key, column in live:
            store(db, name, key, column, f"{key} {column}".encode())
        source = f"cassandra:/camel-cassandra/{name}{path}?{POLLS}=1"
        found = caravan.run("run", route(source, "stream:out")).stdout.splitlines()
        assert sorted(found) == sorted(" ".join(names) for names in live)


def test_the_client_the_state_and_a_programs_own_beans(db):
    with Process([BUILD / "bin" / "cassandra_test", "--gtest_filter=Live*"]) as tests:
        assert tests.wait(110) == 0, tests.stdout + tests.stderr
        assert "[       OK ] Live" in tests.stdout
