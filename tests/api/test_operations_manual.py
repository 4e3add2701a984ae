"""The commands of docs/operations.md that back up, restore and roll forward, and its metrics."""

import os
import re
import subprocess

import pytest

from support.databases import SqliteDatabase, programs
from support.processes import clean_environment
from support.recovery import ids_in, pointer, upload
from support.server import BINARY, REPOSITORY, Backend
from support.traffic import writing

MANUAL = (REPOSITORY / "docs/operations.md").read_text()


def run_block(name, backend, folder, succeeds=True, **variables):
    (script,) = re.findall(f"^<!-- test: {name} -->\n```sh\n(.*?)^```", MANUAL, re.S | re.M)
    settings = {
        "PATH": os.pathsep.join([str(programs()), os.environ["PATH"]]),
        "GROWLER_BINARY": str(BINARY),
        "GROWLER_DATABASE": backend.database.url,
        "GROWLER_WAREHOUSE": backend.storage.root,
    }
    done = subprocess.run(
        ["bash", "-euc", 'growler() { "$GROWLER_BINARY" "$@"; }\n' + script],
        cwd=folder,
        env=clean_environment() | backend.storage.server_environment | settings | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr


@pytest.mark.slow
def test_a_backup_taken_under_commits_restores_and_rolls_forward(backend, server, table, tmp_path):
    with writing(table, writers=2) as acknowledged:
        acknowledged.wait_for_more()
        before_backup = list(acknowledged)
        run_block(f"back up {backend.name}", backend, tmp_path)
        acknowledged.wait_for_more()
    later = server.client.create_table("ns", "later")
    upload(later, 7)
    newest = pointer(table)
    server.stop()

    if backend.name == "postgres":
        database = backend.database.cluster.create_database()
    else:
        database = SqliteDatabase(tmp_path / "restored.db")
    with Backend(backend.name, database, backend.storage, tmp_path / "restored") as restored:
        run_block(f"restore {backend.name}", restored, tmp_path)
        replica = restored.start("--job-workers", "0")
        assert set(before_backup) <= set(ids_in(replica, "ns", "t")) < set(acknowledged)
        assert replica.client.head(later.path).status_code == 404

        run_block("roll forward", restored, tmp_path, GROWLER_URI=replica.url)
        assert pointer(table.on(replica)) == newest
        upload(table.on(replica), -1)
        assert ids_in(replica, "ns", "t") == sorted([-1, *acknowledged])
        assert ids_in(replica, "ns", "later") == [7]


@pytest.mark.sqlite
def test_a_backup_that_is_not_there_restores_nothing(backend, table, tmp_path):
    with backend.unchanged():
        run_block("restore sqlite", backend, tmp_path, succeeds=False)


@pytest.mark.sqlite
def test_the_table_of_metrics_is_that_of_the_server(client, table):
    served = set(re.findall(r"^# TYPE (\w+)", client.get("/metrics").text, re.M))
    section = MANUAL.partition("\n## Metrics\n")[2].partition("\n## ")[0]
    assert set(re.findall(r"`((?:growler|process)_\w+)`", section)) == served
    assert set(re.findall(r"`(growler_\w+)`", MANUAL)) <= served
