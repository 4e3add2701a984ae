"""A table of 20 columns whose files have full statistics, and exist only in its manifests."""

import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pyarrow as pa

from bench.measuring import PlainClient
from support import bodies
from support.data_files import parquet
from support.plans import both

ROWS_PER_FILE = 1000
TYPES = ["long", "date", *["long", "double", "string"] * 6]
NAMES = ["id", "day", *(f"c{number}" for number in range(3, 21))]
IDS = list(range(1, 21))
DOUBLE_IDS = [number for number, kind in zip(IDS, TYPES, strict=True) if kind == "double"]


def _random_value(kind, chance):
    if kind == "string":
        return chance.randbytes(8).hex()
    return chance.randrange(10**9) if kind == "long" else chance.uniform(0, 1000)


def _template(chance):
    """A DataFile as JSON text, with `%` fields for what sets one file apart from the rest."""
    bounds = [sorted(_random_value(kind, chance) for _ in range(2)) for kind in TYPES[2:]]
    lower, upper = zip(*bounds, strict=True)
    sizes = [chance.randrange(1000, 9000) for _ in IDS]
    columns = {
        "column-sizes": sizes,
        "value-counts": [ROWS_PER_FILE] * len(IDS),
        "null-value-counts": [0, 0, *(chance.randrange(50) for _ in IDS[2:])],
        "lower-bounds": ["%(low)d", "%(day)s", *lower],
        "upper-bounds": ["%(high)d", "%(day)s", *upper],
    }
    file = {name: {"keys": IDS, "values": values} for name, values in columns.items()} | {
        "nan-value-counts": {"keys": DOUBLE_IDS, "values": [0] * len(DOUBLE_IDS)},
        "file-path": "%(path)s",
        "file-format": "parquet",
        "partition": ["%(day)s"],
        "record-count": ROWS_PER_FILE,
        "file-size-in-bytes": sum(sizes),
        "split-offsets": [4],
    }
    text = json.dumps(file, separators=(",", ":"))
    return text.replace('"%(low)d"', "%(low)d").replace('"%(high)d"', "%(high)d")


# They repeat too far apart for deflate to notice, so manifests are no smaller than real ones.
_TEMPLATES = [_template(random.Random(seed)) for seed in range(1009)]
_SIZES = [int(re.search(r'"file-size-in-bytes":(\d+)', text)[1]) for text in _TEMPLATES]


class WideTable:
    """File N holds the ids from N * ROWS_PER_FILE. Each day is a partition and one commit."""

    def __init__(self, backend, name, files, days, properties=None):
        self.files = files
        self.files_per_day = files // days
        # Each commit looks for its paths in all earlier manifests, so they must stay cached.
        loader = backend.start("--cache-size", "2GiB")
        loader.client.create_namespace(name)
        table = loader.client.create_table(
            name,
            "t",
            version=2,
            schema=bodies.schema(*map(bodies.field, IDS, NAMES, TYPES)),
            partition_spec=bodies.spec(bodies.partition_field(2, "identity", "day")),
            properties=properties,
        )
        self.identifier, self.path, self.own_path = (name, "t"), table.path, table.own_path
        self.location = table.metadata()["location"]

        def load(first):
            body = self.addition(range(first, first + self.files_per_day))
            PlainClient(loader).post(f"{self.own_path}/snapshots", data=body)

        with ThreadPoolExecutor(max_workers=3) as pool:
            list(pool.map(load, range(0, files, self.files_per_day)))
        loader.stop()

    def day_of(self, number):
        return date(2024, 1, 1) + timedelta(number // self.files_per_day)

    def path_of(self, number):
        name = number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128
        return f"{self.location}/data/day={self.day_of(number)}/{name:032x}.parquet"

    def size_of(self, number):
        return _SIZES[number % len(_SIZES)]

    def addition(self, numbers):
        """The body of a request that adds these files."""

        def described(number):
            low = number * ROWS_PER_FILE
            own = {"path": self.path_of(number), "day": self.day_of(number), "low": low}
            return _TEMPLATES[number % len(_TEMPLATES)] % (own | {"high": low + ROWS_PER_FILE - 1})

        return f'{{"add":[{",".join(map(described, numbers))}]}}'.encode()

    def real_file(self, number):
        """The bytes of a Parquet file that could be file `number`."""
        chance, rows = random.Random(number), range(ROWS_PER_FILE)
        columns = [
            [number * ROWS_PER_FILE + row for row in rows],
            [self.day_of(number)] * len(rows),
        ]
        columns += [[_random_value(kind, chance) for _ in rows] for kind in TYPES[2:]]
        return parquet(pa.table(columns, names=NAMES))

    def selective_filters(self):
        """Two filters by name, as the protocol's JSON, and the sorted paths that either keeps."""
        first = self.files // 2
        kept = range(first, first + min(10, self.files_per_day))
        by_bounds = both(
            {"type": "gt-eq", "term": "id", "value": kept.start * ROWS_PER_FILE},
            {"type": "lt", "term": "id", "value": kept.stop * ROWS_PER_FILE},
        )
        on_day = {"type": "eq", "term": "day", "value": str(self.day_of(first))}
        filters = {"partition": both(on_day, by_bounds), "bounds": by_bounds}
        return filters, sorted(map(self.path_of, kept))


def daily_table(backend, files):
    """A table of 100 days, each in a manifest of its own."""
    return WideTable(backend, "daily", files, 100, {"commit.manifest-merge.enabled": "false"})
