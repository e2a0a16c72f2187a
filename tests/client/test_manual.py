"""The manual's pages on queries: their commands print what they show, and their Python runs."""

import re
import shlex

import numpy as np
import pytest

import hullcast
from tests.support.files import ROOT

PAGES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("docs/*.md"))}
COMMANDS = [
    pytest.param(command, output, id=page)
    for page, text in PAGES.items()
    for command, output in re.findall(
        r"^\$ hullcast (.*)\n((?:[^$`].*\n)+)", text.replace("\\\n", ""), re.MULTILINE
    )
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


@pytest.mark.parametrize(("command", "output"), COMMANDS)
def test_a_command_prints_what_the_manual_shows(server, command, output):
    assert server.cli(*shlex.split(command)).stdout == output


@pytest.mark.parametrize(
    "page", [name for name in PAGES if "```python" in PAGES[name] and name not in WHOLE_PROGRAMS]
)
def test_the_python_raises_no_error(client, page):
    names = GIVEN | {"client": client, "hullcast": hullcast, "np": np}
    for block in re.findall(r"```python\n(.*?)```", PAGES[page], re.DOTALL):
        exec(block, names)
