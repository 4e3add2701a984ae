"""Clients that keep appending and loading while a test does something to the servers."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from support.client import ok
from support.processes import wait_until
from support.writers import one_row

PAUSE = 0.02


class Acknowledged(list):
    """The ids of the rows whose upload was answered with 200."""

    def __init__(self):
        super().__init__()
        self.clients = []

    def wait_for_more(self, count=4):
        wanted = len(self) + count

        def has_grown():
            for client in self.clients:
                if client.done():
                    client.result()
            return len(self) >= wanted

        wait_until(has_grown, "more commits")


@contextmanager
def writing(table, writers, readers=0):
    """Uploads one row after another, and loads the table. Every request must succeed at once."""
    acknowledged, numbers, stop = Acknowledged(), itertools.count(), threading.Event()
    last_sequence_numbers = [0]

    def write():
        while not stop.wait(PAUSE):
            number = next(numbers)
            reply = ok(table.client.post(f"{table.own_path}/files", data=one_row(number)))
            last_sequence_numbers.append(reply["snapshot"]["sequence-number"])
            acknowledged.append(number)

    def read():
        while not stop.wait(PAUSE):
            at_least = max(last_sequence_numbers)
            loaded = ok(table.client.get(table.path, params={"snapshots": "refs"}))
            assert loaded["metadata"]["last-sequence-number"] >= at_least

    with ThreadPoolExecutor(writers + readers) as pool:
        acknowledged.clients = [pool.submit(job) for job in [write] * writers + [read] * readers]
        try:
            yield acknowledged
        finally:
            stop.set()
    for client in acknowledged.clients:
        client.result()
