"""Who may connect, and what a bad client can cost the others."""

import resource
import socket
import ssl
import subprocess
from contextlib import ExitStack, suppress

import pytest

from harness.broker import start_broker
from harness.measure import peak_mb
from harness.process import Caravan
from harness.stomp_client import Client, RefusedError, Wire


def assert_works(port, **options):
    with Client(port, **options) as client:
        client.subscribe("/queue/probe")
        client.send("/queue/probe", "alive")
        assert client.bodies(1) == ["alive"]
        client.disconnect()


@pytest.fixture(scope="module")
def shared_port(tmp_path_factory):
    with Caravan(tmp_path_factory.mktemp("broker")) as caravan:
        yield start_broker(caravan, "--max-message-mb", 1)[1]


def test_users_log_in_and_have_only_their_rights(caravan):
    hashed = caravan.run("password", stdin="s3:cr\\et\n").stdout.strip()
    lines = ["\ufeff# The shop", "", f"ann\t{hashed}  all=probe write=orders.> # and a remark"]
    broker, port = start_broker(caravan, "--users", caravan.write("users", "\r\n".join(lines)))
    for wrong in [{}, {"login": "ann", "passcode": "hunter2"}]:
        with pytest.raises(RefusedError, match="password is wrong"):
            Client(port, **wrong)
    ann = {"login": "ann", "passcode": "s3:cr\\et"}
    assert_works(port, **ann)
    with Client(port, **ann) as client:
        client.send("/queue/orders.eu", "x")
        with pytest.raises(RefusedError, match=r"may not read from queue://orders\.eu"):
            client.subscribe("/queue/orders.eu")
        with pytest.raises(RefusedError, match="may not write to topic://other"):
            client.send("/topic/other", "x")
    assert "hunter2" not in broker.stderr


@pytest.mark.parametrize(
    ("users", "complaint"),
    [("\nann hunter2 all=>", "users:2: user ann has no valid"), ("# nobody", "names no user")],
)
def test_a_wrong_users_file_stops_the_start(caravan, users, complaint):
    caravan.write("users", users)
    refused = caravan.run("broker", "--users", "users", "--listen", "stomp://:0", status=2)
    assert complaint in refused.stderr
    assert "hunter2" not in refused.stderr


def test_leaving_loopback_needs_users(caravan):
    refused = caravan.run("broker", "--listen", "stomp://0.0.0.0:0", status=2)
    assert "add --users FILE, or --allow-anonymous" in refused.stderr
    assert not (caravan.folder / ".caravan").exists()


def test_tls_serves_clients_that_trust_it_and_can_ask_for_their_certificates(caravan):
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
        " -out cert.pem -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(request.split(), cwd=caravan.folder, check=True, capture_output=True)
    certificate, key = caravan.folder / "cert.pem", caravan.folder / "key.pem"
    files = ["--tls-certificate", certificate, "--tls-key", key]
    broker, port = start_broker(caravan, *files, listen="stomp+ssl://:0")
    with pytest.raises(ConnectionError):
        Wire(port)
    with Wire(port, headers=None):  # It never shakes hands.
        assert_works(port, ca_file=str(certificate))
    broker.stop()

    _, port = start_broker(caravan, *files, "--tls-client-ca", certificate, listen="stomp+ssl://:0")
    context = ssl.create_default_context(cafile=certificate)
    with pytest.raises((ConnectionError, ssl.SSLError)):
        Wire(port, tls=context)
    context.load_cert_chain(certificate, key)
    with Wire(port, tls=context) as wire:
        assert wire.connected.command == "CONNECTED"


@pytest.mark.parametrize(
    ("frame", "complaint"),
    [
        ("SEND\nno colon\n\n\0", "no colon"),
        ("SEND\0", "ends before"),
        ("SEND\ndestination:/queue/q\ncontent-length:2000000\n\n", "larger than the limit"),
        ("SEND\ndestination:/queue/q\n\n" + "x" * 2_000_000, "larger than the limit"),
        ("SEND\n" + "a:b\n" * 1001, "more than 1000 headers"),
        ("SEND\na:" + "b" * 11_000, "longer than"),
        ("SEND\n\n\0", "needs the header"),
        ("SEND\ndestination:/queue/\n\n\0", "needs a name"),
        ("SEND\ndestination:/queue/a.*\n\n\0", "wildcard"),
        ("SEND\ndestination:/queue/q\npersistent:yes\n\n\0", "true or false"),
        ("SEND\ndestination:/queue/q\nexpires:tomorrow\n\n\0", "whole number"),
        ("SEND\ndestination:/queue/q\nAMQ_SCHEDULED_CRON:* * * * *\n\n\0", "not supported"),
    ],
    ids=lambda value: value[:40].encode().hex() if "SEND" in value else value,
)
def test_a_bad_frame_ends_only_its_own_connection(shared_port, frame, complaint):
    with Wire(shared_port) as wire:
        wire.write("SEND\ndestination:/queue/before\npersistent:true\nreceipt:1\n\n\0" + frame)
        assert wire.read().command == "RECEIPT"
        assert complaint in wire.read().headers["message"]
        with pytest.raises(ConnectionError):
            wire.read()
    assert_works(shared_port)


def test_nothing_is_accepted_before_connect(shared_port):
    with Wire(shared_port, headers=None) as wire:
        wire.write("SEND\ndestination:/queue/probe\n\nsmuggled\0")
        assert "must be CONNECT" in wire.read().headers["message"]
    assert_works(shared_port)


def test_clients_that_stall_slow_nobody_and_take_little_memory(caravan):
    broker, port = start_broker(caravan, "--max-memory-mb", 8)
    with Wire(port) as deaf, Wire(port) as mute, Wire(port) as producer, Wire(port) as healthy:
        mute.write("SEND\ndestination:/topic/t\ncontent-length:90000000\n\nhalf")
        for wire in (deaf, healthy):
            wire.write("SUBSCRIBE\nid:0\ndestination:/topic/t\nreceipt:r\n\n\0")
            wire.read()
        for _ in range(1500):
            producer.write(b"SEND\ndestination:/topic/t\n\n" + b"x" * 100_000 + b"\0")
            assert len(healthy.read().body) == 100_000
        assert peak_mb(broker.pid) < 80
        assert all(len(deaf.read().body) == 100_000 for _ in range(1500))


def test_a_client_that_never_reads_its_receipts_is_no_longer_read(caravan):
    broker, port = start_broker(caravan)
    with Wire(port) as wire:
        wire.socket.settimeout(0.5)
        with pytest.raises(TimeoutError):
            for _ in range(20_000):
                wire.write(f"SEND\ndestination:/topic/t\nreceipt:{'r' * 10_000}\n\n\0")
        assert_works(port)
    assert peak_mb(broker.pid) < 100


def test_connections_cannot_take_the_descriptors_that_the_store_needs(caravan):
    broker, port = start_broker(caravan)
    resource.prlimit(broker.pid, resource.RLIMIT_NOFILE, (100, 100))
    with Client(port) as client, ExitStack() as idlers:
        for _ in range(150):
            with suppress(OSError):
                idlers.enter_context(socket.create_connection(("127.0.0.1", port)))
        client.send("/queue/q", *["x" * 1_000_000] * 20)
    assert_works(port)
