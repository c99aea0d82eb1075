"""A Hazelcast member of the cluster `dev`. Queues named `small*` hold five items."""

from collections.abc import Sequence
from pathlib import Path

from harness.java import java_command, maven_classpath
from harness.server import Server

VERSION = "5.7.0"

_CONFIGURATION = """\
hazelcast:
  cluster-name: dev
  properties:
    hazelcast.phone.home.enabled: false
    hazelcast.socket.bind.any: false
    hazelcast.local.localAddress: 127.0.0.1
    hazelcast.wait.seconds.before.join: 0
    hazelcast.tcp.join.port.try.count: 1
    hazelcast.shutdownhook.policy: TERMINATE
  network:
    port: {{port: {port}, auto-increment: false}}
    interfaces: {{enabled: true, interfaces: [127.0.0.1]}}
    join:
      auto-detection: {{enabled: false}}
      multicast: {{enabled: false}}
      tcp-ip: {{enabled: {joins}, member-list: [{peers}], connection-timeout-seconds: 1}}
  queue:
    small*: {{max-size: 5}}
"""


def classpath() -> list[Path]:
    return maven_classpath([f"com.hazelcast:hazelcast:{VERSION}"])


def server(name: str, port: int, peers: Sequence[int] = ()) -> Server:
    """`peers` are the ports of all the cluster's members, if it has several."""

    def command(folder: Path) -> Sequence[str]:
        listed = ", ".join(f"'127.0.0.1:{peer}'" for peer in peers or [port])
        text = _CONFIGURATION.format(port=port, joins=str(bool(peers)).lower(), peers=listed)
        (folder / "member.yaml").write_text(text)
        (folder / "server.log").write_text("")
        options = ["-Xms64m", "-Xmx1g", "-XX:+UseParallelGC", "-Dhazelcast.config=member.yaml"]
        main = "com.hazelcast.core.server.HazelcastMemberStarter"
        return java_command(classpath(), main, options=options)

    member = Server(name, port, command, lambda: " is STARTED" in member.log.read_text())
    return member


SERVERS = [server("hazelcast", 5701)]
