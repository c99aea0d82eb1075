"""Runs each linter on the files it understands. Any finding is a failure."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from harness.paths import ROOT
from harness.tidy import tidy


def _project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


def _is_shell(file: Path) -> bool:
    with file.open("rb") as text:
        first = text.readline()
    return file.suffix == ".sh" or (first.startswith(b"#!") and first.rstrip().endswith(b"sh"))


def _passes(command: str, files: list[Path]) -> bool:
    names = [str(file.relative_to(ROOT)) for file in files]
    return not files or subprocess.run([*command.split(), *names]).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], metavar="FILE|FOLDER")
    wanted = [path.resolve() for path in parser.parse_args().paths]
    if missing := [path for path in wanted if not path.exists()]:
        parser.error(f"{missing[0]} does not exist")
    os.chdir(ROOT)

    everything = _project_files()
    files = [file for file in everything if any(map(file.is_relative_to, wanted))]
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py"]
    typed = [file for file in python if not file.is_relative_to(ROOT / "tests")]
    results = {
        "clang-format": _passes("clang-format-19 --dry-run --Werror", cpp),
        "ruff check": _passes("ruff check --quiet", python),
        "ruff format": _passes("ruff format --quiet --diff", python),
        "mypy": _passes("mypy --no-error-summary", typed),
        "shellcheck": _passes("shellcheck --external-sources", list(filter(_is_shell, files))),
        "clang-tidy": not cpp or tidy(cpp, [f for f in everything if f.suffix == ".cpp"]),
    }
    if failed := [name for name, passed in results.items() if not passed]:
        sys.exit(f"lint failed: {', '.join(failed)}")
    print("lint passed")


if __name__ == "__main__":
    main()
