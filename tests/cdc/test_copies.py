import time
import uuid

import pytest

from harness import mutations
from harness.mutations import rows
from harness.scylla import Edit, Table, now


@pytest.fixture
def index(table, search):
    yield ["--index", f"{search.url}/{table.name}"]
    search.raw("DELETE", f"/{table.name}")


@pytest.fixture
def replicate(scylla, cdc):
    def run(table, *arguments, to="127.0.0.1", **options):
        target = ["-d", to, "--destination-keyspace", scylla.copy]
        return cdc("replicate", table, *target, *arguments, **options)

    return run


@pytest.mark.parametrize("tablets", [False, True])
def test_replica_and_index_equal_the_table_after_kills(scylla, caravan, search, tablets):
    mutations.run(scylla, caravan, search, seed=7, count=900, rounds=2, tablets=tablets)


def test_the_document_follows_partial_updates_nulls_and_the_delete(table, cdc, search, index):
    def documents():
        cdc("index", table, *index)
        return {key: (d["a"], d["b"]) for key, d in search.documents(table.name).items()}

    table.write([1, 2], insert=True, a=1, b="2")
    assert documents() == {"1:2": (1, "2")}
    table.write([1, 2], a=3)
    assert documents() == {"1:2": (3, "2")}
    table.write([1, 2], b=None)
    assert documents() == {"1:2": (3, None)}
    search.call("DELETE", f"/{table.name}")
    assert documents() == {"1:2": (3, None)}
    table.delete([1, 2])
    assert documents() == {}


def test_expired_cells_leave_the_index_though_nothing_is_logged(table, cdc, search, index):
    table.write([1, 1], insert=True, ttl=2, a=1)
    cdc("index", table, *index)
    table.write([2, 2], insert=True, b="stays")
    table.write([2, 2], ttl=2, a=2)
    cdc("index", table, *index)
    time.sleep(5)
    cdc("index", table, *index)
    assert search.documents(table.name) == {
        "2:2": {"pk": 2, "ck": 2, "a": None, "b": "stays", "cdc$partition": "2"}
    }


def test_verify_lists_and_repairs_each_kind_of_difference(table, cdc, search, index):
    for key in range(3):
        table.write([key, 0], a=key)
    cdc("index", table, *index)
    run = table.cluster.session.execute
    run(f"DELETE FROM {table.base} WHERE pk = 0")
    run(f"UPDATE {table.base} SET a = 9 WHERE pk IN (1, 5) AND ck = 0")
    search.load(table.name, {"stray": {"b": "x"}})
    found = cdc("verify", table, *index, status=1).stdout.splitlines()
    assert sorted(found) == ["different 1:0", "extra 0:0", "extra stray", "missing 5:0"]
    cdc("verify", table, *index, "--repair")
    assert cdc("verify", table, *index).stdout == ""
    documents = search.documents(table.name)
    assert {key: d["a"] for key, d in documents.items()} == {"1:0": 9, "2:0": 2, "5:0": 9}


def test_a_rejected_document_is_reported_and_holds_up_no_other(table, cdc, search, index):
    search.create(table.name, {"properties": {"b": {"type": "long"}}})
    cdc("index", table, *index)
    table.write([1, 1], b="no number")
    table.write([1, 2], b="2")
    assert "rejected document '1:1'" in cdc("index", table, *index, status=1).stderr
    assert list(search.documents(table.name)) == ["1:2"]
    cdc("index", table, *index)


def test_an_index_that_is_down_at_the_start_is_waited_for(table, caravan, port):
    index = ["--index", f"http://127.0.0.1:{port}/down"]
    caravan.start("cdc", "index", *table.arguments(), *index).wait_for_log(
        "(?s)(trying again.*){2}"
    )


def test_a_copy_must_exist_and_expires_with_its_source(table, replicate):
    assert "in the destination" in replicate(table, status=2).stderr
    table.make_copy()
    table.write([1, 1], ttl=5000, at=now() - 3000 * 10**6, a=1)
    assert "'preimage': 'true'" in replicate(table, "-m", "preimage", status=2).stderr
    replicate(table)
    assert 1800 < rows(table, table.copy, "ttl(a) AS left")[0]["left"] <= 2000


def test_a_table_of_keys_alone_is_replicated(scylla, replicate):
    table = Table(scylla, {"pk": "int"})
    table.make_copy()
    table.write([1], insert=True)
    table.write([2], insert=True)
    table.delete([1])
    replicate(table)
    assert rows(table, table.copy) == [{"pk": 2}]


@pytest.mark.parametrize("mode", ["preimage", "postimage"])
def test_images_find_or_mend_a_damaged_copy(scylla, replicate, mode):
    columns = {"pk": "int", "a": "int", "b": "int", "s": "set<int>"}
    table = Table(scylla, columns, **{mode: "true"})
    table.make_copy()
    table.write([1], insert=True, a=1, b=1, s={1})
    table.write([1], a=2, s=Edit({2}))
    assert "Inconsistency" not in replicate(table, "-m", mode).stderr
    assert rows(table, table.copy) == rows(table, table.base)
    scylla.session.execute(f"UPDATE {table.copy} SET a = 8, b = 8 WHERE pk = 1")
    table.write([1], a=3)
    report = replicate(table, "-m", mode).stderr
    assert ("Inconsistency detected." in report) == (mode == "preimage")
    b = 8 if mode == "preimage" else 1
    assert rows(table, table.copy) == [{"pk": 1, "a": 3, "b": b, "s": [1, 2]}]


def test_a_lists_cells_are_written_by_their_keys_which_needs_scylla(scylla, face, replicate):
    table = Table(scylla, {"pk": "int", "l": "list<int>"})
    table.make_copy()
    table.write([1], l=[7, 8, 9])
    assert "only to ScyllaDB" in replicate(table, status=2).stderr
    [cells] = rows(table, table.log, "l")
    removal = {"pk": 1, "cdc$deleted_elements_l": {uuid.UUID(list(cells["l"])[1])}}
    table.log_rows(scylla.tick(), [(1, removal)])
    scylla.session.execute(f"ALTER TABLE {table.copy} ADD l_cells map<timeuuid, int>")
    replicate(table, to=face.address)
    assert list(rows(table, table.copy)[0]["l_cells"].values()) == [7, 9]
