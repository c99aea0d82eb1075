import json
import uuid

import pytest
import yaml
from cassandra.cluster import Cluster


@pytest.fixture(scope="session")
def driver(service):
    """The official driver, on the single node."""
    service("cassandra")
    with Cluster(protocol_version=4, schema_metadata_enabled=False) as cluster:
        session = cluster.connect()
        session.default_timeout = 60
        yield session


@pytest.fixture(scope="session")
def new_keyspace(driver):
    def make(name):
        driver.execute(f"DROP KEYSPACE IF EXISTS {name}")
        replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
        # Nothing here kills this node, so its writes need not wait for the disk.
        driver.execute(
            f"CREATE KEYSPACE {name} WITH replication = {replication} AND durable_writes = false"
        )

    return make


@pytest.fixture(scope="session")
def db(driver, new_keyspace):
    """The driver, in the empty keyspace camel_cassandra."""
    new_keyspace("camel_cassandra")
    driver.set_keyspace("camel_cassandra")
    return driver


@pytest.fixture
def table(db):
    """table("k int PRIMARY KEY") makes a table, and gives its name."""

    def make(columns):
        name = f"t{uuid.uuid4().hex[:12]}"
        db.execute(f"CREATE TABLE {name} ({columns})")
        return name

    return make


@pytest.fixture
def route(caravan):
    """route(source, *steps) writes a route file and gives its path. A string step is a `to`."""

    def write(source, *steps, beans=()):
        steps = [{"to": step} if isinstance(step, str) else step for step in steps]
        source = {"uri": source} if isinstance(source, str) else source
        routes = [{"from": {**source, "steps": steps}}]
        declared = [{"beans": list(beans)}] if beans else []
        return caravan.write("route.yaml", yaml.safe_dump(declared + routes, sort_keys=False))

    return write


@pytest.fixture
def feed(caravan, route):
    """feed(bodies, *steps) runs the steps on each body, which is JSON text or turned into it."""

    def run(bodies, *steps, beans=(), **options):
        path = route("stream:in", {"unmarshal": {"json": {}}}, *steps, beans=beans)
        lines = (body if isinstance(body, str) else json.dumps(body) for body in bodies)
        return caravan.run("run", path, stdin="".join(f"{line}\n" for line in lines), **options)

    return run
