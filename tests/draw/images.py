"""Redraws docs/images/ with the commands that docs/pictures.md shows."""

import shlex

import tests.conftest  # noqa: F401  It generates the Python client's messages.
from tests.support import manual
from tests.support.files import ROOT
from tests.support.server import Server

FOLDER = ROOT / "docs/images"


def draw_all(server):
    """Maps the name of each image to its text."""
    images = {}
    for name, command in manual.pictures().items():
        done = server.cli(*shlex.split(command))
        done.check_returncode()
        images[name] = done.stdout
    return images


if __name__ == "__main__":
    with Server() as running:
        for file_name, text in draw_all(running).items():
            (FOLDER / file_name).write_text(text, encoding="utf-8")
