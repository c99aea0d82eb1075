"""Real servers by name.

Each module here is one service. It defines `SERVERS`, a list of `harness.server.Server`: one, or
several for a cluster, which start in order. A module named `_something` is a helper.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from harness.server import Server


def names() -> list[str]:
    return [m.name for m in pkgutil.iter_modules(__path__) if not m.name.startswith("_")]


def servers(name: str) -> list[Server]:
    return list(importlib.import_module(f"{__name__}.{name}").SERVERS)


@contextmanager
def running(name: str) -> Iterator[list[Server]]:
    """The service's servers, answering. Afterwards, only those that were up before still are."""
    with ExitStack() as cleanup:
        for server in servers(name):
            if server.start():
                cleanup.callback(server.kill)  # The next start discards its data anyway.
        yield servers(name)
