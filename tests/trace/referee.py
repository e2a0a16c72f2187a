"""Decides between Hullcast and the engine where they disagree about an arc.

It reads the map for itself, and shares no code with either.
"""

import enum
import struct

import numpy as np

from tests.trace.quake import positions

# The engine enters a solid 1/8 early and leaves it 1/8 early, its 10 ms chords sag by 0.01,
# and it merges the planes of a patch that are within 0.1. So nearer than this, either side
# may call a pass a strike.
GRAZE = 0.25
OVERHANG = 16
CHORDS = 400
PATCH = 2  # A type of surface.


class Verdict(enum.Enum):
    GRAZE = "one of the two strikes a surface that the arc only grazes"
    ENGINE_PASSES_PATCH = "the engine passes through a patch"
    ENGINE_STRIKES_OFF_PATCH = "the engine strikes beside a patch"
    # The rest would be faults of ours.
    WE_PASS_BRUSH = "Hullcast passes through a brush"
    WE_PASS_PATCH = "Hullcast passes through the front of a patch"
    WE_STRIKE_NOTHING = "Hullcast strikes where there is nothing"
    UNEXPLAINED = "unexplained"


EXCUSED = {Verdict.GRAZE, Verdict.ENGINE_PASSES_PATCH, Verdict.ENGINE_STRIKES_OFF_PATCH}


