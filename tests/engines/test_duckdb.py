"""DuckDB attaches the catalog, reads and writes."""

import pytest

from engines.rows import numbered, rows_of, sql_name, upload
from support.data_files import listed
from support.manifests import write_snapshot


def test_duckdb_creates_fills_changes_and_drops_a_table(duckdb, catalog):
    duckdb.run("CREATE SCHEMA lake.pond")
    duckdb.run("CREATE TABLE lake.pond.ducks AS SELECT 1::bigint AS id, 'teal' AS name")
    duckdb.run("INSERT INTO lake.pond.ducks VALUES (2, 'eider'), (3, 'smew')")
    duckdb.run("UPDATE lake.pond.ducks SET name = 'scaup' WHERE id = 2")
    duckdb.run("DELETE FROM lake.pond.ducks WHERE id = 3")

    expected = [(1, "teal"), (2, "scaup")]
    assert duckdb.run("SELECT * FROM lake.pond.ducks ORDER BY id") == expected
    assert sorted(rows_of(catalog.load_table("pond.ducks").scan().to_arrow())) == expected
    assert duckdb.run("SHOW TABLES FROM lake.pond") == [("ducks",)]

    duckdb.run("DROP TABLE lake.pond.ducks")
    assert catalog.list_tables("pond") == []


@pytest.mark.parametrize("version", [2, 3])
def test_duckdb_and_the_server_extend_each_other(duckdb, client, namespace, version):
    table = client.create_table(namespace, "t", version=version)
    name = sql_name(table)
    first = upload(table, numbered([1, 2], "server"))
    [first_file] = listed(table, "files")
    duckdb.run(f"INSERT INTO {name} VALUES (3, 'duckdb')")
    upload(table, numbered([4], "server"))
    write_snapshot(table, remove=[first_file["file-path"]])

    assert duckdb.run(f"SELECT * FROM {name} ORDER BY id") == [(3, "duckdb"), (4, "server")]
    earlier = duckdb.run(f"SELECT id FROM {name} AT (VERSION => {first['snapshot-id']}) ORDER BY 1")
    assert earlier == [(1,), (2,)]


def test_one_transaction_changes_two_tables(duckdb, client, namespace):
    tables = [client.create_table(namespace, name) for name in ("a", "b")]
    duckdb.run("BEGIN")
    for table in tables:
        duckdb.run(f"INSERT INTO {sql_name(table)} VALUES (1, '{table.name}')")
    assert [listed(table, "files") for table in tables] == [[], []]
    duckdb.run("COMMIT")

    for table in tables:
        assert duckdb.run(f"SELECT * FROM {sql_name(table)}") == [(1, table.name)]
