"""Stands between Caravan and a real server, to record requests and to inject faults."""

import gzip
import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.search import Search

DROP = object()  # As an answer: close the connection without a reply.


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    server: Search

    def forward(self):
        status, body = self.server.raw(self.method, self.path, self.body or None)
        return status, body

    @property
    def is_bulk(self):
        return self.path.startswith("/_bulk")

    @property
    def items(self):
        """A bulk request's (action, metadata, lines)."""
        lines, found = iter(self.body.splitlines()), []
        for line in lines:
            [(action, metadata)] = json.loads(line).items()
            found.append((action, metadata, [line] if action == "delete" else [line, next(lines)]))
        return found

    def forward_items(self, status_of):
        """Fails the items for which `status_of(metadata, lines)` gives a status."""
        items = [(action, lines, status_of(meta, lines)) for action, meta, lines in self.items]
        body = b"".join(line + b"\n" for _, lines, status in items if not status for line in lines)
        real = iter(self.server.call("POST", "/_bulk", body)["items"] if body else [])
        error = {"type": "injected", "reason": "by the test"}
        replies = [
            {action: {"status": status, "error": error}} if status else next(real)
            for action, _, status in items
        ]
        return 200, {"items": replies}


class Proxy(ThreadingHTTPServer):
    """`answer(request)` gives (status, body), or DROP, or None to forward the request."""

    def __init__(self, server, answer=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.real, self.answer = server, answer or (lambda request: None)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.requests = []
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def bulks(self):
        return [request for request in self.requests if request.is_bulk]

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Content-Encoding"] == "gzip":
            body = gzip.decompress(body)
        request = Request(self.command, self.path, self.headers, body, self.server.real)
        with self.server.lock:
            self.server.requests.append(request)
            answer = self.server.answer(request)
        if answer is DROP:
            self.close_connection = True
            return
        status, reply = answer or request.forward()
        reply = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

    def log_message(self, *_):
        pass
