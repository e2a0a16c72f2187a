"""Random maps of each format, `scale` times as large as a large real one."""

import json
import struct

import numpy as np

from tests.peers.voxel.voxel import BLOCKS_ACROSS, Battle


def _corners(random, count, axes):
    """Places for `count` small things, as crowded at any count."""
    return random.uniform(0, 100 * count ** (1 / axes), (count, axes)).round(2)


def _records(*columns):
    return np.column_stack(np.broadcast_arrays(*columns)).astype("<i4").tobytes()


def bsp(random, scale):
    count = 10_000 * scale
    low = _corners(random, count, 3)
    normals = np.broadcast_to(np.vstack([-np.eye(3), np.eye(3)]), (count, 6, 3))
    planes = np.dstack([normals, np.hstack([-low, low + 40])])
    lumps = {
        0: b'{ "classname" "worldspawn" }',
        1: struct.pack("<64s2i", b"stone", 0, 1),
        2: planes.astype("<f4").tobytes(),
        3: struct.pack("<3i24x", 0, -1, -1),
        4: bytes(48),
        7: struct.pack("<24x4i", 0, 0, 0, count),
        8: _records(6 * np.arange(count), 6, 0),
        9: _records(np.arange(6 * count), 0),
    }
    contents = [lumps.get(number, b"") for number in range(17)]
    sizes = np.array(list(map(len, contents)))
    directory = _records(8 + 8 * len(sizes) + sizes.cumsum() - sizes, sizes)
    return b"IBSP" + struct.pack("<i", 46) + directory + b"".join(contents)


def _triangles(random, scale):
    count = 100_000 * scale
    corners = _corners(random, count, 3)[:, None] + random.uniform(0, 80, (count, 3, 3))
    return corners.astype("<f4")


def obj(random, scale):
    corners = _triangles(random, scale)
    vertex = "v %.2f %.2f %.2f\n"
    return ((3 * vertex + "f -3 -2 -1\n") * len(corners) % tuple(corners.flat)).encode()


def tri(random, scale):
    return _triangles(random, scale).tobytes()


def stl(random, scale):
    corners = _triangles(random, scale)
    facets = np.zeros(len(corners), "3<f4, (3,3)<f4, <u2")
    facets["f1"] = corners
    return struct.pack("<80xI", len(facets)) + facets.tobytes()


def glb(random, scale):
    vertices = _triangles(random, scale).reshape(-1, 3)
    size = {"byteLength": vertices.nbytes}
    positions = {"bufferView": 0, "componentType": 5126, "count": len(vertices), "type": "VEC3"}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [positions],
        "bufferViews": [{"buffer": 0} | size],
        "buffers": [size],
    }
    text = json.dumps(document).encode()
    chunks = {b"JSON": text + b" " * (-len(text) % 4), b"BIN": vertices.tobytes()}
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks.items())
    return struct.pack("<4s2I", b"glTF", 2, 12 + len(body)) + body


def _squares(random, scale):
    ring = np.array([(0, 0), (30, 5), (25, 35), (-5, 30), (0, 0)])
    return (_corners(random, 5000 * scale, 2)[:, None] + ring).round(2).tolist()


def wkt(random, scale):
    rings = (",".join(f"{x} {y}" for x, y in ring) for ring in _squares(random, scale))
    return "".join(f"POLYGON(({ring}))\n" for ring in rings).encode()


def geojson(random, scale):
    shapes = ({"type": "Polygon", "coordinates": [ring]} for ring in _squares(random, scale))
    features = [{"type": "Feature", "geometry": shape} for shape in shapes]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def _blocked(random, scale):
    side = round(512 * scale**0.5)
    return side, random.random((side, side)) < 0.05


def moving_ai(random, scale):
    side, blocked = _blocked(random, scale)
    rows = b"\n".join(map(bytes, np.where(blocked, ord("@"), ord(".")).astype(np.uint8)))
    return f"type octile\nheight {side}\nwidth {side}\nmap\n".encode() + rows


def pgm(random, scale):
    side, blocked = _blocked(random, scale)
    return f"P5 {side} {side} 255\n".encode() + np.uint8(255 * ~blocked).tobytes()


def battle(random, scale):
    across = round(BLOCKS_ACROSS * scale**0.5)
    return Battle(random.integers(1000), blocks_across=across).layout().encode()


def write(folder, kind, random, scale):
    """Returns the path to serve."""
    make, extension = KINDS[kind]
    path = folder / f"map{extension}"
    path.write_bytes(make(random, scale))
    if make is not pgm:
        return path
    yaml = "resolution: 0.05\norigin: [0, 0, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    path.with_suffix(".yaml").write_text(f"image: {path.name}\n{yaml}")
    return path.with_suffix(".yaml")


KINDS = {
    "A BSP of 10,000 brushes": (bsp, ".bsp"),
    "An OBJ of 100,000 triangles": (obj, ".obj"),
    "The same as GLB": (glb, ".glb"),
    "The same as STL": (stl, ".stl"),
    "The same as .tri": (tri, ".tri"),
    "WKT of 5,000 polygons": (wkt, ".wkt"),
    "GeoJSON of 5,000 polygons": (geojson, ".geojson"),
    "A grid of 512 by 512": (moving_ai, ".map"),
    "A ROS map of 512 by 512": (pgm, ".pgm"),
    "A battle of 50 by 50 tiles": (battle, ".battle"),
}
