"""Seeded protobuf requests that combine every field of every RPC, on any maps.

Workloads have one feature each and go through the Python client. These bypass the client, so
that they can also hold what it would refuse.
"""

import math

import numpy as np
from google.protobuf import message_factory
from google.protobuf.descriptor import FieldDescriptor

from hullcast._wire import SERVICE

SOLIDS, PLANAR, VOXELS = 1, 2, 3
METHODS = SERVICE.methods_by_name


def request_of(rpc, **fields):
    return message_factory.GetMessageClass(METHODS[rpc].input_type)(**fields)


def response_of(rpc, data):
    return message_factory.GetMessageClass(METHODS[rpc].output_type).FromString(data)


def _xyz(values):
    return dict(zip("xyz", np.asarray(values).tolist(), strict=False))


def _array(point):
    return np.array([point.x, point.y, point.z])


def _box(low, high):
    return {"mins": _xyz(low), "maxs": _xyz(high)}


class Mix:
    """Requests for one map. `battle` is the GetBattleResponse of a voxel map."""

    def __init__(self, random, info, battle):
        self.random, self.info, self.battle = random, info, battle
        self.low, self.high = _array(info.bounds.mins), _array(info.bounds.maxs)
        self.reach = min(np.max(self.high - self.low), 3000)
        self.body = self.reach / 100
        self.spawns = [_array(point) for point in info.spawn_points]
        # Few bands, since each costs the server an outline of the whole map.
        self.bands = [{"low": z, "high": z + 2 * self.body} for z in self.points(2)[:, 2]]

    def requests(self, size):
        """Yields (RPC, request, number of queries): listed queries, and `size` packed ones."""
        makers = {"BezierCheck": self.check}
        if self.info.kind != PLANAR:
            makers |= {"ParabolicTrace": self.trace, "AimArc": self.aim, "TargetScan": self.scan}
            makers["BezierTrace"] = self.sweep
        for rpc, make in makers.items():
            for count, packed in (1, False), (24, False), (size, True):
                yield rpc, request_of(rpc, **self.header(), **make(count, packed)), count
        yield "ExplainCheck", request_of("ExplainCheck", check=self.alone(self.check)), 1
        name = self.info.name
        if self.info.kind == PLANAR:
            page = self.some(first=self.below(self.info.segment_count), count=self.below(500))
            yield "GetSegments", request_of("GetSegments", map=name, **page), 1
            return
        yield "ExplainScan", request_of("ExplainScan", scan=self.alone(self.scan)), 1
        survey = self.survey()
        pairs = len(survey["survey"]["observers"]) * len(survey["survey"]["targets"])
        yield "TargetScan", request_of("TargetScan", **self.header(), **survey), pairs
        view = self.pick({}, {"trace": self.alone(self.trace)}, {"scan": self.alone(self.scan)})
        region = self.box_at(self.points(1)[0], 8)
        yield "GetShapes", request_of("GetShapes", map=name, region=region, **view), 1

    def below(self, limit):
        return int(self.random.integers(max(limit, 1)))

    def pick(self, *options):
        return options[self.below(len(options))]

    def some(self, **fields):
        return {name: value for name, value in fields.items() if self.random.random() < 0.35}

    def points(self, count):
        """Half of them are near spawn points, where there is room to move."""
        points = self.random.uniform(self.low, self.high, (count, 3))
        if self.spawns:
            near = self.random.random(count) < 0.5
            points[near] = self.random.choice(self.spawns, near.sum())
            points += self.random.uniform(0, self.body, (count, 3))
        return points

    def vector(self, scale):
        return _xyz(self.random.normal(0, scale, 3))

    def box_at(self, middle, bodies=1):
        below, above = self.random.uniform(0.2, 1, (2, 3)) * self.body * bodies
        return _box(middle - below, middle + above)

    def shape(self):
        preset = [{"preset": 1 + self.below(16)}] if self.reach > 500 else []
        return self.pick({"box": self.box_at(0)}, *preset)

    def header(self):
        name = self.pick(self.info.name, self.info.name.upper())
        return {"map": name} | self.some(id=self.below(2**62), timeout_us=10**9)

    def alone(self, make):
        return {"map": self.info.name} | make(1, False)

    def movers(self):
        moved = {"offset": self.vector(self.body), "angles": self.vector(40)}
        placements = [
            {"submodel": each.number} | self.pick({"removed": True}, self.some(**moved))
            for each in self.info.submodels
            if self.below(3) == 0
        ]
        return self.some(world_only=True, placements=placements)

    def mask(self):
        bits = self.pick(1, 0x10001, 0x6000001, 0x38, 0xFFFFFFFF)
        return self.pick({}, {"blocked_by": 1 + self.below(3)}, {"contents_mask": bits})

    def capsule(self):
        ends = self.some(a=self.vector(self.body / 2), b=self.vector(self.body / 2))
        return {"capsule": ends | {"radius": self.body / 2}}

    def moving_body(self):
        """The settings that traces, aims and sweeps share."""
        settings = self.pick({}, self.shape(), self.shape(), self.capsule())
        settings |= self.mask() | self.movers() | self.some(skin=self.pick(0, self.body / 50))
        if self.below(2):
            boxes = [self.box_at(point, 4) for point in self.points(self.pick(3, 40))]
            settings["obstacles"] = [{"id": n, "box": box} for n, box in enumerate(boxes)]
            settings |= self.some(ignore_id=0)
        return settings

    def flight(self):
        """The settings that traces and aims share."""
        settings = self.moving_body()
        if not self.info.HasField("gravity") or self.below(3) == 0:
            down = {"z": -self.reach / 3}
            settings["acceleration"] = self.pick(down, down, {}, self.vector(self.reach / 3))
        return settings

    def trace(self, count, packed):
        settings = self.flight() | self.some(report_volumes=True)
        if self.below(2):
            settings["max_bounces"] = self.pick(1, 4, 20)
            settings |= self.some(restitution=self.random.random(), rest_speed=self.body)
            settings |= self.some(frame_time=0.05)
        elif self.below(2):
            settings |= {"slide": True} | self.some(step_height=self.body)
        settings |= {} if packed else self.some(report_legs=True)
        velocities = self.random.normal(0, self.reach / 6, (count, 3))
        durations = self.random.uniform(-0.1, 2.5, count).clip(0)
        rows = np.column_stack([self.points(count), velocities, durations]).astype("<f4")
        if packed:
            return settings | {"packed": rows.tobytes()}
        arcs = [
            {"start": _xyz(row[:3]), "velocity": _xyz(row[3:6]), "duration": row[6]}
            | self.some(ignore_id=1)
            for row in rows.tolist()
        ]
        return settings | {"arcs": arcs}

    def aim(self, count, packed):
        settings, starts = self.flight(), self.points(count)
        targets = starts + self.random.normal(0, (8, 8, 2), (count, 3)) * self.body
        settings |= self.some(vertical_speed=self.reach / 6, slide=True)
        speeds = self.random.uniform(0.1, 0.6, count) * self.reach
        rows = np.column_stack([starts, targets, speeds]).astype("<f4")
        if packed:
            return settings | {"packed": rows.tobytes()}
        obstacle = [{"target_id": 2}] if "obstacles" in settings and "slide" not in settings else []
        aims = [
            {"start": _xyz(row[:3]), "speed": row[6]}
            | self.pick({"target": _xyz(row[3:6])}, *obstacle)
            | self.some(
                min_speed=row[6] / 3,
                target_velocity=self.vector(self.body),
                launcher_velocity=self.vector(self.body),
                max_time=1.5,
                ignore_id=1,
            )
            for row in rows.tolist()
        ]
        return settings | {"aims": aims}

    def paths(self, count, points, axes=2):
        steps = self.random.normal(0, 2 * self.body, (count, points, axes))
        steps[:, 0] = self.points(count)[:, :axes]
        return steps.cumsum(1)

    def chain(self, path):
        """Up to three curves from a path's 12 points, with gaps between them."""
        curves = np.split(path, [1, 3, 7])[self.below(3) :][: 1 + self.below(3)]
        return {"curves": [{"control_points": [_xyz(at) for at in each]} for each in curves]}

    def sweep(self, count, packed):
        settings = self.moving_body() | self.some(distance=True, tolerance=self.body / 99)
        if packed:
            settings |= self.some(degree=self.below(16))
            curves = self.paths(count, settings.get("degree", 3) + 1, axes=3)
            return settings | {"packed": curves.astype("<f4").tobytes()}
        return settings | {"paths": [self.chain(path) for path in self.paths(count, 12, axes=3)]}

    def check(self, count, packed):
        settings = self.some(
            report=self.pick(2, 3) if packed else 1 + self.below(3),
            clearance=self.body / 2,
            distance=True,
            obstacles=[{"a": _xyz(a), "b": _xyz(b)} for a, b in self.paths(20, 2)],
        )
        hull = {"method": 2} | self.some(max_depth=self.below(12), tolerance=self.body / 9)
        settings |= self.pick({}, {"method": 1}, hull)
        robot = np.array([(2, 1), (-2, 1), (-1, 0), (2, -1)]) * self.body / 4
        settings |= self.some(
            footprint=[_xyz(corner) for corner in robot],
            discs=[{"centre": _xyz(at[:2]), "radius": self.body} for at in self.points(9)],
            polygons=[{"points": [_xyz(at) for at in each]} for each in self.paths(3, 3)],
            signed_distance=not packed,  # It is slow in a band of a large mesh.
        )
        if "obstacles" in settings and self.below(4) == 0:
            settings["obstacles_only"] = True
        elif self.info.kind != PLANAR:
            settings |= {"heights": self.pick(*self.bands)} | self.mask() | self.movers()
        if packed:
            settings |= self.some(packed_inside=settings.get("report") != 3)
            return settings | {"packed": self.paths(count, 4).astype("<f8").tobytes()}
        return settings | {"trajectories": [self.chain(path) for path in self.paths(count, 12)]}

    def voxel_units(self, count):
        # Even tiles away from the far edges, so that big units fit.
        size = self.info.size
        tiles = self.battle.standable
        picked = [tiles[self.below(len(tiles))] for _ in range(count * 40)]
        spots = {(t.x, t.y): t for t in picked if t.x % 2 == t.y % 2 == 0}
        spots = [t for t in spots.values() if t.x + 1 < size.x and t.y + 1 < size.y]
        types = [{"type": t.type} | self.some(kneeling=True) for t in self.battle.types]
        return [
            {"tile": tile, "direction": self.below(8)}
            | self.some(faction=1 + self.below(3))
            | self.pick(
                {"height": 4 + self.below(16)} | self.some(float_height=2, radius=self.below(6)),
                {"height": 20, "size": 2} | self.some(templates=[92, 89, 90, 91]),
                *types[:3],
            )
            for tile in spots[:count]
        ]

    def changes(self):
        def change():
            tile = self.battle.standable[self.below(len(self.battle.standable))]
            blank = {"action": 5, "data_set": "BLANKS", "record": 1}
            return {"tile": tile, "part": 1} | self.pick({"action": 3}, {"action": 4}, blank)

        door = {"tile": _xyz([12, 14, 0]), "part": 2}
        swings = [door | {"action": 1}, door | {"action": 2}][: self.below(3)]
        return [change(), change(), *(swings if self.info.name == "village" else [])]

    def scene(self):
        """The settings that scans and surveys share."""
        count, voxels = self.pick(4, 16), self.info.kind == VOXELS
        settings = self.some(origin=1 + self.below(2), exposure=True)
        settings |= self.some(method=1 + self.below(4 if voxels else 3))
        if voxels:
            units = self.voxel_units(count)
            settings |= self.some(changes=self.changes())
        else:
            units = [
                {"origin": _xyz(point), "yaw": self.below(360)}
                | self.shape()
                | self.some(eye=self.vector(self.body / 4))
                for point in self.points(count)
            ]
            smoke = [{"centre": _xyz(at), "radius": 9 * self.body} for at in self.points(3)]
            settings |= self.movers() | self.some(smoke=smoke)
        for number, unit in enumerate(units):
            unit["id"] = number
            if number and self.below(4) == 0:
                unit |= {"ghost": True} | self.some(stands_for=0)
        return settings | {"units": units}

    def scan(self, count, packed):
        settings = self.scene()
        pairs = self.random.integers(len(settings["units"]), size=(count, 2)).astype("<u4")
        if packed and self.info.kind == SOLIDS and self.below(2):
            eyes, places = self.points(count), self.points(count)
            views = np.hstack([eyes, places - self.body, places + self.body])
            return settings | {"packed_views": views.astype("<f4").tobytes()}
        if packed:
            return settings | {"packed": pairs.tobytes()}
        scans = []
        for (observer, target), point in zip(pairs.tolist(), self.points(count), strict=True):
            unit, camera = {"observer": observer}, {"look_from": _xyz(point)}
            scans.append({"target": target} | self.pick(unit, unit, {}, camera, unit | camera))
        return settings | {"scans": scans}

    def survey(self):
        settings = self.scene()
        ids = self.random.permutation(len(settings["units"])).tolist()
        reach = 12 if self.info.kind == VOXELS else self.reach / 2
        limits = self.some(range=reach) | self.pick({}, {"cone": self.pick(90, 180, 200, 360)})
        if self.info.kind == SOLIDS and self.below(2):
            # On a lattice, many targets lie exactly on the edge of a cone.
            corner = self.points(1)[0].round()
            for unit in settings["units"]:
                step = self.random.integers(5, size=3) * (1, 1, 0) * math.ceil(4 * self.body)
                unit |= {"origin": _xyz(corner + step), "yaw": 45 * (self.below(24) - 8)}
        return settings | {"survey": {"observers": ids[1:], "targets": ids[:-1]} | limits}


