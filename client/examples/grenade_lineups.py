"""Finds throws that put a grenade by a target even if the aim is a degree off.

hullcast-server &
python client/examples/grenade_lineups.py arena --start 0 200 50 --target 700 0 128
"""

import argparse

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import hullcast
from hullcast import EndState, Outcome, UpAxis

# In degrees. The yaws overlap, so that every one has neighbours on both sides.
STEP, ERROR = 0.5, 1
YAWS = np.arange(-ERROR, 360 + ERROR, STEP)
PITCHES = np.arange(-60, 90, STEP)
# Line-ups that differ by less than this in both angles are the same.
APART = 8


def report(client: hullcast.Client | hullcast.Engine, options: argparse.Namespace) -> None:
    yaw, pitch = np.meshgrid(np.radians(YAWS), np.radians(PITCHES))
    x, y, z = np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch)
    is_y_up = any(m.up == UpAxis.Y for m in client.maps() if m.name.lower() == options.map.lower())
    throws = np.zeros(yaw.shape, hullcast.ARC_RECORD)
    throws["start"], throws["duration"] = options.start, options.fuse
    throws["velocity"] = options.speed * np.stack([x, z, -y] if is_y_up else [x, y, z], -1)
    ends = client.trace_array(
        throws.ravel(),
        map=options.map,
        blocked_by="shot",
        max_bounces=64,
        frame_time=options.frame_time,
    ).reshape(yaw.shape)

    misses = np.linalg.norm(ends["end_position"] - options.target, axis=-1)
    misses[(ends["end_state"] == EndState.ABSORBED) | (ends["outcome"] > Outcome.HIT)] = np.inf
    # The worst miss of all the throws within the error of each.
    margin = round(ERROR / STEP)
    worst = sliding_window_view(misses, (2 * margin + 1,) * 2).max((2, 3))
    yaws, pitches = np.meshgrid(YAWS[margin:-margin], PITCHES[margin:-margin])
    if worst.min() > options.radius:
        print(f"no throw is sure to end within {options.radius:g}")
    while worst.flat[best := worst.argmin()] <= options.radius:
        print(f"yaw {yaws.flat[best]:g}, {pitches.flat[best]:g} degrees up:", end=" ")
        print(f"ends within {worst.flat[best]:.3g}")
        turn = np.abs((yaws - yaws.flat[best] + 180) % 360 - 180)
        worst[(turn < APART) & (np.abs(pitches - pitches.flat[best]) < APART)] = np.inf


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("map")
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--open", metavar="PATH", help="answer from this file, with no server")
    parser.add_argument("--start", nargs=3, type=float, required=True)
    parser.add_argument("--target", nargs=3, type=float, required=True)
    # The defaults are those of the Quake 3 grenade.
    for name, default in [("radius", 100), ("speed", 700), ("fuse", 2.5), ("frame_time", 0.05)]:
        parser.add_argument(f"--{name}", type=float, default=default, help=f"default: {default}")
    options = parser.parse_args()
    client = hullcast.Engine(options.open) if options.open else hullcast.Client(options.server)
    with client:
        report(client, options)


if __name__ == "__main__":
    try:
        main()
    except hullcast.HullcastError as error:
        raise SystemExit(str(error)) from None
