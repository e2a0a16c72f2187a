"""Judges the flights of capsules by Embree's distance from a point to a mesh."""

import math

import numpy as np

import hullcast
from hullcast._records import sized

SHORT_PATH_RECORD = sized(hullcast.PATH_RECORD, hullcast.PATH_RECORD.fields["distance"][1])
# The referee works in single precision, on coordinates of several thousand.
SLACK = 0.01


def capsule_within(half):
    """The upright capsule within a box of these half sizes, as Bullet's is."""
    reach = half[2] - half[0]
    return hullcast.Capsule((0, 0, -reach), (0, 0, reach), half[0])


def as_quadratics(arcs, gravity):
    start, velocity, duration = np.split(arcs.astype(float), [3, 6], axis=1)
    end = start + velocity * duration - np.array([0, 0, gravity / 2]) * duration**2
    return np.stack([start, start + velocity * duration / 2, end], axis=1)


def points_on(curves, t):
    """`t` has a row for each curve."""
    degree = curves.shape[1] - 1
    weights = [math.comb(degree, i) * t**i * (1 - t) ** (degree - i) for i in range(degree + 1)]
    return np.einsum("inm,nix->nmx", weights, curves)


def gaps(level, capsule, positions, samples):
    """The least gap of `samples` spheres along the capsule, and how much too wide that can be."""
    axis = np.unique(np.linspace(capsule.a, capsule.b, samples), axis=0)
    centres = positions[..., None, :] + axis
    distances = level.ask("distance", centres.reshape(-1, 3))[0].reshape(centres.shape[:-1])
    half_step = math.dist(capsule.a, capsule.b) / (samples - 1) / 2
    excess = math.hypot(capsule.radius, half_step) - capsule.radius
    return distances.min(axis=-1) - capsule.radius, excess


def least_gaps(level, capsule, curves, ends, steps):
    t = ends[:, None] * np.linspace(0, 1, steps)
    return gaps(level, capsule, points_on(curves, t), 5)[0].min(axis=1)


def faults(level, capsule, curves, results, ends, steps=24):
    """Which flights came nearer than their radius before `ends`, or hit in the open.

    All of them must start free.
    """
    hit = results["outcome"] == hullcast.Outcome.HIT
    at_end, excess = gaps(level, capsule, results["position"], 65)
    off_curve = np.abs(points_on(curves, ends[:, None])[:, 0] - results["position"]).max(axis=1)
    return (
        ~np.where(hit, at_end < SLACK + excess, results["outcome"] == hullcast.Outcome.CLEAR)
        | (~hit & (ends != 1))
        | (off_curve > SLACK)
        | (least_gaps(level, capsule, curves, ends, steps) < -SLACK)
    )


def gap_faults(level, sphere, curves, results, steps=24):
    """Which least gaps are not the gap at their place, or are wider than one elsewhere."""
    there = points_on(curves, results["nearest_t"][:, None])[:, 0]
    sampled = least_gaps(level, sphere, curves, np.ones(len(curves)), steps)
    return (np.abs(gaps(level, sphere, there, 2)[0] - results["distance"]) > SLACK) | (
        results["distance"] > sampled.clip(0) + SLACK
    )
