"""Rows as tuples, and the server's own routes for writing and listing them."""

import io

import pyarrow as pa
import pyarrow.parquet as pq

from support.bodies import kebab
from support.client import ok


def rows_of(arrow):
    return list(zip(*(column.to_pylist() for column in arrow.columns), strict=True))


def numbered(ids, data):
    """An Arrow table of the columns `id`, a long, and `data`, a string that all rows share."""
    ids = list(ids)
    return pa.table({"id": pa.array(ids, pa.int64()), "data": [data] * len(ids)})


def parquet(arrow, **options):
    content = io.BytesIO()
    pq.write_table(arrow, content, **options)
    return content.getvalue()


def upload(table, arrow, **options):
    """Has the server append `arrow` as one file, and returns the snapshot."""
    content = parquet(arrow, **options)
    return ok(table.client.post(f"{table.own_path}/files", data=content))["snapshot"]


def change_files(table, **body):
    """Has the server write a snapshot, and returns it. `_` in a keyword stands for `-`."""
    return ok(table.client.post(f"{table.own_path}/snapshots", kebab(**body)))["snapshot"]


def listed(table, what):
    """All of the table's "files" or "partitions", as the server lists them."""
    return ok(table.client.get(f"{table.own_path}/{what}"))[what]


def sql_name(table):
    return f"lake.{table.namespace}.{table.name}"
