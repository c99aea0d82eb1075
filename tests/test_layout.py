"""A folder uses only the folders below it."""

from harness.includes import direct_includes
from harness.paths import ROOT

TOP_TO_BOTTOM = [
    "src/main.cpp",
    "src/cli",
    "src/admin",
    "src/dsl",
    "src/components",
    "src/patterns",
    "src/languages",
    "src/formats",
    "src/engine",
    "src/model",
    "src/broker",
    "src/cdc",
    "src/store",
    "src/clients",
    "src/flow",
    "src/io",
    "src/base",
    "include/caravan",
]


def depth(file):
    layer = "/".join(file.relative_to(ROOT).parts[:2])
    assert layer in TOP_TO_BOTTOM, f"{file} is in no known layer"
    return TOP_TO_BOTTOM.index(layer)


def test_no_file_includes_a_folder_above_its_own():
    files = [
        file
        for top in ("src", "include")
        for file in (ROOT / top).rglob("*")
        if file.suffix in (".cpp", ".h")
    ]
    assert files
    upward = [
        f"{file.relative_to(ROOT)} includes {header.relative_to(ROOT)}"
        for file in files
        for header in direct_includes(file)
        if depth(header) < depth(file)
    ]
    assert not upward, "\n".join(upward)
