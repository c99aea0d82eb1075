import uuid

import hazelcast
import pytest


@pytest.fixture(scope="session")
def connect():
    clients = []

    def connected(port):
        members = [f"127.0.0.1:{port}"]
        clients.append(
            hazelcast.HazelcastClient(cluster_members=members, cluster_connect_timeout=30)
        )
        return clients[-1]

    yield connected
    for client in clients:
        client.shutdown()


@pytest.fixture(scope="session")
def cluster(service, connect):
    """The official Python client, on the one-member cluster."""
    service("hazelcast")
    return connect(5701)


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def routes(caravan):
    def write(*pairs):
        text = "".join(f'- from: {{uri: "{uri}", steps: [{steps}]}}\n' for uri, steps in pairs)
        return caravan.write("r.yaml", text)

    return write
