"""The demo, the package and the library, used as a newcomer would."""

import json
import shutil
import subprocess

import pytest

from harness.paths import CARAVAN, ROOT

BUILD = CARAVAN.parent.parent
ORDER = '{"item":"rope","count":3,"cents":1275}\n'


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def total_from(program, folder):
    routes = ROOT / "examples/native-bean/priced.yaml"
    return json.loads(run(program, "run", routes, input=ORDER, cwd=folder))["total"]


def test_the_orders_example_sorts_every_order(caravan, tmp_path):
    example = ROOT / "examples/orders"
    caravan.run("run", example / "orders.yaml", "--property", f"input={example}/input")
    output = tmp_path / "output"
    large = [json.loads(line) for line in (output / "large.jsonl").read_text().splitlines()]
    assert [int(order["id"]) for order in large] == [1002, 2002]
    by_country = {
        path.stem: [int(order["id"]) for order in json.loads(path.read_text())]
        for path in (output / "by-country").iterdir()
    }
    assert by_country == {"DE": [1001, 1003, 2003], "NL": [1004], "FR": [2001]}


def test_the_debian_package_serves_the_command_and_find_package(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path / "package")
    [package] = (tmp_path / "package").glob("*.deb")
    assert "librocksdb" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root/usr"
    assert run(prefix / "bin/caravan", "--version") == run(CARAVAN, "--version")

    # The public headers must also suit the system's GCC, which cannot build Caravan itself.
    build = tmp_path / "build"
    source = ROOT / "examples/native-bean"
    run(
        "cmake",
        "-S",
        source,
        "-B",
        build,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DCMAKE_CXX_COMPILER=g++",
    )
    run("cmake", "--build", build)
    assert total_from(build / "priced", tmp_path) == 3825


@pytest.mark.timeout(1800)
def test_fetch_content_builds_a_program_from_a_git_url(tmp_path):
    repository = tmp_path / "repository"
    for name in ("src", "include", "cmake"):
        shutil.copytree(ROOT / name, repository / name)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Copy"]):
        run(*git, *arguments)

    project = tmp_path / "project"
    shutil.copytree(ROOT / "examples/native-bean", project / "priced")
    # Laid out as a checkout is and with the same flags, so that ccache has every object already.
    (project / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.25)
project(outer LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(caravan GIT_REPOSITORY file://{repository} GIT_TAG main
                     SOURCE_DIR {tmp_path}/caravan)
FetchContent_MakeAvailable(caravan)
add_subdirectory(priced)
""")
    preset = json.loads((ROOT / "CMakePresets.json").read_text())["configurePresets"][0]
    home = tmp_path / "caravan"
    flags = [
        f"-D{k}={v}".replace("${sourceDir}", str(home)) for k, v in preset["cacheVariables"].items()
    ]
    build = tmp_path / "build"
    run("cmake", "-G", "Ninja", "-S", project, "-B", build, *flags)
    home.joinpath("build").mkdir()
    build = home / "build/release"
    run(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        project,
        "-B",
        build,
        *flags,
        "-DFETCHCONTENT_FULLY_DISCONNECTED=ON",
    )
    run("cmake", "--build", build, "--target", "priced")
    assert total_from(build / "priced/priced", tmp_path) == 3825


@pytest.mark.parametrize("kind", ["steps", "components", "languages", "formats", "beans"])
def test_the_reference_pages_are_current(kind):
    page = ROOT / f"docs/reference/{kind}.md"
    assert page.read_text() == run(CARAVAN, "reference", kind), "run scripts/reference"
