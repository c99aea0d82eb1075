"""Java programs that use ActiveMQ's own JMS client."""

from collections.abc import Sequence
from pathlib import Path

from harness.java import compile_java, maven_classpath
from harness.paths import CACHE, digest, locked
from harness.process import Process
from harness.services import activemq

CLIENTS = {"5.x": "5.18.7", "6.x": activemq.VERSION}


def client_classpath(
    sources: Sequence[Path], client: str = "6.x", more: Sequence[str] = ()
) -> list[Path]:
    """Compiles `sources`, which import jakarta.jms. For 5.x that becomes javax.jms."""
    jar = f"org.apache.activemq:activemq-client:{CLIENTS[client]}"
    jars = maven_classpath([jar, *more, "org.slf4j:slf4j-nop:2.0.17"])
    return compile_java([_for_javax(s) if client == "5.x" else s for s in sources], jars)


def openwire_port(caravan: Process) -> int:
    return int(caravan.wait_for_log(r"listening on (?:tcp|ssl)://\S*:(\d+)")[1])


def _for_javax(source: Path) -> Path:
    text = source.read_text().replace("jakarta.jms", "javax.jms")
    folder = CACHE / "javax" / digest(text)
    with locked(folder):
        if not (folder / source.name).exists():
            folder.mkdir(exist_ok=True)
            (folder / source.name).write_text(text)
    return folder / source.name
