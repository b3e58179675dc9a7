"""Whether a reader can see every value: that no mark is clipped, covered, or of its background's colour."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from vqaforge.charts.vector.legend import Legend
from vqaforge.charts.vector.markers import LARGEST_MARKER
from vqaforge.charts.vector.reading import Sight
from vqaforge.charts.vector.scene import NEAR, OPAQUE, Shape, centre, corners_of
from vqaforge.core.errors import Rejected
from vqaforge.imaging.colours import RGB, WHITE, mixed

_FAINT = 12  # the least by which a channel of a mark's colour differs from its background's


def check_in_view(sights: Sequence[Sight], shapes: Sequence[Shape], legend: Legend) -> None:
    """Raises `Rejected` if a value or a key of the legend cannot be seen."""
    keys = [Sight(one.key[-1], (corners_of(one.box) + centre(one.box)) / 2) for one in legend.entries]
    covers = [
        one for one in shapes if one.fill and one.fill.opacity > OPAQUE and one.area and one.size > LARGEST_MARKER
    ]
    regions = np.array([shapely.Polygon(cover.points) for cover in covers], object)
    orders = np.array([cover.order for cover in covers])
    for sight in (*sights, *keys):
        mark, points = sight.mark, [point for point in sight.points if sight.mark.clip.distance(point) <= NEAR]
        if not points:
            raise Rejected("marks-hidden", "a mark runs out of the plot")
        inside = shapely.contains_xy(regions[:, None], *np.transpose(points))
        if (mark.area > 1 or not mark.closed) and inside[orders > mark.order].any(axis=0).all():
            raise Rejected("marks-hidden", "a value or a key of the legend lies under another shape")
        behind = [covers[at].paint.colour for at in np.flatnonzero(inside.all(axis=1) & (orders < mark.order))]
        if mark not in legend.shapes and _is_faint(mark, behind[-1] if behind else WHITE):
            raise Rejected("marks-hidden", "a mark has the colour of what lies behind it")
    _check_lines(list({sight.mark: None for sight in sights if not sight.mark.closed}))


def _is_faint(mark: Shape, behind: RGB) -> bool:
    paints = [paint for paint in (mark.fill, mark.pen and mark.pen.paint) if paint]
    shown = (np.subtract(mixed(behind, paint.colour, paint.opacity), behind) for paint in paints)
    return not any(paint.pattern for paint in paints) and all(np.abs(change).max() < _FAINT for change in shown)


def _check_lines(lines: Sequence[Shape]) -> None:
    """Refuse a line that runs under others for most of its length."""
    for line in lines:
        over = [(one, one.pen) for one in lines if one.order > line.order and one.pen and not one.pen.dashes]
        path = shapely.LineString(line.points)
        cover = shapely.union_all([shapely.LineString(one.points).buffer(pen.width / 4) for one, pen in over])
        if path.intersection(cover).length > path.length / 2:
            raise Rejected("marks-hidden", "a line runs under another for most of its length")
