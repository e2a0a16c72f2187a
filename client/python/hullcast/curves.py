"""Paths in other forms, as the Bezier curves that check() and sweep() take.

A list of waypoints, or a B-spline's control points, is not the control points of one
Bezier curve: passed as such, it is silently another path. These functions change only the
basis, so the curves are the same path to within rounding. Each works in two or three
dimensions, and gives an array of the shape (curves, degree + 1, dimensions).
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hullcast.errors import InvalidArgumentError

Curves = NDArray[np.float64]


def _numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    if np.ma.is_masked(values):
        raise InvalidArgumentError(f"{name} hold a masked value")
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InvalidArgumentError(f"{name} must be an array of real numbers: {error}") from None


def _points(values: ArrayLike, name: str, *leading: str) -> NDArray[np.float64]:
    """An array with the `leading` axes, none empty, and then one of coordinates."""
    array = _numbers(values, name)
    if array.ndim != len(leading) + 1 or array.shape[-1] not in (2, 3) or not array.size:
        raise InvalidArgumentError(
            f"{name} must have the shape ({', '.join(leading)}, 2 or 3), not {array.shape}"
        )
    return array


def polyline(waypoints: ArrayLike) -> Curves:
    """Straight lines: curve i runs from waypoint i to the next. One waypoint stands still."""
    points = _points(waypoints, "waypoints", "points")
    return np.stack([points[:-1], points[1:]], axis=1) if len(points) > 1 else points[None]


def from_power_basis(coefficients: ArrayLike, durations: ArrayLike) -> Curves:
    """Pieces that are each c[0] + c[1]·s + c[2]·s² + ..., for s from 0 to their duration.

    `coefficients` has the shape (pieces, degree + 1, dimensions), lowest power first.
    `durations` is one number for each piece, or one for all. Curve i is piece i, with
    t = s / duration.
    """
    powers = _points(coefficients, "coefficients", "pieces", "degree + 1")
    spans = _numbers(durations, "durations")
    if spans.shape not in ((), (len(powers),)):
        raise InvalidArgumentError(
            f"there are {len(powers)} pieces, but durations has the shape {spans.shape}"
        )
    if not np.all(spans >= 0):
        raise InvalidArgumentError("durations may not be negative or NaN")
    return _from_powers(powers, spans)


def _from_powers(powers: NDArray[np.float64], spans: NDArray[np.float64]) -> Curves:
    orders = range(powers.shape[1])
    weights = np.array(
        [[math.comb(i, k) / math.comb(orders[-1], k) for k in orders] for i in orders]
    )
    curves: Curves = weights @ (powers * np.power.outer(spans, orders)[..., None])
    return curves


def _from_b_spline(knots: NDArray[np.float64], controls: ArrayLike, degree: int) -> Curves:
    """Evaluates each span's blossom at its ends, by de Boor's algorithm."""
    points = _points(controls, "a BSpline's coefficients", "points")
    spans = degree + np.flatnonzero(np.diff(knots[degree : len(knots) - degree]))
    curves = np.empty((len(spans), degree + 1, points.shape[1]))
    for i in range(degree + 1):
        row = points[spans[:, None] + np.arange(-degree, 1)]
        for level in range(1, degree + 1):
            first = spans[:, None] + np.arange(level - degree, 1)
            low, high = knots[first], knots[first + degree + 1 - level]
            share = ((knots[spans + (level <= i), None] - low) / (high - low))[..., None]
            row = (1 - share) * row[:, :-1] + share * row[:, 1:]
        curves[:, i] = row[:, 0]
    return curves


def from_scipy(spline: Any) -> Curves:
    """A BSpline, PPoly or BPoly of scipy.interpolate, or a CubicSpline, whose values are points.

    Curve i is the spline from breakpoints(spline)[i] to the next. Nothing is extrapolated.
    """
    if _kind_of(spline) == "BSpline":
        return _from_b_spline(spline.t, spline.c, spline.k)
    spans = np.diff(spline.x)
    pieces = _points(spline.c, "a spline's coefficients", "degree + 1", "pieces").swapaxes(0, 1)
    if _kind_of(spline) == "PPoly":
        pieces = _from_powers(pieces[:, ::-1], spans)
    curves: Curves = pieces[spans != 0]
    return curves


def breakpoints(spline: Any) -> NDArray[np.float64]:
    """The spline's own parameter at the ends of the curves of from_scipy().

    A result's place is at `np.interp(result.curve + result.t, range(len(b)), b)`.
    """
    is_b_spline = _kind_of(spline) == "BSpline"
    ends = np.asarray(spline.t[spline.k : len(spline.t) - spline.k] if is_b_spline else spline.x)
    return np.append(ends[0], ends[1:][np.diff(ends) != 0])


def _kind_of(spline: Any) -> str:
    """Goes by the names of its classes, so that SciPy need not be installed."""
    for base in type(spline).__mro__:
        if base.__name__ in ("BSpline", "PPoly", "BPoly"):
            return base.__name__
    raise InvalidArgumentError(f"a {type(spline).__name__} is no BSpline, PPoly or BPoly")
