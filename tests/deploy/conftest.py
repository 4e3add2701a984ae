"""What the tests of deploy/ share."""

import pytest

pytest.register_assert_rewrite("deploy.commands", "deploy.pods")


def pytest_configure(config):
    config.addinivalue_line("markers", "roots: needs root, and is left out of make test-deploy")
    config.addinivalue_line("markers", "spark: needs Spark, and is run by make test-deploy-spark")
