"""The examples of docs/writing.md, run in order in one shell."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.data_files import ids_in
from support.processes import clean_environment
from support.server import REPOSITORY

# Each call notes its status on stderr.
PRELUDE = r"""
set -euo pipefail
curl() { command curl -q --write-out '%{stderr}%{http_code}\n' "$@"; }
"""


def blocks(manual, language):
    return re.findall(rf"^```{language}\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)


def squeezed(text):
    return re.sub(r"[\s\\]", "", text)


@pytest.mark.sqlite
def test_examples_do_what_the_manual_says(server, catalog, tmp_path):
    manual = (REPOSITORY / "docs/writing.md").read_text()
    script = "".join(blocks(manual, "sh"))
    assert script.count("http://") == script.count("http://127.0.0.1:8181") == 1
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-c", PRELUDE + script.replace("http://127.0.0.1:8181", server.url)],
        cwd=tmp_path,
        env=clean_environment() | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 0, done.stdout + done.stderr

    refusals = [status for status in done.stderr.split() if status != "200"]
    assert refusals == re.findall(r"# (\d{3})$", script, re.MULTILINE), done.stdout
    for shown in blocks(manual, "text") + blocks(manual, "json"):
        assert squeezed(shown) in squeezed(done.stdout)
    assert ids_in(catalog, server.client.table("farm", "eggs")) == [1, 1, 1, 2, 2, 2]
