"""A database of the first schema opens whole.

data/schema_1 has, for each store, the dump of a database that the last build with that schema
wrote. The JSON beside it has that build's replies and metadata files, and a commit that it took.
"""

import json
import sqlite3
import time
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from support.access import ADMIN_FLAGS, grant, log_in, new_principal
from support.client import ok, refused
from support.databases import SqliteDatabase
from support.objects import register
from support.processes import in_parallel
from support.server import Backend
from support.storages import LocalStorage
from support.transactions import Feed, begin, dropped, history, line_of, try_restore

DATA = Path(__file__).parent / "data/schema_1"


@pytest.fixture(params=["sqlite", "postgres"])
def old(request, tmp_path):
    """The backend, with no server yet, and what was recorded of it."""

    def read(suffix):
        return (DATA / f"{request.param}.{suffix}").read_text().replace("@FOLDER@", str(tmp_path))

    with ExitStack() as stack:
        if request.param == "sqlite":
            database = SqliteDatabase(tmp_path / "catalog.db")
            with closing(sqlite3.connect(database.url)) as connection:
                connection.executescript(read("sql"))
        else:
            database = request.getfixturevalue("postgres").create_database()
            stack.callback(database.drop)
            database.query(read("sql"))
        # As if it had just been written, so that no retention has passed.
        now = int(time.time() * 1000)
        database.query("UPDATE commits SET committed_at_ms = ?", now)
        database.query("UPDATE objects SET dropped_at_ms = ? WHERE dropped_at_ms > 0", now)
        database.query("UPDATE idempotency_keys SET expires_at_ms = ?", now + 1_800_000)

        storage, recorded = LocalStorage(tmp_path), json.loads(read("json"))
        for location, content in recorded["files"].items():
            storage.write(location, content.encode())
        yield stack.enter_context(Backend(request.param, database, storage, tmp_path)), recorded


def test_everything_loads_and_the_new_features_reach_it(old):
    backend, recorded = old
    replicas = in_parallel(lambda server: server.start(), [backend.server() for _ in range(2)])
    client = replicas[0].client
    for path, expected in recorded["replies"].items():
        reply = ok(client.get(path))
        assert reply.items() >= expected.items()
        if "metadata-location" in expected:
            assert reply["metadata"] == json.loads(recorded["files"][reply["metadata-location"]])

    eggs, wool = client.table(["farm", "coop"], "eggs"), client.table("farm", "wool")
    inner = f"{eggs.metadata()['location']}/inner"
    refused(client.try_create_table("farm", "inner", location=inner), 400, None, "overlap")
    sent = recorded["commit"]
    for headers in ({}, {"Idempotency-Key": sent["key"]}):
        ok(client.post(sent["path"], sent["body"], headers=headers))
    assert history(eggs) == [7, 8]

    transaction = begin(client, namespaces=[["farm"]])
    assert transaction.pins().keys() == {"eggs", "wool"}
    transaction[wool].append(1)
    transaction.commit()
    (gone,) = dropped(client)
    assert ok(try_restore(client, gone["id"]))["metadata-location"] == gone["metadata-location"]
    ok(register(client.table("farm", "back"), recorded["last-files"]["unregistered"]))

    assert [line_of(event) for event in Feed(replicas[1].client, None).read()] == [
        "create namespace farm",
        "create namespace farm.coop",
        "create table farm.coop.eggs",
        "commit table farm.coop.eggs",
        "commit table farm.coop.eggs",
        "create table farm.fleece",
        "rename table farm.wool",
        "create view farm.brown",
        "create function farm.dozens",
        "create table farm.dropped",
        "create table farm.unregistered",
        "drop table farm.dropped",
        "unregister table farm.unregistered",
        "commit table farm.wool",
        "restore table farm.dropped",
        "register table farm.back",
    ]


def test_grants_reach_what_was_there(old):
    server = old[0].start(*ADMIN_FLAGS)
    admin = log_in(server)
    ann = new_principal(admin, "ann").client_on(server)
    grant(admin, "ann", "read", ["farm", "coop"])
    assert history(ann.table(["farm", "coop"], "eggs")) == [7, 8]
    refused(ann.get(ann.table("farm", "wool").path), 404, "NoSuchTableException")
    assert [line for line in Feed(ann, None).lines() if " table " in line] == [
        "create table farm.coop.eggs",
        "commit table farm.coop.eggs",
        "commit table farm.coop.eggs",
    ]
    assert dropped(ann) == []
    grant(admin, "ann", "describe")
    assert [each["name"] for each in dropped(ann)] == ["dropped"]
