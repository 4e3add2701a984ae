"""What the tests of deploy/ share."""


def pytest_configure(config):
    config.addinivalue_line("markers", "roots: needs root, and is left out of make test-deploy")
