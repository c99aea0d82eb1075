"""ActiveMQ Classic with KahaDB, speaking OpenWire and STOMP."""

from collections.abc import Sequence
from pathlib import Path

from harness.java import compile_java, java_command, maven_classpath
from harness.server import Server

VERSION = "6.1.7"


def classpath() -> list[Path]:
    parts = ("broker", "kahadb-store", "stomp")
    artifacts = [f"org.apache.activemq:activemq-{part}:{VERSION}" for part in parts]
    return maven_classpath([*artifacts, "org.slf4j:slf4j-simple:2.0.17"])


def server(name: str, openwire_port: int, stomp_port: int, *, tuned: bool = False) -> Server:
    """`tuned` turns off concurrent store and dispatch, which gives it group commit."""

    def command(folder: Path) -> Sequence[str]:
        classes = compile_java([Path(__file__).with_name("ActiveMq.java")], classpath())
        arguments = folder / "data", openwire_port, stomp_port, tuned
        return java_command(classes, "ActiveMq", *arguments, options=["-Xms64m", "-Xmx1g"])

    return Server(name, stomp_port, command)


SERVERS = [server("activemq", 61616, 61613)]
