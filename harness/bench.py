"""Runs Caravan and its peers in turn on the same input, and prints a row a case.

A suite is a module or package under bench/ with `run(bench: Bench) -> Iterator[Row]`. It checks
both sides' output and raises if either is wrong. A ratio above 1 favours Caravan.
"""

import argparse
import importlib
import json
import pkgutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.paths import BUILD, ROOT


@dataclass(frozen=True)
class Row:
    case: str
    peer: str  # For a fixed bound, "limit", with the bound as `theirs` and a goal of 1.
    ours: float
    theirs: float
    unit: str  # More is better if it ends in "/s"; otherwise less is.
    goal: float | None = None  # The least ratio wanted.

    @property
    def ratio(self) -> float:
        ours, theirs = max(self.ours, 1e-9), max(self.theirs, 1e-9)
        return ours / theirs if self.unit.endswith("/s") else theirs / ours

    @property
    def met(self) -> bool:
        return self.goal is None or self.ratio >= self.goal


@dataclass(frozen=True)
class Bench:
    folder: Path  # Empty, on the checkout's disk, and removed afterwards.
    quick: bool  # Small inputs and short warm-ups: shows that the suite works, not how fast.
    only: str = ""
    may_build: bool = True

    def wants(self, case: str) -> bool:
        """False if --case rules the case out."""
        return self.only in case

    def program(self, target: str) -> Path:
        """Builds a CMake target and returns its executable."""
        if self.may_build:
            subprocess.run(["cmake", "--build", BUILD, "--target", target], stdout=2, check=True)
        return BUILD / "bin" / target


_COLUMNS = "{:<40} {:<26} {:>12} {:>12} {:<8} {:>8} {:>6} {}"


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _as_text(row: Row) -> str:
    figures = _figure(row.ours), _figure(row.theirs), row.unit, _figure(row.ratio)
    goal = "" if row.goal is None else f"{row.goal:g}"
    return _COLUMNS.format(row.case, row.peer, *figures, goal, "" if row.met else "MISSED")


def _as_json(suite: str, row: Row) -> str:
    return json.dumps({"suite": suite, **vars(row), "ratio": row.ratio, "met": row.met})


def main() -> None:
    modules = pkgutil.iter_modules([str(ROOT / "bench")])
    known = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="small inputs, short warm-ups")
    parser.add_argument("--json", action="store_true", help="one JSON object a line")
    parser.add_argument("--case", default="", metavar="TEXT", help="only cases with this in them")
    parser.add_argument("--no-build", action="store_true", help="use the programs as they are")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(known):
        parser.error(f"no suite '{min(unknown)}'; there are: {', '.join(known)}")

    if not options.no_build:
        subprocess.run([ROOT / "scripts" / "build"], check=True)
    if not options.json:
        print(_COLUMNS.format("case", "peer", "ours", "theirs", "unit", "ratio", "goal", ""))
    BUILD.mkdir(parents=True, exist_ok=True)
    for suite in options.suites or known:
        # Not under /tmp, which may be in memory, where a sync costs nothing.
        with tempfile.TemporaryDirectory(prefix=f"bench-{suite}-", dir=BUILD) as folder:
            bench = Bench(Path(folder), options.quick, options.case, not options.no_build)
            for row in importlib.import_module(f"bench.{suite}").run(bench):
                print(_as_json(suite, row) if options.json else _as_text(row), flush=True)


if __name__ == "__main__":
    main()
