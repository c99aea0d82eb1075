"""Generated input files, each with the output that a correct run gives."""

import csv
import io
import json
import os
import random
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_CITIES = ["Oslo", "Zürich", "São Paulo", "Lagos", "Kyoto", "Portland, OR"]
_NOTES = ["", "leave at the door", 'ring "twice"', "fragile; keep upright"]


@dataclass(frozen=True)
class Sample:
    """A block of records that a file repeats, so that a file of any size is quick to make."""

    records: int
    block: bytes
    expected: bytes
    heading: bytes = b""

    def write(self, path: Path, repeats: int) -> None:
        with path.open("wb") as file:
            file.write(self.heading)
            file.writelines([self.block] * repeats)
            file.flush()
            os.fsync(file.fileno())  # Or a measured run's sync would wait for this file too.

    def check(self, path: Path, repeats: int) -> None:
        with path.open("rb") as file:
            same = all(file.read(len(self.expected)) == self.expected for _ in range(repeats))
            if not same or file.read(1):
                raise AssertionError(f"{path} is not the expected output")


def json_orders(records: int, items: int) -> Sample:
    pick = random.Random(1)
    totals = [pick.randrange(100_000) / 100 for _ in range(records)]
    orders = [
        {
            "id": 228930314431312345 + number,
            "customer": {"name": f"customer {pick.randrange(9999)}", "city": pick.choice(_CITIES)},
            "items": [
                {"sku": f"SKU-{pick.randrange(10**6)}", "count": pick.randint(1, 9)}
                for _ in range(items)
            ],
            "total": total,
            "paid": pick.random() < 0.8,
            "note": pick.choice(_NOTES),
        }
        for number, total in enumerate(totals)
    ]
    large = [order for order, total in zip(orders, totals, strict=True) if total >= 500]
    return Sample(records, _json_lines(orders), _json_lines(large))


def csv_orders(records: int) -> Sample:
    pick = random.Random(2)
    rows = [
        {
            "id": str(100_000 + number),
            "placed": f"2026-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}",
            "customer": f"customer {pick.randrange(9999)}",
            "city": pick.choice(_CITIES),
            "sku": f"SKU-{pick.randrange(10**6)}",
            "count": str(pick.randint(1, 9)),
            "total": f"{pick.randrange(100_000) / 100:.2f}",
            "note": pick.choice(_NOTES),
        }
        for number in range(records)
    ]
    text = io.StringIO()
    csv.writer(text).writerows(row.values() for row in rows)
    heading = ",".join(rows[0]) + "\r\n"
    return Sample(records, text.getvalue().encode(), _json_lines(rows), heading.encode())


def _json_lines(values: Iterable[object]) -> bytes:
    lines = (json.dumps(value, separators=(",", ":"), ensure_ascii=False) for value in values)
    return "".join(f"{line}\n" for line in lines).encode()
