"""The conversions of hullcast.curves, against SciPy's and NumPy's own evaluation."""

import numpy as np
import pytest
from scipy import interpolate

import hullcast
from hullcast import Outcome, Verdict, curves
from tests.trace.round_referee import points_on

T = np.linspace(0, 1, 9)[:-1]


def splines():
    random = np.random.default_rng(1)
    times, points = np.sort(random.uniform(0, 9, 12)), random.normal(size=(12, 3))
    for degree in 0, 1, 3, 5:
        yield interpolate.BSpline(np.arange(13.0 + degree), points, degree)  # Not clamped.
    yield interpolate.BSpline([0, 0, 0, 0, 1, 2, 2, 2, 3, 3, 4, 4, 4, 4], points, 3)
    yield interpolate.BSpline([0, 0, 1, 1, 2, 2], points[:4, :2], 1)  # It jumps.
    yield interpolate.make_interp_spline(times, points, k=7)
    yield interpolate.make_splprep(points.T, s=0)[0]
    yield interpolate.CubicSpline(times, points)
    yield interpolate.PchipInterpolator(times, points[:, :2])
    yield interpolate.PPoly(points.reshape(4, 3, 3), [5, 3, 2.5, 0])
    yield interpolate.PPoly(points.reshape(4, 3, 3), [0, 1, 1, 3])
    yield interpolate.BPoly(points.reshape(4, 3, 3), [0, 1, 2, 4])


@pytest.mark.parametrize("spline", list(splines()))
def test_a_spline_converts_to_the_same_path(spline):
    pieces, ends = curves.from_scipy(spline), curves.breakpoints(spline)
    assert len(ends) == len(pieces) + 1
    times = ends[:-1, None] + np.diff(ends)[:, None] * T
    wanted = np.array([spline(time) for time in times.flat]).reshape(*times.shape, -1)
    assert points_on(pieces, np.tile(T, (len(pieces), 1))) == pytest.approx(wanted, abs=1e-10)


@pytest.mark.parametrize("durations", [[0.5, 2, 1.25], 2])
def test_the_power_basis_converts_to_the_same_path(durations):
    coefficients = np.random.default_rng(1).normal(size=(3, 8, 3))
    got = points_on(curves.from_power_basis(coefficients, durations), np.tile(T, (3, 1)))
    for piece, span, points in zip(coefficients, np.broadcast_to(durations, 3), got, strict=True):
        assert points == pytest.approx(np.polynomial.polynomial.polyval(T * span, piece).T)


def test_waypoints_are_passed_through_where_one_curve_would_cut_the_corner(client):
    corner, post = [(0, 0), (10, 0), (10, 10)], [((9, -1), (11, 1))]
    settings = {"obstacles_only": True, "obstacles": post}
    assert client.check([corner], **settings).verdict == Verdict.CLEAR
    assert client.check(curves.polyline(corner), **settings).verdict == Verdict.COLLISION

    dip = [(0, 0, 50), (50, 0, -10), (100, 0, 50)]
    assert client.sweep([dip], map="arena").outcome == Outcome.CLEAR
    assert client.sweep(curves.polyline(dip), map="arena").outcome == Outcome.HIT
    assert client.sweep(curves.polyline(dip[1:2]), map="arena").outcome == Outcome.ALL_SOLID


@pytest.mark.parametrize(
    ("convert", "message"),
    [
        (lambda: curves.polyline([]), r"shape \(points, 2 or 3\)"),
        (lambda: curves.polyline(np.zeros((3, 5))), r"not \(3, 5\)"),
        (lambda: curves.polyline([(0, 0), (1,)]), "real numbers"),
        (lambda: curves.polyline([(0, 1j)]), "real numbers"),
        (lambda: curves.polyline(np.ma.masked_equal([(0, 1)], 1)), "masked"),
        (lambda: curves.from_power_basis(np.zeros((2, 3, 8)), 1), r"not \(2, 3, 8\)"),
        (lambda: curves.from_power_basis(np.zeros((2, 8, 3)), [1]), "2 pieces"),
        (lambda: curves.from_power_basis(np.zeros((2, 8, 3)), [1, -1]), "negative"),
        (lambda: curves.from_scipy([(0, 0)]), "a list is no BSpline"),
        (lambda: curves.from_scipy(interpolate.CubicSpline([0, 1], [0, 1])), "2 or 3"),
    ],
)
def test_a_wrong_form_is_named(convert, message):
    with pytest.raises(hullcast.InvalidArgumentError, match=message):
        convert()
