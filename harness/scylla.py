"""A stand-in for ScyllaDB: each write goes to a table in Cassandra, and to a log as in Scylla.

The tables that Scylla keeps in its system keyspaces stand in the keyspace `cdc_metadata`.
"""

import random
import struct
import time
import uuid
import zlib
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from cassandra.query import BatchStatement, BatchType

METADATA = "cdc_metadata"
PRE_IMAGE, UPDATE, INSERT, ROW_DELETE, PARTITION_DELETE = range(5)
POST_IMAGE = 9

Row = dict[str, Any]

_SYSTEM_TABLES = (
    "cdc_generation_timestamps (key text, time timestamp, expired timestamp,"
    " PRIMARY KEY (key, time)) WITH CLUSTERING ORDER BY (time DESC)",
    "cdc_streams_descriptions_v2 (time timestamp, range_end bigint, streams frozen<set<blob>>,"
    " PRIMARY KEY (time, range_end))",
    "cdc_timestamps (keyspace_name text, table_name text, timestamp timestamp,"
    " PRIMARY KEY ((keyspace_name, table_name), timestamp))"
    " WITH CLUSTERING ORDER BY (timestamp DESC)",
    "cdc_streams (keyspace_name text, table_name text, timestamp timestamp, stream_state tinyint,"
    " stream_id blob,"
    " PRIMARY KEY ((keyspace_name, table_name), timestamp, stream_state, stream_id))",
    "scylla_keyspaces (keyspace_name text PRIMARY KEY, initial_tablets int)",
    "tables (keyspace_name text, table_name text, extensions frozen<map<text, blob>>,"
    " PRIMARY KEY (keyspace_name, table_name))",
)


def now() -> int:
    """In microseconds, as all times here are."""
    return time.time_ns() // 1000


