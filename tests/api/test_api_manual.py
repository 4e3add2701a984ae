"""The examples of docs/api.md, run in order in one shell."""

import re
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.client import ok
from support.openapi_check import ours
from support.processes import clean_environment
from support.server import REPOSITORY

# Each call notes its status and address on stderr.
PRELUDE = r"""
set -euo pipefail
curl() { command curl -q --write-out '%{stderr}%{http_code} %{method} %{url}\n' "$@"; }
"""


@pytest.mark.sqlite
def test_examples_work_and_cover_every_group_of_routes(server, tmp_path):
    manual = (REPOSITORY / "docs/api.md").read_text()
    script = "".join(re.findall(r"^```sh\n(.*?)^```", manual, re.DOTALL | re.MULTILINE))
    assert script.count("http://") == script.count("http://127.0.0.1:8181") == 1
    pq.write_table(
        pa.table({"id": [1, 2], "colour": ["brown", "white"]}), tmp_path / "eggs.parquet"
    )

    done = subprocess.run(
        ["bash", "-c", PRELUDE + script.replace("http://127.0.0.1:8181", server.url)],
        cwd=tmp_path,
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 0, done.stdout + done.stderr

    calls = [line.split() for line in done.stderr.splitlines()]
    unusual = [status for status, _, _ in calls if status not in ("200", "204")]
    assert unusual == re.findall(r"# (\d{3})\b", script), done.stdout + done.stderr
    groups = {ours().definition(ours().find(method, url))["tags"][0] for _, method, url in calls}
    assert groups == {tag["name"] for tag in ours().document["tags"]}

    shown = re.search(r"^```json\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)[1]
    assert "".join(shown.split()) in "".join(done.stdout.split())
    files = server.client.get(f"{server.client.table('farm', 'eggs').own_path}/files")
    assert [each["record-count"] for each in ok(files)["files"]] == [2]
