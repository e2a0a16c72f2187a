"""BezierCheck in exact fractions, sharing no code and no method with the server.

Points are pairs of Fractions. A curve is compared with its chord, and halved for as
long as the difference matters, so a curved tangent is never settled.
"""

from fractions import Fraction
from itertools import pairwise

MAX_PIECES = 150


def exact(points):
    return [(Fraction(x), Fraction(y)) for x, y in points]


def cross(a, b, p):
    return (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0])


def dot(a, b, p):
    return (b[0] - a[0]) * (p[0] - a[0]) + (b[1] - a[1]) * (p[1] - a[1])


def lerp(a, b, t):
    return (a[0] + (b[0] - a[0]) * t, a[1] + (b[1] - a[1]) * t)


def split(curve, t):
    rows = [curve]
    while len(rows[-1]) > 1:
        rows.append([lerp(p, q, t) for p, q in pairwise(rows[-1])])
    return [row[0] for row in rows], [row[-1] for row in reversed(rows)]


def squared_distance(a, b, p):
    """From p to the segment ab."""
    nearest = a if a == b else lerp(a, b, min(max(dot(a, b, p) / dot(a, b, b), 0), 1))
    return dot(nearest, p, p)


def are_apart(curve, wall, clearance):
    """Whether their boxes show it."""
    return any(
        min(p[axis] for p in one) - max(p[axis] for p in other) > clearance
        for axis in (0, 1)
        for one, other in ((curve, wall), (wall, curve))
    )


def touches(curve, wall, clearance):
    """True, False, or None for too close to call."""
    a, b = wall
    pending = [curve]
    for _ in range(MAX_PIECES):
        if not pending:
            return False
        piece = pending.pop(0)
        if are_apart(piece, wall, clearance):
            continue
        p, q = piece[0], piece[-1]
        ends = min(squared_distance(a, b, p), squared_distance(a, b, q))
        straddles = cross(a, b, p) * cross(a, b, q) < 0
        if ends <= clearance**2 or (
            straddles and all(0 <= dot(a, b, point) <= dot(a, b, b) for point in piece)
        ):
            return True
        chord = 0
        if not (straddles and cross(p, q, a) * cross(p, q, b) < 0):
            chord = min(ends, squared_distance(p, q, a), squared_distance(p, q, b))
        # At every t, the piece is within this distance of its chord.
        even = (lerp(p, q, Fraction(i, max(len(piece) - 1, 1))) for i in range(len(piece)))
        bulge = max(abs(u[0] - v[0]) + abs(u[1] - v[1]) for u, v in zip(piece, even, strict=True))
        if bulge <= clearance and chord <= (clearance - bulge) ** 2:
            return True
        if chord <= (clearance + bulge) ** 2:
            pending += split(piece, Fraction(1, 2))
    return None


def is_inside(polygon, point):
    """Whether an odd number of the polygon's closed rings surround the point."""
    edges = (sorted(edge, key=lambda p: p[1]) for ring in polygon for edge in pairwise(ring))
    return sum(a[1] <= point[1] < b[1] and cross(a, b, point) > 0 for a, b in edges) % 2 == 1
