"""The binary's own route table."""

import functools
from typing import NamedTuple

from support.server import REPOSITORY, run_growler


class Route(NamedTuple):
    method: str
    pattern: str
    operation_id: str
    privilege: str
    scope: str


@functools.cache
def routes():
    done = run_growler("routes", cwd=REPOSITORY)
    assert done.returncode == 0, done.stderr
    return [Route(*line.split()) for line in done.stdout.splitlines()]
