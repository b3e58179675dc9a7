"""Pieces of the world as rasters of region numbers, 0 being the sea."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from figure_head.dice import Dice

Regions = NDArray[np.int32]
Shape = list[NDArray[np.float64]]  # outer rings, in degrees


@cache
def read_shapes(path: Path) -> dict[int, Shape]:
    """The regions of a TopoJSON file, by their ids."""
    topology = json.loads(path.read_bytes())
    scale, shift = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    shapes = {}
    for at, one in enumerate(topology["objects"]["subunits"]["geometries"]):
        polygons = [one["arcs"]] if one["type"] == "Polygon" else one.get("arcs", [])
        rings = [np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in rings[0]]) for rings in polygons]
        if rings := [ring for ring in rings if np.ptp(ring[:, 0]) < 300 and len(ring) > 3] + [
            np.c_[ring[:, 0] % 360, ring[:, 1]] for ring in rings if np.ptp(ring[:, 0]) >= 300 and ring[0, 1] > 0
        ]:
            shapes[one["id"] if isinstance(one.get("id"), int) else -at] = rings
    return shapes


def regions(d: Dice, folder: Path, *, globe: bool = False) -> tuple[Regions, NDArray[np.bool_]]:
    """A map's regions, and which pixels belong to its subject and not to the lands around it."""
    world = list(read_shapes(folder / "WorldMap.json").values())
    view = (
        "globe"
        if globe
        else d.choice(["world"] * 2 + ["part"] * 2 + ["country"] * 5 + ["europe", "us", "state", "state"])
    )
    around: list[Shape] = []
    if view == "globe":
        shapes, box = _orthographic(world, d.uniform(-100, 130), d.uniform(-25, 50)), (-1.0, -1.0, 1.0, 1.0)
    elif view == "world":
        shapes, box, bend = world, (-170.0, -60.0, 180.0, 85.0), d.choice([0, 0.55, 0.7])
        shapes = [[np.c_[r[:, 0] * np.cos(np.radians(r[:, 1]) * bend), r[:, 1]] for r in shape] for shape in shapes]
    elif view == "part":
        (x, y), reach = _main(d.choice(world)).mean(0), d.uniform(12, 45)
        shapes, box = world, (x - reach, y - reach * d.uniform(0.5, 1), x + reach, y + reach * d.uniform(0.5, 1))
    elif view == "europe":
        shapes, box = list(read_shapes(folder / "EuropeMap.json").values()), (-13.0, 34.0, d.uniform(30, 50), 70.0)
        around = world if d.chance(0.5) else []
    elif view == "us":
        name = "USCountiesMap.json" if d.chance(0.25) else "USStatesMap.json"
        shapes, box = list(read_shapes(folder / name).values()), (-126.0, 23.0, -66.0, 50.0)
    elif view == "state":
        counties = read_shapes(folder / "USCountiesMap.json")
        state = d.choice([n for n in counties if n // 1000 != 2]) // 1000
        shapes = [shape for n, shape in counties.items() if n // 1000 == state]
        box = _box(np.concatenate([_main(shape) for shape in shapes]), d.uniform(0.03, 0.2))
    else:
        pool = list(read_shapes(folder / "EuropeMap.json").values()) if d.chance(0.35) else world
        shapes = [d.choice([shape for shape in pool if len(_main(shape)) > 25])]
        box, around = _box(_main(shapes[0]), d.uniform(0.05, 0.25)), pool if d.chance(0.4) else []
    squeeze = 1 if view in ("globe", "world") else max(0.4, np.cos(np.radians((box[1] + box[3]) / 2)))
    ratio = float(np.clip((box[2] - box[0]) * squeeze / (box[3] - box[1]), 0.45, 2.6))
    size = round(520 * ratio**0.5), round(520 / ratio**0.5)
    canvas = Image.new("I", size)
    for number, shape in enumerate(around + shapes, 1):
        for ring in shape:
            points = (ring - (box[0], box[3])) / (box[2] - box[0], box[1] - box[3]) * size
            ImageDraw.Draw(canvas).polygon(points.ravel().tolist(), fill=number)
    ids = np.array(canvas, np.int32)
    if view == "country":
        ids = _divided(d, ids, len(around))
    return ids, ids > len(around)


def _main(shape: Shape) -> NDArray[np.float64]:
    return max(shape, key=len)


def _box(points: NDArray[np.float64], margin: float) -> tuple[float, float, float, float]:
    (left, low), (right, high) = points.min(0) - np.ptp(points, 0) * margin, points.max(0) + np.ptp(points, 0) * margin
    return left, low, right, high


def _orthographic(shapes: list[Shape], east: float, north: float) -> list[Shape]:
    def project(ring: NDArray[np.float64]) -> NDArray[np.float64]:
        (lon, lat), tilt = np.radians(ring - (east, 0)).T, np.radians(north)
        x, y = np.cos(lat) * np.sin(lon), np.cos(tilt) * np.sin(lat) - np.sin(tilt) * np.cos(lat) * np.cos(lon)
        return np.c_[x, y][np.sin(tilt) * np.sin(lat) + np.cos(tilt) * np.cos(lat) * np.cos(lon) > 0]

    return [[seen for ring in shape if len(seen := project(ring)) > 2] for shape in shapes]


def _divided(d: Dice, ids: Regions, others: int) -> Regions:
    """The last region cut into provinces, with every line made ragged."""
    size = ids.shape[1], ids.shape[0]
    y, x = np.indices(ids.shape) + np.array([d.noise(size, 8, 5, 0.6) * 5 for _ in range(2)])
    ids = ids[y.clip(0, size[1] - 1).astype(int), x.clip(0, size[0] - 1).astype(int)]
    points = np.c_[y[ids > others], x[ids > others]]
    seeds = d.np.choice(points, d.choice([6, 10, 16, 25, 40, 80, 250]))
    ids[ids > others] += KDTree(seeds).query(points)[1].astype(np.int32)
    return ids
