import json
import uuid

import pytest

from harness.search import Search
from tests.search.proxy import Proxy


@pytest.fixture
def opensearch(service):
    return Search(service("opensearch")[0].port)


@pytest.fixture(params=["opensearch", "elasticsearch"])
def server(request, service):
    """Each real server in turn."""
    return Search(service(request.param)[0].port)


@pytest.fixture
def index(request):
    """A name that no index has. All that start with it are deleted afterwards."""
    used = request.getfixturevalue("server" if "server" in request.fixturenames else "opensearch")
    name = f"test-{uuid.uuid4().hex[:10]}"
    yield name
    used.call("DELETE", f"/{name}*")


@pytest.fixture
def proxy(opensearch):
    """proxy(answer) starts a Proxy, in front of OpenSearch unless `real` is another server."""
    started = []

    def start(answer=None, real=opensearch, **options):
        started.append(Proxy(real, answer, **options))
        return started[-1]

    yield start
    for one in started:
        one.close()


class Routes:
    """Runs one route, by default from lines of standard input."""

    def __init__(self, caravan):
        self.caravan = caravan

    def write(self, *steps, source="stream:in", before=()):
        steps = [{"to": step} if isinstance(step, str) else step for step in steps]
        routes = [*before, {"from": {"uri": source, "steps": steps}}]
        return self.caravan.write("route.yaml", json.dumps(routes))

    def run(self, lines, *steps, status=0, **options):
        texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        stdin = "".join(f"{text}\n" for text in texts)
        return self.caravan.run("run", self.write(*steps, **options), stdin=stdin, status=status)

    def replies(self, lines, *steps, **options):
        """Each resulting body, as JSON."""
        printing = {"marshal": {"json": {}}}, "stream:out"
        output = self.run(lines, *steps, *printing, **options).stdout
        return [json.loads(line) for line in output.splitlines()]

    def parked(self):
        listing = self.caravan.run("queue", "browse", "caravan.failed").stdout
        return [json.loads(line) for line in listing.splitlines()]


@pytest.fixture
def routes(caravan):
    return Routes(caravan)
