"""Transactions that stay open across requests, and the change feed."""

import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

from support import bodies
from support.client import OWN, ok
from support.objects import snapshot_ids
from support.processes import wait_until

HEADER = "X-Growler-Transaction"
TRANSACTIONS = f"{OWN}/transactions"
EVENTS = f"{OWN}/events"
DROPPED = f"{OWN}/dropped"


class Transaction:
    """A transaction as one caller sees it on one replica. `inside` sends its header."""

    def __init__(self, client, transaction_id):
        self.client = client
        self.id = transaction_id
        self.path = f"{TRANSACTIONS}/{transaction_id}"
        self.inside = client.with_headers({HEADER: transaction_id})

    def __getitem__(self, table):
        """The table of that name, inside the transaction."""
        return self.inside.table(table.namespace, table.name)

    def on(self, server):
        return Transaction(self.client.on(server), self.id)

    def load(self):
        return ok(self.client.get(self.path))

    def pins(self):
        return {pin["name"]: pin for pin in self.load()["tables"]}

    def try_commit(self, **options):
        return self.client.post(f"{self.path}/commit", **options)

    def commit(self):
        ok(self.try_commit(), 204)

    def try_abort(self):
        return self.client.delete(self.path)

    def abort(self):
        ok(self.try_abort(), 204)

    def wait_for_expiry(self):
        wait_until(lambda: self.load()["state"] == "expired", "the transaction to expire")


def try_begin(client, *tables, **body):
    if tables:
        body["tables"] = [table.identifier for table in tables]
    return client.post(TRANSACTIONS, body)


def begin(client, *tables, **body):
    return Transaction(client, ok(try_begin(client, *tables, **body))["transaction-id"])


def open_ids(client):
    return [each["transaction-id"] for each in ok(client.get(TRANSACTIONS))["transactions"]]


def history(table):
    return snapshot_ids(table.metadata())


def mark(value="yes"):
    return bodies.set_properties({"mark": str(value)})


def mark_of(table):
    return table.metadata()["properties"].get("mark")


def remove_snapshots(*ids):
    return bodies.update("remove-snapshots", snapshot_ids=list(ids))


def keyed():
    """Request options with a new Idempotency-Key."""
    return {"headers": {"Idempotency-Key": str(uuid.uuid4())}}


@contextmanager
def held(proxy, pattern, request):
    """Starts `request`, and stops it at the proxy for the length of the block. Yields a future."""
    rule = proxy.on(pattern, "hold")
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(request)
        try:
            wait_until(lambda: rule.hits or reply.done(), f"a request to reach {pattern}")
            assert rule.hits, reply.result().text
            yield reply
        finally:
            rule.release()


class Feed:
    """A reader of the change feed, by default from now on. `filters` are query parameters."""

    def __init__(self, client, after="latest", **filters):
        self.client = client
        self.filters = filters
        self.cursor = after
        if after == "latest":
            assert self.page()["events"] == []

    def try_page(self, **parameters):
        return self.client.get(EVENTS, params={"after": self.cursor} | self.filters | parameters)

    def page(self, **parameters):
        page = ok(self.try_page(**parameters))
        self.cursor = page["cursor"]
        return page

    def read(self):
        """Every event since the last read."""
        pages = [self.page()]
        while pages[-1]["has-more"]:
            pages.append(self.page())
        return [event for page in pages for event in page["events"]]

    def lines(self):
        return [line_of(event) for event in self.read()]

    @contextmanager
    def waiting(self):
        """Yields the future reply of a request that has found nothing, and waits."""
        with ThreadPoolExecutor() as pool:
            reply = pool.submit(self.try_page, wait="30s")
            assert_pending(reply)
            yield reply


def assert_pending(reply):
    assert not wait([reply], timeout=0.2).done, reply.result().text


def line_of(event):
    """An event as in `commit table ns.t`."""
    what = event["object"]
    name = ".".join(what.get("namespace", []) + ([what["name"]] if "name" in what else []))
    return f"{event['kind']} {what['type']} {name}".rstrip()


def lines_in(reply):
    return [line_of(event) for event in ok(reply)["events"]]


def dropped(client):
    return ok(client.get(DROPPED))["dropped"]


def drop(target, **parameters):
    """Drops a table or view, and returns the id that restores it."""
    ok(target.client.delete(target.path, params=parameters), 204)
    newest = dropped(target.client)[0]
    assert newest["name"] == target.name
    return newest["id"]


def try_restore(client, dropped_id, **body):
    return client.post(f"{DROPPED}/{dropped_id}/restore", body)
