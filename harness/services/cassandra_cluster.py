"""Three Cassandra nodes. The login is cassandra/cassandra, and clients may use TLS."""

import subprocess
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from harness.server import Server
from harness.services.cassandra import node

_HOSTS = ["127.0.0.11", "127.0.0.12", "127.0.0.13"]
# The first node makes the login while it is alone, so its range must still hold it afterwards.
_TOKENS = [2**63 // 3, -(2**63), -(2**63 // 3)]


def _secured(host: str, folder: Path) -> Mapping[str, object]:
    """Leaves the node's certificate in certificate.pem."""
    store, password = folder / "keystore.p12", "loopback"
    if not store.exists():
        keytool = ["keytool", "-keystore", str(store), "-storepass", password]
        identity = ["-dname", f"CN={host}", "-ext", f"san=ip:{host}"]
        for action in (
            ["-genkeypair", "-keyalg", "EC", *identity],
            ["-exportcert", "-rfc", "-file", "certificate.pem"],
        ):
            subprocess.run([*keytool, *action], cwd=folder, check=True, capture_output=True)
    return {
        "authenticator": "PasswordAuthenticator",
        "client_encryption_options": {
            "enabled": True,
            "optional": True,
            "keystore": str(store),
            "keystore_password": password,
        },
    }


def _node(index: int) -> Server:
    host = _HOSTS[index]
    settings = partial(_secured, host)
    name = f"cassandra-{index + 1}"
    return node(name, host, seed=_HOSTS[0], tokens=[_TOKENS[index]], settings=settings)


SERVERS = [_node(index) for index in range(3)]