_ODD_VALUES = {
    FieldDescriptor.CPPTYPE_FLOAT: [math.nan, 1e30, -1],
    FieldDescriptor.CPPTYPE_DOUBLE: [math.inf, -1],
    FieldDescriptor.CPPTYPE_INT32: [-1, 10**6],
    FieldDescriptor.CPPTYPE_UINT32: [1, 10**6],
    # A short `timeout_us` would make the answer depend on the machine.
    FieldDescriptor.CPPTYPE_UINT64: [2**64 - 1],
    FieldDescriptor.CPPTYPE_BOOL: [True],
    FieldDescriptor.CPPTYPE_ENUM: [1, 2, 3, 4, 99],
}


def _copy(message):
    return type(message).FromString(message.SerializeToString())


def mutants(message):
    """Yields copies with one field changed: cleared, added, repeated or given an odd value."""
    for field in message.DESCRIPTOR.fields:
        name, value = field.name, getattr(message, field.name)
        cleared = _copy(message)
        cleared.ClearField(name)
        if cleared != message:
            yield cleared
        if field.is_repeated:
            longer = _copy(message)
            extra = value[-1] if value else {} if field.message_type else 10**6
            longer.MergeFrom(type(message)(**{name: [extra]}))
            yield longer
            for inner in mutants(value[-1]) if value and field.message_type else []:
                mutant = _copy(message)
                getattr(mutant, name)[-1].CopyFrom(inner)
                yield mutant
        elif field.message_type:
            for inner in mutants(value) if message.HasField(name) else [value]:
                mutant = _copy(message)
                getattr(mutant, name).CopyFrom(inner)
                yield mutant
        else:
            text = [value + b"?", value + b"\xff" * 448] if isinstance(value, bytes) else ["?"]
            for odd in _ODD_VALUES.get(field.cpp_type, text):
                mutant = _copy(message)
                setattr(mutant, name, odd)
                yield mutant
