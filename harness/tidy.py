"""clang-tidy, run only on files that changed since they last passed in any checkout."""

import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from harness.includes import with_all_includes
from harness.paths import BUILD, CACHE, ROOT, digest

_TIDY = "clang-tidy-19"
_PASSED = CACHE / "tidy"
# Outputs, and a precompiled header, which may be missing or stale.
_NOT_FOR_TIDY = re.compile(r" -Xclang -include(-pch)? -Xclang \S+| -[oc] \S+")


def tidy(files: list[Path], all_sources: list[Path]) -> bool:
    """Checks `files`. A header is checked through one of `all_sources` that includes it."""
    subprocess.run(["cmake", "--preset", "release"], stdout=subprocess.DEVNULL, check=True)
    sources = [file for file in files if file.suffix == ".cpp"]
    covered = {header for source in sources for header in with_all_includes(source)}
    for header in sorted(set(files) - covered):
        users = [source for source in all_sources if header in with_all_includes(source)]
        if users and header not in covered:
            sources.append(min(users, key=lambda source: len(with_all_includes(source))))
            covered |= with_all_includes(sources[-1])

    _PASSED.mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(_check, sources)))


def _check(source: Path) -> bool:
    flags = _flags(source)
    inputs = sorted(with_all_includes(source) | {ROOT / ".clang-tidy"})
    names = " ".join([*flags, *map(str, inputs)]).replace(str(ROOT), "")
    stamp = _PASSED / digest(_version(), names, *(file.read_bytes() for file in inputs))
    if stamp.exists():
        return True
    command = [_TIDY, "--quiet", str(source), "--", *flags]
    result = subprocess.run(command, cwd=BUILD, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, end="", flush=True)
        return False
    stamp.touch()
    return True


def _flags(source: Path) -> list[str]:
    """The file's own flags or, if this build leaves it out, those of its nearest neighbour."""
    commands = _compile_commands()
    nearest = max(commands, key=lambda file: len(os.path.commonpath([file, source])))
    words = shlex.split(_NOT_FOR_TIDY.sub("", commands[nearest]))
    return words[next(i for i, word in enumerate(words) if word.startswith("-")) :]


@cache
def _compile_commands() -> dict[str, str]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {e["file"]: e["command"] for e in entries if not e["file"].startswith(str(BUILD))}


@cache
def _version() -> bytes:
    return subprocess.check_output([_TIDY, "--version"]).splitlines()[0]
