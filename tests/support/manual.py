"""The examples in the README and docs/. It needs only the standard library."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.stem: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language, heading=None):
    """The page's code blocks in that language, or only those directly under a heading."""
    found, current = [], None
    parts = r"^#+ (?P<heading>[^\n]*)|^```(?P<language>\w*)\n(?P<code>.*?)^```"
    for part in re.finditer(parts, text(page), re.MULTILINE | re.DOTALL):
        current = part["heading"] or current
        if part["language"] == language and heading in (None, current):
            found.append(part["code"])
    assert found or heading is None, f"{page} has no {language} block under {heading}"
    return found


def _joined(page, language):
    return "".join(blocks(page, language)).replace("\\\n", "")


def commands(page, pattern):
    """The lines of the page's shell blocks that start with a match of `pattern`."""
    return [line for line in _joined(page, "sh").splitlines() if re.match(pattern, line)]


def transcripts(page):
    """Each command that the page shows after a `$` prompt, and its output."""
    return re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", _joined(page, "console"), re.MULTILINE)


def pictures():
    """Maps the name of each file in docs/images/ to the arguments of `hullcast` that draw it."""
    lines = (line.partition(">") for line in commands("pictures", "hullcast draw "))
    return {name.strip(): command.removeprefix("hullcast ") for command, _, name in lines}


def run_python(page, names, language="python"):
    """Runs the page's blocks in order, with `names` as their globals, and returns those."""
    examples = blocks(page, language)
    assert examples, page
    for example in examples:
        exec(example, names)
    return names
