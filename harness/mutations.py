"""Random writes to a table, while `caravan cdc index` and `replicate` are killed and restarted.

Afterwards the replica and the index must equal the table, as read by independent clients.
Run as a module, it makes 100,000 writes and also kills its own OpenSearch.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cassandra.cluster import Cluster

from harness import services
from harness.process import Caravan
from harness.scylla import Edit, StandIn, Table, iso
from harness.search import Search
from harness.services import opensearch
from harness.waiting import free_port

_COLUMNS = {
    "pk": "text",
    "c1": "int",
    "c2": "int",
    "a": "int",
    "b": "text",
    "s": "int static",
    "tags": "set<int>",
    "m": "map<int, text>",
    "p": "point",
    "f": "frozen<list<int>>",
}


def mutate(table: Table, dice: random.Random, partitions: int) -> None:
    def few() -> set[int]:
        return {dice.randrange(6) for _ in range(dice.randint(1, 3))}

    def pairs() -> dict[int, str]:
        return {key: f"v{dice.randrange(99)}" for key in few()}

    key = [f"k:{dice.randrange(partitions)}/é", dice.randrange(5), dice.randrange(4)]
    roll = dice.random()
    if roll < 0.01:
        table.delete(key[:1])
    elif roll < 0.05:
        low, high = dice.choice([(None, 1), (3, None), (1, 3), (0, 2)])
        closed = [dice.random() < 0.5, dice.random() < 0.5]
        table.delete_range(key[: dice.randint(1, 2)], low, high, closed)
    elif roll < 0.12:
        table.delete(key)
    elif roll < 0.16:
        table.write(key[:1], s=dice.choice([None, dice.randrange(99)]))
    else:
        choices: dict[str, list[Any]] = {
            "a": [dice.randrange(10**6)],
            "b": ["", f'"{dice.random()}"\n'],
            "tags": [few(), Edit(few(), few()), Edit(few())],
            "m": [pairs(), Edit(pairs(), few()), Edit(remove=few())],
            "p": [(1, dice.randrange(9)), Edit({0: dice.randrange(9)}), Edit({1: None})],
            "f": [tuple(few())],
        }
        names = dice.sample(sorted(choices), dice.randint(1, 3))
        cells: dict[str, Any] = {
            name: dice.choice([None, *choices[name], *choices[name]]) for name in names
        }
        table.write(key, dice.random() < 0.3, dice.choice([0, 0, 0, 80_000]), **cells)


def rows(table: Table, name: str, selection: str = "*") -> list[Any]:
    """As Cassandra itself writes them in JSON."""
    found = table.cluster.session.execute(f"SELECT JSON {selection} FROM {name}")
    return [json.loads(row[0]) for row in found]


def check_replica(table: Table) -> None:
    selection = ", ".join([*_COLUMNS, *(f"writetime({name})" for name in "absf")])
    ours, theirs = rows(table, table.copy, selection), rows(table, table.base, selection)
    wrong = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if wrong or len(ours) != len(theirs) or not ours:
        raise AssertionError(f"{len(ours)} rows for {len(theirs)}; first difference: {wrong[:1]}")


def check_index(table: Table, search: Search, index: str) -> None:
    def texts(documents: list[Any]) -> list[str]:
        return sorted(json.dumps(document, sort_keys=True) for document in documents)

    documents = list(search.documents(index).values())
    for document in documents:
        del document["cdc$partition"]
        document["m"] = document["m"] and {pair["key"]: pair["value"] for pair in document["m"]}
    ours = texts(documents)
    theirs = texts([row for row in rows(table, table.base) if row["c1"] is not None])
    if ours != theirs or not ours:
        raise AssertionError(f"the index differs in {sorted(set(ours) ^ set(theirs))[:4]}")


def run(
    cluster: StandIn,
    caravan: Caravan,
    search: Search,
    *,
    seed: int,
    count: int,
    rounds: int,
    tablets: bool,
    restart_index: Callable[[], None] = lambda: None,
) -> None:
    dice = random.Random(seed)
    order = "c1 DESC, c2 ASC" if tablets else ""
    table = Table(cluster, _COLUMNS, ["c1", "c2"], order=order, tablets=tablets)
    table.make_copy()
    jobs = {
        "index": ["--index", f"{search.url}/{table.name}"],
        "replicate": ["-d", "127.0.0.1", "--destination-keyspace", cluster.copy],
    }

    def write_some() -> None:
        for _ in range(count // (rounds + 1)):
            mutate(table, dice, max(10, count // 50))
        cluster.flush()

    # Each run ends at a time before which all writes have landed, however slow the machine is.
    def commands() -> list[list[str]]:
        until = iso(cluster.tick())
        time.sleep(0.003)
        common = [*table.arguments(), "--confidence-window", "0", "--until", until]
        return [["cdc", job, *common, "--data-dir", job, *rest] for job, rest in jobs.items()]

    try:
        write_some()
        caravan.run(*commands()[0], timeout=600)
        for number in range(rounds):
            running = [caravan.start(*command) for command in commands()]
            if number % 3 == 1:
                table.new_generation(dice.randint(1, 9))
            if number % 8 == 5:
                restart_index()
            write_some()
            for process in running:
                process.kill()
            # And once more, in the midst of its work.
            again = [caravan.start(*command) for command in commands()]
            time.sleep(dice.uniform(0.1, 0.6))
            for process in running + again:
                process.kill()
                if process.returncode not in (0, -9):
                    raise AssertionError(process.stderr)
        for command in commands():
            caravan.run(*command, timeout=600)
        check_replica(table)
        check_index(table, search, table.name)
        caravan.run("cdc", "verify", *table.arguments(), *jobs["index"], timeout=600)
    finally:
        search.raw("DELETE", f"/{table.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--tablets", action="store_true")
    options = parser.parse_args()
    server = opensearch.server("opensearch-mutations", free_port())

    def restart() -> None:
        server.kill()
        server.start(keep_data=True)

    with (
        services.running("cassandra"),
        Cluster(protocol_version=4, schema_metadata_enabled=False) as driver,
        tempfile.TemporaryDirectory() as folder,
        Caravan(Path(folder)) as caravan,
    ):
        session = driver.connect()
        session.default_timeout = 120
        cluster = StandIn(session, "cdc_mutations", "cdc_mutations_metadata")
        server.start()
        try:
            search = Search(server.port)
            run(cluster, caravan, search, rounds=19, restart_index=restart, **vars(options))
        finally:
            server.kill()
    print(f"After {options.count} writes, the replica and the index equal the table.")


if __name__ == "__main__":
    main()
