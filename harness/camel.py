"""Real Apache Camel, as the peer in benchmarks and the reference in tests."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from harness.java import compile_java, java_command, maven_classpath
from harness.measure import Usage, peak_mb

VERSION = "4.22.3"
_MODULES = ["main", "core", "yaml-dsl", "spring-xml", "jackson", "csv"]
# These adapters could not be had at VERSION. They run on its engine, model and Simple language.
_OLDER_MODULES = ["xml-io-dsl", "jsonpath", "base64", "zip-deflater", "stream"]
_ARTIFACTS = [
    *(f"org.apache.camel:camel-{name}" for name in _MODULES),
    *(f"org.apache.camel:camel-{name}:4.17.0" for name in _OLDER_MODULES),
    "org.slf4j:slf4j-simple:2.0.17",
]
# The collector with the best throughput.
THROUGHPUT_OPTIONS = ("-XX:+UseParallelGC",)
# For a JVM that lives too briefly to repay its optimising compiler.
QUICK_START_OPTIONS = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


class CamelError(RuntimeError):
    """Camel refused the routes, or did not finish in time."""


@dataclass(frozen=True)
class Job:
    routes: Path  # YAML, XML or Spring XML. Paths in it must be absolute.
    # The job ends when this many messages have finished and nothing is in flight.
    messages: int = 1
    # The id of the route whose messages count. By default, all but direct: and seda: routes.
    route: str | None = None
    # Placeholders, and camel.* settings.
    properties: Mapping[str, object] | None = None
    timeout: int = 120

    def as_json(self, **more: Path) -> str:
        properties = {key: str(value) for key, value in (self.properties or {}).items()}
        job = {**vars(self), "routes": self.routes.absolute(), "properties": properties, **more}
        return json.dumps(job, default=str)


@dataclass
class Result(Usage):
    """Times run from the first message to the last; they leave out Camel's start and stop."""

    stderr: str = ""
    failed: int = 0  # Messages that ended with an unhandled exception.


class Camel:
    """One JVM for many jobs, each in a new CamelContext. Repeat a job to warm it up.

    `artifacts` adds Maven artifacts; Camel's own need no version. `sources` adds Java classes
    that routes may name as beans.
    """

    def __init__(
        self,
        artifacts: Sequence[str] = (),
        sources: Sequence[Path] = (),
        jvm_options: Sequence[str] = THROUGHPUT_OPTIONS,
    ) -> None:
        boms = [f"org.apache.camel:camel-bom:{VERSION}"]
        jars = maven_classpath([*_ARTIFACTS, *artifacts], boms=boms)
        classpath = compile_java([Path(__file__).with_name("CamelRunner.java"), *sources], jars)
        self._command = java_command(classpath, "CamelRunner", options=jvm_options)

    def __enter__(self) -> Self:
        pipe = subprocess.PIPE
        self._jvm = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, text=True)
        return self

    def __exit__(self, *_: object) -> None:
        with self._jvm:
            self._jvm.kill()

    def command(self, job: Job) -> list[str]:
        """A command that runs the job in a JVM of its own. Needs no `with` block."""
        return [*self._command, job.as_json()]

    def run(self, job: Job, stdin: str = "") -> Result:
        assert self._jvm.stdin and self._jvm.stdout
        with tempfile.TemporaryDirectory() as folder:
            streams = {name: Path(folder, name) for name in ("stdin", "stdout", "stderr")}
            streams["stdin"].write_bytes(stdin.encode())
            print(job.as_json(**streams), file=self._jvm.stdin, flush=True)
            answer = json.loads(self._jvm.stdout.readline() or '{"error": "the JVM ended"}')
            stdout = streams["stdout"].read_bytes().decode(errors="replace")
            stderr = streams["stderr"].read_bytes().decode(errors="replace")
        if "error" in answer:
            causes = [line for line in stderr.splitlines() if not line.startswith("\t")]
            raise CamelError("\n".join([answer["error"], *causes[-10:]]))
        return Result(**answer, peak_mb=peak_mb(self._jvm.pid), stdout=stdout, stderr=stderr)
