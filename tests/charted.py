"""Made-up charts: in a page's markup, and as pictures that plot its tables."""

import io
import json
from html import escape

from vqaforge.questions.pictured import PictureSource
from vqaforge.questions.plotted import PlottedTable
from vqaforge.release.figures import FigureRecord
from vqaforge.release.question import Credit

LEGEND = '<div class="legend"><span class="legend-color" style="background-color:red">&nbsp;</span>&nbsp;{}</div>'


def wiki_chart(spec, attribute="data-mw-chart", encode=escape):
    return f'<wiki-chart {attribute}="{encode(json.dumps({"spec": spec}))}"></wiki-chart>'


def pie(caption, *entries, classes="PieChartTemplate thumb"):
    wedge = '<div style="position:absolute;border-width:0 200px 100px 0"></div>'
    legend = "".join(map(LEGEND.format, entries))
    return f'<div class="{classes}">{wedge}<div class="thumbcaption"><p>{caption}</p>{legend}</div></div>'


def bar_box(title, *rows, header=("District", "Rate")):
    bar = '<tr><td colspan="2">{}</td><td><div style="width:9%"></div></td><td colspan="2">{}</td></tr>'
    head = f'<tr><th colspan="5">{title}</th></tr><tr><td>{header[0]}</td><td></td><td>{header[1]}</td></tr>'
    return f'<div class="barbox"><table>{head}{"".join(bar.format(*row) for row in rows)}</table></div>'


def bar_picture(labels, values, *, unit="", printed=None, kind="png"):
    """A picture of bars, as another program than ours draws them. `printed` is the format of a number on each."""
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 4)).subplots()
    bars = axes.bar(labels, values)
    axes.set_title(unit)
    if printed:
        axes.bar_label(bars, fmt=printed)
    axes.figure.savefig(file := io.BytesIO(), format=kind)
    return file.getvalue()


def picture_of(made, table, columns, rows, *, key=0, error=0.0, number=0):
    """A picture that has been found to plot these columns and rows of an article's table."""
    boxes = tuple(tuple((10 * row, column, 10 * row + 5, 99) for column in columns) for row in rows)
    plotted = PlottedTable(table, key, tuple(columns), tuple(rows), (error,) * len(columns), boxes)
    unknown = dict.fromkeys(("data", "author", "license_url", "free", "source"))
    figure = FigureRecord(
        document=Credit.of(made.document),
        kind="chart",
        name=f"Chart {number}.png",
        file=f"figures/{number}.png",
        redrawn=False,
        legible=True,
        section=(),
        caption="Trends",
        legend=(),
        license="CC0",
        **unknown,
    )
    return PictureSource(len(made.sources) + number, figure, "blob", "Trends", 'the chart captioned "Trends"', plotted)
