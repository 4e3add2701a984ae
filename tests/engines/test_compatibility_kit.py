"""The tests of Apache Iceberg's REST Compatibility Kit, on PostgreSQL.

The kit is two thin subclasses of iceberg-core's CatalogTests and ViewCatalogTests, in the artifact
iceberg-open-api, which Maven could not find at 1.12.0. Those in kit/ inherit the same tests, and
also run the ones that the kit turns off: nested namespaces, slashes and unique locations.
"""

import subprocess
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from engines.drivers.java import JARS, JAVA_HOME, QUICK_START
from support.processes import clean_environment, spawn
from support.server import Backend
from support.storages import LocalStorage

SOURCES = sorted((Path(__file__).parent / "kit").glob("*.java"))

# The kit skips these on every server, since a REST path cannot name the empty namespace.
EMPTY_NAMESPACE_TESTS = {
    "GrowlerCatalogTests.createAndDropEmptyNamespace",
    "GrowlerCatalogTests.listNamespacesWithEmptyNamespace",
    "GrowlerCatalogTests.listTablesInEmptyNamespace",
    "GrowlerCatalogTests.namespacePropertiesOnEmptyNamespace",
    "GrowlerViewTests.listViewsInEmptyNamespace",
}


def run_junit(uri, folder, scratch):
    class_path = f"{folder}/classes:{JARS}/kit/*"
    compiler = [JAVA_HOME / "bin/javac", "-proc:none", "-cp", class_path, "-d", folder / "classes"]
    subprocess.run([*compiler, *SOURCES], check=True)

    command = [JAVA_HOME / "bin/java", *QUICK_START, "-cp", class_path]
    command += [f"-Duri={uri}", f"-Djava.io.tmpdir={scratch}"]
    command += ["org.junit.platform.console.ConsoleLauncher", "execute", "--reports-dir", folder]
    command += ["--select-class=GrowlerCatalogTests", "--select-class=GrowlerViewTests"]
    spawn(command, log=folder / "log", cwd=folder, env=clean_environment()).wait()

    report = folder / "TEST-junit-jupiter.xml"
    assert report.exists(), (folder / "log").read_text()
    return ElementTree.parse(report)


@pytest.fixture(scope="module")
def outcomes(postgres, tmp_path_factory):
    """For each of "passed", "skipped" and "failed": the tests' names, and what JUnit said."""
    folder = tmp_path_factory.mktemp("kit")
    storage = LocalStorage(folder)
    scratch = storage.path(storage.outside)
    scratch.mkdir()
    with Backend("postgres", postgres.create_database(), storage, folder) as backend:
        report = run_junit(backend.start("--allow-location", scratch).url, folder, scratch)

    found = defaultdict(dict)
    for case in report.iter("testcase"):
        name = f"{case.get('classname')}.{case.get('name').removesuffix('()')}"
        if problems := case.findall("failure") + case.findall("error"):
            found["failed"][name] = problems[0].text
        elif case.find("skipped") is not None:
            found["skipped"][name] = case.findtext("skipped")
        else:
            found["passed"][name] = ""
    return found


def test_every_test_of_the_kit_passes(outcomes, capsys):
    counts = (f"{len(outcomes[kind])} {kind}" for kind in ("passed", "skipped", "failed"))
    with capsys.disabled():
        print(f"\nREST Compatibility Kit: {', '.join(counts)}")
    failures = [f"{name}\n{trace[:1500]}" for name, trace in outcomes["failed"].items()]
    if failures:
        pytest.fail("\n\n".join(failures), pytrace=False)
    assert len(outcomes["passed"]) > 150


def test_only_the_tests_of_the_empty_namespace_are_skipped(outcomes):
    assert set(outcomes["skipped"]) == EMPTY_NAMESPACE_TESTS
    for reason in outcomes["skipped"].values():
        assert "empty namespaces" in reason


def test_nested_namespaces_and_special_names_pass(outcomes):
    for name in (
        "testListNestedNamespaces",
        "testDropNamespaceWithNestedNamespace",
        "testNamespaceWithSlash",
        "testNamespaceWithDot",
        "testTableNameWithSlash",
        "testTableNameWithDot",
    ):
        assert f"GrowlerCatalogTests.{name}" in outcomes["passed"]
