"""Jars from Maven and small Java programs of our own, both cached."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from harness.paths import CACHE, digest, locked

_BUILD_CLASSPATH = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath"


def maven_classpath(
    artifacts: Sequence[str], *, boms: Sequence[str] = (), exclude: Sequence[str] = ()
) -> list[Path]:
    """The jars of `artifacts` and of all they depend on.

    An artifact is `group:name[:version[:classifier]]`; one of `boms` gives a version left out.
    `exclude` holds `group:name` pairs to leave out of the dependencies.
    """
    pom = _pom(artifacts, boms, exclude)
    folder = CACHE / "maven" / digest(pom)
    listing = folder / "classpath.txt"

    def jars() -> list[Path]:
        return [Path(jar) for jar in listing.read_text().split(os.pathsep)]

    with locked(folder):
        if not listing.exists() or not all(jar.exists() for jar in jars()):
            print(f"Fetching {artifacts[0]} and what it needs from Maven", file=sys.stderr)
            folder.mkdir(exist_ok=True)
            (folder / "pom.xml").write_text(pom)
            _run(["mvn", "-q", "-B", _BUILD_CLASSPATH, f"-Dmdep.outputFile={listing}"], folder)
        return jars()


def compile_java(sources: Sequence[Path], classpath: Sequence[Path]) -> list[Path]:
    """Compiles `sources`, and returns `classpath` with their classes in front."""
    folder = CACHE / "classes" / digest(_joined(classpath), *(s.read_bytes() for s in sources))
    with locked(folder):
        if not folder.exists():
            unfinished = folder.with_suffix(".new")
            unfinished.mkdir(exist_ok=True)
            options = ["-proc:none", "-encoding", "UTF-8", "-cp", _joined(classpath), "-d", "."]
            _run(["javac", *options, *(str(s.absolute()) for s in sources)], unfinished)
            unfinished.rename(folder)
    return [folder, *classpath]


def java_command(
    classpath: Sequence[Path], main_class: str, *arguments: object, options: Sequence[str] = ()
) -> list[str]:
    common = ["-Djava.net.preferIPv4Stack=true", "-Dfile.encoding=UTF-8"]
    return ["java", *common, *options, "-cp", _joined(classpath), main_class, *map(str, arguments)]


def _joined(classpath: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, classpath))


def _run(command: list[str], folder: Path) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1200)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} failed in {folder}:\n{result.stdout}{result.stderr}")


def _pom(artifacts: Sequence[str], boms: Sequence[str], exclude: Sequence[str]) -> str:
    def elements(tag: str, coordinates: Sequence[str], extra: str = "") -> str:
        names = ("groupId", "artifactId", "version", "classifier")
        text = ""
        for coordinate in coordinates:
            fields = zip(names, coordinate.split(":"), strict=False)
            text += f"<{tag}>{''.join(f'<{n}>{v}</{n}>' for n, v in fields)}{extra}</{tag}>\n"
        return text

    exclusions = f"<exclusions>{elements('exclusion', exclude)}</exclusions>"
    imports = elements("dependency", boms, "<type>pom</type><scope>import</scope>")
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>caravan</groupId><artifactId>classpath</artifactId><version>1</version>
<dependencyManagement><dependencies>{imports}</dependencies></dependencyManagement>
<dependencies>{elements("dependency", artifacts, exclusions)}</dependencies>
</project>
"""
