"""ActiveMQ Artemis with its NIO journal, speaking OpenWire and STOMP on one port."""

from collections.abc import Sequence
from pathlib import Path

from harness.java import compile_java, java_command, maven_classpath
from harness.server import Server

VERSION = "2.42.0"


def server(name: str, port: int, heap: str) -> Server:
    def command(folder: Path) -> Sequence[str]:
        parts = ("server", "stomp-protocol", "openwire-protocol")
        jars = maven_classpath([f"org.apache.activemq:artemis-{p}:{VERSION}" for p in parts])
        classes = compile_java([Path(__file__).with_name("Artemis.java")], jars)
        # Its installer sets the buffer timeout to about the time of a sync.
        return java_command(classes, "Artemis", folder, port, 120_000, options=[f"-Xmx{heap}"])

    return Server(name, port, command)


SERVERS = [server("artemis", 61626, "512m")]
