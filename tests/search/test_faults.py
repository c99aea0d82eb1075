"""What the writer, the scan and the client do when a server fails."""

import base64
import json
import random
import ssl
import subprocess
from itertools import count
from types import SimpleNamespace

import pytest

from harness.waiting import wait_until
from tests.search.proxy import DROP
from tests.search.steps import ID_FROM_BODY, aggregate, body, eshttp, header, numbered

# With a step after it, a write's outage is waited out by the engine and not by the writer.
ENDINGS = pytest.mark.parametrize("after", [(), (body("done"),)], ids=["last", "not last"])


def first(times, fault):
    """Answers the first bulk requests with `fault(request)`."""
    seen = count()
    return lambda request: fault(request) if request.is_bulk and next(seen) < times else None


def lose_reply(request):
    request.forward()
    return DROP


def numbers_in(server, index):
    return sorted(document["n"] for document in server.documents(index).values())


def test_single_messages_travel_together_in_requests_sized_in_bytes(
    routes, proxy, opensearch, index
):
    front = proxy()
    routes.run(numbered(5000).values(), eshttp(front, "INDEX", index, maxBulkBytes=20_000))
    assert numbers_in(opensearch, index) == list(range(5000))
    assert len(front.bulks) < 100
    assert max(len(request.body) for request in front.bulks) <= 20_000


def test_only_the_busy_item_is_resent_and_the_bad_one_is_parked(routes, proxy, opensearch, index):
    statuses = {"2": 429, "3": 400}
    front = proxy(first(1, lambda r: r.forward_items(lambda meta, _: statuses.get(meta["_id"]))))
    sink = eshttp(front, "INDEX", index, preserveIds=True, indexType="tweet")
    result = routes.run([{"id": n} for n in (1, 2, 3)], *ID_FROM_BODY, sink, status=1)
    assert [[meta["_id"] for _, meta, _ in r.items] for r in front.bulks] == [list("123"), ["2"]]
    assert set(opensearch.documents(index)) == {"1", "2"}
    assert "by the test" in result.stderr
    assert [json.loads(parked["body"]) for parked in routes.parked()] == [{"id": 3}]
    assert b"_type" not in front.bulks[0].body


def test_a_request_that_is_too_large_is_halved_and_the_limit_learnt(
    routes, proxy, opensearch, index
):
    front = proxy(lambda request: (413, b"") if len(request.body) > 10_000 else None)
    lines = [*numbered(3000).values(), {"n": -1, "text": "x" * 10_000}]
    routes.run(lines, eshttp(front, "INDEX", index, maxBulkBytes=40_000), status=1)
    assert numbers_in(opensearch, index) == list(range(3000))
    assert len(routes.parked()) == 1
    assert sum(len(request.body) > 10_000 for request in front.bulks) < 20


def test_a_document_that_spoils_its_whole_request_is_found(routes, proxy, opensearch, index):
    front = proxy(lambda r: (400, {"error": "spoilt"}) if b'"n": 13}' in r.body else None)
    result = routes.run(numbered(50).values(), eshttp(front, "INDEX", index), status=1)
    assert numbers_in(opensearch, index) == [n for n in range(50) if n != 13]
    assert "spoilt" in result.stderr


def test_an_item_that_always_gets_500_is_parked_in_the_end(routes, proxy, opensearch, index):
    front = proxy(lambda r: r.forward_items(lambda _, lines: lines[1] == b'{"n": 1}' and 500))
    routes.run(numbered(3).values(), eshttp(front, "INDEX", index), status=1)
    assert numbers_in(opensearch, index) == [0, 2]


@ENDINGS
@pytest.mark.parametrize("status", [403, 429, 503])
def test_a_refused_request_is_held_and_not_dropped(routes, proxy, opensearch, index, status, after):
    front = proxy(first(3, lambda _: (status, b"<html>no</html>")))
    routes.run(numbered(10).values(), eshttp(front, "INDEX", index), *after)
    assert numbers_in(opensearch, index) == list(range(10))


@ENDINGS
@pytest.mark.parametrize("grouped", [False, True])
def test_a_lost_reply_makes_no_second_document(routes, proxy, opensearch, index, grouped, after):
    front = proxy(first(4, lose_reply))
    steps = [eshttp(front, "BULK_INDEX" if grouped else "INDEX", index), *after]
    routes.run(
        numbered(10).values(), *([aggregate("BulkIndexStrategy", 5, *steps)] if grouped else steps)
    )
    assert numbers_in(opensearch, index) == list(range(10))


def test_a_scripted_update_with_an_unknown_outcome_is_not_repeated(routes, proxy, index):
    front = proxy(lambda _: DROP)
    sink = f"opensearch:c?hostAddresses={front.url}&operation=Update&indexName={index}"
    routes.run([{"script": "ctx._source.n++"}], header("indexId", "1"), sink, status=1)
    assert len(front.requests) == 1


