"""What the OpenSearch and Elasticsearch services share: one node, run from its Maven jars."""

import json
import urllib.request
from collections.abc import Sequence
from pathlib import Path

from harness.java import compile_java, java_command, maven_classpath
from harness.server import Server


def node(
    name: str, port: int, main_class: str, artifacts: Sequence[str], jvm_options: Sequence[str]
) -> Server:
    """`main_class` is in a file beside this one, and takes settings as its arguments."""

    def command(folder: Path) -> Sequence[str]:
        source = Path(__file__).with_name(f"{main_class}.java")
        classes = compile_java([source], maven_classpath(artifacts))
        settings = {
            "path.home": folder,
            "node.name": name,
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": 0,
            "http.type": "netty4",
            "transport.type": "netty4",
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "indices.breaker.total.use_real_memory": "false",
            "http.max_content_length": "10mb",
        }
        arguments = (f"{key}={value}" for key, value in settings.items())
        return java_command(classes, main_class, *arguments, options=jvm_options)

    def answers() -> bool:
        url = f"http://127.0.0.1:{port}/_cluster/health?wait_for_status=yellow&timeout=1s"
        with urllib.request.urlopen(url, timeout=5) as reply:
            return bool(json.load(reply)["status"] != "red")

    return Server(name, port, command, answers)


# Quick to start, and enough for tests.
SMALL_JVM = ("-Xms256m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
