"""Every CQL type, in both directions, against the official Python driver."""

import base64
import ipaddress
import json
import random
import re
import struct
import uuid
from datetime import date, timedelta
from decimal import Decimal

import pytest
from cassandra.util import Date, Duration, Time

ROWS = 200
rng = random.Random(5)


# A generator gives a value for the driver, and the JSON that stands for it.
def same(value):
    return value, value


def integer(bits):
    edges = [0, -1, 127, -128, 2 ** (bits - 1) - 1, -(2 ** (bits - 1))]
    return lambda: same(rng.choice([*edges, *[signed(rng.randint(1, bits)) for _ in range(9)]]))


def signed(bits):
    return rng.randrange(-(2 ** (bits - 1)), 2 ** (bits - 1))


def text():
    return same("".join(rng.choices("a Z'\";\\\n\0?é€😀", k=rng.randint(0, 12))))


def blob():
    value = rng.randbytes(rng.randint(0, 20))
    return value, base64.b64encode(value).decode()


def decimal():
    return same(Decimal(f"{signed(rng.randint(1, 200))}E{rng.randint(-60, 20)}"))


def double():
    value = rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300)
    return value, Decimal(repr(value))


def single():
    digits = Decimal(f"{rng.randint(-999_999, 999_999)}E{rng.randint(-30, 30)}")
    return struct.unpack("f", struct.pack("f", digits))[0], digits


def day():
    value = date.min + timedelta(days=rng.randrange(date.max.toordinal()))
    return Date(value), value.isoformat()


def time_of_day():
    value = Time(rng.randrange(86_400 * 10**9))
    return value, str(value)


def identifier(version):
    def generate():
        value = uuid.UUID(int=rng.getrandbits(128), version=version)
        return value, str(value)

    return generate


def inet():
    return same(str(ipaddress.ip_address(rng.randbytes(rng.choice([4, 16])))))


def duration():
    sign = rng.choice([1, -1])
    parts = {"mo": 11, "d": 2**31 - 1, "h": 2_000_000, "ns": 999}
    months, days, hours, nanoseconds = counts = [rng.randint(1, top) for top in parts.values()]
    spelling = "".join(f"{count}{unit}" for count, unit in zip(counts, parts, strict=True))
    value = Duration(sign * months, sign * days, sign * (hours * 3600 * 10**9 + nanoseconds))
    return value, "-" * (sign < 0) + spelling


def several(*generators, kind=list):
    def generate():
        values, spellings = zip(*(generator() for generator in generators), strict=True)
        return kind(values), list(spellings)

    return generate


def sorted_numbers():
    return same(sorted({signed(20) for _ in range(4)}))


def mapping(key, value):
    def generate():
        (k, name), (v, spelling) = key(), value()
        return {k: v}, {name if isinstance(name, str) else dump(name): spelling}

    return generate


def place():
    values, spellings = several(text, decimal, sorted_numbers, kind=tuple)()
    return values, dict(zip(["street", "height", "doors"], spellings, strict=True))


COLUMNS = {
    "ascii": lambda: same("".join(map(chr, rng.choices(range(128), k=8)))),
    "text": text,
    "blob": blob,
    "boolean": lambda: same(rng.random() < 0.5),
    "tinyint": integer(8),
    "smallint": integer(16),
    "int": integer(32),
    "bigint": integer(64),
    "varint": integer(300),
    "decimal": decimal,
    "float": single,
    "double": double,
    "timestamp": lambda: same(signed(46)),
    "date": day,
    "time": time_of_day,
    "duration": duration,
    "uuid": identifier(4),
    "timeuuid": identifier(1),
    "inet": inet,
    "list<text>": several(text, text, text),
    "set<int>": sorted_numbers,
    "map<text, decimal>": mapping(text, decimal),
    "map<blob, frozen<list<date>>>": mapping(blob, several(day, day)),
    "map<frozen<tuple<int, text>>, uuid>": mapping(
        several(integer(32), text, kind=tuple), identifier(4)
    ),
    "tuple<int, text, duration>": several(integer(32), lambda: same(None), duration, kind=tuple),
    "frozen<place>": place,
    "list<frozen<place>>": several(place, place),
    "vector<float, 3>": several(single, single, single),
    "vector<text, 2>": several(lambda: same("x" * rng.randint(1, 300)), lambda: same("é")),
    "vector<frozen<list<varint>>, 1>": several(several(integer(100))),
}
NAMES = [f"c{i}" for i in range(len(COLUMNS))]
DEFINITION = ", ".join(f"{name} {kind}" for name, kind in zip(NAMES, COLUMNS, strict=True))


def dump(value):
    """JSON in which a Decimal keeps its digits."""
    marked = json.dumps(
        value, default=lambda number: f"<{number}>", separators=(",", ":"), ensure_ascii=False
    )
    return re.sub(r'"<([-+.\dE]+)>"', r"\1", marked)


def insert_into(name):
    return f"INSERT INTO {name} (k, {', '.join(NAMES)}) VALUES (?{', ?' * len(NAMES)})"


@pytest.fixture(scope="module")
def written(db):
    """Has the driver fill the table `typed`, and gives the same rows as JSON values."""
    db.execute("CREATE TYPE place (street text, height decimal, doors list<int>)")
    db.execute(f"CREATE TABLE typed (k int PRIMARY KEY, {DEFINITION})")
    insert = db.prepare(insert_into("typed"))
    documents = []
    for k in range(ROWS):
        values, spellings = several(*COLUMNS.values())() if k else ([None] * len(NAMES),) * 2
        db.execute(insert, [k, *values])
        documents.append({"k": k, **dict(zip(NAMES, spellings, strict=True))})
    return documents


def test_what_the_driver_wrote_is_read_as_exact_json(caravan, route, written):
    scan = route(
        "cql:127.0.0.1/camel_cassandra?table=typed", {"marshal": {"json": {}}}, "stream:out"
    )
    lines = caravan.run("run", scan).stdout.split("\n")[:-1]
    read = sorted((json.loads(line, parse_float=Decimal) for line in lines), key=lambda r: r["k"])
    for ours, theirs in zip(read, written, strict=True):
        assert ours == theirs
    scaled = NAMES[list(COLUMNS).index("decimal")]
    for ours, theirs in zip(read[1:], written[1:], strict=True):
        assert Decimal(ours[scaled]).as_tuple() == theirs[scaled].as_tuple()


def test_json_is_stored_as_the_driver_stores_it(db, table, feed, written):
    copy = table(f"k int PRIMARY KEY, {DEFINITION}")
    feed(map(dump, written), f"cql:127.0.0.1/camel_cassandra?cql={insert_into(copy)}")
    # The server's own JSON shows differences, such as a decimal's scale, that equality hides.
    for selection in ("*", "JSON *"):
        ours, theirs = (list(db.execute(f"SELECT {selection} FROM {t}")) for t in (copy, "typed"))
        assert len(ours) == ROWS
        assert ours == theirs
