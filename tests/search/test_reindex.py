"""caravan reindex."""

import json
import re
import time

import pytest

from harness.search import Search
from harness.waiting import wait_until
from tests.search.steps import numbered

MAPPINGS = {"properties": {"n": {"type": "long"}, "name": {"type": "text", "analyzer": "mine"}}}
ANALYSIS = {"analyzer": {"mine": {"type": "custom", "tokenizer": "standard"}}}
SOURCE = b'{ "n": 228930314431312345, "price":1.10e0,"name": "\\u00e9 \xc3\xa9 \\"}" }'


@pytest.fixture
def copy(index):
    return f"{index}-copy"


def fill(server, index):
    server.create(index, MAPPINGS, number_of_shards=2, analysis=ANALYSIS)
    server.load(index, numbered(3000))
    server.call("PUT", f"/{index}/_doc/a%2F%22b?routing=r%201", SOURCE)
    server.call("PUT", f"/{index}/_settings", {"blocks.write": True})


def assert_same(source, index, target, copy):
    def places(server, name):
        return {hit["_id"]: (hit.get("_routing"), hit["_source"]) for hit in server.hits(name)}

    assert places(target, copy) == places(source, index)
    assert target.raw("GET", f"/{copy}/_source/a%2F%22b?routing=r%201") == (200, SOURCE)
    made = target.call("GET", f"/{copy}")[copy]
    assert made["mappings"] == source.call("GET", f"/{index}")[index]["mappings"]
    assert made["settings"]["index"]["number_of_shards"] == "2"


def test_a_copy_has_the_mappings_settings_ids_routing_and_bytes(caravan, server, index, copy):
    fill(server, index)
    result = caravan.run("reindex", f"{server.url}/{index}", f"{server.url}/{copy}")
    assert "counted 3001 in the target; 0 rejected" in result.stdout
    assert_same(server, index, server, copy)
    assert not list(caravan.folder.rglob("*.json"))


@pytest.fixture
def elasticsearch(service):
    return Search(service("elasticsearch")[0].port)


def test_an_index_moves_between_the_products(caravan, opensearch, elasticsearch, index, copy):
    fill(opensearch, index)
    caravan.run("reindex", f"{opensearch.url}/{index}", f"{elasticsearch.url}/{index}")
    caravan.run("reindex", f"{elasticsearch.url}/{index}", f"{opensearch.url}/{copy}")
    assert_same(elasticsearch, index, opensearch, copy)
    elasticsearch.call("DELETE", f"/{index}")


def test_a_backup_restores_to_the_same_index(caravan, opensearch, index, copy):
    fill(opensearch, index)
    caravan.run("reindex", f"{opensearch.url}/{index}", "backup.jsonl")
    assert len((caravan.folder / "backup.jsonl").read_text().splitlines()) == 3001
    again = caravan.run("reindex", f"{opensearch.url}/{index}", "backup.jsonl", status=2)
    assert "exists" in again.stderr
    caravan.run("reindex", "backup.jsonl", f"{opensearch.url}/{copy}")
    assert_same(opensearch, index, opensearch, copy)


def test_an_empty_index_is_copied(caravan, opensearch, index, copy):
    opensearch.create(index)
    caravan.run("reindex", f"{opensearch.url}/{index}", "empty.jsonl")
    caravan.run("reindex", "empty.jsonl", f"{opensearch.url}/{copy}")
    assert opensearch.exists(copy)


def test_a_dry_run_counts_and_a_query_filters(caravan, opensearch, index, copy):
    opensearch.load(index, numbered(100))
    ends = f"{opensearch.url}/{index}", f"{opensearch.url}/{copy}"
    query = "--query", '{"range": {"n": {"lt": 40}}}'
    assert "would copy 40 " in caravan.run("reindex", *ends, *query, "--dry-run").stdout
    assert not opensearch.exists(copy)
    assert not list(caravan.folder.iterdir())
    caravan.run("reindex", *ends, *query)
    assert opensearch.documents(copy) == numbered(40)


def test_the_rate_is_limited(caravan, opensearch, index):
    opensearch.load(index, numbered(300))
    began = time.monotonic()
    caravan.run("reindex", f"{opensearch.url}/{index}", "slow.jsonl", "--rate=300")
    assert time.monotonic() - began > 0.8


def test_a_rejected_document_is_named_and_keeps_the_alias_where_it_is(
    caravan, opensearch, index, copy
):
    alias = f"{index}-live"
    opensearch.load(index, {"good": {"n": "1"}, "bad": {"n": "text"}})
    opensearch.call("PUT", f"/{index}/_alias/{alias}", {"filter": {"match_all": {}}})
    opensearch.create(copy, {"properties": {"n": {"type": "long"}}})
    command = "reindex", f"{opensearch.url}/{alias}", f"{opensearch.url}/{copy}", "--alias", alias
    assert re.search("'bad'.*mapper_parsing_exception", caravan.run(*command, status=1).stderr)
    assert set(opensearch.documents(copy)) == {"good"}
    assert list(opensearch.call("GET", f"/_alias/{alias}")) == [index]

    opensearch.load(index, {"bad": {"n": "2"}})
    caravan.run(*command)
    moved = {copy: {"aliases": {alias: {"filter": {"match_all": {}}}}}}
    assert opensearch.call("GET", f"/_alias/{alias}") == moved


