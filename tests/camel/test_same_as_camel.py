"""Each case runs on real Apache Camel and on Caravan, and both must show the same."""

from pathlib import Path

import pytest
import yaml

from harness.camel import QUICK_START_OPTIONS, Camel
from tests.camel import generated
from tests.camel.case import Case

SPECS = {
    f"{file.stem}: {name}": spec
    for file in sorted(Path(__file__).with_name("cases").glob("*.yaml"))
    for name, spec in yaml.load(file.read_text(), yaml.BaseLoader).items()
}
SPECS |= {f"generated: predicates {seed}": generated.predicates(seed, 100) for seed in range(8)}
SPECS |= {f"generated: templates {seed}": generated.templates(seed, 100) for seed in range(3)}


@pytest.fixture(scope="module")
def camel():
    with Camel(jvm_options=QUICK_START_OPTIONS) as jvm:
        yield jvm


@pytest.mark.parametrize("name", SPECS)
def test_same_result(name, camel, tmp_path):
    case = Case(SPECS[name])
    theirs, their_log = case.on_camel(camel, tmp_path / "camel")
    # A case with a slip in it would otherwise pass, by failing on both.
    assert theirs.outcome == case.outcome, their_log
    assert theirs.lines or theirs.logged or theirs.files or case.outcome == "refused", their_log

    ours, our_log = case.on_caravan(tmp_path / "caravan")
    assert ours.outcome == theirs.outcome, our_log
    if "caravan" in case.spec:
        assert theirs.lines != case.spec["caravan"], "Camel no longer differs"
    assert ours.lines == case.spec.get("caravan", theirs.lines), our_log
    assert ours.logged == theirs.logged
    assert ours.files == theirs.files
