"""One route case, and what running it shows.

A file in cases/ maps names to cases. A case is a list of steps, which a timer runs once, or a map:

  steps        as above
  from         another source for those steps
  routes       more routes, as a map from source to steps
  unguarded    the same, for routes with no error handler, which a caller's handler repeats whole
  before       top-level entries that precede the routes, such as beans and onException
  expressions  Simple templates, or language maps, whose values are shown after the steps
  predicates   the same, shown as true or false
  text         a whole route file, YAML or XML, in place of all the above
  spring       the same for Spring XML: what stands inside <beans>, with DIR for {{dir}}
  messages     how many messages the sources give; 1 by default
  files        input files, by name under {{dir}}
  stdin, properties
  outcome      "fails" if a message is left failed, "refused" if the routes must not load
  caravan      the lines Caravan prints, where docs/differences.md says it differs on purpose

Three steps are short for longer ones: `body: TEMPLATE`, `fail: EXCEPTION_CLASS`, and
`show: LABEL TEMPLATE`, which prints a line and leaves the message as it was.
"""

import re
from dataclasses import dataclass

import yaml

from harness.camel import CamelError, Job
from harness.process import Caravan

# Routes that hand messages to another thread keep their order only at each endpoint.
_CONCURRENT = re.compile(r"seda|wireTap|aggregate\b|parallelProcessing")
_LOGGED = re.compile(r"<<.*>>|Exchange\[[^\]]*Body.*\]")
_SPRING = """<beans xmlns="http://www.springframework.org/schema/beans"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="
  http://www.springframework.org/schema/beans
  http://www.springframework.org/schema/beans/spring-beans.xsd
  http://camel.apache.org/schema/spring http://camel.apache.org/schema/spring/camel-spring.xsd">
{}</beans>
"""


@dataclass
class Observed:
    outcome: str
    lines: list
    logged: list
    files: dict


class Case:
    def __init__(self, spec):
        self.spec = {"steps": spec} if isinstance(spec, list) else spec
        self.outcome = self.spec.get("outcome", "passes")
        if "spring" in self.spec:
            self.text = _SPRING.format(self.spec["spring"])
        else:
            self.text = self.spec.get("text") or yaml.dump(self._routes(), sort_keys=False)
        self.file_name = "route.xml" if self.text.startswith("<") else "route.yaml"

    def on_camel(self, camel, folder):
        """What Camel shows, and its log."""
        properties = {
            **self._prepare(folder),
            # Otherwise every stop waits a second for an idle seda consumer.
            "camel.component.seda.defaultPollTimeout": 10,
        }
        messages = int(self.spec.get("messages", 1))
        job = Job(folder / self.file_name, messages, properties=properties, timeout=20)
        try:
            result = camel.run(job, self.spec.get("stdin", ""))
        except CamelError as error:
            if "timed out" in str(error):
                raise
            return Observed("refused", [], [], {}), str(error)
        return self._observe("fails" if result.failed else "passes", result, folder)

    def on_caravan(self, folder):
        """What Caravan shows, and its log."""
        options = [w for k, v in self._prepare(folder).items() for w in ("--property", f"{k}={v}")]
        with Caravan(folder) as caravan:
            stdin = self.spec.get("stdin", "")
            run = caravan.run("run", self.file_name, *options, stdin=stdin, status=None, timeout=20)
        if run.returncode == 2:
            return Observed("refused", [], [], {}), run.stderr
        return self._observe({0: "passes", 1: "fails"}.get(run.returncode, "crashes"), run, folder)

    def _prepare(self, folder):
        (folder / "files").mkdir(parents=True)
        writer = Caravan(folder)
        writer.write(self.file_name, self.text.replace("DIR", str(folder / "files")))
        for name, content in self.spec.get("files", {}).items():
            writer.write(f"files/{name}", content)
        return {"dir": folder / "files", **self.spec.get("properties", {})}

    def _observe(self, outcome, run, folder):
        lines = run.stdout.replace(str(folder), "").split("\n")
        if _CONCURRENT.search(self.text):
            lines.sort(key=lambda line: line.partition(" ")[0])
        questions = {f"#{number}": question for number, question in enumerate(self._questions())}
        for number, (label, _, answer) in enumerate(line.partition(" ") for line in lines):
            if label in questions:
                lines[number] = f"{questions[label]}  =>  {answer}"
        files = {
            str(file.relative_to(folder)): file.read_bytes()
            for file in (folder / "files").rglob("*")
            if file.is_file()
        }
        logged = _LOGGED.findall(run.stderr) if outcome == "passes" else []
        return Observed(outcome, list(filter(None, lines)), logged, files), run.stderr

    def _questions(self):
        return self.spec.get("expressions", []) + self.spec.get("predicates", [])

    def _routes(self):
        steps = list(self.spec.get("steps", []))
        for number, question in enumerate(self._questions()):
            is_predicate = number >= len(self.spec.get("expressions", []))
            steps.append(_ask(f"#{number}", question, is_predicate))
        source = self.spec.get("from", "timer:start?repeatCount=1&delay=0")
        # A source starts last, so that it never waits for a route it calls.
        unguarded = {"errorHandler": {"noErrorHandler": {}}}
        routes = [
            *(_route(*entry, **unguarded) for entry in self.spec.get("unguarded", {}).items()),
            *(_route(*entry) for entry in self.spec.get("routes", {}).items()),
            _route(source, steps),
        ]
        return _expand(self.spec.get("before", []) + routes)


def _route(uri, steps, **options):
    name = re.findall(r"\w+", uri)[1]
    return {"route": {"id": name, **options, "from": {"uri": uri, "steps": steps}}}


def _ask(label, question, is_predicate):
    language = {"simple": question} if isinstance(question, str) else question
    if is_predicate:
        yes, no = [{"show": f"{label} true"}], [{"show": f"{label} false"}]
        steps = [{"choice": {"when": [{**language, "steps": yes}], "otherwise": {"steps": no}}}]
    else:
        steps = [
            {"setProperty": {"name": "answer", **language}},
            {"show": f"{label} [${{exchangeProperty.answer}}]"},
        ]
    catch = {"exception": ["java.lang.Exception"], "steps": [{"show": f"{label} error"}]}
    return {"doTry": {"steps": steps, "doCatch": [catch]}}


def _expand(node):
    if isinstance(node, list):
        return [step for item in node for step in _spell_out(item)]
    if isinstance(node, dict):
        return {key: _expand(value) for key, value in node.items()}
    return node


def _spell_out(step):
    match step:
        case {"body": template}:
            return [{"setBody": {"simple": template}}]
        case {"fail": exception}:
            return [{"throwException": {"exceptionType": exception, "message": "it broke"}}]
        case {"show": template}:
            return [
                {"setProperty": {"name": "hidden", "simple": "${body}"}},
                {"setBody": {"simple": template}},
                {"to": "stream:out"},
                {"setBody": {"exchangeProperty": "hidden"}},
            ]
    return [_expand(step)]