@pytest.mark.parametrize("way", ["index to index", "index to file", "file to index"])
def test_a_killed_copy_goes_on_where_it_was(caravan, proxy, opensearch, index, copy, way):
    documents, front = numbered(5000), proxy()
    source, target = f"{opensearch.url}/{index}", f"{front.url}/{copy}"
    if way == "file to index":
        source = caravan.write(
            "in.jsonl", "".join(f"{json.dumps(d)}\n" for d in documents.values())
        )
    else:
        opensearch.load(index, documents)
    if way == "index to file":
        target = caravan.folder / "out.jsonl"

    def saved():
        states = (json.loads(path.read_text()) for path in caravan.folder.glob(".caravan/*/*.json"))
        return sum(state["copied"] for state in states)

    killed = caravan.start("reindex", source, target, "--rate=2000")
    wait_until(saved, "a checkpoint")
    time.sleep(0.15)  # So that there is work beyond the checkpoint too.
    killed.kill()
    had, sent = saved(), len(front.bulks)
    assert f"earlier run had copied {had} " in caravan.run("reindex", source, target).stdout

    if way == "index to file":
        found = [json.loads(line)["_source"] for line in target.read_text().splitlines()]
    else:
        found = opensearch.documents(copy).values()
        assert sum(len(request.items) for request in front.bulks[sent:]) < 5000
    assert sorted(document["n"] for document in found) == list(range(5000))


def test_progress_is_forgotten_when_the_target_is_replaced(caravan, opensearch, index, copy):
    opensearch.load(index, numbered(3000))
    ends = f"{opensearch.url}/{index}", f"{opensearch.url}/{copy}"
    killed = caravan.start("reindex", *ends, "--rate=1500", "--slices=1")
    wait_until(lambda: opensearch.exists(copy) and opensearch.count(copy) > 1200, "a slice")
    killed.kill()
    opensearch.call("DELETE", f"/{copy}")
    assert "resumed" not in caravan.run("reindex", *ends).stdout
    assert opensearch.count(copy) == 3000


def test_counts_that_disagree_fail_the_copy(caravan, proxy, opensearch, index, copy):
    opensearch.load(index, numbered(10))
    front = proxy(
        lambda r: r.forward_items(lambda m, _: m["_id"] == "3" and 201) if r.is_bulk else None
    )
    result = caravan.run("reindex", f"{opensearch.url}/{index}", f"{front.url}/{copy}", status=1)
    assert "10 documents were copied, but the target has 9" in result.stderr


def test_a_copy_that_stalls_gives_up(caravan, proxy, opensearch, index, copy):
    opensearch.load(index, numbered(10))
    front = proxy(lambda request: (503, b"") if request.is_bulk else None)
    ends = f"{opensearch.url}/{index}", f"{front.url}/{copy}"
    result = caravan.run("reindex", *ends, "--max-stall-seconds=1", status=1)
    assert "nothing was copied for 1s" in result.stderr


def test_a_file_may_be_untidy_and_a_bad_line_is_named(caravan, opensearch, index):
    text = '\ufeff{"_id": 1, "_source": {"n": 1}}\r\n\r\n  {"n": 2}  \r\n{"n": \r\n{"n": 3}'
    file = caravan.write("in.jsonl", text)
    result = caravan.run("reindex", file, f"{opensearch.url}/{index}", status=1)
    assert "line 4: bad JSON" in result.stderr
    documents = opensearch.documents(index)
    assert documents["1"] == {"n": 1}
    assert sorted(document["n"] for document in documents.values()) == [1, 2, 3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[{"n": 1}]', "a JSON array"),
        (b'{\n  "n": 1\n}', "indented JSON"),
        ('{"n": 1}\n'.encode("utf-16"), "UTF-16"),
        (b'{"index": {"_id": "1"}}\n{"n": 1}\n', "_bulk request"),
    ],
)
def test_a_file_of_another_format_is_refused(caravan, opensearch, index, content, cause):
    file = caravan.write("in.json", content)
    assert cause in caravan.run("reindex", file, f"{opensearch.url}/{index}", status=2).stderr
    assert not opensearch.exists(index)


def test_wrong_ends_are_refused(caravan, opensearch, index):
    opensearch.create(index)
    url = f"{opensearch.url}/{index}"
    for ends, status, complaint in [
        ((url, url), 2, "the same index"),
        ((opensearch.url, url), 2, "name of an index"),
        (("localhost:9200/a", url), 2, "http://HOST:PORT/INDEX"),
        ((url, "localhost:9200/a"), 2, "http://HOST:PORT/INDEX"),
        ((f"{url}-not", url), 1, "no such index"),
        ((url, "x", "--query={"), 2, "the query"),
    ]:
        assert complaint in caravan.run("reindex", *ends, status=status).stderr
