import json
import signal
import time

import pytest

from harness.paths import BUILD, CARAVAN
from harness.process import Process
from harness.scylla import INSERT, POST_IMAGE, PRE_IMAGE, UPDATE, Edit, Table, iso, now, timeuuid

SECOND = 1_000_000


def test_the_stand_in_logs_the_rows_that_scyllas_manual_shows(scylla):
    assert str(timeuuid(1584969040910883)).startswith("b223c55e-6d07-11ea-")
    table = Table(scylla, {"pk": "int", "ck": "int", "v": "map<int, text>"}, ["ck"])
    table.write([0, 0], v=Edit({1: "v1", 2: "v2"}))
    table.write([0, 0], v=Edit(remove={1, 2, 3}))
    table.write([0, 0], v=None)
    table.write([0, 0], v={1: "v1", 2: "v2"})
    table.delete_range([0], 0, 2, [False, True])
    table.delete_range([0], None, 3, [True, False])
    scylla.flush()
    names = '"cdc$batch_seq_no", "cdc$operation", ck, v, "cdc$deleted_v", "cdc$deleted_elements_v"'
    assert [tuple(row) for row in scylla.session.execute(f"SELECT {names} FROM {table.log}")] == [
        (0, 1, 0, {1: "v1", 2: "v2"}, None, None),
        (0, 1, 0, None, None, {1, 2, 3}),
        (0, 1, 0, None, True, None),
        (0, 1, 0, {1: "v1", 2: "v2"}, True, None),
        (0, 6, 0, None, None, None),
        (1, 7, 2, None, None, None),
        (0, 5, None, None, None, None),
        (1, 8, 3, None, None, None),
    ]


def test_json_keeps_untouched_null_and_deleted_apart(scylla, changes):
    columns = {"pk": "int", "ck": "int", "a": "int", "b": "int", "s": "set<int>", "p": "point"}
    table = Table(scylla, columns, ["ck"])
    table.write([1, 2], insert=True, ttl=500, a=1, b=2)
    table.write([1, 2], b=None)
    table.write([1, 2], s=Edit({1}, {2}), p=Edit({0: 5, 1: None}))
    table.delete([1, 2])
    table.delete_range([1], 4, None, [False, True])
    table.delete([1])
    table.log_rows(scylla.tick(), [(-3, {"pk": 1, "ck": 2}), (-4, {"pk": 1})])
    found = changes(table)
    row = {"pk": 1, "ck": 2}
    elements = {
        "s": {"cleared": False, "added": [1], "removed": [2]},
        "p": {"cleared": False, "added": {"x": 5}, "removed": ["y"]},
    }
    assert [(c["operation"], c["key"], c["columns"], c.get("ttl")) for c in found] == [
        ("ROW_INSERT", row, {"a": 1, "b": 2}, 500),
        ("ROW_UPDATE", row, {"b": None}, None),
        ("ROW_UPDATE", row, elements, None),
        ("ROW_DELETE", row, {}, None),
        ("ROW_RANGE_DELETE_EXCLUSIVE_LEFT_BOUND", {"pk": 1, "ck": 4}, {}, None),
        ("ROW_RANGE_DELETE_INCLUSIVE_RIGHT_BOUND", {"pk": 1}, {}, None),
        ("PARTITION_DELETE", {"pk": 1}, {}, None),
        ("ROW_EXPIRED", row, {}, None),
        ("PARTITION_EXPIRED", {"pk": 1}, {}, None),
    ]


def test_the_printer_shows_boxes_cuts_nothing_and_ends_well_on_sigint(table):
    table.set_options(enabled="true", ttl="0")
    table.new_generation(1, start=1584969000 * SECOND)
    table.write([1, 2], ttl=9, at=1584969040910883, b="é" * 120)
    table.cluster.flush()
    command = [CARAVAN.with_name("scylla-cdc-printer"), *table.arguments()]
    with Process(command, env={"TZ": "UTC"}) as printer:
        printer.wait_for_output("┘")
        printer.send_signal(signal.SIGINT)
        assert printer.wait() == 0
        box = printer.stdout
    assert {len(line) for line in box.splitlines()} == {58, 0}
    assert box.count("é") == 120
    lines = [" ".join(line.strip("│").split()) for line in box.splitlines()]
    assert {
        "Timestamp: 23/03/2020, 13:10:40.910",
        "Operation type: ROW_UPDATE",
        "TTL: 9",
        "a: null",
        "ck (schema): ck, INT, CLUSTERING_KEY",
    } <= set(lines)


