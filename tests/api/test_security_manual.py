"""The examples of docs/security.md and docs/warehouses.md, each page's in one shell."""

import re
import shlex
import subprocess
import sys

import pytest

from support.access import log_in
from support.client import ok
from support.processes import clean_environment
from support.server import REPOSITORY, Server

ADDRESS = "http://127.0.0.1:8181"
# Each call notes its status in a file.
PRELUDE = r"""
set -euo pipefail
curl() { command curl -q --write-out '%{stderr}%{http_code}\n' "$@" 2>> statuses; }
"""


def blocks(page):
    manual = (REPOSITORY / "docs" / page).read_text()
    return re.findall(r"^```(sh|python|text)\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)


def run(found, folder, url=""):
    """Runs the blocks, and asserts that only the calls that are marked with a status fail."""
    python = shlex.quote(sys.executable)
    script = "".join(
        code if language == "sh" else f"{python} -c {shlex.quote(code)}\n"
        for language, code in found
    )
    assert script.count("http://") == script.count(ADDRESS)
    (folder / "statuses").write_text("")
    done = subprocess.run(
        ["bash", "-c", PRELUDE + script.replace(ADDRESS, url)],
        cwd=folder,
        env=clean_environment(),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    refusals = [s for s in (folder / "statuses").read_text().split() if s not in ("200", "204")]
    assert refusals == re.findall(r"# (\d{3})$", script, re.MULTILINE), done.stdout


@pytest.mark.slow
def test_the_set_up_does_what_the_manual_says(tmp_path):
    before, (_, command), *after = blocks("security.md")
    run([before], tmp_path)
    assert command.startswith("growler serve ")
    with Server(tmp_path, command.split()[2:]) as server:
        run(after, tmp_path, server.url)
        admin = log_in(server, (tmp_path / "admin.credential").read_text().strip())
        assert len(admin.table("farm", "eggs").metadata()["snapshots"]) == 1


def test_the_warehouse_examples_do_what_the_manual_says(tmp_path):
    with Server(tmp_path) as server:
        run(blocks("warehouses.md"), tmp_path, server.url)
        warehouses = ok(server.client.get("/api/v1/warehouses"))["warehouses"]
        assert [each["name"] for each in warehouses] == ["default"]