@ENDINGS
def test_a_retry_never_overtakes_a_later_write(routes, proxy, opensearch, index, after):
    chance, applied = random.Random(1), {}

    def busy_or_noted(meta, lines):
        if chance.random() < 0.1:
            return 429
        applied.setdefault(meta["_id"], []).append(json.loads(lines[1])["n"])
        return None

    def answer(request):
        return (503, b"") if chance.random() < 0.15 else request.forward_items(busy_or_noted)

    sink = eshttp(proxy(answer), "INDEX", index, preserveIds=True, maxBulkBytes=1000)
    routes.run([{"id": n % 12, "n": n} for n in range(48)], *ID_FROM_BODY, sink, *after)
    assert applied == {str(key): list(range(key, 48, 12)) for key in range(12)}


def test_stopping_during_an_outage_leaves_the_input_unacknowledged(caravan, routes, port):
    waiting = caravan.write("in/one.json", "{}")
    sink = eshttp(SimpleNamespace(port=port), "INDEX", "any")
    route = routes.write(sink, source="file:in?initialDelay=0")
    running = caravan.start("run", route, "--shutdown-seconds", 0.3)
    running.wait_for_log("cannot connect")
    assert running.stop(timeout=5) == 1
    assert "1 unfinished" in running.stderr
    assert waiting.exists()


def test_a_server_killed_under_load_loses_and_doubles_nothing(
    caravan, routes, service, opensearch, index
):
    opensearch.create(index)
    opensearch.create(f"{index}-from")
    opensearch.load(f"{index}-from", numbered(10_000))
    caravan.write("in/lines", "".join(f'{{"n": {n}}}\n' for n in range(30_000)))
    split = {
        "tokenize": "\n",
        "streaming": True,
        "steps": [{"to": eshttp(opensearch, "INDEX", index)}],
    }
    ends = (f"{opensearch.url}/{index}-{end}" for end in ("from", "to"))
    copying = caravan.start("reindex", *ends, "--rate=4000", "--data-dir=copy")
    wait_until(lambda: opensearch.count(f"{index}-to") > 0, "the copy to begin")
    route = routes.write({"split": split}, source="file:in?initialDelay=0&repeatCount=1")
    writing = caravan.start("run", route)
    wait_until(lambda: opensearch.count(index) > 0, "the route to begin")

    [node] = service("opensearch")
    node.kill()
    assert (writing.returncode, copying.returncode) == (None, None)
    node.start(keep_data=True)
    assert writing.wait(90) == 0, writing.stderr
    assert copying.wait(90) == 0, copying.stderr
    assert numbers_in(opensearch, index) == list(range(30_000))
    assert opensearch.documents(f"{index}-to") == numbered(10_000)


def fail_a_shard(request):
    page = json.loads(request.forward()[1])
    page["_shards"] |= {"successful": 0, "failed": 1}
    page["hits"]["hits"] = []
    return 200, page


def end_early(request):
    page = json.loads(request.forward()[1])
    page["hits"]["hits"] = []
    return 200, page


PAGE_FAULTS = pytest.mark.parametrize(
    "fault", [fail_a_shard, end_early, lose_reply, lambda _: (429, b""), lambda _: (404, b"")]
)


def is_scroll_page(request):
    return (request.method, request.path) == ("POST", "/_search/scroll")


@PAGE_FAULTS
def test_a_broken_scroll_fails_the_run_and_is_never_resent(routes, proxy, opensearch, index, fault):
    opensearch.load(index, numbered(30))
    assert opensearch.count(index) == 30
    front = proxy(lambda request: fault(request) if is_scroll_page(request) else None)
    source = eshttp(front, "SCAN_SCROLL", index, scrollSize=10)
    assert "cannot scan" in routes.run([], "stream:out", source=source, status=1).stderr
    assert sum(map(is_scroll_page, front.requests)) == 1


@PAGE_FAULTS
def test_reindex_starts_a_broken_slice_again(caravan, proxy, opensearch, index, fault):
    opensearch.create(index, max_result_window=5000)
    opensearch.load(index, numbered(300))
    pages = count()
    front = proxy(lambda r: fault(r) if is_scroll_page(r) and next(pages) == 0 else None)
    result = caravan.run("reindex", f"{front.url}/{index}", "copy.jsonl", "--rate=1500")
    assert "starting a slice again" in result.stderr
    lines = (caravan.folder / "copy.jsonl").read_text().splitlines()
    assert sorted(int(json.loads(line)["_id"]) for line in lines) == list(range(300))


