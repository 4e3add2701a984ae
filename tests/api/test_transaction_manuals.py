"""The examples of docs/transactions.md and docs/events.md."""

import sys
from contextlib import contextmanager

import pytest

from support.client import ok
from support.manuals import example, run, run_shell
from support.processes import clean_environment, spawn, wait_until
from support.transactions import Feed, open_ids

pytestmark = pytest.mark.sqlite


@pytest.mark.slow
def test_the_recipes_commit_both_tables(server, client, tmp_path):
    run_shell(example("transactions.md", "sh", server), tmp_path)
    for name in ("prices", "latest"):
        assert client.table("market", name).metadata()["properties"]["day"] == "monday"

    feed = Feed(client)
    done = run(sys.executable, "-c", example("transactions.md", "python", server), cwd=tmp_path)
    assert done.stdout.split() == ["[101]", "[101]"]
    events = feed.read()
    assert {event["object"]["name"] for event in events} == {"prices", "latest"}
    assert len({event["transaction-id"] for event in events}) == 1
    assert open_ids(client) == []


def test_the_first_example_of_the_feed_shows_its_event(server, client, tmp_path):
    output, _ = run_shell(example("events.md", "sh", server), tmp_path)
    assert output.endswith(Feed(client, None).try_page().text)


def test_the_consumer_outlasts_its_own_restart_and_the_servers(server, client, table, tmp_path):
    printed, saved = tmp_path / "printed", tmp_path / "cursor"
    command = [sys.executable, "-c", example("events.md", "python", server)]

    @contextmanager
    def consumer():
        process = spawn(command, log=printed, cwd=tmp_path, env=clean_environment())
        try:
            yield
            last = ok(Feed(client).try_page())["cursor"]
            wait_until(lambda: saved.exists() and saved.read_text() == last, "the consumer")
        finally:
            process.kill()
            process.wait()

    table.append(1)
    with consumer():
        wait_until(saved.exists, "the first page")
        table.append(2)
        server.kill()
        server.start()
        table.append(3)
    table.append(4)
    with consumer():
        table.append(5)
    assert printed.read_text().splitlines() == [f"ns.t {n}" for n in range(1, 6)]
