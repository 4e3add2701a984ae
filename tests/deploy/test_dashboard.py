"""The dashboard and the alert rules, against a real Prometheus that scrapes a real server."""

import json
import re

import pytest
import requests
import yaml

from deploy.commands import DEPLOY, run
from support.client import close_connections
from support.data_files import upload, with_ids
from support.jobs import run_job
from support.processes import clean_environment, free_port, spawn, wait_until
from support.server import Server

RULES_FILE = DEPLOY / "monitoring/alerts.yaml"
DASHBOARD = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())
TARGETS = [target for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
RULES = [
    rule for group in yaml.safe_load(RULES_FILE.read_text())["groups"] for rule in group["rules"]
]
VARIABLES = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}

ADDED_BY_A_SCRAPE = {"namespace", "job", "instance"}
SELECTOR = re.compile(r"\b((?:growler|process)_\w+)(?:\{([^}]*)\})?")
MATCHER = re.compile(r'(\w+)(=~|!~|!=|=)"([^"]*)"')


def interpolated(query):
    """As Grafana sends it, with All chosen for each variable."""
    query = query.replace("$__rate_interval", "5m")
    return re.sub(r"\$(\w+)", lambda name: VARIABLES[name[1]].get("allValue", "growler"), query)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has served each operation that a query names."""
    with Server(tmp_path_factory.mktemp("growler")) as started:
        client = started.client
        client.create_namespace("ns")
        table = client.create_table("ns", "t")
        upload(table, with_ids(1))
        run_job(table, "check")
        table.load()
        table.try_commit()
        client.post("/v1/transactions/commit", {"table-changes": []})
        client.get("/v1/namespaces/ns/views/missing")
        for path in ("/api/v1/warehouses/default/events", "/healthz", "/readyz", "/metrics"):
            client.get(path)
        yield started
        close_connections(started.port)


@pytest.fixture(scope="module")
def exposed(server):
    """For each metric, the values of each of its labels."""
    found = {}
    for name, labels in re.findall(r"^(\w+)(\{.*\})? ", server.client.get("/metrics").text, re.M):
        values = found.setdefault(name, {})
        for label, _, value in MATCHER.findall(labels):
            values.setdefault(label, set()).add(value)
    return found


@pytest.fixture(scope="module")
def prometheus(server, tmp_path_factory):
    """A function that calls its API."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    job = {"job_name": "growler", "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}]}
    intervals = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    settings = {"global": intervals, "rule_files": [str(RULES_FILE)], "scrape_configs": [job]}
    (folder / "settings.json").write_text(json.dumps(settings))
    command = ["prometheus", f"--config.file={folder}/settings.json"]
    command += [f"--storage.tsdb.path={folder}/data", f"--web.listen-address={address}"]

    def call(route, **parameters):
        reply = requests.get(f"http://{address}/api/v1/{route}", parameters)
        assert reply.ok, f"{parameters}: {reply.text}"
        return reply.json()["data"]

    with spawn(command, log=folder / "log", env=clean_environment()) as process:
        try:
            wait_until(lambda: "ready to receive" in (folder / "log").read_text(), "Prometheus")
            wait_until(lambda: call("query", query="rate(growler_ready[5m])")["result"], "scrapes")
            yield call
        finally:
            process.kill()


def test_promtool_accepts_what_the_server_exposes(server):
    run("promtool", "check", "metrics", stdin=server.client.get("/metrics").text)


def test_the_server_has_every_metric_label_and_value_that_is_named(exposed):
    uses = [(target["expr"], target.get("legendFormat", "")) for target in TARGETS]
    uses += [(rule["expr"], rule["annotations"]["summary"]) for rule in RULES]
    uses += [(variable["query"], "") for variable in VARIABLES.values()]
    for query, caption in uses:
        labels = set(ADDED_BY_A_SCRAPE)
        for name, matchers in SELECTOR.findall(query):
            assert name in exposed, query
            labels |= exposed[name].keys()
            for label, _, values in MATCHER.findall(matchers):
                if label not in ADDED_BY_A_SCRAPE:
                    # A status has a series only once it has occurred.
                    assert set(values.split("|")) - {"5.."} <= exposed[name][label], query
        grouped = " ".join(re.findall(r"\b(?:by|without|on) \(([^)]*)\)", query))
        shown = re.findall(r"\{\{ ?(?:\$labels\.)?(\w+) ?\}\}", caption)
        assert {*re.findall(r"\w+", grouped), *shown} <= labels, query


def test_every_query_of_the_dashboard_gives_series_with_the_labels_of_its_legend(prometheus):
    for target in TARGETS:
        found = prometheus("query", query=interpolated(target["expr"]))["result"]
        assert found, target["expr"]
        for label in re.findall(r"\{\{(\w+)\}\}", target.get("legendFormat", "")):
            assert all(label in series["metric"] for series in found), target


def test_the_variables_find_the_server(prometheus):
    for name in ("job", "instance"):
        selector, label = re.fullmatch(
            r"label_values\((.*), (\w+)\)", VARIABLES[name]["query"]
        ).groups()
        assert len(prometheus(f"label/{label}/values", **{"match[]": interpolated(selector)})) == 1


def test_a_sound_server_fires_no_alert(prometheus):
    def evaluated():
        rules = [rule for group in prometheus("rules")["groups"] for rule in group["rules"]]
        return rules if all(rule["health"] != "unknown" for rule in rules) else None

    rules = wait_until(evaluated, "the rules to be evaluated")
    assert [(rule["health"], rule["state"] == "firing") for rule in rules] == [("ok", False)] * len(
        RULES
    )
