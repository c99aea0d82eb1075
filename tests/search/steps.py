"""Pieces of routes."""

PARSE = {"unmarshal": {"json": {}}}


def eshttp(server, operation, index, **options):
    options = {"port": server.port, "operation": operation, "indexName": index, **options}
    query = "&".join(f"{name}={value}" for name, value in options.items() if value is not None)
    return f"eshttp://cluster?ip=127.0.0.1&{query}"


def header(name, simple):
    return {"setHeader": {"name": name, "simple": simple}}


def body(simple):
    return {"setBody": {"simple": simple}}


ID_FROM_BODY = PARSE, header("indexId", "${body[id]}")


def aggregate(strategy, size, *steps):
    return {
        "aggregate": {
            "correlationExpression": {"constant": "all"},
            "aggregationStrategy": f"#class:com.sarwarbhuiyan.camel.{strategy}",
            "completionSize": size,
            "forceCompletionOnStop": True,
            "steps": [{"to": step} if isinstance(step, str) else step for step in steps],
        }
    }


def numbered(count):
    return {str(n): {"n": n} for n in range(count)}
