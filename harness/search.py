"""A plain client for a search server, independent of Caravan's."""

import http.client
import json
from collections.abc import Iterable, Mapping
from typing import Any


class Search:
    def __init__(self, port: int) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{port}"

    def raw(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)
        try:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()

    def call(self, method: str, path: str, body: object = None) -> Any:
        """The reply's JSON. Raises unless the request succeeds."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        status, reply = self.raw(method, path, data)
        if status >= 300:
            raise RuntimeError(f"{method} {path}: {status} {reply[:2000]!r}")
        return json.loads(reply)

    def create(self, index: str, mappings: object = None, **settings: object) -> None:
        body = {"settings": {"number_of_replicas": 0, **settings}, "mappings": mappings or {}}
        self.call("PUT", f"/{index}", body)

    def exists(self, index: str) -> bool:
        return self.raw("HEAD", f"/{index}")[0] == 200

    def load(self, index: str, documents: Mapping[str, object]) -> None:
        lines = (({"index": {"_id": key}}, value) for key, value in documents.items())
        self.bulk(index, (json.dumps(line) for pair in lines for line in pair))

    def bulk(self, index: str, lines: Iterable[str]) -> None:
        body = "".join(f"{line}\n" for line in lines).encode()
        if self.call("POST", f"/{index}/_bulk?filter_path=errors", body)["errors"]:
            raise RuntimeError(f"{index} rejected documents")

    def count(self, index: str) -> int:
        if not self.exists(index):
            return 0
        self.call("POST", f"/{index}/_refresh")
        return int(self.call("GET", f"/{index}/_count")["count"])

    def hits(self, index: str) -> list[Any]:
        self.call("POST", f"/{index}/_refresh")
        page = self.call("POST", f"/{index}/_search?scroll=1m", {"size": 5000, "sort": ["_doc"]})
        found = []
        while page["hits"]["hits"]:
            found += page["hits"]["hits"]
            cursor = {"scroll": "1m", "scroll_id": page["_scroll_id"]}
            page = self.call("POST", "/_search/scroll", cursor)
        self.raw("DELETE", f"/_search/scroll/{page['_scroll_id']}")
        return found

    def documents(self, index: str) -> dict[str, Any]:
        return {hit["_id"]: hit["_source"] for hit in self.hits(index)}
