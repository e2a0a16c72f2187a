"""Finds the jumps, drops and jump pads that take a body where walking does not.

It prints one line of JSON for each link, and draws them all from above.

    python client/examples/jump_links.py plat23 --open plat23.bsp > links.jsonl

    hullcast-server --up=y dungeon.obj &
    python client/examples/jump_links.py dungeon --capsule 0.4 1.8 --gravity 9.81
"""

import argparse
import itertools
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import hullcast
from hullcast import EndState, MapInfo, Outcome, UpAxis, VolumeKind

Array = NDArray[Any]
Link = dict[str, Any]

# A link must survive these errors in its launch's heading and speed across.
DEGREES_OFF, SHARE_OFF = 2, 0.04
# A link is needed if every other way takes this many moves between places, or more.
DETOUR = 12
MAX_SECONDS = 5
HARMFUL = sum(1 << VolumeKind[name] for name in ("LAVA", "SLIME", "HURT", "TELEPORT"))
COLOURS = {"jump": "#d11", "drop": "#14c", "pad": "#a0c"}


@dataclass
class Body:
    """How it moves. It works in the map's own axes and units."""

    client: hullcast.Client | hullcast.Engine
    level: MapInfo
    settings: dict[str, Any]
    box: Array
    # Of a capsule, and 0 for a box.
    radius: float
    # Two directions along the ground, and then up.
    axes: Array
    step_height: float
    jump_speed: float
    run_speed: float

    @property
    def up(self) -> Array:
        return np.asarray(self.axes[2])

    def trace(self, starts: Array, velocities: Array, seconds: float, **more: Any) -> Array:
        arcs = np.zeros(len(starts), hullcast.ARC_RECORD)
        arcs["start"], arcs["velocity"], arcs["duration"] = starts, velocities, seconds
        return self.client.trace_array(arcs, **(self.settings | more))

    def shift(self, starts: Array, offsets: Array) -> Array:
        return self.trace(starts, offsets, 1, acceleration=(0, 0, 0))

    def footing(self, drops: Array) -> Array:
        """The height at which each drop came to stand, or NaN if it did not."""
        normals = drops["normal"]
        contacts = drops["position"] + self.radius * (self.up - normals)
        stands = drops["walkable"] == 1
        if self.radius:
            # A capsule on the edge of a step has a steep normal, so look just past the edge.
            who = np.flatnonzero(~stands & (normals @ self.up > 0))
            inward = np.outer(normals[who] @ self.up, self.up) - normals[who]
            reach = self.radius / 16
            above = contacts[who] + reach * (inward + self.up)
            tops = self.trace(above, -2 * reach * self.up, 1, acceleration=(0, 0, 0), capsule=None)
            stands[who] = (tops["outcome"] == Outcome.HIT) & (tops["walkable"] == 1)
        return np.where(stands, contacts @ self.up, np.nan)

    def fly(self, starts: Array, velocities: Array, harmful: int) -> Array:
        """Where each launch lands, or NaN if it does not, or comes to harm."""
        sliding = {"slide": True, "step_height": self.step_height, "report_volumes": True}
        ends = self.trace(starts, velocities, MAX_SECONDS, **sliding)
        lands = (ends["outcome"] == Outcome.HIT) & (ends["end_state"] == EndState.LANDED)
        is_safe = lands & (ends["volume_bits"] & harmful == 0)
        return np.where(is_safe[:, None], ends["end_position"], np.nan)


