"""Apache Cassandra: one node with a synced commit log and no login."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import yaml

from harness.java import java_command, maven_classpath
from harness.server import Server

VERSION = "5.0.5"
PORT = 9042

_EXPORTS = """
    java.base/jdk.internal.misc java.base/java.lang.ref java.sql/java.sql jdk.unsupported/sun.misc
    java.management.rmi/com.sun.jmx.remote.internal.rmi java.rmi/sun.rmi.registry
    java.rmi/sun.rmi.server jdk.compiler/com.sun.tools.javac.file jdk.attach/sun.tools.attach
"""
_OPENS = """
    java.base/jdk.internal.loader java.base/jdk.internal.ref java.base/jdk.internal.reflect
    java.base/jdk.internal.math java.base/jdk.internal.module java.base/jdk.internal.util.jar
    java.base/java.io java.base/java.nio java.base/java.util java.base/java.util.concurrent
    java.base/java.util.concurrent.atomic java.base/java.lang java.base/java.lang.module
    java.base/java.lang.reflect java.base/java.math java.base/java.net java.base/sun.nio.ch
    jdk.management/com.sun.management.internal jdk.compiler/com.sun.tools.javac
"""
_PROPERTIES = {
    "jdk.attach.allowAttachSelf": "true",
    "io.netty.tryReflectionSetAccessible": "true",
    "cassandra-foreground": "yes",
    "cassandra.config": "file://{folder}/cassandra.yaml",
    "cassandra.storagedir": "{folder}",
    "logback.configurationFile": "{folder}/logback.xml",
    "cassandra.skip_wait_for_gossip_to_settle": "0",
    "cassandra.ring_delay_ms": "1000",
    "cassandra.superuser_setup_delay_ms": "0",
    "cassandra.shutdown_announce_in_ms": "0",
}
_LOGGING = """<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date %level %logger{0} %message%n</pattern></encoder>
  </appender>
  <root level="INFO"><appender-ref ref="out"/></root>
</configuration>
"""
# Starts sooner, and runs slower: not for benchmarks.
_SMALL_JVM = ("-Xmx640m", "-Xmn200m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


def node(
    name: str,
    host: str = "127.0.0.1",
    *,
    seed: str | None = None,
    tokens: Sequence[int] = (-(2**63),),
    settings: Callable[[Path], Mapping[str, object]] = lambda _: {},
    jvm_options: Sequence[str] = _SMALL_JVM,
) -> Server:
    """`settings` is given the node's folder, and overrides cassandra.yaml."""

    def command(folder: Path) -> Sequence[str]:
        seeds = [{"seeds": f"{seed or host}:7000"}]
        provider = "org.apache.cassandra.locator.SimpleSeedProvider"
        configuration = {
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "listen_address": host,
            "rpc_address": host,
            "seed_provider": [{"class_name": provider, "parameters": seeds}],
            "num_tokens": len(tokens),
            "initial_token": ",".join(map(str, tokens)),
            "auto_bootstrap": False,
            "auto_snapshot": False,
            "commitlog_sync": "batch",
            "commitlog_segment_size": "16MiB",
            "memtable_heap_space": "96MiB",
            "key_cache_size": "0MiB",
            **settings(folder),
        }
        (folder / "cassandra.yaml").write_text(yaml.safe_dump(configuration))
        (folder / "logback.xml").write_text(_LOGGING)
        jars = maven_classpath([f"org.apache.cassandra:cassandra-all:{VERSION}"])
        options = [
            *(f"--add-exports={package}=ALL-UNNAMED" for package in _EXPORTS.split()),
            *(f"--add-opens={package}=ALL-UNNAMED" for package in _OPENS.split()),
            *(f"-D{key}={value.format(folder=folder)}" for key, value in _PROPERTIES.items()),
            *(f"-javaagent:{jar}" for jar in jars if jar.name.startswith("jamm-")),
            *jvm_options,
        ]
        return java_command(jars, "org.apache.cassandra.service.CassandraDaemon", options=options)

    return Server(name, PORT, command, host=host)


SERVERS = [node("cassandra")]
