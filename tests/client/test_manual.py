"""The manual's pages on queries: their commands print what they show, and their Python runs."""

import re
import shlex

import numpy as np
import pytest

import hullcast
from tests.support import manual
from tests.support.server import run_cli

COMMANDS = [
    pytest.param(shlex.split(command)[1:], output, id=page)
    for page in manual.PAGES
    for command, output in manual.transcripts(page)
    if command.startswith("hullcast ")
]
# These pages' programs need files or a server of their own, and have their own tests.
WHOLE_PROGRAMS = {"embedding", "installing", "meshes", "python-client"}
# What the fragments take from the reader's program.
GIVEN = {
    "angles": np.linspace(0, 6, 90),
    "curves": np.array([[(12, 2), (12, 8), (20, 6), (20, 14)]]),
    "path": [(0, 0), (200, 300), (1500, 100)],
    "pounce": lambda velocity: None,
    "ranges": np.full(90, 5.0),
    "rows": np.array([(0, 0, 24, 100, 0, 24, 320)]),
    "start": (0, 0, 50),
    "velocity": (300, 0, 300),
}


def test_the_commands_are_found():
    assert len(COMMANDS) >= 20


@pytest.mark.parametrize(("arguments", "output"), COMMANDS)
def test_a_command_prints_what_the_manual_shows(server, arguments, output):
    run = run_cli if "--built_in" in arguments else server.cli
    assert run(*arguments).stdout == output


@pytest.mark.parametrize(
    "page",
    [page for page in manual.PAGES if manual.blocks(page, "python") and page not in WHOLE_PROGRAMS],
)
def test_the_python_raises_no_error(client, page):
    manual.run_python(page, GIVEN | {"client": client, "hullcast": hullcast, "np": np})


def test_every_link_within_the_project_leads_somewhere():
    for page, path in manual.PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", manual.text(page)):
            target = path.parent / file if file else path
            assert target.exists(), f"{page} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", manual.text(target.stem), re.MULTILINE)
                anchors = {
                    re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
                }
                assert anchor in anchors, f"{page} links to {file}#{anchor}"
