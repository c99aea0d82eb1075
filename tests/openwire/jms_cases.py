"""Runs the Java cases of this folder."""

import re
from functools import cache
from pathlib import Path

from harness.camel import QUICK_START_OPTIONS
from harness.java import java_command
from harness.jms import client_classpath
from harness.process import Process

FOLDER = Path(__file__).parent
CAMEL = ("org.apache.camel:camel-jms:4.17.0", "org.apache.camel:camel-core:4.17.0")


def names_in(suite):
    return re.findall(r"public void (\w+)\(\)", (FOLDER / f"{suite}.java").read_text())


@cache
def _classpath(client, with_frameworks):
    names = ["FrameworkCases"] if with_frameworks else ["JmsCases", "CaravanCases", "Relay"]
    sources = [FOLDER / f"{name}.java" for name in ["Case", *names]]
    return client_classpath(sources, client, CAMEL if with_frameworks else ())


def start_cases(suite, port, stomp_port=0, *only, client="6.x", properties=None):
    options = [*QUICK_START_OPTIONS, *(f"-D{k}={v}" for k, v in (properties or {}).items())]
    classpath = _classpath(client, suite == "FrameworkCases")
    return Process(java_command(classpath, "Case", suite, port, stomp_port, *only, options=options))


def assert_passed(java, name):
    java.wait(170)
    assert f"{name} ok" in java.stdout.splitlines(), java.stderr


def run_case(name, port, **properties):
    with start_cases("CaravanCases", port, 0, name, properties=properties) as java:
        assert_passed(java, name)
