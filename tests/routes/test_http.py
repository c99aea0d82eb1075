"""Serving and sending HTTP, against Python's own client and server."""

import http.client
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

SERVICE = """\
- rest:
    path: /orders
    get:
      - {path: "/{id}", to: "direct:show", param: [{name: style, type: query, defaultValue: plain}]}
      - {path: /latest, to: "direct:fail"}
    post:
      - {consumes: application/json, bindingMode: json, to: "direct:store"}
- from:
    uri: direct:show
    steps:
      - setHeader: {name: X-Style, header: style}
      - setBody: {simple: "${header.id}|${header.CamelFileName}"}
- from:
    uri: direct:fail
    steps: [{throwException: {exceptionType: java.lang.Exception, message: a secret reason}}]
- from:
    uri: direct:store
    steps:
      - to: {uri: "jms:orders", pattern: InOnly}
      - setHeader: {name: CamelHttpResponseCode, constant: 201}
- from: {uri: "platform-http:/echo?matchOnUriPrefix=true", steps: [{log: echoing}]}
"""


@pytest.fixture
def served(caravan, port):
    file = caravan.write("r.yaml", SERVICE)
    process = caravan.start("run", file, "--property", f"camel.server.port={port}")
    process.wait_for_log("listening on")
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=20)

    def ask(method, target, body=None, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, target, body, named)
        reply = connection.getresponse()
        return reply.status, reply.read().decode(), reply.headers

    yield ask, process
    connection.close()


def test_paths_parameters_and_refusals(served):
    ask, _ = served
    status, body, headers = ask("GET", "/orders/a%20b?CamelFileName=evil", Cookie="secret")
    assert (status, body, headers["X-Style"], headers["Cookie"]) == (200, "a b|", "plain", None)
    assert ask("GET", "/orders/1?style=x+y")[2]["X-Style"] == "x y"
    assert ask("GET", "/orders/1?style=a%0d%0aSet-Cookie:%20x")[0] == 500
    assert ask("GET", "/orders/latest")[:2] == (500, "")
    assert ask("GET", "/orders/%zz")[0] == 400
    assert ask("GET", "/nothing")[0] == 404
    assert ask("DELETE", "/orders/1")[0] == 405
    assert ask("POST", "/orders", "x", Content_Type="text/xml")[0] == 415


def test_a_clients_text_does_not_come_back_as_a_page(served):
    _, body, headers = served[0]("POST", "/echo/more", "<script>", Content_Type="text/html")
    assert (body, headers["Content-Type"]) == ("<script>", "text/plain; charset=utf-8")


def test_an_answered_post_is_durable(caravan, served):
    ask, process = served
    order = '{"id":228930314431312345}'
    assert ask("POST", "/orders", order, Content_Type="application/json")[:2] == (201, order)
    process.kill()
    assert json.loads(caravan.run("queue", "browse", "orders").stdout)["body"] == order


@pytest.mark.parametrize(
    ("request_text", "status"),
    [("POST /echo HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", 413), ("nonsense\r\n\r\n", 400)],
)
def test_a_bad_request_costs_only_its_connection(served, port, request_text, status):
    with socket.create_connection(("127.0.0.1", port), timeout=20) as raw:
        raw.sendall(request_text.encode())
        assert raw.recv(100).startswith(f"HTTP/1.1 {status}".encode())
    assert served[0]("POST", "/echo", iter([b"a", b"b"]))[1] == "ab"


def test_the_producer_sends_escaped_parts_and_reads_the_reply(caravan):
    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            text = f"{self.path} {self.headers['Authorization']} {body}".encode()
            self.send_response(404 if body == "missing" else 200)
            self.send_header("Content-Length", str(len(text)))
            self.send_header("CamelFileName", "evil")
            self.end_headers()
            self.wfile.write(text)

    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever).start()
        address = f"http://127.0.0.1:{server.server_port}"
        file = caravan.write(
            "r.yaml",
            f"""\
- from:
    uri: stream:in
    steps:
      - toD: "{address}/a/${{body}}?q=${{body}}&authUsername=me&authPassword=hunter2"
      - setBody: {{simple: "${{header.CamelHttpResponseCode}} ${{body}}${{header.CamelFileName}}"}}
      - to: stream:out
""",
        )
        try:
            process = caravan.run("run", file, stdin="x?y&z\nmissing\n", status=1)
        finally:
            server.shutdown()
    assert process.stdout == "200 /a/x%3Fy%26z?q=x%3Fy%26z Basic bWU6aHVudGVyMg== x?y&z\n"
    assert "statusCode: 404" in process.stderr
    assert "hunter2" not in process.stderr
