"""Drawing charts of known numbers as SVG with gnuplot, ggplot2, LibreOffice and Vega, each in several styles."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from itertools import accumulate, pairwise
from math import cos, radians, sin
from pathlib import Path
from random import Random
from typing import Any
from xml.sax.saxutils import escape

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from plotted import Known, with_matplotlib

Jobs = dict[Path, Known]  # the file to write for each chart
THEMES = ("grey", "grey", "bw", "minimal", "classic", "light", "dark", "linedraw")
COLOURS = ("#004586", "#ff420e", "#ffd320", "#579d1c", "#7e0021", "#83caff")


def matplotlib(jobs: Jobs) -> None:
    for path, chart in jobs.items():
        path.write_bytes(with_matplotlib(chart))


def gnuplot(jobs: Jobs) -> None:
    for path, chart in jobs.items():
        random = Random(chart.seed)
        size, font = (
            random.choice(["640,480", "900,500", "800,700"]),
            random.choice(["Arial,12", "sans,10", "Times,14"]),
        )
        script = [
            f"set terminal svg size {size} font '{font}' {random.choice(['', 'dynamic', 'background rgb 0xffffff'])}",
            f"set output '{path}'; set title '{chart.title}'",
            "$d << END",
            *(" ".join(map(str, row)) for row in zip(_quoted(chart), *chart.series.values(), strict=True)),
            "END",
            *(_gnuplot_pie if chart.form == "pie" else _gnuplot_plot)(chart, random),
        ]
        subprocess.run(["gnuplot"], input="\n".join(script).encode(), check=True)


def _quoted(chart: Known) -> list[str]:
    return [str(key) if chart.continuous else f'"{key}"' for key in chart.keys]


def _gnuplot_plot(chart: Known, random: Random) -> list[str]:
    names, last = list(chart.series), len(chart.keys) - 0.5
    key, value = "yx" if chart.horizontal else "xy"
    script = [
        f"set {key}label '{chart.key_name}'; set {value}label '{chart.value_name}'",
        random.choice(["", "set grid", f"set grid {value}tics", "set border 3; set tics nomirror out"]),
        f"set key {random.choice(['outside', 'below', 'outside reverse Left', 'top left', 'above', 'outside box'])}",
        random.choice(["", "", "set xtics rotate by -45", f"set {key}tics scale 0", f"set m{value}tics 2"]),
        f"set style fill {random.choice(['solid', 'solid 0.6 border -1', 'solid noborder'])}",
        "unset key" * (len(names) == 1 and random.random() < 0.6),
    ]
    if chart.form != "line" and min(map(min, chart.series.values())) > 0:
        script.append(f"set {value}range [0:*]")
    x, tic = ("1", "") if chart.continuous else ("0", f":{key}tic(1)")
    sums = [f"({'+'.join(f'${2 + n}' for n in range(at + 1))})" for at in range(len(names))]
    if chart.horizontal:
        script.append(f"set yrange [-0.5:{last}]")
        lanes = 1 if chart.stacked else len(names)
        edges = [f"($0-0.4+{0.8 * at / lanes})" for at in range(lanes + 1)]
        boxes = [
            f"{sums[at - 1] if at else '(0)'}:{sums[at]}:{edges[0]}:{edges[1]}"
            if chart.stacked
            else f"(0):{at + 2}:{edges[at]}:{edges[at + 1]}"
            for at in range(len(names))
        ]
        plots = [f"2:0:{box}{tic} with boxxyerror" for box in boxes]
    elif chart.kind == "bar":
        script.append(f"set boxwidth 0.7; set xrange [-0.5:{last}]")
        plots = [f"0:2{tic} with boxes"]
    elif chart.form == "bar":
        script.append(f"set style histogram {'rowstacked' if chart.stacked else 'clustered'}; set boxwidth 0.8")
        plots = [f"{at + 2}{tic} with histograms" for at in range(len(names))]
    elif chart.stacked and random.random() < 0.6:
        plots = [f"{x}:{below}:{total}{tic} with filledcurves" for below, total in pairwise(["(0)", *sums])]
    elif chart.form == "area":
        names, plots = names[::-1], [f"{x}:{total}{tic} with filledcurves x1" for total in sums[::-1]]
    else:
        style = random.choice(["lines", "lines lw 2", "linespoints", "linespoints pt 7"])
        plots = [f"{x}:{at + 2}{tic} with {style}" for at in range(len(names))]
    plots = [f"$d using {plot} title '{name}'" for plot, name in zip(plots, names, strict=True)]
    if chart.labelled:
        where = "2:0:2 with labels left" if chart.horizontal else "0:2:2 with labels offset 0,0.6"
        plots.append(f"$d using {where} notitle")
    return [*script, "plot " + ", ".join(plots)]


def _gnuplot_pie(chart: Known, random: Random) -> list[str]:
    [values] = chart.series.values()
    angles = [360 * total / sum(values) for total in accumulate(values, initial=0)]
    script = ["set size square; unset border; unset tics; set style fill solid; set key outside"]
    beside, plots = random.random() < 0.5, []
    for at, name in enumerate(chart.keys):
        start, end = angles[at : at + 2]
        x, y = cos(radians(start + end) / 2), sin(radians(start + end) / 2)
        if beside:
            script.append(f"set label '{name}' at {1.2 * x},{1.2 * y} center")
        if chart.labelled:
            script.append(f"set label '{(end - start) / 3.6:.1f}%' at {0.7 * x},{0.7 * y} center front")
        plots.append(f"$d every ::0::0 using (0):(0):(1):({start}):({end}) with circles title '{name * (not beside)}'")
    return [*script, "plot [-1.5:1.5][-1.5:1.5] " + ", ".join(plots)]


def svglite(jobs: Jobs) -> None:
    _ggplot(jobs, "svglite::svglite")


def cairo(jobs: Jobs) -> None:
    _ggplot(jobs, "svg")


def _ggplot(jobs: Jobs, device: str) -> None:
    script = ["library(ggplot2)"]
    for path, chart in jobs.items():
        random = Random(chart.seed)
        keys, names = f"c({','.join(_quoted(chart))})", f"c({str(list(chart.series))[1:-1]})"
        values = ",".join(str(value) for column in chart.series.values() for value in column)
        script += [
            f"k <- {keys if chart.continuous else f'factor({keys}, {keys})'}; s <- factor({names}, {names})",
            f"d <- data.frame(k = k, Group = rep(s, each = length(k)), v = c({values}))",
            f"{device}('{path}', {random.choice(['width = 7, height = 5', 'width = 9, height = 5.5'])})",
            f"print({' + '.join(filter(None, _ggplot_layers(chart, random)))}); invisible(dev.off())",
        ]
    subprocess.run(["Rscript", "-"], input="\n".join(script).encode(), check=True)


def _ggplot_layers(chart: Known, random: Random) -> list[str]:
    legend = f"theme(legend.position = '{random.choice(['right', 'right', 'bottom', 'top'])}')"
    if chart.form == "pie":
        share = "geom_text(aes(label = sprintf('%.1f%%', 100 * v / sum(v))), position = position_stack(0.5))"
        pie = "ggplot(d, aes('', v, fill = k)) + geom_col(width = 1) + coord_polar('y') + theme_void()"
        return [pie, share * chart.labelled, f"labs(title = '{chart.title}', fill = '{chart.key_name}')", legend]
    paint = f", {'colour' if chart.form == 'line' else 'fill'} = Group" * (len(chart.series) > 1)
    marks = {
        "bar": f"geom_col(position = '{'stack' if chart.stacked else 'dodge'}'{random.choice(['', ', colour = 1'])})",
        "line": random.choice(["geom_line()", "geom_line() + geom_point()"]),
        "area": random.choice(["geom_area()", "geom_area(alpha = 0.6, colour = 1)"]),
    }
    type_size = random.choice([9, 11, 11, 15])
    slanted = "theme(axis.text.x = element_text(angle = 45, hjust = 1))"
    return [
        f"ggplot(d, aes(k, v, group = Group{paint})) + {marks[chart.form]}",
        f"labs(title = '{chart.title}', x = '{chart.key_name}', y = '{chart.value_name}')",
        f"geom_text(aes(label = v), {'hjust' if chart.horizontal else 'vjust'} = -0.2)" * chart.labelled,
        "coord_flip()" * chart.horizontal,
        "scale_y_continuous(labels = scales::comma)" * (random.random() < 0.4),
        f"theme_{random.choice(THEMES)}({type_size})",
        slanted * (not chart.horizontal and random.random() < 0.25),
        legend,
    ]


def vega(jobs: Jobs) -> None:
    import vl_convert

    for path, chart in jobs.items():
        random = Random(chart.seed)
        theme = random.choice([None, None, None, "dark", "excel", "ggplot2", "quartz", "vox", "latimes"])
        path.write_text(vl_convert.vegalite_to_svg(_vega_lite(chart, random), theme=theme), encoding="utf-8")


def _vega_lite(chart: Known, random: Random) -> dict[str, Any]:
    rows = [
        {"k": key, "Group": name, "v": value}
        for name, values in chart.series.items()
        for key, value in zip(chart.keys, values, strict=True)
    ]
    key: dict[str, Any] = {"field": "k", "type": "nominal", "sort": None, "title": chart.key_name}
    if chart.continuous:
        key |= {"type": "quantitative", "scale": {"zero": False}, "axis": {"format": "d"}}
    elif not chart.horizontal and chart.form != "pie":
        key["axis"] = {"labelAngle": random.choice([-90, -45, 0])}
    value = {"field": "v", "type": "quantitative", "title": chart.value_name}
    across, along = "yx" if chart.horizontal else "xy"
    encoding: dict[str, Any] = {across: key, along: value}
    legend = {"orient": random.choice(["right", "right", "bottom", "top"])}
    if len(chart.series) > 1:
        encoding["color"] = {"field": "Group", "legend": legend}
        if chart.form == "bar" and not chart.stacked:
            encoding[f"{across}Offset"] = {"field": "Group"}
    marks = {
        "bar": {"type": "bar"},
        "line": {"type": "line", "point": random.random() < 0.5},
        "area": {"type": "area", "line": not chart.stacked and random.random() < 0.5},
        "pie": {"type": "arc", "outerRadius": 120, "innerRadius": random.choice([0, 0, 50])},
    }
    layers: list[dict[str, Any]] = [{"mark": marks[chart.form]}]
    if chart.form == "pie":
        encoding = {"theta": value | {"stack": True}, "color": key | {"legend": legend}}
    if chart.labelled:
        beside = {"align": "left", "dx": 3} if chart.horizontal else {"dy": -7}
        mark = {"type": "text", **({"radius": 145} if chart.form == "pie" else beside)}
        layers.append({"mark": mark, "encoding": {"text": {"field": "v"}}})
    size = random.choice([{"width": 420, "height": 300}, {"width": 600, "height": 380}, {}])
    return {"title": chart.title, "data": {"values": rows}, "encoding": encoding, "layer": layers, **size}


def libreoffice(jobs: Jobs) -> None:
    for path, chart in jobs.items():
        path.with_suffix(".fodg").write_text(_drawing(chart, Random(chart.seed)), encoding="utf-8")
    folder = next(iter(jobs)).parent
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}", "--headless"]
    command += ["--convert-to", "svg", "--outdir", str(folder), *(str(path.with_suffix(".fodg")) for path in jobs)]
    subprocess.run(command, check=True, capture_output=True)


def _drawing(chart: Known, random: Random) -> str:
    """A flat OpenDocument drawing that holds the chart."""
    scatter, count = chart.continuous and chart.form == "line", len(chart.keys)
    kind = "scatter" if scatter else "circle" if chart.form == "pie" else chart.form
    legend = len(chart.series) > 1 or random.random() < 0.6
    shown = f'chart:data-label-number="{"percentage" if kind == "circle" else "value"}"' * chart.labelled
    shown += ' chart:data-label-text="true"' * (kind == "circle" and not legend)
    symbols = f'chart:symbol-type="{random.choice(["none", "automatic"])}"' * (chart.form == "line")
    crossing = random.choice(
        ["", 'chart:axis-position="0"', 'chart:axis-position="0" chart:tick-marks-minor-outer="true"']
    )
    layout = f'chart:stacked="{chart.stacked}" chart:vertical="{chart.horizontal}"'.lower()
    styles = _style("plot", f"{layout} {symbols}") + _style("axis", f'chart:display-label="true" {crossing}', "#b3b3b3")
    styles += _style("upright", 'style:rotation-angle="90"') + _style("level", "")
    for at, colour in enumerate(COLOURS):
        stroke = 'svg:stroke-width="0.08cm"' if chart.form == "line" else 'draw:stroke="none"'
        styles += _style(f"s{at}", f"{shown} {symbols}", colour, f'draw:fill-color="{colour}" {stroke}')
    rows = [
        ["", *chart.series],
        *zip(chart.keys if scatter else map(str, chart.keys), *chart.series.values(), strict=True),
    ]
    keys = f'table:cell-range-address="local-table.A2:.A{count + 1}"'
    inner = f"<chart:domain {keys}/>" * scatter
    inner += "".join(f'<chart:data-point chart:style-name="s{at}"/>' for at in range(count) if kind == "circle")
    series = "".join(
        f'<chart:series chart:style-name="s{at}" chart:class="chart:{kind}" chart:label-cell-address="local-table.'
        f'{letter}1" chart:values-cell-range-address="local-table.{letter}2:.{letter}{count + 1}">'
        f"{inner}</chart:series>"
        for at, letter in enumerate("BCDE"[: len(chart.series)])
    )
    turns = ("upright", "level") if chart.horizontal else ("level", "upright")
    names = ("", "") if kind == "circle" else (chart.key_name, chart.value_name)
    grid = '<chart:grid chart:style-name="axis" chart:class="major"/>' * (random.random() < 0.7)
    axes = "".join(
        f'<chart:axis chart:dimension="{side}" chart:name="primary-{side}" chart:style-name="axis">'
        f"{_title(name, turn)}{more}</chart:axis>"
        for side, name, turn, more in zip(
            "xy", names, turns, (f"<chart:categories {keys}/>" * (not scatter), grid), strict=True
        )
    )
    header, *body = (f"<table:table-row>{''.join(map(_cell, row))}</table:table-row>" for row in rows)
    width, height = random.choice([("16cm", "9cm"), ("19cm", "13cm")])
    size = f'svg:width="{width}" svg:height="{height}"'
    where = f'<chart:legend chart:legend-position="{random.choice(["end", "end", "bottom", "top"])}"/>' * legend
    content = f"""<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:chart>
        <chart:chart {size} chart:class="chart:{kind}">{_title(chart.title, "level")}{where}
        <chart:plot-area chart:style-name="plot" chart:data-source-has-labels="both">{axes}{series}</chart:plot-area>
        <table:table table:name="local-table"><table:table-header-columns><table:table-column/>
        </table:table-header-columns><table:table-header-rows>{header}</table:table-header-rows>
        <table:table-rows>{"".join(body)}</table:table-rows></table:table></chart:chart></office:chart></office:body>"""
    page = f"""<office:body><office:drawing><draw:page><draw:frame svg:x="1cm" svg:y="1cm" {size}>
        <draw:object>{_document("chart", content)}</draw:object></draw:frame>
        </draw:page></office:drawing></office:body>"""
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _document("graphics", page)


def _document(kind: str, content: str) -> str:
    spaces = {name: name for name in ("office", "style", "text", "table", "chart")}
    spaces |= {"draw": "drawing", "svg": "svg-compatible"}
    declared = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in spaces.items())
    mime = f'office:mimetype="application/vnd.oasis.opendocument.{kind}"'
    return f'<office:document {declared} office:version="1.2" {mime}>{content}</office:document>'


def _style(name: str, chart: str, stroke: str = "#000000", graphic: str = "") -> str:
    return (
        f'<style:style style:name="{name}" style:family="chart"><style:chart-properties {chart}/>'
        f'<style:graphic-properties svg:stroke-color="{stroke}" {graphic}/></style:style>'
    )


def _title(text: str, style: str) -> str:
    return f'<chart:title chart:style-name="{style}"><text:p>{escape(text)}</text:p></chart:title>' * bool(text)


def _cell(value: object) -> str:
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"<table:table-cell office:value-type={kind}><text:p>{escape(str(value))}</text:p></table:table-cell>"


def installed() -> dict[str, Callable[[Jobs], None]]:
    found = {
        "gnuplot": (shutil.which("gnuplot"), gnuplot),
        "matplotlib": (True, matplotlib),
        "ggplot2-svglite": (shutil.which("Rscript"), svglite),
        "ggplot2-cairo": (shutil.which("Rscript"), cairo),
        "libreoffice": (shutil.which("soffice"), libreoffice),
        "vega": (find_spec("vl_convert"), vega),
    }
    return {name: draw for name, (there, draw) in found.items() if there}
