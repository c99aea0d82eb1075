"""Every operation, on each real server."""

import json

import pytest

from harness.paths import BUILD, ROOT
from harness.process import Process
from tests.search.steps import ID_FROM_BODY, PARSE, aggregate, body, eshttp, header, numbered

EXAMPLES = ROOT / "examples" / "search"
NUMBERS_ONLY = {"properties": {"n": {"type": "long"}}}
ODD_ID = 'a/b?c#d "e" \\ é+%'


def test_index_gives_the_new_id_and_keeps_the_bytes(routes, server, index):
    text = '{"big": 228930314431312345, "price": 1.10, "name": "é"}'
    [made] = routes.replies([text], header("indexId", "unused"), eshttp(server, "INDEX", index))
    assert made != "unused"
    assert server.raw("GET", f"/{index}/_source/{made}") == (200, text.encode())


def test_a_document_is_written_read_updated_and_deleted_by_any_id(routes, server, index):
    def run(operation, line, *steps, **options):
        return routes.replies([line], *steps, eshttp(server, operation, index, **options))[0]

    assert run("INDEX", {"id": ODD_ID, "a": 1}, *ID_FROM_BODY, preserveIds=True) == ODD_ID
    assert run("UPDATE", {"id": ODD_ID, "b": 2}, *ID_FROM_BODY) == ODD_ID
    assert json.loads(run("GET_BY_ID", ODD_ID))["_source"] == {"id": ODD_ID, "a": 1, "b": 2}
    assert json.loads(run("DELETE", ODD_ID))["result"] == "deleted"
    assert json.loads(run("DELETE", ODD_ID))["result"] == "not_found"
    assert json.loads(run("GET_BY_ID", ODD_ID))["found"] is False


@pytest.mark.parametrize("steps", [(), (PARSE,)], ids=["text", "maps"])
def test_reads_take_text_or_maps(routes, server, index, steps):
    def run(operation, line):
        return routes.replies([line], *steps, eshttp(server, operation, index))[0]

    server.load(index, numbered(5))
    assert server.count(index) == 5
    over_two = {"query": {"range": {"n": {"gt": 2}}}, "sort": ["n"]}
    assert [hit["_id"] for hit in run("SEARCH", over_two)["hits"]["hits"]] == ["3", "4"]
    found = map(json.loads, run("MULTIGET", ["1", {"_id": "9"}]))
    assert [one.get("_source") for one in found] == [{"n": 1}, None]
    responses = run("MULTISEARCH", [{"index": index, "type": "old", **over_two}, {}])
    assert [one["hits"]["total"]["value"] for one in responses] == [2, 5]


def test_exists_is_about_the_index_that_a_header_names(routes, server, index):
    server.create(index)
    steps = header("indexName", "${body}"), eshttp(server, "EXISTS", None)
    assert routes.replies([index, f"{index}-not"], *steps) == [True, False]


def test_bulk_index_takes_a_list_or_a_map_by_id(routes, server, index):
    [ids] = routes.replies([['{"n": 0}', {"n": 1}]], eshttp(server, "BULK_INDEX", index))
    by_id = eshttp(server, "BULK_INDEX", index, preserveIds=True)
    assert routes.replies([{ODD_ID: '{\n"n": 2}'}], by_id) == [[ODD_ID]]
    assert server.documents(index) == {ids[0]: {"n": 0}, ids[1]: {"n": 1}, ODD_ID: {"n": 2}}


def test_operations_chosen_by_header_keep_their_order(routes, opensearch, index):
    lines = []
    for n in range(20):
        lines += [{"op": "INDEX", "id": "x", "body": {"n": n}}, {"op": "GET_BY_ID", "body": "x"}]
    steps = *ID_FROM_BODY, header("operation", "${body[op]}"), body("${body[body]}")
    replies = routes.replies(lines, *steps, eshttp(opensearch, "DELETE", index, preserveIds=True))
    assert [json.loads(reply)["_source"]["n"] for reply in replies[1::2]] == list(range(20))


