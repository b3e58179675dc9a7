import io
import json
from functools import cache

import pytest
from matplotlib.figure import Figure
from pydantic import TypeAdapter

from vqaforge.charts.reading import confirm
from vqaforge.charts.reading.tabulate import PROMPTS, ReadChart, read_chart_table
from vqaforge.core.errors import Rejected
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import ReplyPending
from vqaforge.llm.prompts import load_prompts
from vqaforge.llm.replies import Reply, ReplyStore
from vqaforge.llm.settings import ModelSettings
from vqaforge.store.opening import open_store

pytestmark = pytest.mark.heavy

CAPABLE, PLAIN = ModelSettings(name="gpt-4o"), ModelSettings(name="local:some/model")
PORTS, CARGO = ["Orlavik", "Skerrow", "Other"], [41.5, 65, 23]
NAMES = {"form": "bar", "title": "Harbour trade", "category_name": "Port", "value_name": "Cargo", "unit": "kt"}
TABLE = "| Category | Cargo shipped to Mars |\n|---|---|\n| Orlavik | 41.5 |\n| Skerrow | 65 |\n| Other | 23 |"


@cache
def picture(printed=True):
    figure, out = Figure(figsize=(6, 3), layout="constrained"), io.BytesIO()
    axes = figure.subplots()
    bars = axes.bar(PORTS, CARGO)
    axes.set(title="Harbour trade", ylabel="Cargo (kt)", ylim=(0, 80))
    if printed:
        axes.bar_label(bars, padding=3)
    figure.savefig(out, format="png")
    return out.getvalue()


def by_rows(values=CARGO, **changes):
    rows = [{"label": port, "values": [value]} for port, value in zip(PORTS, values, strict=True)]
    return json.dumps(NAMES | {"tabulable": True, "series": [""], "rows": rows} | changes)


def by_series(values=CARGO, **changes):
    body = {"tabulable": True, "categories": PORTS[::-1], "series": [{"name": "", "values": values[::-1]}]}
    return json.dumps(NAMES | body | changes)


def answered(store, replies, settings=CAPABLE, printed=True):
    """The outcome of one round of replies."""
    asker = Asker(open_store(store), settings)
    with pytest.raises(ReplyPending):
        read_chart_table(picture(printed), asker, load_prompts())
    for request, text in zip(asker.missing, replies, strict=True):
        ReplyStore(open_store(store)).put(
            request.key, Reply(request.model, request.prompt, text, "finished", 1, 1, None)
        )
    return read_chart_table(picture(printed), Asker(open_store(store), settings), load_prompts())


def test_printed_values_make_an_exact_table_that_can_be_stored(tmp_path):
    chart = answered(tmp_path, [by_rows(), by_series()])
    assert chart.table.to_data() == {
        "columns": ["Port", "Cargo (kt)"],
        "rows": [["Orlavik", 41.5], ["Skerrow", 65], ["Other", 23]],
    }
    assert (chart.table.caption, chart.table.form, chart.table.summary_rows) == ("Harbour trade", "bar", (2,))
    assert (chart.errors, chart.printed, chart.table.columns[1].plotted) == ((0, 0), True, True)
    adapter = TypeAdapter(ReadChart)
    assert adapter.validate_json(adapter.dump_json(chart)) == chart


@pytest.mark.parametrize("unit", ["millions", "%", "$"])
def test_a_unit_that_the_chart_does_not_print_is_dropped(tmp_path, unit):
    chart = answered(tmp_path, [by_rows(unit=unit), by_series(unit=unit)])
    assert (chart.table.columns[1].name, chart.table.columns[1].unit) == ("Cargo", None)


def test_estimates_carry_an_error_that_covers_the_truth(tmp_path):
    chart = answered(tmp_path, [by_rows([43, 65, 22]), by_series([42, 64, 23])], printed=False)
    assert not chart.printed
    assert chart.errors[0] == 0 and 1.5 <= chart.errors[1] < 3


def test_plain_text_is_read_and_a_made_up_name_is_dropped(tmp_path):
    chart = answered(tmp_path, [TABLE, TABLE], PLAIN)
    assert [column.name for column in chart.table.columns] == ["", "Value"]
    assert (chart.table.form, chart.table.caption, chart.printed) == ("bar", None, True)


@pytest.mark.parametrize(
    ("replies", "settings", "reason"),
    [
        ([by_rows(), by_series(tabulable=False, categories=[], series=[])], CAPABLE, "chart-not-tabulable"),
        ([TABLE, "This statistic shows cargo."], PLAIN, "chart-not-tabulable"),
        ([by_rows(), by_series([41.5, 56, 23])], CAPABLE, "readings-disagree"),
        ([by_rows(), by_series(form="line")], CAPABLE, "readings-disagree"),
        ([by_rows(), by_series([41.6, 65, 23])], CAPABLE, "ocr-disagrees"),
        ([by_rows([65, 41.5, 23]), by_series([65, 41.5, 23])], CAPABLE, "ocr-disagrees"),
    ],
)
def test_a_doubtful_chart_is_rejected_without_another_call(tmp_path, replies, settings, reason):
    with pytest.raises(Rejected) as caught:
        answered(tmp_path, replies, settings)
    assert caught.value.reason == reason


def test_a_dry_run_notes_two_prompts_at_two_scales_and_runs_no_ocr(tmp_path, monkeypatch):
    monkeypatch.delattr(confirm, "read_lines")
    asker = Asker(open_store(tmp_path), CAPABLE, dry_run=True)
    with pytest.raises(Rejected, match="dry run"):
        read_chart_table(picture(), asker, load_prompts())
    assert tuple(request.prompt for request in asker.missing) == PROMPTS
    assert len({request.images[0].scale for request in asker.missing}) == 2