def test_mistakes_are_named_at_once_with_their_cure(table, cdc):
    assert "is not earliest" in cdc("print", table, "--from", "noon", status=2).stderr
    table.set_options(enabled="false", ttl="60")
    cure = (
        f"""ALTER TABLE "cdc_test"."{table.name}" WITH cdc = {{'enabled': 'true', 'ttl': '60'}}"""
    )
    assert cure in cdc("print", table, status=2).stderr
    table.name = "absent"
    assert "CREATE TABLE" in cdc("print", table, status=2).stderr


def test_a_late_row_within_the_confidence_window_is_delivered(table, caravan):
    table.write([1, 1], at=now() - 60 * SECOND, a=1)
    moment = now()
    table.write([1, 1], at=moment, a=3)
    table.cluster.flush()
    options = ["--format", "json", "--confidence-window", "6s", "--until", iso(moment)]
    reader = caravan.start("cdc", "print", *table.arguments(), *options)
    reader.wait_for_output('"a":1')
    table.write([1, 1], at=moment - 1, a=2)
    table.cluster.flush()
    in_time = now() < moment + 6 * SECOND
    assert reader.wait() == 0
    numbers = [json.loads(line)["columns"]["a"] for line in reader.stdout.splitlines()]
    assert numbers == [1, 2, 3] or (numbers == [1, 3] and not in_time)


@pytest.mark.parametrize("tablets", [False, True])
def test_order_holds_across_generations_under_scyllas_own_names(
    scylla, face, caravan, so_far, tablets
):
    table = Table(scylla, {"pk": "int", "a": "int"}, tablets=tablets, groups=2, shards=130)
    for number in range(600):
        table.write([number % 7], a=number)
        if number % 200 == 150:
            table.new_generation(5)
            table.new_generation(3)
    place = ["-k", scylla.keyspace, "-t", table.name, "-s", face.address]
    options = ["--format", "json", "--confidence-window", "0", "--until", so_far()]
    lines = caravan.run("cdc", "print", *place, *options).stdout.splitlines()
    numbers = [json.loads(line)["columns"]["a"] for line in lines]
    assert sorted(numbers, key=lambda n: n % 7) == sorted(range(600), key=lambda n: n % 7)
    asked = "\n".join(face.prepared)
    assert "BYPASS CACHE" in asked
    assert ("system.cdc_streams" if tablets else "system_distributed.cdc_streams_desc") in asked


def test_an_empty_day_on_2048_streams_takes_few_queries(scylla, face, caravan, so_far):
    table = Table(scylla, {"pk": "int", "a": "int"}, tablets=True, groups=2048)
    options = ["--confidence-window", "0", "--until", so_far()]
    assert caravan.run("cdc", "print", *table.arguments(face.address), *options).stdout == ""
    assert 2048 < face.executed < 10_000


def test_a_column_added_while_reading_appears(table, caravan):
    table.write([1, 1], at=now() - 60 * SECOND, a=1)
    table.cluster.flush()
    options = ["--format", "json", "--confidence-window", "0"]
    reader = caravan.start("cdc", "print", *table.arguments(), *options)
    reader.wait_for_output('"a":1')
    reader.send_signal(signal.SIGSTOP)
    table.add_column("aa", "text")
    table.write([1, 1], a=2, aa="new")
    table.cluster.flush()
    reader.send_signal(signal.SIGCONT)
    reader.wait_for_output('"columns":{"a":2,"aa":"new"}')


def test_debezium_pairs_images_by_key_in_a_batch_longer_than_a_page(table, changes):
    def rows(operation, offset):
        return [(operation, {"pk": 1, "ck": ck, "a": ck + offset}) for ck in range(50)]

    table.log_rows(now(), rows(PRE_IMAGE, 100)[1:] + rows(UPDATE, 0) + rows(POST_IMAGE, 200)[::-1])
    found = changes(table, form="debezium")
    assert [(c["op"], c["before"] and c["before"]["a"], c["after"]["a"]) for c in found] == [
        ("u", {"value": ck + 100} if ck else None, {"value": ck + 200}) for ck in range(50)
    ]