@pytest.mark.parametrize("scheme", ["elasticsearch", "opensearch"])
def test_camels_own_components(routes, opensearch, index, scheme):
    def run(operation, line, *steps, query=""):
        uri = f"{scheme}:c?hostAddresses=127.0.0.1:{opensearch.port}&indexName={index}"
        return routes.replies([line], *steps, f"{uri}&operation={operation}{query}")[0]

    named = header(f"Camel{scheme.title()}IndexId", "one")
    assert run("Ping", "x") is True
    assert run("Index", {"n": 1}, named) == "one"
    assert run("Update", {"doc": {"m": 2}}, header("indexId", "one")) == "one"
    assert run("Update", {"k": 3}, named, query="&enableDocumentOnlyMode=true") == "one"
    assert run("GetById", "one")["_source"] == {"n": 1, "m": 2, "k": 3}
    assert [item["result"] for item in run("Bulk", [{"n": 2}, {"n": 3}])] == ["created"] * 2
    assert opensearch.count(index) == 3
    assert run("Search", {"term": {"n": 1}})["hits"][0]["_id"] == "one"
    assert len(run("Search", {"query": {"match_all": {}}}, query="&size=2")["hits"]) == 2
    assert len(run("Search", {}, query="&size=2&useScroll=true")) == 3
    assert run("MultiGet", ["one"])[0]["found"] is True
    assert run("Delete", "one") == "Deleted"
    assert run("Exists", "x", header(f"Camel{scheme.title()}IndexName", f"{index}-not")) is False
    assert run("DeleteIndex", "x") is True
    assert not opensearch.exists(index)


def test_a_component_bean_gives_defaults(routes, opensearch, index):
    bean = {
        "name": "search",
        "type": "org.apache.camel.component.opensearch.OpensearchComponent",
        "properties": {"hostAddresses": opensearch.url},
    }
    uri = f"search:c?operation=Index&indexName={index}"
    routes.run([{"n": 1}], uri, before=[{"beans": [bean]}])
    assert opensearch.count(index) == 1


def test_a_scan_gives_each_match_once_and_frees_its_cursor(routes, proxy, server, index):
    server.create(index, number_of_shards=2)
    server.load(index, numbered(100))
    assert server.count(index) == 100
    front = proxy(real=server)
    query = 'RAW({"range":{"n":{"lt":95}}})'
    source = eshttp(front, "SCAN_SCROLL", index, scrollSize=10, scanQuery=query)
    line = body("${header.indexName} ${header.indexId} ${body}")
    printed = routes.run([], line, "stream:out", source=source).stdout.splitlines()
    assert sorted(printed) == sorted(f'{index} {n} {{"n": {n}}}' for n in range(95))
    assert front.requests[-1].method == "DELETE"


@pytest.mark.parametrize("way", ["single", "bulk", "camel"])
def test_a_copy_keeps_the_routing_that_children_need(routes, opensearch, index, way):
    join, copy = {"_routing": {"required": True}}, f"{index}-copy"
    for name in (index, copy):
        opensearch.create(name, join, number_of_shards=3)
    action = '{{"index":{{"_id":"{0}","routing":"parent {0}"}}}}'.format
    opensearch.bulk(index, (line for n in range(20) for line in (action(n), "{}")))
    assert opensearch.count(index) == 20
    sink = {
        "single": eshttp(opensearch, "INDEX", copy, preserveIds=True),
        "bulk": aggregate(
            "BulkReindexStrategy",
            7,
            eshttp(opensearch, "BULK_INDEX", copy, preserveIds=True),
        ),
        "camel": f"opensearch:c?hostAddresses={opensearch.url}&operation=Index&indexName={copy}",
    }[way]
    routes.run([], sink, source=eshttp(opensearch, "SCAN_SCROLL", index))
    copied = {hit["_id"]: hit["_routing"] for hit in opensearch.hits(copy)}
    assert copied == {str(n): f"parent {n}" for n in range(20)}


def test_equal_ids_from_two_indices_stay_apart(routes, opensearch, index):
    for name in "ab":
        opensearch.load(f"{index}-{name}", {"1": {"from": name}})
    assert opensearch.count(f"{index}-*") == 2
    sink = aggregate(
        "BulkReindexStrategy", 2, eshttp(opensearch, "BULK_INDEX", None, preserveIds=True)
    )
    routes.run([], sink, source=eshttp(opensearch, "SCAN_SCROLL", f"{index}-*"))
    for name in "ab":
        document = opensearch.call("GET", f"/{index}-{name}/_doc/1")
        assert (document["_version"], document["_source"]) == (2, {"from": name})


