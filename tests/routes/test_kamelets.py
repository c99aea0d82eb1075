"""Kamelets, Kubernetes resources, and steps that depend on time."""

import pytest

SHOUT = """\
apiVersion: camel.apache.org/v1
kind: Kamelet
metadata: {name: shout-action, annotations: {camel.apache.org/kamelet-type: action}}
spec:
  definition:
    required: [mark]
    properties: {mark: {type: string}, times: {type: integer, default: 2}}
  template:
    from:
      uri: kamelet:source
      steps:
        - loop: {constant: "{{times}}", steps: [{setBody: {simple: "${body}{{mark}}"}}]}
        - to: kamelet:sink
"""
PIPE = """\
apiVersion: camel.apache.org/v1
kind: Pipe
metadata: {name: my-pipe}
spec:
  source:
    ref: {kind: Kamelet, name: timer-source}
    properties: {message: hi, repeatCount: 1}
  steps:
    - {ref: {kind: Kamelet, name: shout-action}, properties: {mark: "!"}}
    - {ref: {kind: Kamelet, name: log-action}}
  sink: {uri: "stream:out"}
"""
INTEGRATION = """\
apiVersion: camel.apache.org/v1
kind: Integration
metadata: {name: mine}
spec:
  flows:
    - from:
        uri: stream:in
        steps:
          - kamelet: "shout-action?mark=.&times=3"
          - to: {uri: "kamelet:shout-action", parameters: {mark: "{{mark:?}}"}}
          - to: stream:out
"""


def run_steps(caravan, steps, stdin):
    file = caravan.write("r.yaml", f'- from: {{uri: "stream:in", steps: [{steps}]}}')
    return caravan.run("run", file, stdin="\n".join(stdin.split())).stdout.split()


@pytest.mark.parametrize(("text", "expected"), [(PIPE, "hi!!\n"), (INTEGRATION, "a...??\n")])
def test_resources_use_built_in_kamelets_and_those_beside_them(caravan, text, expected):
    caravan.write("shout-action.kamelet.yaml", SHOUT)
    process = caravan.run("run", caravan.write("r.yaml", text), stdin="a\n")
    assert process.stdout == expected
    assert "warning" not in process.stderr


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("kamelet:log-snk", "did you mean 'log-sink'?"),
        ("kamelet:log-sink?showHeader=true", "did you mean 'showHeaders'?"),
        ("kamelet:set-body-action", "needs the parameter 'value'"),
    ],
)
def test_a_wrong_kamelet_is_named(caravan, uri, expected):
    file = caravan.write("r.yaml", f'- from: {{uri: "direct:a", steps: [{{to: "{uri}"}}]}}')
    report = caravan.run("check", file, status=2).stdout
    assert expected in report
    assert "1 error;" in report


def test_a_missing_kamelet_can_be_stubbed(caravan):
    steps = '[{to: "kamelet:s3-sink?bucket=a"}, {kamelet: "set-body-action?value=sent"}, '
    steps += '{to: "stream:out"}]'
    file = caravan.write("r.yaml", f'- from: {{uri: "stream:in", steps: {steps}}}')
    assert caravan.run("run", file, "--stub", "all", stdin="a\n").stdout == "sent\n"


def test_the_built_in_actions_do_what_they_say(caravan):
    actions = [
        "simple-filter-action?expression=${body} != 2",
        "json-deserialize-action",
        "insert-header-action?name=h&value=${body}",
        "has-header-filter-action?name=h",
        "set-body-action?value=<${header.h}>",
        "drop-header-action?name=h",
        "delay-action?milliseconds=1",
        "throttle-action?messages=100",
        "json-serialize-action",
    ]
    steps = "".join(f'{{kamelet: "{action}"}}, ' for action in actions) + '{to: "stream:out"}'
    assert run_steps(caravan, steps, "1 2 3") == ['"<1>"', '"<3>"']


@pytest.mark.parametrize(
    ("rules", "expected"),
    [("batchConfig: {batchSize: 3}", "1 3 4 2 2 5"), ("streamConfig: {}", "1 2 2 3 4 5")],
)
def test_resequence_orders_and_drops_nothing(caravan, rules, expected):
    steps = f'{{resequence: {{simple: "${{body}}", {rules}, steps: [{{to: "stream:out"}}]}}}}'
    assert run_steps(caravan, steps, "3 1 4 2 5 2") == expected.split()


def test_a_circuit_opens_and_falls_back(caravan):
    rules = "{minimumNumberOfCalls: 2, timeoutEnabled: true, timeoutDuration: 300}"
    fallback = '{steps: [{setBody: {simple: "${exception.class.simpleName}"}}]}'
    steps = (
        f"{{circuitBreaker: {{resilience4jConfiguration: {rules}, onFallback: {fallback},"
        ' steps: [{delay: {simple: "${body}"}}]}}, {to: "stream:out"}'
    )
    assert run_steps(caravan, steps, "0 60000 0") == [
        "0",
        "TimeoutException",
        "CallNotPermittedException",
    ]


def test_cron_and_scheduler_send_messages(caravan):
    for source in ("cron:a?schedule=0/1+*+*+?+JAN-DEC+*", "scheduler:a?initialDelay=0"):
        steps = '[{setBody: {constant: tick}}, {to: "stream:out"}]'
        file = caravan.write("r.yaml", f'- from: {{uri: "{source}", steps: {steps}}}')
        assert caravan.run("run", file, "--max-messages", 1).stdout == "tick\n"
    never = caravan.write("r.yaml", '- from: {uri: "cron:a?schedule=0 0 30 2 ?", steps: [stop]}')
    assert "never comes" in caravan.run("check", never, status=2).stdout
