"""Rows as tuples, and as Arrow tables for the server to append."""

import pyarrow as pa

from support import data_files


def rows_of(arrow):
    return list(zip(*(column.to_pylist() for column in arrow.columns), strict=True))


def numbered(ids, data):
    """An Arrow table of the columns `id`, a long, and `data`, a string that all rows share."""
    ids = list(ids)
    return pa.table({"id": pa.array(ids, pa.int64()), "data": [data] * len(ids)})


def upload(table, arrow, **options):
    """Has the server append `arrow` as one file, and returns the snapshot."""
    return data_files.upload(table, data_files.parquet(arrow, **options))


def sql_name(table):
    return f"lake.{table.namespace}.{table.name}"
