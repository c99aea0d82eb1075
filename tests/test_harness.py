"""Other tests and all benchmark figures rest on the harness, so it is checked too."""

import socket
import sys

import pytest

from harness.bench import Row
from harness.measure import measure
from harness.process import Process
from harness.server import Server
from harness.waiting import port_is_open


@pytest.fixture
def server(port, tmp_path, monkeypatch):
    monkeypatch.setattr("harness.server.CACHE", tmp_path)
    command = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", str(port)]
    server = Server("web", port, lambda folder: command)
    yield server
    server.kill()


def test_a_server_starts_once_and_keeps_its_data_only_over_a_restart(server):
    assert server.start()
    first = server.pid
    assert not server.start()
    (server.folder / "data").touch()

    server.restart()
    assert server.pid not in (None, first)
    assert (server.folder / "data").exists()

    server.kill()
    assert not port_is_open(server.port)
    server.start()
    assert not (server.folder / "data").exists()


def test_another_program_on_the_port_is_not_taken_for_the_server(server):
    with (
        socket.create_server(("127.0.0.1", server.port)),
        pytest.raises(RuntimeError, match="another program"),
    ):
        server.start()


def test_a_server_that_dies_shows_its_log(server):
    server.command = lambda folder: ["sh", "-c", "echo no licence"]
    with pytest.raises(RuntimeError, match="no licence"):
        server.start()


def test_waiting_for_a_log_line_ends_when_the_process_does():
    with Process(["sh", "-c", "echo port 7 >&2"]) as process:
        assert process.wait_for_log(r"port (\d+)")[1] == "7"
        with pytest.raises(RuntimeError, match="exit status 0"):
            process.wait_for_log("ready")


def test_peak_memory_is_the_commands_own():
    assert measure(["true"]).peak_mb < 5
    assert 100 < measure([sys.executable, "-c", "b'x' * 100_000_000"]).peak_mb < 130


def test_a_ratio_above_one_favours_caravan():
    assert Row("rate", "peer", 10, 2, "msg/s", goal=5).met
    assert Row("memory", "peer", 10, 2, "MB").ratio == 0.2
