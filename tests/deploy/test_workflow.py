"""The GitHub Actions workflow. Nothing here runs it."""

import yaml

from deploy.installing import run
from support.server import REPOSITORY

WORKFLOW = REPOSITORY / ".github/workflows/ci.yml"


def test_actionlint_finds_nothing():
    assert run("actionlint", WORKFLOW) == ""


def test_its_last_step_is_the_script_that_developers_run():
    (job,) = yaml.safe_load(WORKFLOW.read_text())["jobs"].values()
    assert job["steps"][-1]["run"].splitlines()[-1] == ".ci/run"