class Places:
    """Where the body can stand, on a grid whose cells are the size of its box."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.cell = body.axes @ (body.box[1] - body.box[0])
        self.spacing = float(self.cell[0])
        low, high = np.array(body.level.bounds) @ body.axes.T
        self.origin = low - self.cell * (1.5, 1.5, 2)
        self.numbers = np.full(((high - self.origin) // self.cell + 4).astype(int), -1)

        cells = np.indices(self.numbers.shape).reshape(3, -1).T
        drops = body.shift((self.origin + cells * self.cell) @ body.axes, -body.up * self.cell[2])
        drops = drops[np.isfinite(body.footing(drops))]
        fits = body.trace(drops["position"], np.zeros(3), 0, report_volumes=True)
        drops = drops[(fits["outcome"] == Outcome.CLEAR) & (fits["volume_bits"] & HARMFUL == 0)]
        points = drops["position"]
        self.footings = body.footing(drops)
        self.points: Array = points.astype(float)
        columns, layers = np.split(self.cells_of(points), [2], axis=1)
        self.numbers[*np.hstack([columns.round(), layers]).astype(int).T] = range(len(points))

    def cells_of(self, points: Array) -> Array:
        return np.asarray((points @ self.body.axes.T - self.origin) / self.cell)

    def nearest(self, points: Array, within: float) -> Array:
        """The number of the place nearest to each point, or -1 if none is so near."""
        best, gaps = np.full(len(points), -1), np.full(len(points), within)
        corners = np.floor(np.nan_to_num(self.cells_of(points))).astype(int)
        for offset in itertools.product((0, 1), (0, 1), (-1, 0, 1)):
            found = self.numbers[*np.clip(corners + offset, 0, np.array(self.numbers.shape) - 1).T]
            gap = np.linalg.norm(self.points[found] - points, axis=1)
            is_nearer = (found >= 0) & (gap < gaps)
            best[is_nearer], gaps[is_nearer] = found[is_nearer], gap[is_nearer]
        return best


class Launches(NamedTuple):
    """Each starts at or beside the place `sources[i]`."""

    sources: Array
    starts: Array
    velocities: Array

    def only(self, which: Array) -> "Launches":
        return Launches(*(column[which] for column in self))


def walk(body: Body, places: Places, heading: Array) -> tuple[Array, Launches]:
    """Walks from each place to the next. Gives the place reached or -1, and the falls."""
    strides = 3
    at, footings = places.points.copy(), places.footings.copy()
    walking, fell = np.ones(len(at), bool), np.zeros(len(at), bool)
    for _ in range(strides):
        who = np.flatnonzero(walking)
        raised = body.shift(at[who], body.up * body.step_height)["position"]
        across = body.shift(raised, heading * places.spacing / strides)
        rise = (raised - at[who]) @ body.up
        down = body.shift(across["position"], -np.outer(rise + body.step_height, body.up))
        is_free = across["outcome"] == Outcome.CLEAR
        footing = body.footing(down)
        # A raised capsule reaches edges above its feet, which are too high to step onto.
        walking[who] = is_free & (footing - footings[who] <= 1.01 * body.step_height)
        fell[who] = is_free & np.isnan(footing)
        footings[who] = footing
        # A fall starts just past the edge, and no lower than the ground was.
        depth = np.minimum((across["position"] - down["position"]) @ body.up, rise)
        beyond = across["position"] - np.outer(depth, body.up)
        at[who] = np.where(walking[who, None], down["position"], beyond)
    reached = np.where(walking, places.nearest(at, places.spacing / 2), -1)
    who = np.repeat(np.flatnonzero(fell), 2)
    speeds = np.resize([0.3, 1], len(who)) * body.run_speed
    return reached, Launches(who, at[who], np.outer(speeds, heading))


def try_jumps(body: Body, places: Places, neighbours: Array) -> Launches:
    """In eight directions and at three speeds, from near where walking ends."""
    is_near = neighbours.min(0) < 0
    for _ in range(2):
        is_near |= is_near[neighbours].any(0)
    angles = np.arange(8) * np.pi / 4
    headings = np.stack([np.cos(angles), np.sin(angles)], 1) @ body.axes[:2]
    fan = np.concatenate([headings * body.run_speed * share for share in (0.3, 0.6, 0.95)])
    who = np.repeat(np.flatnonzero(is_near), len(fan))
    velocities = np.resize(fan + body.up * body.jump_speed, (len(who), 3))
    return Launches(who, places.points[who], velocities)


def aim_jumps(body: Body, places: Places, sources: Array, targets: Array) -> Launches:
    """The gentlest jump from each source to its target, where there is one."""
    aims = np.zeros(len(sources), hullcast.AIM_RECORD)
    aims["start"], aims["target"] = places.points[sources], places.points[targets]
    aims["speed"] = body.run_speed
    results = body.client.aim_array(
        aims,
        vertical_speed=body.jump_speed,
        slide=True,
        step_height=body.step_height,
        landing_distance=places.spacing,
        **body.settings,
    )
    launches = Launches(sources, aims["start"], results["slowest"]["velocity"])
    return launches.only(results["solution_count"] > 0)


def try_pads(body: Body, places: Places) -> Launches:
    """From each place where the body touches a pad."""
    found = [Launches(np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3)))]
    for pad in body.level.jump_pads:
        low, high = np.array(pad.bounds) - body.box[::-1]
        who = np.flatnonzero(((places.points > low) & (places.points < high)).all(1))
        # The pad keeps setting the velocity, so the arc begins where the body leaves it.
        velocity = np.array(pad.velocity)
        moving = velocity != 0
        ahead = np.where(velocity > 0, high, low) - places.points[who]
        seconds = (ahead[:, moving] / velocity[moving]).min(1)
        starts = body.shift(places.points[who], np.outer(seconds, velocity))["position"]
        found.append(Launches(who, starts, np.tile(velocity, (len(who), 1))))
    return Launches(*map(np.concatenate, zip(*found, strict=True)))


def safe_links(body: Body, places: Places, kind: str, launches: Launches) -> list[Link]:
    """The launches that come down in much the same place, even if they are a little off."""
    harmful = HARMFUL if kind == "pad" else HARMFUL | 1 << VolumeKind.PUSH
    sources, starts, velocities = launches
    ends = body.fly(starts, velocities, harmful)
    targets = places.nearest(ends, 1.5 * places.spacing)
    is_safe = targets >= 0
    lengths = np.linalg.norm(ends - starts, axis=1)
    sideways = np.cross(body.up, velocities)
    ahead = np.cross(sideways, body.up)
    for turn, push in itertools.product((-1, 1), repeat=2):
        error = sideways * turn * np.radians(DEGREES_OFF) + ahead * push * SHARE_OFF
        miss = body.fly(starts, velocities + error, harmful) - ends
        is_safe &= np.linalg.norm(miss, axis=1) < places.spacing + 2 * SHARE_OFF * lengths
        is_safe &= np.abs(miss @ body.up) <= body.step_height
    return [
        {
            "kind": kind,
            "from": int(sources[i]),
            "to": int(targets[i]),
            "start": starts[i].tolist(),
            "velocity": velocities[i].tolist(),
            "landing": ends[i].tolist(),
        }
        for i in np.flatnonzero(is_safe)
    ]


def spread(ways: list[list[int]], sources: set[int]) -> Iterator[set[int]]:
    """Yields all the places that can be reached, after each further move."""
    seen, newest = set(sources), sources
    while newest:
        yield seen
        newest = {place for each in newest for place in ways[each]} - seen
        seen |= newest


def beyond_a_walk(places: Places, neighbours: Array, sources: Array, targets: Array) -> Array:
    """Whether walking straight at each target fails to get there."""
    goals = places.cells_of(places.points[np.maximum(targets, 0)])[:, :2].round()
    at = sources.copy()
    who = np.flatnonzero(targets >= 0)
    cells = places.cells_of(places.points)[:, :2].round()
    while len(who := who[(at[who] >= 0) & (cells[at[who]] != goals[who]).any(1)]):
        way = goals[who] - cells[at[who]]
        axis = np.abs(way).argmax(1)
        at[who] = neighbours[axis + 2 * (way[np.arange(len(who)), axis] < 0), at[who]]
    return np.asarray((targets >= 0) & (at != targets))


def needed(places: Places, ways: list[list[int]], links: list[Link]) -> list[Link]:
    """Keeps each link that saves a detour, and adds it to `ways` to make its like needless."""
    kept = []
    # What each place is known to reach in a few moves.
    known: dict[int, set[int]] = {}
    for link in links:
        source, target = link["from"], link["to"]
        if target not in known.get(source, ()):
            *_, known[source] = itertools.islice(spread(ways, {source}), DETOUR)
        if target not in known[source]:
            ways[source].append(target)
            kept.append(link)
    return kept


def find_links(body: Body, places: Places) -> tuple[list[Link], list[int]]:
    """Gives the links, and the places that a player can get to."""
    walks = [walk(body, places, heading) for heading in (*body.axes[:2], *-body.axes[:2])]
    neighbours = np.array([reached for reached, _ in walks])
    ways = [[place for place in row if place >= 0] for row in neighbours.T.tolist()]

    # A fan of jumps shows which pairs of places are worth aiming between.
    sources, starts, velocities = try_jumps(body, places, neighbours)
    targets = places.nearest(body.fly(starts, velocities, HARMFUL), 1.5 * places.spacing)
    is_new = beyond_a_walk(places, neighbours, sources, targets)
    pairs = np.unique(np.stack([sources[is_new], targets[is_new]]), axis=1)

    links = safe_links(body, places, "pad", try_pads(body, places))
    for _, falls in walks:
        links += safe_links(body, places, "drop", falls)
    jumps = safe_links(body, places, "jump", aim_jumps(body, places, *pairs))
    links += sorted(jumps, key=lambda link: np.linalg.norm(link["velocity"]))

    kept = needed(places, ways, links)

    # With spawn points, leave out roofs and other places that no player gets to.
    spawns = np.reshape(body.level.spawn_points, (-1, 3)) + body.up * body.step_height
    ground = places.nearest(body.fly(spawns, np.zeros(3), 0), 2 * places.spacing)
    *_, reachable = spread(ways, set(ground[ground >= 0].tolist()) or set(range(len(ways))))
    return [link for link in kept if link["from"] in reachable], sorted(reachable)


def picture(places: Places, reachable: list[int], links: list[Link]) -> str:
    """The places from above, lighter where they are higher, under the links."""
    cells = places.cells_of(places.points)
    # Seen from above, y runs up the page on a z-up map, and z down it on a y-up one.
    cells[:, 1] *= -1 if places.body.up[2] else 1
    shown = cells[reachable]
    (left, top, low), (width, height, rise) = shown.min(0) - 2, np.ptp(shown, axis=0) + 4
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="1200" viewBox="{left:.0f} {top:.0f}'
        f' {width:.0f} {height + width / 30:.0f}" style="background:#fff">'
    ]
    for x, y, z in shown[shown[:, 2].argsort()]:
        grey = int(90 + 150 * (z - low) / rise)
        parts.append(
            f'<path d="M{x - 0.5:.1f} {y - 0.5:.1f}h1v1h-1z" fill="#{f"{grey:02x}" * 3}"/>'
        )
    for link in links:
        (x, y, _), (to_x, to_y, _) = cells[link["from"]], cells[link["to"]]
        colour = COLOURS[link["kind"]]
        parts.append(
            f'<path class="{link["kind"]}" d="M{x:.1f} {y:.1f}L{to_x:.1f} {to_y:.1f}"'
            f' stroke="{colour}" stroke-width="0.15"/>'
            f'<circle cx="{to_x:.1f}" cy="{to_y:.1f}" r="0.3" fill="{colour}"/>'
        )
    legend = " ".join(f'<tspan fill="{fill}">{kind}</tspan>' for kind, fill in COLOURS.items())
    parts.append(
        f'<text x="{left + 2:.0f}" y="{top + height + width / 60:.0f}" font-family="sans-serif"'
        f' font-size="{width / 70:.1f}">{legend}, each with a dot where it lands</text></svg>\n'
    )
    return "\n".join(parts)


def make_body(client: hullcast.Client | hullcast.Engine, options: argparse.Namespace) -> Body:
    level = next((m for m in client.maps() if m.name.lower() == options.map.lower()), None)
    if level is None or level.up == UpAxis.UNSPECIFIED:
        raise SystemExit(f"there is no 3D map named {options.map} whose up axis is known")
    axes = np.eye(3)[[0, 2, 1] if level.up == UpAxis.Y else [0, 1, 2]]
    gravity = options.gravity or (level.gravity and float(np.linalg.norm(level.gravity)))
    if not gravity:
        raise SystemExit(f"{level.name} has no gravity, so give --gravity")
    settings: dict[str, Any] = {"map": level.name, "acceleration": -gravity * axes[2]}
    if options.capsule:
        # The moving point is at its feet.
        radius, height = options.capsule
        settings["capsule"] = (radius * axes[2], (height - radius) * axes[2], radius)
        box = np.array([[-radius, -radius, 0], [radius, radius, height]]) @ axes
    else:
        radius = 0
        settings["preset"] = options.preset
        box = np.array(client.preset_box(options.preset)) @ axes
    # What is not given is in proportion to the Quake 3 player, who is 56 tall.
    size = (box[1] - box[0]) @ axes[2] / 56
    pace = np.sqrt(size * gravity / 800)
    step_height = options.step_height or (18 * size if options.capsule else 18)
    jump_speed, run_speed = options.jump_speed or 270 * pace, options.run_speed or 320 * pace
    return Body(client, level, settings, box, radius, axes, step_height, jump_speed, run_speed)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("map", nargs="?", default="arena")
    parser.add_argument("--server", default="127.0.0.1:50051")
    parser.add_argument("--open", metavar="PATH", help="answer from this file, with no server")
    parser.add_argument("--preset", default="player")
    parser.add_argument("--capsule", nargs=2, type=float, metavar=("RADIUS", "HEIGHT"))
    for name in ("gravity", "jump_speed", "run_speed", "step_height"):
        parser.add_argument(f"--{name}", type=float)
    parser.add_argument("--picture", type=Path, default=Path("links.svg"))
    options = parser.parse_args()
    client = hullcast.Engine(options.open) if options.open else hullcast.Client(options.server)
    with client:
        body = make_body(client, options)
        places = Places(body)
        if not len(places.points):
            raise SystemExit("there is nowhere for this body to stand")
        links, reachable = find_links(body, places)
    for link in links:
        ends = {end: places.points[link[end]].round(3).tolist() for end in ("from", "to")}
        print(json.dumps(link | ends))
    options.picture.write_text(picture(places, reachable, links), encoding="utf-8")
    print(f"{len(links)} links among {len(reachable)} places: {options.picture}", file=sys.stderr)


if __name__ == "__main__":
    try:
        main()
    except hullcast.HullcastError as error:
        raise SystemExit(str(error)) from None