@pytest.mark.parametrize("server", ["elasticsearch"], indirect=True)
def test_a_point_in_time_page_is_asked_for_again(routes, proxy, server, index):
    server.load(index, numbered(30))
    assert server.count(index) == 30
    faults = iter([lambda _: (429, b""), lose_reply])

    def answer(request):
        return next(faults, lambda _: None)(request) if b"search_after" in request.body else None

    source = eshttp(proxy(answer, real=server), "SCAN_SCROLL", index, scrollSize=10)
    printed = routes.run([], body("${header.indexId}"), "stream:out", source=source).stdout
    assert sorted(map(int, printed.split())) == list(range(30))
    assert next(faults, None) is None


def test_requests_are_spread_over_the_nodes_that_answer(routes, proxy, opensearch, index, port):
    nodes = proxy(), proxy(), proxy(lambda _: (503, b""))
    hosts = ",".join(f"127.0.0.1:{one}" for one in (port, *(node.port for node in nodes)))
    sink = f"eshttp:c?hostAddresses={hosts}&operation=INDEX&indexName={index}&maxBulkBytes=500"
    routes.run(numbered(200).values(), sink)
    assert numbers_in(opensearch, index) == list(range(200))
    assert min(len(node.bulks) for node in nodes[:2]) > 8


def test_sniffing_finds_the_data_nodes(routes, proxy, index):
    plain, named, master = proxy(), proxy(), proxy()
    listed = [
        (["data"], f"127.0.0.1:{plain.port}"),
        (["master", "data_hot"], f"localhost/127.0.0.1:{named.port}"),
        (["master"], f"127.0.0.1:{master.port}"),
    ]
    nodes = {at: {"roles": roles, "http": {"publish_address": at}} for roles, at in listed}
    seed = proxy(lambda r: (200, {"nodes": nodes}) if r.path == "/_nodes/http" else None)
    routes.run(numbered(100).values(), eshttp(seed, "INDEX", index, maxBulkBytes=500))
    assert not plain.requests
    sink = eshttp(seed, "INDEX", index, maxBulkBytes=500, enableSniffer=True)
    routes.run(numbered(100).values(), sink)
    assert plain.bulks
    assert named.bulks[0].headers["Host"] == f"localhost:{named.port}"
    assert not master.requests


def test_gzip_and_sniffing_work_on_the_real_servers(routes, server, index):
    options = {"enableCompression": True, "enableSniffer": True}
    routes.run(numbered(500).values(), eshttp(server, "INDEX", index, **options))
    assert server.count(index) == 500
    source = eshttp(server, "SCAN_SCROLL", index, scrollSize=100, **options)
    assert len(routes.run([], "stream:out", source=source).stdout.splitlines()) == 500


@pytest.mark.parametrize(
    ("level", "replicas", "sent"),
    [
        ("DEFAULT", 0, ""),
        ("ONE", 0, "1"),
        ("ALL", 0, "all"),
        ("QUORUM", 1, "1"),
        ("QUORUM", 3, "3"),
    ],
)
def test_consistency_level_is_sent_as_active_shards(
    routes, proxy, opensearch, index, level, replicas, sent
):
    opensearch.create(index, number_of_replicas=replicas)
    front = proxy(lambda r: r.forward_items(lambda *_: None) if r.is_bulk else None)
    routes.run([{}], eshttp(front, "INDEX", index, consistencyLevel=level))
    assert front.bulks[0].path.partition("wait_for_active_shards=")[2] == sent


@pytest.fixture
def tls(tmp_path):
    """A server's context, whose certificate is cert.pem and names 127.0.0.1 alone."""
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    )
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    return context


@pytest.mark.parametrize(
    ("login", "scheme", "plain"),
    [
        ({"user": "ann", "password": "RAW(s+cr%t)"}, "Basic", b"ann:s+cr%t"),
        ({"apiKey": "id:key"}, "ApiKey", b"id:key"),
        ({"apiKey": "aWQ6a2V5"}, "ApiKey", b"id:key"),
    ],
)
def test_logins_over_tls(routes, proxy, opensearch, index, tls, login, scheme, plain):
    front = proxy(tls=tls)
    routes.run([{}], eshttp(front, "INDEX", index, certificatePath="cert.pem", **login))
    assert front.bulks[0].headers["Authorization"] == f"{scheme} {base64.b64encode(plain).decode()}"
    assert opensearch.count(index) == 1


def test_reindex_verifies_the_certificate_and_shows_no_password(
    caravan, proxy, opensearch, index, tls
):
    opensearch.load(index, numbered(1))
    front = proxy(tls=tls)

    def run(host, *options, status):
        source = f"https://ann:hunter2@{host}:{front.port}/{index}"
        result = caravan.run("reindex", source, "copy.jsonl", *options, status=status)
        assert "hunter2" not in result.stdout + result.stderr
        return result.stderr

    assert "self-signed" in run("127.0.0.1", status=1)
    assert "mismatch" in run("localhost", "--ca-file=cert.pem", status=1)
    assert not front.requests
    run("127.0.0.1", "--ca-file=cert.pem", status=0)
    assert front.requests[0].headers["Authorization"] == "Basic YW5uOmh1bnRlcjI="
