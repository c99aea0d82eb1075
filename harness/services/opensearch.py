"""One OpenSearch node, with its own reindex module and no security."""

from collections.abc import Sequence

from harness.server import Server
from harness.services._search import SMALL_JVM, node

VERSION = "2.19.6"


def server(name: str, port: int, jvm_options: Sequence[str] = SMALL_JVM) -> Server:
    modules = ("transport-netty4-client", "reindex-client")
    artifacts = [
        f"org.opensearch:opensearch:{VERSION}",
        *(f"org.opensearch.plugin:{module}:{VERSION}" for module in modules),
        "org.apache.logging.log4j:log4j-core:2.25.4",
    ]
    return node(name, port, "OpenSearchNode", artifacts, jvm_options)


SERVERS = [server("opensearch", 9200)]
