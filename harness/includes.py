"""Which of the project's files a C++ file includes."""

import re
from functools import cache
from pathlib import Path

from harness.paths import ROOT

_INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
_SEARCHED = (ROOT / "include", ROOT / "src", ROOT / "tests", ROOT)


@cache
def direct_includes(file: Path) -> list[Path]:
    names = _INCLUDE.findall(file.read_text())
    candidates = (folder / name for name in names for folder in (file.parent, *_SEARCHED))
    return [path.resolve() for path in candidates if path.is_file()]


def with_all_includes(file: Path) -> set[Path]:
    found, pending = {file}, [file]
    while pending:
        new = set(direct_includes(pending.pop())) - found
        found |= new
        pending += new
    return found
