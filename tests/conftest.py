"""Fixtures for every Python test. harness.waiting has wait_until() and free_port()."""

from contextlib import ExitStack
from functools import cache

import pytest

from harness import services
from harness.process import Caravan
from harness.waiting import free_port


@pytest.fixture
def caravan(tmp_path):
    """The binary, run in the test's own folder: write(), run() to the end, or start()."""
    with Caravan(tmp_path) as runner:
        yield runner


@pytest.fixture
def port():
    """A loopback port that nothing listens on."""
    return free_port()


@pytest.fixture(scope="session")
def service():
    """service("cassandra") returns that service's servers, started at most once a session.

    Call it from a fixture, so that starting does not count against a test's time limit.
    Servers that were already up stay up afterwards.
    """
    with ExitStack() as cleanup:
        yield cache(lambda name: cleanup.enter_context(services.running(name)))
