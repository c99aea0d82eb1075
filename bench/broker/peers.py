"""The brokers that Caravan is measured against. Each syncs a message before its receipt."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.paths import CACHE, locked
from harness.server import Server
from harness.services import activemq
from harness.services import artemis as artemis_service

# Unpacked, because installing RabbitMQ would start it on every interface.
_ERLANG = "base asn1 crypto eldap inets mnesia os-mon parsetools public-key runtime-tools ssl"
_RABBITMQ = [
    "rabbitmq-server",
    *(f"erlang-{part}" for part in f"{_ERLANG} syntax-tools tools xmerl".split()),
]


def activemq_default() -> Server:
    return activemq.server("bench-activemq", 21616, 21613)


def activemq_tuned() -> Server:
    return activemq.server("bench-activemq-tuned", 21626, 21623, tuned=True)


def artemis() -> Server:
    return artemis_service.server("bench-artemis", 21633, "2g")


def rabbitmq() -> Server:
    def command(folder: Path) -> Sequence[str]:
        root = _unpacked(_RABBITMQ) / "usr" / "lib"
        programs = next(root.glob("erlang/erts-*/bin"))
        (folder / "erl").symlink_to(programs / "erlexec")  # Debian's script names /usr/lib.
        (folder / "plugins").write_text("[rabbitmq_stomp].\n")
        (folder / "rabbitmq.conf").write_text(
            "listeners.tcp = none\nstomp.listeners.tcp.1 = 127.0.0.1:21643\n"
            "distribution.listener.interface = 127.0.0.1\n"
        )
        settings = {
            "HOME": folder,
            "PATH": f"{folder}:/usr/bin:/bin",
            "ROOTDIR": root / "erlang",
            "BINDIR": programs,
            "EMU": "beam",
            "PROGNAME": "erl",
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": 21644,
            "RABBITMQ_DIST_PORT": 21645,
            "RABBITMQ_NODENAME": "bench@localhost",
            "RABBITMQ_CONFIG_FILE": folder / "rabbitmq.conf",
            "RABBITMQ_ENABLED_PLUGINS_FILE": folder / "plugins",
            "RABBITMQ_MNESIA_BASE": folder / "data",
            "RABBITMQ_LOG_BASE": folder / "log",
        }
        server = next(root.glob("rabbitmq/lib/*/sbin/rabbitmq-server"))
        # An epmd of our own ends with the server; the one that Erlang starts would stay.
        both = ["sh", "-c", '"$0" & exec "$1"', str(programs / "epmd"), str(server)]
        return ["env", *(f"{name}={value}" for name, value in settings.items()), *both]

    return Server("bench-rabbitmq", 21643, command)


def _unpacked(packages: Sequence[str]) -> Path:
    folder = CACHE / "debian" / packages[0]
    with locked(folder):
        if not (folder / "done").exists():
            folder.mkdir(exist_ok=True)
            subprocess.run(["apt-get", "-qq", "download", *packages], cwd=folder, check=True)
            for package in folder.glob("*.deb"):
                subprocess.run(["dpkg", "-x", package, folder], check=True)
            (folder / "done").touch()
    return folder
