import json
import time

import pytest
from cassandra.cluster import Cluster

from harness.scylla import StandIn, Table, iso
from harness.search import Search
from tests.cdc.scylla_face import ScyllaFace


@pytest.fixture(scope="session")
def scylla(service):
    service("cassandra")
    with Cluster(protocol_version=4, schema_metadata_enabled=False) as cluster:
        session = cluster.connect()
        session.default_timeout = 60
        yield StandIn(session, "cdc_test")


@pytest.fixture
def search(service):
    return Search(service("opensearch")[0].port)


@pytest.fixture
def table(scylla):
    return Table(scylla, {"pk": "int", "ck": "int", "a": "int", "b": "text"}, ["ck"])


@pytest.fixture
def so_far(scylla):
    """so_far() is a time after every write, and before any later one."""

    def mark():
        scylla.flush()
        moment = iso(scylla.tick())
        time.sleep(0.003)
        return moment

    return mark


@pytest.fixture
def cdc(caravan, so_far):
    """cdc(command, table, ...) runs `caravan cdc` over all that has been written."""

    def run(command, table, *arguments, **options):
        span = ["--until", so_far()] if command != "verify" else []
        common = [*table.arguments(), "--confidence-window", "0", *span]
        return caravan.run("cdc", command, *common, *arguments, **options)

    return run


@pytest.fixture
def changes(cdc):
    def read(table, *arguments, form="json"):
        output = cdc("print", table, "--format", form, *arguments).stdout
        return [json.loads(line) for line in output.splitlines()]

    return read


@pytest.fixture
def face(scylla):
    server = ScyllaFace()
    yield server
    server.shutdown()
    server.server_close()
