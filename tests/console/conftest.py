"""One browser for the run. Each test has its own tab, storage and server."""

import pytest

from support.browser import Console, chromium


@pytest.fixture(scope="session")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def console(browser, server):
    with browser.new_context(timezone_id="UTC") as context:
        tab = Console(context.new_page(), server)
        yield tab
    tab.assert_clean()


@pytest.fixture
def table(client):
    """`ns.t`: empty, with `id long` and `data string`."""
    client.create_namespace("ns")
    return client.create_table("ns", "t")
