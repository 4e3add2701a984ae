"""The two lengths in which the fault tests run."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--short", action="store_true", help="run the form that fits into CI")


def pytest_configure(config):
    config.addinivalue_line("markers", "long: left out of make test-faults-short")


def pytest_collection_modifyitems(config, items):
    if config.getoption("short"):
        left_out = [item for item in items if item.get_closest_marker("long")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if not item.get_closest_marker("long")]


@pytest.fixture(scope="session")
def is_short(request):
    """Whether this is the form that CI runs."""
    return request.config.getoption("short")
