"""`caravan test`, `run --dev` and `schema`; jq, and splitting XML."""

import json
from xml.etree import ElementTree

import pytest

from harness.paths import ROOT

TESTS = """\
routes: [r.yaml]
tests:
  - name: right
    send: [{to: "kafka:in", body: a}, {to: "direct:no", fails: refused}]
    expect: [{endpoint: "kafka:out", messages: [{body: A, headers: {was: a}}]}]
  - name: wrong <one>
    send: [{to: "kafka:in", body: a}, {to: "kafka:in", body: b}]
    expect: [{endpoint: "kafka:out", messages: [x]}]
"""
ROUTES = """\
- from:
    uri: kafka:in
    steps:
      - setHeader: {name: was, simple: "${body}"}
      - setBody: {simple: "${body.toUpperCase()}"}
      - to: kafka:out
- from: {uri: "direct:no", steps: [{throwException: {exceptionType: E, message: refused}}]}
"""


def through(caravan, steps, stdin, status=0):
    file = caravan.write("r.yaml", f'- from: {{uri: "stream:in", steps: [{steps}]}}')
    return caravan.run("run", file, stdin=stdin, status=status)


def test_route_tests_show_each_difference(caravan, tmp_path):
    caravan.write("r.yaml", ROUTES)
    caravan.write("t.yaml", TESTS)
    report = caravan.run("test", "t.yaml", "--junit", "out.xml", status=1).stdout
    assert "ok   t.yaml: right" in report
    assert "kafka:out, message 1, body:\n  - x\n  + A\n" in report
    assert "message 2, body:\n  - (no message)\n  + B\n" in report
    cases = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert [(case.get("name"), len(case)) for case in cases] == [("right", 0), ("wrong <one>", 1)]
    assert "1 passed" in caravan.run("test", ROOT / "examples/orders/tests/orders.yaml").stdout


def test_dev_reloads_on_save_and_keeps_routes_that_work(caravan):
    def save(step):
        steps = f'[{step}, {{to: "stream:out"}}]'
        return caravan.write(
            "r.yaml", f'- from: {{uri: "timer:t?delay=0&period=20", steps: {steps}}}'
        )

    process = caravan.start("run", save("{setBody: {constant: one}}"), "--dev")
    process.wait_for_output("one")
    save("{setBdy: {constant: two}}")
    process.wait_for_log("keeping the routes that run")
    process.wait_for_output(f"(one\n){{{process.stdout.count('one') + 2}}}")
    save("{setBody: {constant: three}}")
    process.wait_for_output("three")
    assert process.stop() == 0


def test_the_schema_has_the_options_and_no_loose_reference(caravan):
    text = caravan.run("schema").stdout
    definitions = json.loads(text)["definitions"]
    assert {"streaming", "tokenize", "steps"} <= set(definitions["step.split"]["properties"])
    assert {part.split('"')[0] for part in text.split("#/definitions/")[1:]} <= set(definitions)


def test_jq_reshapes_and_never_rounds(caravan):
    steps = (
        "{setHeader: {name: Who, constant: me}},"
        """{filter: {jq: ".n > 1", steps: [{setBody: {jq: '{n, by: header("who")}'}}, """
        '{to: "stream:out"}]}}'
    )
    given = '{"n":1}\n{"n":2,"s":"228930314431312345"}\n{"n":228930314431312345}\n'
    process = through(caravan, steps, given, status=1)
    assert process.stdout == '{"n":2,"by":"me"}\n'
    assert "jq would round the number 228930314431312345" in process.stderr


def test_xml_is_split_with_its_namespaces(caravan):
    steps = (
        '{split: {tokenize: {token: i, xml: true}, streaming: true, steps: [{to: "stream:out"}]}}'
    )
    process = through(caravan, steps, '<o xmlns="urn:a"><i>é</i><i/><x><i>b</i></x></o>')
    parts = [ElementTree.fromstring(line) for line in process.stdout.splitlines()]
    assert [(part.tag, part.text) for part in parts] == [("{urn:a}i", t) for t in ("é", None, "b")]


@pytest.mark.parametrize("language", ["xpath: /o", "tokenize: {token: o, xml: true}"])
def test_a_message_cannot_declare_entities(caravan, language):
    caravan.write("secret", "hunter2")
    given = '<!DOCTYPE o [<!ENTITY e SYSTEM "secret">]><o>&e;</o>'
    process = through(
        caravan, f'{{split: {{{language}, steps: [{{to: "stream:out"}}]}}}}', given, 1
    )
    assert process.stdout == ""
    assert "could declare entities" in process.stderr
