"""Engines are slow to start, so all tests share one of each, and one server for them to use."""

import uuid
from contextlib import closing

import pytest

from engines.drivers.duckdb import DuckDb
from engines.drivers.spark import start_spark
from engines.drivers.trino import start_trino
from support.server import Backend
from support.storages import S3Storage


@pytest.fixture(scope="session")
def lake(postgres, minio, tmp_path_factory):
    """The backend that all tests share: PostgreSQL and MinIO."""
    storage, folder = S3Storage(minio, "engines"), tmp_path_factory.mktemp("lake")
    with Backend("postgres", postgres.create_database(), storage, folder) as backend:
        yield backend


@pytest.fixture(scope="session")
def server(lake):
    return lake.start()


@pytest.fixture(scope="session")
def replica(lake):
    return lake.start()


@pytest.fixture(scope="session")
def storage(lake):
    return lake.storage


@pytest.fixture
def namespace(client):
    name = f"n{uuid.uuid4().hex[:8]}"
    client.create_namespace(name)
    return name


@pytest.fixture(scope="session")
def spark(server, tmp_path_factory):
    with start_spark(server, tmp_path_factory.mktemp("spark")) as started:
        yield started


@pytest.fixture(scope="session")
def trino(server, tmp_path_factory):
    with start_trino(server, tmp_path_factory.mktemp("trino")) as started:
        yield started


@pytest.fixture
def duckdb(server):
    with closing(DuckDb(server)) as attached:
        yield attached
