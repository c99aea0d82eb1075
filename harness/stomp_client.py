"""Two STOMP clients: stomp.py behind a blocking interface, and a bare socket for any bytes."""

import itertools
import queue
import re
import socket
import ssl
from dataclasses import dataclass
from typing import Any, Self

import stomp


@dataclass
class Frame:
    command: str
    headers: dict[str, str]
    body: bytes


class RefusedError(Exception):
    """The broker answered ERROR."""


class Client:
    """Each request waits for its receipt. Write `_` for `-` and `__` for `.` in header names."""

    def __init__(self, port: int, version: str = "1.2", ca_file: str = "", **headers: str) -> None:
        kind = {"1.0": stomp.Connection10, "1.1": stomp.Connection11, "1.2": stomp.Connection12}
        self.version = version
        self._numbers = itertools.count()
        self._messages: queue.Queue[Frame] = queue.Queue()
        self._answers: queue.Queue[Frame] = queue.Queue()
        address = [("127.0.0.1", port)]
        self._link = kind[version](address, auto_decode=False, auto_content_length=False)
        if ca_file:
            self._link.set_ssl(address, ca_certs=ca_file)
        self._link.set_listener("", self)
        self._link.connect(headers=_spelled(headers))
        self.connected = self._answer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.drop()

    def on_message(self, frame: Any) -> None:
        self._messages.put(Frame(frame.cmd, frame.headers, frame.body))

    def on_receipt(self, frame: Any) -> None:
        self._answers.put(Frame(frame.cmd, frame.headers, frame.body))

    on_connected = on_error = on_receipt

    def request(self, command: str, body: str | bytes = "", /, **headers: object) -> None:
        receipt = str(next(self._numbers))
        self._link.send_frame(command, {**_spelled(headers), "receipt": receipt}, body)
        while self._answer().headers["receipt-id"] != receipt:
            pass  # ActiveMQ may follow an ERROR with the RECEIPT.

    def send(self, destination: str, *bodies: str | bytes, **headers: object) -> None:
        for body in bodies:
            self.request("SEND", body, destination=destination, **{"persistent": "true", **headers})

    def subscribe(self, destination: str, **headers: object) -> None:
        self.request("SUBSCRIBE", destination=destination, **{"id": destination, **headers})

    def ack(self, message: Frame, command: str = "ACK", **headers: object) -> None:
        if self.version == "1.2":
            headers["id"] = message.headers["ack"]
        else:
            headers |= {name: message.headers[name] for name in ("message-id", "subscription")}
        self.request(command, "", **headers)

    def receive(self, timeout: float = 10) -> Frame:
        return self._messages.get(timeout=timeout)

    def bodies(self, count: int) -> list[str]:
        return [self.receive().body.decode() for _ in range(count)]

    def is_quiet(self, seconds: float = 0.15) -> bool:
        try:
            self.receive(seconds)
        except queue.Empty:
            return True
        return False

    def disconnect(self) -> None:
        self.request("DISCONNECT")
        self.drop()

    def drop(self) -> None:
        self._link.transport.disconnect_socket()

    def _answer(self) -> Frame:
        frame = self._answers.get(timeout=10)
        if frame.command == "ERROR":
            raise RefusedError(frame.headers["message"])
        return frame


class Wire:
    """Writes whatever it is given, and reads frames whose bodies hold no NUL."""

    def __init__(
        self, port: int, headers: str | None = "", tls: ssl.SSLContext | None = None
    ) -> None:
        """Sends CONNECT with these further header lines, unless they are None."""
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=10)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self._input = b""
        if headers is not None:
            self.write(f"CONNECT\naccept-version:1.2\nhost:/\n{headers}\n\0")
            self.connected = self.read()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def write(self, data: str | bytes) -> None:
        self.socket.sendall(data.encode() if isinstance(data, str) else data)

    def read(self) -> Frame:
        """Raises ConnectionError once the broker has closed."""
        while b"\0" not in self._input:
            if not (data := self.socket.recv(1 << 16)):
                raise ConnectionError("closed by the broker")
            self._input += data
        frame, _, self._input = self._input.partition(b"\0")
        head, _, body = frame.lstrip(b"\n").partition(b"\n\n")
        command, _, lines = head.decode(errors="replace").partition("\n")
        return Frame(command, dict(re.findall(r"(.*?):(.*)", lines)), body)


def _spelled(headers: dict[str, Any]) -> dict[str, str]:
    def spell(name: str) -> str:
        return name if name.isupper() else name.replace("__", ".").replace("_", "-")

    return {spell(name): str(value) for name, value in headers.items()}
