"""One Elasticsearch node, with no security."""

from harness.services._search import SMALL_JVM, node

VERSION = "7.17.28"
_ARTIFACTS = [
    f"org.elasticsearch:elasticsearch:{VERSION}",
    f"org.elasticsearch.plugin:transport-netty4-client:{VERSION}",
    "org.apache.logging.log4j:log4j-core:2.17.1",
]

SERVERS = [node("elasticsearch", 9201, "ElasticsearchNode", _ARTIFACTS, SMALL_JVM)]
