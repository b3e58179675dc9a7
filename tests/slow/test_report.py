"""The report in a real browser."""

import json
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from reviewing import KEPT

from helpers import needs, run
from vqaforge.evaluate.open_dataset import open_dataset
from vqaforge.report.page import make_report

pytestmark = pytest.mark.slow
MARKUP = '"><img src=x onerror="window.ran=1"></script><script>window.ran=1</script>'


@pytest.fixture(scope="module")
def browser():
    chromium = needs(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@contextmanager
def opened(browser, path):
    """A page that must load nothing, break no rule of its policy, and fit a desk's screen and a phone's."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda one: one.url.startswith(("data:", path.as_uri())) or faults.append(one.url))
        page.goto(path.as_uri())
        yield page
        for width in (1400, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert faults == [] and page.evaluate("window.ran") is None


def test_the_gallery_is_filtered_and_markup_stays_text(browser, tmp_path):
    rows = [
        {"id": n, "question": f"Ferry{n}x {MARKUP}", "answer": "yes", "topic": MARKUP if n < 3 else "Sea"}
        for n in range(25)
    ]
    (tmp_path / "set.json").write_text(json.dumps(rows))
    (tmp_path / "run.json").write_text(json.dumps([{"id": n, "answer": MARKUP if n else "yes"} for n in range(25)]))
    assert "set-report.html" in run("report", "set.json", "--predictions", "run.json", cwd=tmp_path).stdout
    with opened(browser, tmp_path / "set-report.html") as page:
        shown = page.locator("article:visible h3")
        expect(shown).to_have_count(10)
        page.get_by_role("button", name="Show more").click()
        expect(shown).to_have_count(25)
        page.locator("#filters").get_by_label("topic").select_option(json.dumps(MARKUP))
        expect(page.locator("output")).to_have_text("3 of 25")
        page.get_by_label("run: run").select_option(label="wrong (24)")
        expect(shown).to_have_count(2)
        page.get_by_label("search").fill("FERRY2x")
        expect(shown).to_have_text([f"Ferry2x {MARKUP}"])


@pytest.mark.parametrize("name", ["format-5-wiki", "format-5-infographics"])
def test_a_release_shows_its_pictures_under_the_policy(browser, tmp_path, name):
    (path := tmp_path / "page.html").write_text(make_report(open_dataset(str(KEPT / name))).html, "utf-8")
    with opened(browser, path) as page:
        assert page.locator("article use").first.bounding_box()["width"] > 200
        expect(page.locator("nav")).to_have_css("position", "sticky")


def test_the_policy_stops_any_other_script(browser, tmp_path):
    (tmp_path / "set.csv").write_text("question\nWho sails?\n")
    html = make_report(open_dataset(str(tmp_path / "set.csv"))).html
    (path := tmp_path / "page.html").write_text(html.replace("<main>", "<main><script>window.ran=1</script>"), "utf-8")
    with browser.new_page() as page:
        page.goto(path.as_uri())
        expect(page.locator("#filters")).to_be_visible()
        assert page.evaluate("window.ran") is None
