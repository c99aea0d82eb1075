"""ActiveMQ's own clients, against ActiveMQ and against Caravan."""

import socket
import struct
import subprocess
from contextlib import ExitStack, suppress
from functools import cache

import pytest

from harness.broker import start_broker
from harness.jms import openwire_port
from harness.process import Caravan
from tests.openwire.jms_cases import assert_passed, names_in, run_case, start_cases

RUNS = [
    ("JmsCases", "activemq", "6.x"),
    ("JmsCases", "caravan", "6.x"),
    ("JmsCases", "caravan", "5.x"),
    ("FrameworkCases", "activemq", "6.x"),
    ("FrameworkCases", "caravan", "6.x"),
]
LISTEN = ("--listen", "tcp://127.0.0.1:0")


@pytest.fixture(scope="module")
def finished(service, tmp_path_factory):
    """Runs a whole suite in one JVM, when it is first asked for."""
    with ExitStack() as cleanup:
        caravan = cleanup.enter_context(Caravan(tmp_path_factory.mktemp("broker")))
        process, stomp_port = start_broker(caravan, *LISTEN)

        @cache
        def run(suite, broker, client):
            ports = openwire_port(process), stomp_port
            if broker == "activemq":
                service("activemq")
                ports = 61616, 61613
            java = cleanup.enter_context(start_cases(suite, *ports, client=client))
            java.wait(170)
            return java

        yield run


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("suite", "broker", "client", "name"),
    [(*run, name) for run in RUNS for name in names_in(run[0])],
)
def test_case(finished, suite, broker, client, name):
    assert_passed(finished(suite, broker, client), name)


def test_prepared_transactions_and_the_memory_of_sends_survive_a_kill(caravan, port):
    listen = "--listen", f"tcp://127.0.0.1:{port}"
    broker, _ = start_broker(caravan, *listen)
    with start_cases("CaravanCases", port, 0, "restarts") as java:
        java.wait_for_output("restart", 90)
        broker.kill()
        start_broker(caravan, *listen)
        java.write("\n")
        assert_passed(java, "restarts")


def test_users_have_only_their_rights_over_tls(caravan):
    commands = [
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1",
        "keytool -importcert -noprompt -file cert.pem -keystore trust -storepass secret",
    ]
    for command in commands:
        subprocess.run(command.split(), cwd=caravan.folder, check=True, capture_output=True)
    hashed = caravan.run("password", stdin="s3cret\n").stdout.strip()
    caravan.write("users", f"ann {hashed} all=orders.>")
    options = "--listen ssl://127.0.0.1:0 --tls-certificate cert.pem --tls-key key.pem"
    port = openwire_port(start_broker(caravan, *options.split(), "--users", "users")[0])
    trust = {
        "javax.net.ssl.trustStore": caravan.folder / "trust",
        "javax.net.ssl.trustStorePassword": "secret",
    }
    run_case("rights", port, url=f"ssl://127.0.0.1:{port}", **trust)


def test_every_letter_survives_in_a_property(caravan):
    run_case("everyLetterSurvivesInAProperty", openwire_port(start_broker(caravan, *LISTEN)[0]))


def test_a_fresh_connection_can_always_reply_to_a_temporary_queue(caravan):
    run_case("freshConnectionsReply", openwire_port(start_broker(caravan, *LISTEN)[0]), replies=150)


def test_a_blocked_producer_lets_its_connection_consume(caravan):
    broker, _ = start_broker(caravan, *LISTEN, "--max-disk-mb", 1)
    run_case("aBlockedProducerLetsItsConnectionConsume", openwire_port(broker))


def test_a_bad_frame_costs_only_its_connection(caravan):
    def frame(content):
        return struct.pack(">i", len(content)) + content

    broker, _ = start_broker(caravan, *LISTEN, "--prioritized")
    port = openwire_port(broker)
    offer = frame(b"\1ActiveMQ\0\0\0\x0c\0")
    for sent, complaint in [
        (b"GET / HTTP/1.1\r\n\r\n", "not OpenWire"),
        (frame(b"\1ActiveMQ\0\0\0\2\0"), "OpenWire 2 is too old"),
        (offer + frame(b"\3\0\0\0\1\1\1\x64"), "type 100 is out of place"),
    ]:
        with socket.create_connection(("127.0.0.1", port), 30) as client:
            client.sendall(sent)
            with suppress(ConnectionResetError):
                while client.recv(4096):
                    pass
        broker.wait_for_log(complaint)
    run_case("priorities", port)
