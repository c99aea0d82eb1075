"""Where things are, and the cache that all checkouts share."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "release"
CARAVAN = Path(os.environ.get("CARAVAN_BINARY", BUILD / "bin" / "caravan")).absolute()
CACHE = Path(os.environ["CARAVAN_CACHE"])  # Set by scripts/python.


def digest(*parts: str | bytes) -> str:
    """A cache key that changes when any part does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes that lock `path` waiting. The path need not exist."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(path.name + ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