def iso(microseconds: int) -> str:
    """The next whole millisecond."""
    moment = datetime.fromtimestamp(microseconds // 1000 / 1000 + 0.0015, UTC)
    return moment.isoformat(timespec="milliseconds")


def timeuuid(microseconds: int) -> uuid.UUID:
    ticks = microseconds * 10 + 0x01B21DD213814000
    high = struct.pack(">IHH", ticks & 0xFFFFFFFF, ticks >> 32 & 0xFFFF, ticks >> 48 | 0x1000)
    return uuid.UUID(bytes=high + random.randbytes(8))


@dataclass(frozen=True)
class Edit:
    """Changes a collection's elements. For a user type, fields by their index; None removes."""

    add: Any = None
    remove: Any = None


class StandIn:
    """Makes `keyspace` and its namesake with `_copy` anew. There is one set of vnode generations,
    so a new StandIn ends the use of an earlier one."""

    def __init__(self, session: Any, keyspace: str, metadata: str = METADATA) -> None:
        self.session, self.keyspace, self.metadata = session, keyspace, metadata
        self.copy = f"{keyspace}_copy"
        self._prepared: dict[str, Any] = {}
        self._pending: deque[Any] = deque()
        self._last_time = 0
        for name in (keyspace, self.copy, metadata):
            session.execute(f"DROP KEYSPACE IF EXISTS {name}")
            session.execute(
                f"CREATE KEYSPACE {name} WITH durable_writes = false AND replication ="
                " {'class': 'SimpleStrategy', 'replication_factor': 1}"
            )
        for table in _SYSTEM_TABLES:
            session.execute(f"CREATE TABLE {metadata}.{table}")
        for name in (keyspace, self.copy):
            session.execute(f"CREATE TYPE {name}.point (x int, y int)")

    def tick(self) -> int:
        self._last_time = max(self._last_time + 2, now())
        return self._last_time

    def send(self, *statements: tuple[str, Sequence[Any]]) -> None:
        """Runs them together, in the background."""
        batch = BatchStatement(BatchType.UNLOGGED)
        for query, values in statements:
            if query not in self._prepared:
                self._prepared[query] = self.session.prepare(query)
            batch.add(self._prepared[query], values)
        self._pending.append(self.session.execute_async(batch))
        self.flush(64)

    def insert(self, table: str, row: Row) -> tuple[str, Sequence[Any]]:
        row = dict(sorted(row.items()))  # Fewer statements to prepare.
        names = ", ".join(f'"{name}"' for name in row)
        return f"INSERT INTO {table} ({names}) VALUES ({', '.join('?' * len(row))})", [
            *row.values()
        ]

    def describe(self, table: str, **row: Any) -> None:
        self.send(self.insert(f"{self.metadata}.{table}", row))

    def flush(self, most_left: int = 0) -> None:
        while len(self._pending) > most_left:
            self._pending.popleft().result()


class Table:
    """A table with CDC, whose partition key is `pk`. Its first generation began two days ago."""

    def __init__(
        self,
        cluster: StandIn,
        columns: Mapping[str, str],
        clustering: Sequence[str] = (),
        *,
        order: str = "",
        tablets: bool = False,
        groups: int = 4,
        shards: int = 2,
        **options: str,
    ) -> None:
        self.cluster, self.columns, self.tablets = cluster, dict(columns), tablets
        self.key = ["pk", *clustering]
        self.name = f"t{uuid.uuid4().hex[:10]}"
        self.base = f"{cluster.keyspace}.{self.name}"
        self.copy = f"{cluster.copy}.{self.name}"
        self.log = f"{self.base}_scylla_cdc_log"
        self._generations: list[tuple[int, list[bytes]]] = []
        self._names = {"keyspace_name": cluster.keyspace, "table_name": self.name}
        listed = ", ".join(f"{name} {kind}" for name, kind in columns.items())
        ordering = f" WITH CLUSTERING ORDER BY ({order})" if order else ""
        self._definition = f"({listed}, PRIMARY KEY ({', '.join(self.key)})){ordering}"
        run = cluster.session.execute
        run(f"CREATE TABLE {self.base} {self._definition}")
        run(
            f'CREATE TABLE {self.log} ("cdc$stream_id" blob, "cdc$time" timeuuid,'
            ' "cdc$batch_seq_no" int, "cdc$operation" tinyint, "cdc$ttl" bigint,'
            f' "cdc$end_of_batch" boolean, {", ".join(map(self._in_log, columns))},'
            ' PRIMARY KEY ("cdc$stream_id", "cdc$time", "cdc$batch_seq_no"))'
        )
        run(f"DELETE FROM {cluster.metadata}.cdc_generation_timestamps WHERE key = 'timestamps'")
        cluster.describe(
            "scylla_keyspaces", keyspace_name=cluster.keyspace, initial_tablets=tablets or None
        )
        self.set_options(**{"enabled": "true", **options})
        self.new_generation(groups, shards, now() - 2 * 86_400_000_000)

    def arguments(self, source: str = "127.0.0.1") -> list[str]:
        """Those that name it to `caravan cdc`."""
        place = ["-k", self.cluster.keyspace, "-t", self.name, "-s", source]
        return [*place, "--metadata-keyspace", self.cluster.metadata]

    def make_copy(self) -> None:
        self.cluster.session.execute(f"CREATE TABLE {self.copy} {self._definition}")

    def set_options(self, **options: str) -> None:
        self.options = options
        texts = (text.encode() for pair in options.items() for text in pair)
        blob = struct.pack("<i", len(options))
        blob += b"".join(struct.pack("<i", len(text)) + text for text in texts)
        self.cluster.describe("tables", **self._names, extensions={"cdc": blob})
        self.cluster.flush()

    def add_column(self, name: str, kind: str) -> None:
        self.cluster.flush()
        self.columns[name] = kind
        self.cluster.session.execute(f"ALTER TABLE {self.base} ADD {name} {kind}")
        self.cluster.session.execute(f"ALTER TABLE {self.log} ADD ({self._in_log(name)})")

    def new_generation(self, groups: int, shards: int = 2, start: int | None = None) -> None:
        """It begins after every write so far."""
        begins = (start or self.cluster.tick()) // 1000 + 1
        streams = []
        for index in range(groups):
            token = -(2**63) + (index + 1) * (2**64 // groups) - 1
            version = 1 if self.tablets else index << 4 | 1
            ids = [
                struct.pack(">qQ", token - shard, random.getrandbits(38) << 26 | version)
                for shard in range(1 if self.tablets else shards)
            ]
            streams += ids
            if self.tablets:
                state = {"stream_state": 0, "stream_id": ids[0]}
                self.cluster.describe("cdc_streams", **self._names, timestamp=begins, **state)
            else:
                row = {"time": begins, "range_end": token, "streams": set(ids)}
                self.cluster.describe("cdc_streams_descriptions_v2", **row)
        self.cluster.flush()
        if self.tablets:
            self.cluster.describe("cdc_timestamps", **self._names, timestamp=begins)
        else:
            self.cluster.describe("cdc_generation_timestamps", key="timestamps", time=begins)
        self.cluster.flush()
        self._generations.append((begins * 1000, streams))

    def write(
        self, key: Sequence[Any], insert: bool = False, ttl: int = 0, at: int = 0, **cells: Any
    ) -> None:
        """A key without its clustering columns writes static ones."""
        at = at or self.cluster.tick()
        using = [at, ttl]
        where = self._where(key)
        live: Row = {}
        dead: Row = {}
        statements: list[tuple[str, Sequence[Any]]] = []

        def assign(text: str, value: Any) -> None:
            query = f"UPDATE {self.base} USING TIMESTAMP ? AND TTL ? SET {text} WHERE {where}"
            statements.append((query, [*using, value, *key]))

        if insert:
            query, values = self.cluster.insert(self.base, self._key_row(key))
            statements.append((f"{query} USING TIMESTAMP ? AND TTL ?", [*values, *using]))
        for name, value in cells.items():
            removed = f"cdc$deleted_elements_{name}"
            if not isinstance(value, Edit):
                assign(f"{name} = ?", value)
                if value is None or self._elements(name):
                    dead[f"cdc$deleted_{name}"] = True
                if isinstance(value, list):
                    live[name] = {timeuuid(at + i): item for i, item in enumerate(value)}
                elif value is not None:
                    live[name] = value
            elif self.columns[name] == "point":
                for index, field in value.add.items():
                    assign(f"{name}.{'xy'[index]} = ?", field)
                live[name] = (value.add.get(0), value.add.get(1))
                dead[removed] = {i for i, field in value.add.items() if field is None} or None
            else:
                if value.add:
                    assign(f"{name} = {name} + ?", value.add)
                    live[name] = value.add
                if value.remove:
                    assign(f"{name} = {name} - ?", value.remove)
                    dead[removed] = value.remove
        operation = INSERT if insert else UPDATE
        deltas = [(operation, {**dead, **live})]
        if ttl and (live or insert):
            deltas = [(UPDATE, dead)] * bool(dead) + [(operation, {**live, "cdc$ttl": ttl})]
        rows = [(code, {**self._key_row(key), **row}) for code, row in deltas]
        if self.options.get("preimage"):
            rows = self._image(PRE_IMAGE, key, list(cells)) + rows
        if self.options.get("postimage"):
            self.cluster.send(*statements)
            rows += self._image(POST_IMAGE, key, [n for n in self.columns if n not in self.key])
        self.log_rows(at, rows, *statements)

    def delete(self, key: Sequence[Any]) -> None:
        at = self.cluster.tick()
        query = f"DELETE FROM {self.base} USING TIMESTAMP ? WHERE {self._where(key)}"
        operation = PARTITION_DELETE if len(key) == 1 else ROW_DELETE
        self.log_rows(at, [(operation, self._key_row(key))], (query, [at, *key]))

    def delete_range(
        self, prefix: Sequence[Any], low: Any, high: Any, inclusive: Sequence[bool] = (True, True)
    ) -> None:
        """Deletes between two values of the column after `prefix`. None is no bound."""
        at = self.cluster.tick()
        column = self.key[len(prefix)]
        query = f"DELETE FROM {self.base} USING TIMESTAMP ? WHERE {self._where(prefix)}"
        values, bounds = [at, *prefix], []
        for sign, value, closed in zip("><", (low, high), inclusive, strict=True):
            if value is None:
                bounds.append((0, self._key_row(prefix)))
                continue
            query += f" AND {column} {sign}{'=' * closed} ?"
            values.append(value)
            bounds.append((int(not closed), self._key_row([*prefix, value])))
        left, right = bounds[::-1] if f"{column} DESC" in self._definition else bounds
        self.log_rows(at, [(5 + left[0], left[1]), (7 + right[0], right[1])], (query, values))

    def log_rows(
        self, at: int, rows: Sequence[tuple[int, Row]], *others: tuple[str, Sequence[Any]]
    ) -> None:
        """Logs one batch: rows of one partition, each with its operation."""
        streams = next(ids for start, ids in reversed(self._generations) if start <= at)
        stream = streams[zlib.crc32(repr(rows[0][1]["pk"]).encode()) % len(streams)]
        batch = {"cdc$stream_id": stream, "cdc$time": timeuuid(at)}
        logged = [
            {**batch, "cdc$batch_seq_no": number, "cdc$operation": operation, **row}
            for number, (operation, row) in enumerate(rows)
        ]
        logged[-1]["cdc$end_of_batch"] = True
        self.cluster.send(*others, *(self.cluster.insert(self.log, row) for row in logged))

    def _image(self, code: int, key: Sequence[Any], names: list[str]) -> list[tuple[int, Row]]:
        self.cluster.flush()
        query = f"SELECT {', '.join(['pk', *names])} FROM {self.base} WHERE {self._where(key)}"
        found = self.cluster.session.execute(query.replace("?", "%s"), key).one()
        if found is None:
            return []
        row = self._key_row(key)
        for name, value in zip(names, found[1:], strict=True):
            if value is not None:
                row[name] = value
            elif code == PRE_IMAGE:
                row[f"cdc$deleted_{name}"] = True
        return [(code, row)]

    def _key_row(self, key: Sequence[Any]) -> Row:
        return dict(zip(self.key, key, strict=False))

    def _where(self, key: Sequence[Any]) -> str:
        return " AND ".join(f"{name} = ?" for name in self._key_row(key))

    def _elements(self, name: str) -> str | None:
        """The type by which a column's elements are removed, unless it is frozen or a scalar."""
        kind, _, parts = self.columns[name].partition("<")
        first = parts.split(",")[0].removesuffix(">")
        return {"map": first, "set": first, "list": "timeuuid", "point": "smallint"}.get(kind)

    def _in_log(self, name: str) -> str:
        kind = self.columns[name].removesuffix(" static")
        if name in self.key:
            return f"{name} {kind}"
        flag = f'"cdc$deleted_{name}" boolean'
        if not (elements := self._elements(name)):
            return f"{name} {kind}, {flag}"
        kind = kind.replace("list<", "map<timeuuid, ")
        removed = f'"cdc$deleted_elements_{name}" frozen<set<{elements}>>'
        return f"{name} frozen<{kind}>, {flag}, {removed}"
