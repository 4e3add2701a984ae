"""Schemathesis loads this. It aims requests at objects that exist, and keeps them on this machine.

A warehouse's settings are the only input that can point the server at another host or folder.
"""

import json
import os
import random
import uuid
from pathlib import Path

import schemathesis

SETTINGS = json.loads(os.environ["FUZZ_API_SETTINGS"])
ENDPOINTS = ("s3-endpoint", "s3-public-endpoint", "sts-endpoint")
COMMIT_PATHS = (
    "/v1/{prefix}/namespaces/{namespace}/tables/{table}",
    "/v1/{prefix}/transactions/commit",
)
choices = random.Random(0)


def mostly():
    return choices.random() < 0.95


def confined(location):
    """The server refuses dot segments, so the result cannot lead out of the folder."""
    return f"{SETTINGS['folder']}/{location}" if isinstance(location, str) else location


def confine(warehouse):
    for key in ENDPOINTS:
        if isinstance(warehouse.get(key), str):
            warehouse[key] = SETTINGS["endpoint"]
    if "location" in warehouse:
        warehouse["location"] = confined(warehouse["location"])
    if isinstance(warehouse.get("allowed-locations"), list):
        warehouse["allowed-locations"] = list(map(confined, warehouse["allowed-locations"]))


def aim_headers(headers):
    """A key that was used before, or an unknown transaction, would end the request early."""
    if len(str(headers.get("Idempotency-Key", ""))) == 36:
        headers["Idempotency-Key"] = str(uuid.uuid4())
    if mostly():
        headers.pop("X-Growler-Transaction", None)


def aim_commit(case):
    """Steers round the two 500s that are meant.

    One answers a refused resend of a commit that took effect, so each body is made unique. The
    other answers a read of a snapshot whose files are missing, so commits go to another table.
    """
    case.body["unique"] = str(uuid.uuid4())
    if "table" in case.path_parameters:
        case.path_parameters["table"] = "commits"
    changes = case.body.get("table-changes")
    for change in [case.body, *(changes if isinstance(changes, list) else [])]:
        if isinstance(change, dict) and "identifier" in change and mostly():
            change["identifier"] = {"namespace": ["ns"], "name": "commits"}


@schemathesis.hook
def before_call(context, case, kwargs):
    aim_headers(case.headers or {})
    if case.path in ("/api/v1/warehouses", "/api/v1/warehouses/{warehouse}"):
        if isinstance(case.body, dict):
            confine(case.body)
        elif isinstance(case.body, str | bytes):
            case.body = "no settings"  # a raw body could spell an object too
        return
    for name, existing in json.loads(Path(SETTINGS["names"]).read_text()).items():
        if name in (case.path_parameters or {}) and mostly():
            case.path_parameters[name] = existing
    removes = case.method.upper() == "DELETE" or case.path.endswith("/unregister")
    if removes and "table" in (case.path_parameters or {}) and "plan-id" not in case.path:
        case.path_parameters["table"] = "spare"  # so that the next operations find theirs
    if case.path in COMMIT_PATHS and isinstance(case.body, dict):
        aim_commit(case)
