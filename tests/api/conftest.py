"""Starting points for API tests. The servers beneath them come from support/fixtures.py."""

import pytest

from support.recovery import Disaster


@pytest.fixture
def namespace(client):
    """The name of an empty namespace."""
    client.create_namespace("ns")
    return "ns"


@pytest.fixture
def table(client, namespace):
    """`ns.t`: empty, unpartitioned, in format version 2, with `id long` and `data string`."""
    return client.create_table(namespace, "t")


@pytest.fixture(params=[1, 2, 3], ids="v{}".format)
def version(request):
    """Each format version."""
    return request.param


@pytest.fixture
def versioned(client, namespace, version):
    """Like `table`, in each format version."""
    return client.create_table(namespace, "t", version=version)


@pytest.fixture
def disaster(backend, server):
    return Disaster(backend, server)
