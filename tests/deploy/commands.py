"""Running the tools that `make test-deploy` installs."""

import json
import os
import subprocess

import yaml

from support.processes import clean_environment
from support.server import REPOSITORY

DEPLOY = REPOSITORY / "deploy"
CHART = DEPLOY / "helm/growler"

POSTGRES_AND_S3 = {
    "database": {"existingSecret": "database"},
    "warehouse": {"location": "s3://lake/warehouse"},
}


def attempt(*command, stdin="", environment=None):
    """No tool can find a developer's own cluster, or the variables of a real deployment."""
    foreign = ("HELM_", "KUBE", "COMPOSE_", "DOCKER_", "POSTGRES_", "MC_")
    kept = {k: v for k, v in clean_environment().items() if not k.startswith(foreign)}
    return subprocess.run(
        [*map(str, command)],
        input=stdin,
        env=kept | {"KUBECONFIG": os.devnull} | (environment or {}),
        capture_output=True,
        text=True,
    )


def run(*command, **options):
    """Asserts success, and returns the standard output."""
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def documents(text):
    return [found for found in yaml.load_all(text, yaml.CSafeLoader) if found]


def only(objects, kind):
    [found] = [each for each in objects if each["kind"] == kind]
    return found


def try_render(values, release="lake"):
    return attempt("helm", "template", release, CHART, "--values=-", stdin=json.dumps(values))


def render(values, release="lake"):
    """The objects that the chart makes from these values."""
    done = try_render(values, release)
    assert done.returncode == 0, done.stderr
    return documents(done.stdout)
