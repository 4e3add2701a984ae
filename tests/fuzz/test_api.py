"""Schemathesis sends what openapi/growler.yaml allows and what it forbids, and gets no 5xx."""

import json
import os
import re
import subprocess
import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.access import ADMIN_FLAGS, PRINCIPALS, log_in, try_grant
from support.client import SPEC
from support.data_files import try_upload, with_ids
from support.jobs import try_start_job
from support.objects import View, put_function
from support.plans import try_plan
from support.processes import clean_environment
from support.server import REPOSITORY
from support.transactions import DROPPED, try_begin

NAMES = {
    "prefix": "default",
    "warehouse": "default",
    "namespace": "ns",
    "table": "t",
    "view": "v",
    "function": "f",
    "principal": "ann",
    "role": "readers",
}
EXAMPLES = os.environ.get("FUZZ_EXAMPLES", "20")  # for each operation


def provide(admin, names_file):
    """Makes whichever object is missing, and writes down the values for the paths' parameters."""
    admin.post(f"{SPEC}/namespaces", {"namespace": ["ns"]})
    admin.try_create_table("ns", "commits")
    admin.try_create_table("ns", "spare")
    table = admin.table("ns", "t")
    if admin.try_create_table("ns", "t").ok:
        try_upload(table, with_ids(1, 2))
    View(admin, "ns", "v").try_create()
    put_function(admin, "ns", "f")
    admin.post(PRINCIPALS, {"name": "ann", "roles": ["readers"]})

    names = dict(NAMES)
    for key, reply in {
        "transaction-id": try_begin(admin, ttl="30s"),
        "plan-id": try_plan(table),
        "job-id": try_start_job(table, "check"),
        "grant-id": try_grant(admin, "ann", "read"),
    }.items():
        names |= {key: reply.json()[key]} if key in reply.json() else {}
    for key, path, items, member in [
        ("snapshot-id", f"{table.own_path}/snapshots", "snapshots", "snapshot-id"),
        ("dropped-id", DROPPED, "dropped", "id"),
    ]:
        if found := admin.get(path).json().get(items):
            names[key] = found[0][member]
    draft = names_file.with_suffix(".draft")
    draft.write_text(json.dumps(names))
    draft.rename(names_file)


@contextmanager
def provided(admin, names_file):
    """The requests drop and rename the objects, so they are made again all the while."""
    admin = admin.with_headers({"X-Request-Id": "provider"})
    done = threading.Event()

    def keep_providing():
        while not done.wait(1):
            provide(admin, names_file)

    provide(admin, names_file)
    provider = threading.Thread(target=keep_providing)
    provider.start()
    try:
        yield
    finally:
        done.set()
        provider.join()


@pytest.mark.postgres
@pytest.mark.timeout(3600)
def test_no_request_gets_a_server_error(backend, minio, tmp_path):
    server = backend.start(*ADMIN_FLAGS)
    admin = log_in(server)
    names_file = tmp_path / "names.json"
    settings = {
        "names": str(names_file),
        "endpoint": minio.endpoint,
        "folder": str(tmp_path / "others"),
    }
    environment = clean_environment() | {
        "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("api_hooks.py")),
        "FUZZ_API_SETTINGS": json.dumps(settings),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = [os.environ["SCHEMATHESIS"], "run", REPOSITORY / "openapi/growler.yaml"]
    command += ["--url", server.url, "--header", f"Authorization: {admin.headers['Authorization']}"]
    command += ["--checks", "not_a_server_error", "--max-examples", EXAMPLES, "--no-shrink"]
    command += ["--phases", "coverage,fuzzing", "--continue-on-failure", "--max-redirects", "1"]
    command += ["--generation-with-security-parameters", "false", "--request-timeout", "120"]
    command += ["--suppress-health-check", "all", "--warnings", "off", "--no-color"]
    with provided(admin, names_file):
        done = subprocess.run(command, cwd=tmp_path, env=environment, check=False)

    for row in backend.database.query("SELECT * FROM warehouses WHERE name <> 'default'"):
        stored = json.loads(row["settings"])
        assert row["location"].startswith(settings["folder"])
        assert {stored[key] for key in stored if key.endswith("endpoint")} <= {minio.endpoint}

    lines = [line for line in server.log().splitlines() if "request-id=provider" not in line]
    answers = re.findall(r" (\d)\d\d duration-ms=\S+ operation=(\w+)", "\n".join(lines))
    served = {operation for status, operation in answers if status in "23"}
    print(f"\n{len(answers)} requests by class of status: {Counter(s for s, _ in answers)}")
    print("Only ever refused:", *sorted({operation for _, operation in answers} - served))
    assert not [line for line in lines if re.search(r" 5\d\d duration-ms=", line)]
    assert done.returncode == 0
    assert len(served) > 50 and "loadTable" in served, "too few requests reached their objects"
