"""What is under way when a run stops is finished, saved or counted."""

import signal

OUT = '{to: "stream:out"}'
SLOW = "{delay: {constant: 20}}"
GROUP = '{aggregate: {constant: k, aggregationStrategy: "#class:GroupedBodyAggregationStrategy", '
NUMBERS = "".join(f"{i}\n" for i in range(20))


def routes(caravan, *pairs, name="r.yaml"):
    text = "".join(f'- from: {{uri: "{uri}", steps: [{steps}]}}\n' for uri, steps in pairs)
    return caravan.write(name, text)


def stop_after_first_line(caravan, file):
    process = caravan.start("run", file)
    process.write(NUMBERS)
    process.wait_for_output("\n")
    process.send_signal(signal.SIGTERM)
    assert process.stop() == 0
    return process.stdout


def test_lines_that_were_read_still_run(caravan):
    file = routes(caravan, ("stream:in", f"{SLOW}, {OUT}"))
    assert stop_after_first_line(caravan, file) == NUMBERS


def test_what_routes_published_to_each_other_still_runs(caravan):
    file = routes(caravan, ("stream:in", '{to: "jms:topic:t"}'), ("jms:topic:t", f"{SLOW}, {OUT}"))
    assert stop_after_first_line(caravan, file) == NUMBERS


def test_requests_between_routes_are_still_answered(caravan):
    ask = '{to: "jms:ask?exchangePattern=InOut"}'
    file = routes(caravan, ("stream:in", f"{ask}, {OUT}"), ("jms:ask", SLOW))
    assert stop_after_first_line(caravan, file) == NUMBERS


def test_a_group_is_not_discarded_before_its_time_nor_given_to_another_file(caravan):
    rule = "completionSize: 3, completionTimeout: 1h, discardOnCompletionTimeout: true, "
    rule += f"steps: [{OUT}]}}}}"
    first, other = (
        routes(caravan, ("stream:in", GROUP + rule), name=n) for n in ("a.yaml", "b.yaml")
    )
    assert caravan.run("run", first, stdin="1\n2\n").stdout == ""
    assert caravan.run("run", other, stdin="x\n").stdout == ""
    assert caravan.run("run", first, stdin="3\n").stdout == "[1, 2, 3]\n"
