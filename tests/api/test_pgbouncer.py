"""What most depends on a connection, through PgBouncer. `make test-pgbouncer` runs all the rest."""

import pytest

from support.client import SPEC, ok
from support.jobs import run_job
from support.processes import in_parallel
from support.recovery import ids_in
from support.transactions import Feed, begin, mark, mark_of
from support.writers import upload_concurrently

pytestmark = [pytest.mark.postgres, pytest.mark.pgbouncer, pytest.mark.slow]


def test_replicas_migrate_commit_and_maintain_through_a_pooler(backend):
    replicas = in_parallel(lambda server: server.start(), [backend.server() for _ in range(2)])
    first, second = (replica.client for replica in replicas)
    first.create_namespace("ns")
    table = second.create_table("ns", "t")
    feed = Feed(first)

    upload_concurrently([table.on(replica) for replica in replicas], appends=16, writers=4)
    transaction = begin(first, table)
    transaction.on(replicas[1])[table].commit(mark())
    transaction.commit()
    assert feed.lines() == ["commit table ns.t"] * 17

    assert run_job(table, "check")["clean"]
    assert (mark_of(table), ids_in(replicas[0], "ns", "t")) == ("yes", list(range(16)))


def test_the_lock_on_names_holds_through_a_pooler(client, storage, namespace):
    def create(number):
        return client.try_create_table(namespace, f"t{number}", location=f"{storage.root}/one")

    statuses = sorted(reply.status_code for reply in in_parallel(create, range(8)))
    assert statuses == [200] + [400] * 7
    assert len(ok(client.get(f"{SPEC}/namespaces/ns/tables"))["identifiers"]) == 1


def test_prepared_statements_behind_a_pooler_name_their_flag(backend):
    server = backend.server(environment={"GROWLER_NO_PREPARED_STATEMENTS": "false"})
    try:
        client = server.start().client
    except AssertionError:
        server.process = None
    else:
        assert not all(client.get(f"{SPEC}/namespaces").ok for _ in range(5))
    assert "--no-prepared-statements" in server.log()
