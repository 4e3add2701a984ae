"""The examples of docs/security.md and docs/warehouses.md, each page's in one shell."""

import re
import shlex

import pytest

from support.access import log_in
from support.client import ok
from support.manuals import aimed_at, page, run_shell
from support.server import Server


def blocks(name):
    return re.findall(r"^```(sh|python|text)\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def run(found, folder, url=""):
    """Runs the blocks, and asserts that only the calls that are marked with a status fail."""
    script = "".join(
        code if language == "sh" else f"python3 -c {shlex.quote(code)} 2>&1\n"
        for language, code in found
    )
    run_shell(aimed_at(url, script), folder)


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
