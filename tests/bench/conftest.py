"""Benchmarks run on PostgreSQL and MinIO. A wrong answer fails one, and a slow answer does not."""

import pytest

from support.server import is_sanitized


def pytest_addoption(parser):
    parser.addoption("--scale", type=float, default=1, help="multiplies each table's file count")
    parser.addoption("--runs", type=int, default=3, help="runs of each slow or cold measurement")


def pytest_report_header(config):
    return f"scale {config.option.scale:g}" + (", SANITIZED binary" if is_sanitized() else "")


@pytest.fixture
def scaled(request):
    """Scales a count of files, to a multiple of 100."""
    return lambda files: max(1, round(files * request.config.option.scale / 100)) * 100


@pytest.fixture
def runs(request):
    return request.config.option.runs