def lump(bsp, number, words):
    offset, size = struct.unpack_from("<2i", bsp, 8 + 8 * number)
    return np.frombuffer(bsp, "<i4", size // 4, offset).reshape(-1, words)


def vertices_of(bsp):
    return lump(bsp, 10, 11)[:, :3].view("<f4")


def _refined(columns):
    def span(a, b, c):
        middle = ((a + b) / 2 + (b + c) / 2) / 2
        if np.linalg.norm(middle - (a + c) / 2, axis=1).max() < 16:
            return [c]
        return span(a, (a + b) / 2, middle) + span(middle, (b + c) / 2, c)

    spans = (span(*columns[i : i + 3]) for i in range(0, len(columns) - 2, 2))
    return np.array([columns[0], *(column for each in spans for column in each)])


def patch_triangles(surface, vertices):
    """Anticlockwise from the front, and refined in single precision as by the engine."""
    first, width, height = surface[[3, 24, 25]]
    grid = vertices[first : first + width * height].reshape(height, width, 3)
    for _ in range(2):
        grid = _refined(grid.swapaxes(0, 1))
    grid = grid.astype(float)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([np.stack((a, b, c), 2), np.stack((a, c, d), 2)]).reshape(-1, 3, 3)


class Referee:
    def __init__(self, bsp):
        contents = lump(bsp, 1, 18)[:, 17]
        first_surface, surfaces, first_brush, brushes = lump(bsp, 7, 10)[0, 6:]
        self._brushes = lump(bsp, 8, 3)[first_brush : first_brush + brushes]
        self._brush_contents = contents[self._brushes[:, 2]]
        self._sides = lump(bsp, 2, 4).view("<f4").astype(float)[lump(bsp, 9, 2)[:, 0]]
        axial = self._sides[self._brushes[:, :1] + np.arange(6), 3]
        self._brush_bounds = -axial[:, 0::2], axial[:, 1::2]

        vertices = vertices_of(bsp)
        triangles, self._triangle_contents = [np.empty((0, 3, 3))], []
        for surface in lump(bsp, 13, 26)[first_surface : first_surface + surfaces]:
            if surface[2] == PATCH:
                triangles.append(patch_triangles(surface, vertices))
                self._triangle_contents += [contents[surface[0]]] * len(triangles[-1])
        self._triangles = np.concatenate(triangles)

    def judge(self, arc, our_time, answer):
        """Why does `arc` end at `our_time`, and not where the engine's `answer` says?"""
        engine_time, engine_normal = answer["time"], answer["normal"]
        half = (arc["maxs"] - arc["mins"]) / 2
        mask = int(arc["mask"])

        def path(until):
            return positions(arc, np.linspace(0, until, CHORDS + 1)) + arc["mins"] + half

        # Our own chords sag by far less than this.
        if self._meets_brush(path(our_time), half, mask, -0.01):
            return Verdict.WE_PASS_BRUSH
        if self._crosses_patch(path(our_time), np.maximum(half - GRAZE, 0), mask):
            return Verdict.WE_PASS_PATCH

        # Whoever stopped first: what is there?
        first, last = sorted((our_time, engine_time))
        place = path(first)[-1]
        at_brush = self._meets_brush(np.array([place, place]), half, mask, GRAZE)
        patch_gap = self._patch_gap(place, half, mask)
        if engine_time < our_time:
            # Our path is free, as shown above, so a surface here was only grazed.
            if at_brush or abs(patch_gap) <= GRAZE:
                return Verdict.GRAZE
            # The engine's facets lack some bevels, and some overhang their own edges. Either
            # way it strikes a plane that rests on a facet, at a place beyond that facet.
            is_beside = self._rests_on_facet(place, half, mask, engine_normal)
            return Verdict.ENGINE_STRIKES_OFF_PATCH if is_beside else Verdict.UNEXPLAINED
        if not at_brush and patch_gap > GRAZE:
            return Verdict.WE_STRIKE_NOTHING
        if self._meets_brush(path(last), half, mask, -GRAZE):
            return Verdict.UNEXPLAINED
        depth = -min(self._patch_gap(point, half, mask) for point in path(last)[::4])
        is_through = depth > GRAZE or self._crosses_patch(path(last), 0 * half, mask)
        return Verdict.ENGINE_PASSES_PATCH if is_through else Verdict.GRAZE

    def _meets_brush(self, path, half, mask, growth):
        """Whether a box, moving along `path`, meets a brush whose planes move out by `growth`."""
        low, high = self._brush_bounds
        near = (low <= path.max(0) + half + GRAZE) & (high >= path.min(0) - half - GRAZE)
        for first, count, _ in self._brushes[near.all(1) & (self._brush_contents & mask != 0)]:
            normals, distances = np.split(self._sides[first : first + count], [3], axis=1)
            gaps = path @ normals.T - distances.T - np.abs(normals) @ half - growth
            before, after = gaps[:-1], gaps[1:]
            possible = ~((before > 0) & (after > 0)).any(1)
            before, after = before[possible], after[possible]
            crossing = before / np.where(before == after, 1, before - after)
            enter = np.where(before > 0, crossing, 0).max(1)
            if (enter <= np.where(after > 0, crossing, 1).min(1)).any():
                return True
        return False

    def _triangles_near(self, low, high, mask):
        near = ((self._triangles.min(1) <= high) & (self._triangles.max(1) >= low)).all(1)
        return self._triangles[near & (np.array(self._triangle_contents, int) & mask != 0)]

    def _crosses_patch(self, path, half, mask):
        """Whether the box's leading corner, or its middle, goes through the front of a facet."""
        for triangle in self._triangles_near(path.min(0) - half, path.max(0) + half, mask):
            edges = np.roll(triangle, -1, 0) - triangle
            normal = np.cross(edges[0], edges[1])
            inward = np.cross(normal, edges)
            for line in (path, path - np.sign(normal) * half):
                heights = (line - triangle[0]) @ normal
                for i in np.nonzero((heights[:-1] > 0) & (heights[1:] <= 0))[0]:
                    share = heights[i] / (heights[i] - heights[i + 1])
                    point = line[i] + (line[i + 1] - line[i]) * share
                    if (((point - triangle) * inward).sum(1) >= 0).all():
                        return True
        return False

    def _rests_on_facet(self, place, half, mask, normal):
        """Whether the plane that the box stopped 1/8 short of just touches a facet nearby."""
        corners = self._triangles_near(place - half - OVERHANG, place + half + OVERHANG, mask)
        gaps = -((corners - place) @ normal).max(1) - np.abs(normal) @ half
        return (np.abs(gaps - 1 / 8) <= 0.1).any()

    def _patch_gap(self, place, half, mask):
        """From the box to the nearest facet, by separating axes. Negative if they overlap."""
        reach = half + np.linalg.norm(half) + 1
        corners = self._triangles_near(place - reach, place + reach, mask) - place
        if not len(corners):
            return np.inf
        edges = np.roll(corners, -1, 1) - corners
        axes = np.concatenate(
            [
                np.broadcast_to(np.eye(3), edges.shape),
                np.cross(edges[:, :1], edges[:, 1:2]),
                *(np.cross(edges, axis) for axis in np.eye(3)),
            ],
            axis=1,
        )
        lengths = np.linalg.norm(axes, axis=2)
        along = axes @ corners.swapaxes(1, 2)
        gaps = np.maximum(along.min(2), -along.max(2)) - np.abs(axes) @ half
        return np.divide(gaps, lengths, np.full_like(gaps, -np.inf), where=lengths > 0).max(1).min()
