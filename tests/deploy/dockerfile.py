"""Carries out a Dockerfile in debootstrap roots, for machines without a container engine.

It knows only the forms that deploy/Dockerfile uses, and fails on any other.
"""

import json
import posixpath
import shlex
import shutil
from dataclasses import dataclass, field

from deploy.roots import Root
from support.server import REPOSITORY

DOCKERFILE = REPOSITORY / "deploy/Dockerfile"


def instructions():
    """Each keyword with the rest of its line."""
    lines = [line for line in DOCKERFILE.read_text().splitlines() if not line.startswith("#")]
    joined = "\n".join(lines).replace("\\\n", "")
    return [tuple(line.split(" ", 1)) for line in joined.splitlines() if line]


def _copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def copy_context(folder):
    """Fills `folder` with what .dockerignore lets through."""
    lines = (REPOSITORY / ".dockerignore").read_text().splitlines()
    everything, *exceptions = (line for line in lines if not line.startswith("#"))
    assert everything == "*" and all(line.startswith("!") for line in exceptions)
    for line in exceptions:
        _copy(REPOSITORY / line[1:], folder / line[1:])
    return folder


@dataclass
class Stage:
    root: Root
    user: str = "0:0"
    cwd: str = "/"
    variables: dict = field(default_factory=dict)
    volumes: list = field(default_factory=list)
    entrypoint: list = field(default_factory=list)
    arguments: list = field(default_factory=list)
    health_check: list = field(default_factory=list)

    def container(self, variables):
        """Options for `Root.command`, as in `docker run --read-only --tmpfs /tmp --env ...`."""
        process = {"user": self.user, "cwd": self.cwd, "variables": self.variables | variables}
        return process | {"writable": self.volumes}

    def copy(self, words, origin):
        *patterns, target = words
        destination = self.root.path(posixpath.join(self.cwd, target))
        for pattern in patterns:
            sources = [origin] if pattern == "." else list(origin.glob(pattern.lstrip("/")))
            assert sources, f"COPY finds no {pattern}"
            for source in sources:
                is_into_folder = source.is_file() and target.endswith("/")
                _copy(source, destination / source.name if is_into_folder else destination)


def build(folder):
    """Runs every instruction, and returns the last stage."""
    origins = {None: copy_context(folder / "context")}
    for number, (keyword, rest) in enumerate(instructions()):
        match keyword, rest.split():
            case "FROM", ["debian:12-slim", *alias]:
                stage = Stage(Root(folder / f"stage-{number}"))
                if alias:
                    origins[f"--from={alias[1]}"] = stage.root.folder
            case "COPY", [option, *words] if option.startswith("--"):
                stage.copy(words, origins[option])
            case "COPY", words:
                stage.copy(words, origins[None])
            case "RUN", _:
                stage.root.run("/bin/sh", "-c", rest, **stage.container({}) | {"writable": None})
            case "WORKDIR", [path]:
                stage.cwd = posixpath.join(stage.cwd, path)
                stage.root.path(stage.cwd).mkdir(parents=True, exist_ok=True)
            case "ENV", _:
                stage.variables |= dict(word.split("=", 1) for word in shlex.split(rest))
            case "USER", [user]:
                stage.user = user
            case "VOLUME", _:
                stage.volumes += json.loads(rest)
            case "EXPOSE", [port]:
                assert stage.variables["GROWLER_LISTEN"].endswith(f":{port}")
            case "HEALTHCHECK", _:
                stage.health_check = json.loads(rest.partition("CMD ")[2])
            case "ENTRYPOINT", _:
                stage.entrypoint = json.loads(rest)
            case "CMD", _:
                stage.arguments = json.loads(rest)
            case _:
                raise AssertionError(f"cannot carry out: {keyword} {rest}")
    return stage
