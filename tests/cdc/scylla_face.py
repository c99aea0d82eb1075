"""A CQL server that takes what only ScyllaDB would, and has Cassandra answer it."""

import re
import socket
import socketserver
import struct
import threading
from contextlib import suppress

from harness.scylla import METADATA

PREPARE, EXECUTE = 0x09, 0x0A
REWRITES = {
    r"FROM (system_distributed|system)\.(cdc_)": rf"FROM {METADATA}.\2",
    r"system_schema\.scylla_keyspaces": f"{METADATA}.scylla_keyspaces",
    r"extensions FROM system_schema\.": f"extensions FROM {METADATA}.",
    r" BYPASS CACHE$": "",
    # A list's cells go to a map beside it.
    r'"(\w+)"\[SCYLLA_TIMEUUID_LIST_INDEX\(\?\)\]': r"\1_cells[?]",
}


class ScyllaFace(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Connection)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.prepared = []
        self.executed = 0
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with socket.create_connection(("127.0.0.1", 9042)) as real, suppress(OSError):
            real.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self.pass_replies, args=[real], daemon=True).start()
            while len(head := self.rfile.read(9)) == 9:
                body = self.rfile.read(int.from_bytes(head[5:]))
                self.server.executed += head[4] == EXECUTE
                if head[4] == PREPARE:
                    body = self.rewrite(body[4:].decode())
                real.sendall(head[:5] + struct.pack(">i", len(body)) + body)
            real.shutdown(socket.SHUT_RDWR)

    def rewrite(self, query):
        self.server.prepared.append(query)
        for pattern, replacement in REWRITES.items():
            query = re.sub(pattern, replacement, query)
        return struct.pack(">i", len(query.encode())) + query.encode()

    def pass_replies(self, real):
        with suppress(OSError):
            while data := real.recv(1 << 16):
                self.request.sendall(data)
