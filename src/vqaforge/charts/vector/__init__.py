"""Reading an SVG chart from its geometry, with no language model. Start at `read`."""

from vqaforge.charts.vector.read import read_svg_chart

__all__ = ["read_svg_chart"]
