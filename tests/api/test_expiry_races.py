"""Commits that were made on a table which an expiry, or a rollback, has since changed."""

import pytest
from pyiceberg.exceptions import CommitFailedException

from support import bodies
from support.client import ok, refused
from support.data_files import upload, with_ids
from support.jobs import AT_ONCE, overwrite, run_job

pytestmark = pytest.mark.sqlite


@pytest.mark.parametrize("ref", ["main", "audit"])
def test_a_librarys_expiry_loses_to_a_ref_that_has_come_to_its_snapshot(catalog, table, ref):
    first = upload(table, with_ids(1))["snapshot-id"]
    upload(table, with_ids(2))
    expiry = catalog.load_table("ns.t").maintenance.expire_snapshots().by_id(first)
    if ref == "main":
        ok(table.client.post(f"{table.own_path}/rollback", {"snapshot-id": first}))
    else:
        table.commit(bodies.set_ref(first, ref, "tag"))
    with pytest.raises(CommitFailedException, match=f"head of {ref}"):
        expiry.commit()
    assert table.metadata()["refs"][ref]["snapshot-id"] == first


def test_a_library_may_remove_a_ref_by_name_along_with_its_snapshot(table):
    table.append(1)
    table.append(2)
    table.commit(bodies.set_ref(1, "old", "tag"))
    body = bodies.commit(
        bodies.update("remove-snapshots", snapshot_ids=[1]),
        bodies.update("remove-snapshot-ref", ref_name="old"),
    )
    reply = table.client.post(table.path, body, headers={"X-Client-Version": "Apache Iceberg"})
    assert list(ok(reply)["metadata"]["refs"]) == ["main"]


def test_each_snapshot_of_a_commit_needs_its_parent(table):
    parent = upload(table, with_ids(1))["snapshot-id"]
    overwrite(table, 2)
    first = bodies.snapshot(table.metadata(), 7, "b", parent_snapshot_id=parent)
    number = first["sequence-number"] + 1
    second = first | {"snapshot-id": 8, "parent-snapshot-id": 7, "sequence-number": number}
    run_job(table, "expire-snapshots", **AT_ONCE)
    adds = [bodies.update("add-snapshot", snapshot=each) for each in (first, second)]
    reply = table.try_commit(*adds, bodies.set_ref(8, "b"))
    refused(reply, 409, "CommitFailedException", "parent of the snapshot 7")
