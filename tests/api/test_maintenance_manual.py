"""The example of docs/maintenance.md, and its tables of results."""

import json
import subprocess

import pytest

from support.jobs import result_of, run_job, with_history
from support.manuals import example, page
from support.processes import clean_environment


@pytest.mark.sqlite
def test_the_example_runs_and_every_member_is_described(server, client):
    manual = page("maintenance.md")
    client.create_namespace("farm")
    table = client.create_table("farm", "eggs")
    with_history(table)
    prelude = "set -euo pipefail; curl() { command curl -q --fail -w '\\n' \"$@\"; }\n"
    output = subprocess.check_output(
        ["bash", "-c", prelude + example("maintenance.md", "sh", server)],
        env=clean_environment(),
        timeout=60,
    )
    health, job = map(json.loads, output.splitlines())
    assert health["snapshots"]["count"] == 3

    expiry = result_of(client, job["job-id"])
    results = (expiry, expiry["deleted"], run_job(table, "remove-orphans"), run_job(table, "check"))
    members = {member for each in (job, *results) for member in each} - {"job-id"}
    assert {member for member in members if f"`{member}`" not in manual} == set()
