"""Running the examples of the pages under docs/."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from support.processes import clean_environment
from support.server import REPOSITORY

ADDRESS = "http://127.0.0.1:8181"

# Each call notes its status, method and address in a file.
_PRELUDE = r"""
set -euo pipefail
curl() { command curl -q --write-out '%{stderr}%{http_code} %{method} %{url}\n' "$@" 2>> calls; }
"""


class Call(NamedTuple):
    status: str
    method: str
    url: str


def page(name):
    return (REPOSITORY / "docs" / name).read_text()


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def aimed_at(url, code):
    """Asserts that the code names no address but the default one, and puts `url` in its place."""
    assert code.count("http://") == code.count(ADDRESS)
    return code.replace(ADDRESS, url)


def example(name, language, server):
    """All of a page's blocks in that language, which name the server once, as one program."""
    code = "".join(blocks(name, language))
    assert code.count(ADDRESS) == 1
    return aimed_at(server.url, code)


def run(*command, cwd):
    """Asserts that it succeeds. `python3` is the tests' own."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"capture_output": True, "text": True, "timeout": 120}
    done = subprocess.run(command, cwd=cwd, env=clean_environment() | {"PATH": path}, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def run_shell(script, folder, usual=("200", "204")):
    """Returns its output and curl's calls.

    Asserts that the calls with a status that is not `usual` are those marked as in `# 404`.
    """
    noted = folder / "calls"
    noted.write_text("")
    done = run("bash", "-c", _PRELUDE + script, cwd=folder)
    assert not done.stderr
    calls = [Call(*line.split()) for line in noted.read_text().splitlines()]
    unusual = [call.status for call in calls if call.status not in usual]
    assert unusual == re.findall(r"# (\d{3})$", script, re.MULTILINE), done.stdout
    return done.stdout, calls