def test_the_example_of_the_library_prints_changes(table, so_far):
    names = [table.cluster.keyspace, table.name]
    # Its confidence window is the default, so the writes that it is to see are old.
    for number in range(20):
        table.write([number % 2, 0], at=now() - 600 * SECOND, a=number)
    so_far()
    until = iso(now() - 300 * SECOND)
    program = BUILD / "bin" / "example-cdc-printer"
    with Process([program, "127.0.0.1", *names, until, table.cluster.metadata]) as example:
        assert example.wait() == 0, example.stderr
        lines = [line.split(" ", 2)[2] for line in example.stdout.splitlines()]
    expected = [f"ROW_UPDATE pk={n % 2} ck=0 a={n}" for n in (*range(0, 20, 2), *range(1, 20, 2))]
    assert sorted(lines, key=lambda line: "pk=1" in line) == expected
    with Process([program, "127.0.0.1", names[0], "absent"]) as example:
        assert example.wait() == 1
        assert "does not exist" in example.stderr


def test_the_library_retries_a_failed_future_and_goes_on_from_where_it_stopped(table, tmp_path):
    def consume(count):
        names = [table.cluster.keyspace, table.name, table.cluster.metadata]
        with Process([BUILD / "bin" / "cdc-consumer", *names, tmp_path, count]) as program:
            assert program.wait() == 0, program.stderr
            return [tuple(map(int, line.split())) for line in program.stdout.splitlines()]

    for number in range(40):
        table.write([number % 8, 0], at=now() - 7200 * SECOND, a=number, b="text")
    table.cluster.flush()
    seen = consume(40)
    first_seen = list(dict.fromkeys(number for _, _, number in seen))
    assert sorted(first_seen, key=lambda n: n % 8) == sorted(range(40), key=lambda n: n % 8)
    assert len({(worker, key) for worker, key, _ in seen}) == 8
    table.write([1, 0], a=40, b="text")
    table.cluster.flush()
    assert {number for _, _, number in consume(1)} == {40}


class TestRoute:
    @pytest.fixture
    def route(self, caravan, table, so_far):
        def write(options="", steps=({"to": "stream:out"},)):
            uri = (
                f"scylla-cdc:127.0.0.1/cdc_test/{table.name}?confidenceWindow=0&metadataKeyspace="
                f"{table.cluster.metadata}&until={so_far().removesuffix('+00:00')}{options}"
            )
            routes = [{"route": {"id": "changes", "from": {"uri": uri, "steps": steps}}}]
            return caravan.write("route.yaml", json.dumps(routes))

        return write

    @pytest.fixture
    def bodies(self, caravan, route):
        return lambda options="": [
            json.loads(line) for line in caravan.run("run", route(options)).stdout.splitlines()
        ]

    @pytest.mark.parametrize("store", ["", "&checkpointTable=positions"])
    def test_a_snapshot_is_followed_by_each_change_once(self, table, bodies, store):
        options = f"&snapshot=true&format=debezium{store}"
        table.write([1, 1], insert=True, a=1)
        [first] = bodies(options)
        assert (first["op"], first["source"]["snapshot"]) == ("r", "true")
        assert first["after"] == {"pk": 1, "ck": 1, "a": {"value": 1}, "b": {"value": None}}
        table.write([1, 1], b=None)
        table.delete([1, 1])
        assert [(c["op"], c["before"], c["after"]) for c in bodies(options)] == [
            ("u", None, {"pk": 1, "ck": 1, "a": None, "b": {"value": None}}),
            ("d", {"pk": 1, "ck": 1, "a": None, "b": None}, None),
        ]
        assert bodies(options) == []

    def test_a_crash_within_a_batch_loses_none_of_it(self, table, caravan, route, bodies):
        table.log_rows(now(), [(INSERT, {"pk": 1, "ck": ck}) for ck in range(3)])
        later = {"simple": "${header.CdcKey} != '1:0'", "steps": [{"delay": {"constant": "60000"}}]}
        process = caravan.start("run", route(steps=[{"filter": later}, {"to": "stream:out"}]))
        process.wait_for_output('"ck":0')
        time.sleep(0.6)  # Lets a wrong checkpoint be saved.
        process.kill()
        assert [change["key"]["ck"] for change in bodies()] == [0, 1, 2]

    def test_a_checkpoint_older_than_the_log_names_what_is_lost(
        self, table, caravan, route, bodies
    ):
        assert bodies() == []
        table.set_options(enabled="true", ttl="1")
        time.sleep(1.1)
        failure = caravan.run("run", route(), status=1).stderr
        assert "left the log before they were read" in failure
        table.write([1, 1], a=1)
        assert len(bodies("&skipLost=true")) == 1