def test_one_rejected_document_of_a_group_is_parked_alone_and_replays(
    caravan, routes, server, index
):
    server.create(index, NUMBERS_ONLY)
    lines = [{"id": "a", "n": 1}, {"id": "b", "n": "text"}, {"id": "c", "n": 3}]
    sink = eshttp(server, "BULK_INDEX", index, preserveIds=True)
    steps = *ID_FROM_BODY, aggregate("BulkReindexStrategy", 3, sink)
    assert "mapper_parsing_exception" in routes.run(lines, *steps, status=1).stderr
    assert set(server.documents(index)) == {"a", "c"}
    assert [json.loads(parked["body"]) for parked in routes.parked()] == [lines[1]]

    server.call("DELETE", f"/{index}")
    caravan.run("queue", "replay", "caravan.failed")
    routes.run([], *steps)
    assert server.documents(index) == {"b": lines[1]}


def test_a_handler_gets_each_rejected_document_by_itself(routes, opensearch, index):
    opensearch.create(index, NUMBERS_ONLY)
    channel = {"errorHandler": {"deadLetterChannel": {"deadLetterUri": "stream:out"}}}
    lines = ['{"n":1}', '{"n":"text"}', "not JSON", '{"n":4}']
    sink = aggregate("BulkIndexStrategy", 4, eshttp(opensearch, "BULK_INDEX", index))
    assert routes.run(lines, sink, before=[channel]).stdout.splitlines() == lines[1:3]
    assert opensearch.count(index) == 2


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ({"id": "x" * 513}, "1 to 512 bytes"),
        ({"no": "id"}, "has no indexId"),
        ({"id": "big", "text": "x" * 11_000_000}, "status 413"),
    ],
    ids=["long id", "no id", "over the server's limit"],
)
def test_a_document_that_cannot_be_sent_fails_alone(routes, opensearch, index, line, reason):
    sink = eshttp(opensearch, "INDEX", index, preserveIds=True)
    result = routes.run([{"id": "a"}, line, {"id": "b"}], *ID_FROM_BODY, sink, status=1)
    assert reason in result.stderr
    assert set(opensearch.documents(index)) == {"a", "b"}


@pytest.mark.parametrize(
    ("uri", "complaint"),
    [
        ("eshttp://c&ip=localhost&operation=INDEX", "must follow a '?'"),
        ("eshttp://c?operation=INDX", "did you mean 'INDEX'"),
        ("eshttp://c?operation=SCAN_SCROLL", "only in `from`"),
        ("eshttp://c?consistencyLevel=TWO", "QUORUM"),
        ("opensearch:c?hostAddresses=http://ann:secret@host", "user and password"),
    ],
)
def test_a_wrong_endpoint_is_refused_at_load(caravan, routes, uri, complaint):
    report = caravan.run("check", routes.write(uri), status=2).stdout
    assert complaint in report
    assert "secret" not in report


def run_example(caravan, way, name, port, *indices, stdin=""):
    if way == "route file":
        values = zip(["to", "from"], reversed(indices), strict=False)
        properties = [f"--property={key}={value}" for key, value in [("port", port), *values]]
        caravan.run("run", EXAMPLES / f"{name}.yaml", *properties, stdin=stdin)
        return
    with Process(
        [BUILD / "bin" / "example-search-routes", port, *indices], cwd=caravan.folder
    ) as program:
        program.write(stdin)
        program.close_input()
        assert program.wait() == 0, program.stderr


@pytest.mark.parametrize("way", ["route file", "C++"])
def test_the_copy_example(caravan, server, index, way):
    server.load(index, numbered(1100))
    assert server.count(index) == 1100
    run_example(caravan, way, "copy", server.port, index, f"{index}-copy")
    assert server.documents(f"{index}-copy") == numbered(1100)


@pytest.mark.parametrize("way", ["route file", "C++"])
def test_the_posts_example(caravan, server, index, way):
    posts = [{"id": 10**18 + n, "text": f"post {n} 😀"} for n in range(2500)]
    stdin = "".join(f"{json.dumps(post)}\n" for post in posts)
    run_example(caravan, way, "posts", server.port, index, stdin=stdin)
    assert sorted(server.documents(index).values(), key=lambda post: post["id"]) == posts
