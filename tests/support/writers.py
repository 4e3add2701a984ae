"""Many writers that append to one table by uploading Parquet files."""

from support.client import ok
from support.objects import parquet
from support.processes import in_parallel


def one_row(number):
    """A Parquet file for `bodies.schema()`, with `number` as its id and, as text, its data."""
    return parquet(number)


def upload_concurrently(tables, appends=2000, writers=32):
    """Appends the rows 0 to `appends` - 1, one a request, and returns the replies' JSON.

    `tables` is the same table through each replica. No request is retried, and each must succeed.
    """
    files = [one_row(number) for number in range(appends)]

    def write(writer):
        table = tables[writer % len(tables)]
        path = f"{table.own_path}/files"
        return [ok(table.client.post(path, data=file)) for file in files[writer::writers]]

    return [reply for replies in in_parallel(write, range(writers)) for reply in replies]
