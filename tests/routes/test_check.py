"""`caravan check`, and what `run` refuses at load."""

import json
import socket

import pytest

FAULTY = """\
- from:
    uri: timer:tick?perod=100
    steps:
      - setBdy:
          constant: a
      - split:
          tokenise: ","
          steps:
            - to: kafka:orders
            - log: "${bdy}"
      - bean: pricing
      - setBody:
          groovy: 1 + 1
      - to: "file:out?fileExist=Apend"
      - to: direct:nowhere
"""


def problems(caravan, *arguments, status=2):
    report = json.loads(caravan.run("check", "--json", *arguments, status=status).stdout)
    assert report["ok"] == (status == 0)
    return report["problems"]


def test_every_problem_is_reported_in_one_pass(caravan):
    caravan.write("r.yaml", FAULTY)
    found = {(p["line"], p["kind"]): p["message"] + p["hint"] for p in problems(caravan, "r.yaml")}
    assert "did you mean 'period'?" in found[2, "error"]
    assert "did you mean 'setBody'?" in found[4, "error"]
    assert "did you mean 'tokenize'?" in found[7, "error"]
    assert "--stub kafka" in found[9, "error"]
    assert "body" in found[10, "error"]
    assert "pricing" in found[11, "needs-java"]
    assert "groovy" in found[13, "needs-java"]
    assert "one of Override, Append" in found[14, "error"]
    assert "direct:nowhere" in found[15, "error"]
    assert len(found) == 9


def test_run_refuses_the_same_and_touches_nothing(caravan, tmp_path):
    caravan.write("r.yaml", FAULTY)
    assert "r.yaml:4:9: error: there is no step" in caravan.run("run", "r.yaml", status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["r.yaml"]


def test_an_unset_environment_variable_is_named_with_its_line(caravan):
    caravan.write(
        "r.xml", '<route>\n<from uri="timer:a"/>\n<to uri="log:{{env:NO_SUCH}}"/>\n</route>'
    )
    refusal = caravan.run("run", "r.xml", status=2).stderr
    assert "r.xml:3: error: the environment variable NO_SUCH is not set" in refusal


def test_stub_all_tolerates_placeholders_and_connection_beans(caravan):
    caravan.write(
        "r.yaml",
        """\
- beans:
    - {name: pool, type: com.zaxxer.hikari.HikariDataSource, properties: {url: "{{db}}"}}
- from:
    uri: "kafka:{{topic}}"
    steps:
      - to: "sql:select 1?dataSource=#pool"
      - to: "file:out?fileExist={{mode}}"
""",
    )
    assert {p["kind"] for p in problems(caravan, "r.yaml")} == {"error", "needs-java"}
    assert problems(caravan, "r.yaml", "--stub", "all", status=0) == []


def test_stubbed_endpoints_carry_messages(caravan):
    caravan.write(
        "r.yaml",
        """\
- from: {uri: "stream:in", steps: [{to: "kafka:a?brokers=nowhere"}, {to: "sql:x"}]}
- from: {uri: "kafka:a", steps: [{to: "stream:out"}]}
""",
    )
    assert caravan.run("run", "r.yaml", "--stub", "kafka,sql", stdin="1\n2\n").stdout == "1\n2\n"


def test_check_binds_no_port_and_makes_no_state(caravan, tmp_path):
    caravan.write("r.yaml", '- from: {uri: "file:in", steps: [{to: "jms:a"}, {to: "file:out"}]}')
    assert caravan.run("check", "r.yaml").stdout == "ok\n"
    assert [path.name for path in tmp_path.iterdir()] == ["r.yaml"]


def test_check_says_why_messages_cannot_overlap(caravan):
    caravan.write(
        "r.yaml",
        '- from:\n    uri: stream:in\n    steps:\n      - to: jms:a\n      - to: "jms:queue:a"\n',
    )
    [note] = problems(caravan, "r.yaml", status=0)
    assert (note["kind"], note["line"]) == ("note", 5)
    assert "uses queue://a at more than one point" in note["message"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("r.yaml", "- from: {uri: a\n", "bad YAML"),
        (
            "r.yaml",
            "- from:\n    uri: direct:a\n    steps:\n      - log:\n        message: a\n",
            "indent",
        ),
        ("r.yaml", "- &a {from: *a}\n", "nests over"),
        ("r.yaml", "- rout: {}\n", "did you mean 'route'?"),
        ("r.xml", "<routes>\n<route>\n</routes>", "r.xml:3"),
        ("r.xml", "", "empty"),
        ("r.yaml", "# nothing\n", "empty"),
        ("r.yaml", "- from:\n\turi: a\n", "not tabs"),
        ("R.java", "class R {}", "needs Java"),
    ],
)
def test_a_malformed_file_gets_a_message_that_names_the_cause(caravan, name, text, expected):
    caravan.write(name, text)
    assert expected in caravan.run("check", name, status=2).stdout


def test_xml_reads_no_external_entity(caravan):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        caravan.write("r.xml", f'<!DOCTYPE r [<!ENTITY e SYSTEM "{url}">]><routes>&e;</routes>')
        assert "may not declare entities" in caravan.run("check", "r.xml", status=2).stdout
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_spring_file_runs_with_its_properties_beans_and_error_handler(caravan):
    caravan.write("app.properties", "separator=;\n")
    caravan.write(
        "r.xml",
        """\
<beans xmlns="http://www.springframework.org/schema/beans" xmlns:c="http://camel.apache.org/schema/spring">
  <bean id="join" class="org.apache.camel.processor.aggregate.StringAggregationStrategy">
    <property name="delimiter" value="${separator}"/>
  </bean>
  <c:camelContext errorHandlerRef="dead">
    <c:propertyPlaceholder id="properties" location="classpath:app.properties"/>
    <c:errorHandler id="dead" type="DeadLetterChannel" deadLetterUri="stream:out"/>
    <c:route>
      <c:from uri="stream:in"/>
      <c:split aggregationStrategy="join"><c:simple>${body}</c:simple><c:to uri="mock:a"/></c:split>
      <c:throwException exceptionType="java.lang.Exception" message="no"/>
    </c:route>
  </c:camelContext>
</beans>
""",
    )
    assert caravan.run("run", "r.xml", stdin="a,b\n").stdout == "a;b\n"


def test_a_misspelt_argument_gets_a_suggestion(caravan):
    assert "did you mean 'check'?" in caravan.run("chek", status=2).stderr
    assert "'--max-seconds'" in caravan.run("run", "a", "--max-second=1", status=2).stderr
