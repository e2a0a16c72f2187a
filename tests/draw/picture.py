"""Reads a picture back as a reader would: by its ticks, its classes and its text."""

import re
from xml.etree import ElementTree

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"
TAGS = {SVG + tag for tag in ("svg", "title", "rect", "g", "path", "text")}


def subpaths(element):
    """The corners of each, in pixels. A circle gives its two sides."""
    scale = float(re.sub(r"[^\d.]", "", element.get("transform", "1")))
    point, found = np.zeros(2), []
    for command, text in re.findall(r"([mlhvaz])([^a-z]*)", element.get("d")):
        numbers = [float(number) for number in re.findall(r"-?[\d.]+", text)]
        if command == "z":
            point = found[-1][0]
            continue
        if command == "m":
            found.append([])
        step = {"h": [*numbers, 0], "v": [0, *numbers], "a": numbers[5:7]}.get(command, numbers)
        point = point + step
        found[-1].append(point)
    return [np.array(corners) * scale for corners in found]


class Panel:
    def __init__(self, group):
        self._drawing = group.find(SVG + "svg")
        self.title = group.find(SVG + "text").text
        marks = [np.mean(tick, axis=0) for tick in subpaths(group.find(SVG + "path"))[:-1]]
        numbers = list(group.find(SVG + "g"))
        self._axes = []
        for axis, anchor in enumerate(("middle", "end")):
            ticks = [
                (mark[axis], float(number.text))
                for mark, number in zip(marks, numbers, strict=True)
                if number.get("text-anchor") == anchor
            ]
            self._axes.append(np.polyfit(*zip(*ticks, strict=True), 1))
        self.pixel = abs(self._axes[0][0])
        bar = subpaths(group.find(SVG + "path[@class='scale']"))[0]
        self.scale_bar = (np.ptp(bar[:, 0]) * self.pixel, group.findall(SVG + "text")[-1].text)

    def _paths(self, name):
        return [
            [
                np.column_stack([np.polyval(self._axes[i], corners[:, i]) for i in range(2)])
                for corners in subpaths(element)
            ]
            for element in self._drawing.findall(f"{SVG}path[@class='{name}']")
        ]

    def lines(self, name):
        """The subpaths of one class, in the units of the axes."""
        return [line for path in self._paths(name) for line in path]

    def marks(self, name):
        return [line.mean(axis=0) for line in self.lines(name)]

    def covers(self, name, points):
        """Whether each point is inside an odd number of the rings of some path of that class."""
        x, y = np.transpose(points)
        covered = np.zeros(len(points), bool)
        for path in self._paths(name):
            inside = np.zeros(len(points), bool)
            for ring in path:
                for (ax, ay), (bx, by) in zip(ring, np.roll(ring, 1, axis=0), strict=True):
                    if ay != by:
                        across = ax + (y - ay) / (by - ay) * (bx - ax)
                        inside ^= ((ay > y) != (by > y)) & (x < across)
            covered |= inside
        return covered


class Picture:
    def __init__(self, text):
        self.size = len(text.encode())
        self.root = ElementTree.fromstring(text)
        assert {element.tag for element in self.root.iter()} <= TAGS
        self.texts = [element.text or "" for element in self.root.iter(SVG + "text")]
        self.legend = [each.text for each in self.root.findall(f"{SVG}g[@class]/{SVG}text")]

    @property
    def panels(self):
        return [Panel(group) for group in self.root.findall(SVG + "g[@transform]")]


def draw(server, command, *more, stdin=""):
    done = server.cli("draw", *command.split(), *more, stdin=stdin)
    assert (done.returncode, done.stderr) == (0, "")
    return Picture(done.stdout)
