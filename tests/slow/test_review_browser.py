"""The review app in a real browser, from the first screen to the next release."""

import json
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from patterned import release_of
from playwright.sync_api import expect, sync_playwright
from related import BOX, family
from reviewing import image_release, reasons_of, revised, reworded, served, wiki_release

from helpers import needs, run
from vqaforge.core.digest import digest_bytes
from vqaforge.release.versions import open_release

pytestmark = pytest.mark.slow
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


@pytest.fixture(scope="module")
def browser():
    chromium = needs(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def demo(built):
    return open_release(built[1]["release"])


@contextmanager
def reviewer(browser, address, name=None, width=1400):
    """A page that must load nothing from elsewhere, raise no error and break no rule of its own policy."""
    with browser.new_context(viewport={"width": width, "height": 850}) as context:
        page, faults, home = context.new_page(), [], address.partition("#")[0]
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda one: one.url.removeprefix("blob:").startswith(home) or faults.append(one.url))
        page.goto(address)
        if name:
            page.get_by_label("Your name").fill(name)
            page.keyboard.press("Enter")
        expect(page.locator(".work, .notice:not(form)")).to_be_visible()
        yield page
        assert faults == [] and page.evaluate("window.ran") is None


def settle(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def keys(page, *presses):
    """Press each; text after `=` is typed."""
    for press in presses:
        settle(page)
        page.keyboard.type(press[1:]) if press.startswith("=") else page.keyboard.press(press)
    settle(page)


def click(page, *names):
    for name in names:
        settle(page)
        page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def shown(page, release):
    id_ = page.locator("main").get_attribute("data-item")
    return next(one for one in release.questions() if one.id == id_)


def test_multiple_choice_by_keyboard_alone(browser, demo, tmp_path):
    build = wiki_release(tmp_path, demo, [one for one in demo.questions() if one.skill == "bridge"][:5])
    with served(build.path) as (_, address), reviewer(browser, address, "one") as page:
        first = shown(page, build)
        expect(page.locator(".used, .key")).to_have_count(0)
        keys(page, first.answer.lower(), "Enter")
        expect(page.get_by_text("Key, and yours")).to_be_visible()
        expect(page.locator(".source:has(.used)")).to_have_count(2)
        keys(page, "w", "u")
        assert shown(page, build) == first
        keys(page, "c", "k", "n", "m", "=Only one table is needed", "Escape", "c")
        keys(page, "x", "Enter", "e", "= Think twice.")
        expect(page.get_by_text("The proof stays")).to_be_visible()
        keys(page, "Enter")
        flagged = shown(page, build)
        keys(page, "k", "2" if flagged.answer == "A" else "1", "Enter", "s")
        expect(page.get_by_text("Nothing left for you here")).to_be_visible()
        keys(page, "Shift+D")
        expect(page.get_by_text("An option was flagged")).to_be_visible()
        keys(page, "e")
        expect(page.get_by_text("Wrong options that keep the proof")).to_be_visible()
        keys(page, "Alt+1")
        expect(page.get_by_text("Proved again")).to_be_visible()
        keys(page, "Enter", "Shift+R")
        expect(page.locator(".figure")).to_contain_text(["4 of 5", "25.0%", "50.0%"])
        keys(page, "?")
        expect(page.get_by_role("dialog")).to_contain_text("Undo your last action")
    release = open_release(json.loads(run("revise", build.path, "--json").stdout)["release"])
    run("verify", release.path)
    reviews = {(one.review.edited, one.review.proof) for one in release.questions() if one.review}
    assert reviews == {((), ""), (("question",), "kept"), (("options",), "again")}
    assert reasons_of(release) == ["invalid"] and {one.check for one in release.questions()} == {"exact"}


def test_rival_edits_with_links_and_a_mouse_on_a_narrow_screen(browser, demo, tmp_path):
    build = wiki_release(tmp_path, demo, [next(one for one in demo.questions() if one.pair_type == "table-chart")])
    with served(build.path, "--host", "0.0.0.0", "--reviewers", 2) as (_, address):
        address = f"http://127.0.0.1:{urlsplit(address).port}/"
        with reviewer(browser, address) as page:
            expect(page.get_by_text("You need your link")).to_be_visible()
        links = json.loads(run("invite", build.path, "one", "other", "--url", address, "--json").stdout)
        for link in links:
            with reviewer(browser, link["link"], width=390) as page:
                assert "token" not in page.url and page.evaluate("document.documentElement.scrollWidth") == 390
                expect(page.get_by_role("button", name="Decide")).to_have_count(0)
                page.get_by_role("button", name="Zoom").first.click()
                expect(page.locator("dialog .sheet img")).to_have_js_property("complete", True)
                expect(page.locator("dialog")).to_contain_text("%")
                width = page.locator(".sheet").bounding_box()["width"]
                click(page, "Zoom in")
                assert page.locator(".sheet").bounding_box()["width"] > 1.2 * width
                click(page, "Close", "Just show the key", "Small Edit")
                page.get_by_label("Question", exact=True).fill(f"As {link['name']} puts it?")
                click(page, "Save Small Edit")
        [link] = json.loads(run("invite", build.path, "lead", "--decides", "--url", address, "--json").stdout)
        with reviewer(browser, link["link"]) as page:
            page.get_by_role("button", name="Go to Decide").click()
            page.get_by_role("button", name="Start from this").last.click()
            click(page, "Keep with this edit")
            expect(page.get_by_text("Nothing to decide")).to_be_visible()
    assert [one.question for one in revised(build).questions()] == ["As other puts it?"]


@pytest.mark.parametrize("width", [1440, 390])
def test_the_boxes_and_the_extra_source_are_marked_only_after_the_answer(browser, tmp_path, width):
    build = release_of(tmp_path, family()[1])
    with served(build.path) as (_, address), reviewer(browser, address, "one", width) as page:
        expect(page.get_by_text("The figures were changed")).to_be_visible()
        expect(page.locator(".picture img")).to_have_count(3)
        expect(page.locator(".used, .extra:visible")).to_have_count(0)
        keys(page, "k")
        expect(page.locator(".used")).to_have_count(2)
        expect(page.locator(".extra:visible")).to_have_count(1)
        picture = page.locator(".picture:has(.used)").first
        image, box = (picture.locator(one).bounding_box() for one in ("img", ".used"))
        corner = [(box[side] - image[side]) * 400 / image["width"] for side in "xy"]
        assert corner == pytest.approx(BOX[:2], abs=1) and page.evaluate("document.body.scrollWidth") <= width


def test_infographics_through_both_stages(browser, pictured, tmp_path):
    source = open_release(pictured[1]["release"])
    build = open_release(shutil.copytree(source.path, tmp_path / "releases" / "infographics" / source.manifest.version))
    with served(build.path) as (_, address):
        with reviewer(browser, address, "writer") as page:
            keys(page, "Control+Enter", "Escape", "Alt+r", "2")
            while "water" not in page.locator(".viewer .name").inner_text():
                keys(page, "Alt+s")
            keys(page, "=Which two uses take the least?")
            page.locator(".word[title=Kitchen]").click()
            page.locator(".word[title=Garden]").click(modifiers=["Shift"])
            page.reload()
            expect(page.get_by_label("Part 2")).to_have_value("Garden")
            click(page, "Save")
            keys(page, "=Which use takes the most?", "Enter", "=Baths", "Enter", "Alt+u")
            expect(page.get_by_label("Answer", exact=True)).to_have_value("Baths")
            page.get_by_label("Answer", exact=True).fill("Showers")
            expect(page.locator(".word.typed").first).to_be_visible()
            keys(page, "Enter", "=Who drew it?", "Enter", "=Nobody", "Control+Enter")
        with reviewer(browser, address, "other") as page:
            keys(page, "Escape", "Shift+A")
            assert "Kitchen" not in page.locator(".panel").inner_text()
            keys(page, "=garden", "Shift+Enter", "=kitchen", "Enter", "f", "o", "Enter")
            keys(page, "=Toilets", "Enter", "t", "Enter", "Alt+x", "Shift+D")
            expect(page.get_by_text("A reviewer gave another answer")).to_be_visible()
            keys(page, "1", "Enter", "Shift+R")
            expect(page.locator(".figure").last).to_contain_text("3")
    least, most = (release := revised(build)).questions()
    assert (least.answers[1], least.answer_source, least.operations) == ("garden, kitchen", "multi-span", ("sorting",))
    assert [ground.text for ground in least.grounds] == ["Kitchen", "Garden"] and least.check == "human"
    assert (most.answers, most.review.decided) == (("showers",), True)
    assert reasons_of(release) == ["cannot-answer", "dummy-text"]


def test_an_image_zooms_at_the_pointer_and_pans_without_picking_a_word(browser, tmp_path):
    with served(image_release(tmp_path, images=7).path) as (_, address), reviewer(browser, address, "one") as page:
        word, pane = page.locator(".word[title=Showers]").first, page.locator(".pane")
        word.hover()
        before = word.bounding_box()
        page.keyboard.down("Control")
        for _ in range(5):
            page.mouse.wheel(0, -100)
        page.keyboard.up("Control")
        page.wait_for_function("() => document.querySelector('.sheet').offsetWidth > 2500")
        after = word.bounding_box()
        x, y = after["x"] + after["width"] / 2, after["y"] + after["height"] / 2
        assert (x, y) == pytest.approx((before["x"] + before["width"] / 2, before["y"] + before["height"] / 2), abs=8)
        page.mouse.down(), page.mouse.move(x, y - 150, steps=5), page.mouse.up()
        assert word.bounding_box()["y"] == pytest.approx(after["y"] - 150, abs=3)
        expect(page.get_by_label("Answer", exact=True)).to_have_value("")
        top = pane.evaluate("pane => pane.scrollTop")
        keys(page, "PageDown", "Escape")
        assert pane.evaluate("pane => pane.scrollTop") > top + 400
        keys(page, *["Alt+n"] * 4)
        expect(page.get_by_role("button", name="Take another")).to_be_disabled()


def test_markup_in_a_release_or_from_a_reviewer_stays_text(browser, demo, tmp_path):
    question = next(one for one in demo.questions() if one.pair_type == "table-table")
    cell = f'<td onclick="window.ran=1" style="background:url(http://127.0.0.1:9/x)">{MARKUP}&lt;b&gt;plain</td>'
    html = f"<h1>&lt;i&gt;</h1><table><tr>{cell}</tr></table>".encode()
    file = f"evidence/{digest_bytes(html)[:20]}.html"
    evidence = (question.evidence[0].model_copy(update={"file": file}), *question.evidence[1:])
    fields = {"evidence": evidence, "explanation": MARKUP, "options": (MARKUP, "b", "c", "d"), "skill": MARKUP}
    build = wiki_release(tmp_path, demo, [reworded(demo, question, MARKUP, **fields)], more={file: html})
    with served(build.path) as (_, address), reviewer(browser, address, MARKUP[:40]) as page:
        expect(page.locator(".question")).to_have_text(MARKUP)
        keys(page, "h")
        page.get_by_role("cell", name="<b>plain").click()
        keys(page, "k", "m", f"={MARKUP}", "Escape", "2" if question.answer == "A" else "1", "Enter", "Shift+D")
        expect(page.locator(".vote")).to_contain_text(MARKUP)
        expect(page.locator("body img:not(.picture > img), body script")).to_have_count(0)
        keys(page, "Shift+R")
        expect(page.get_by_role("cell", name=MARKUP, exact=True)).to_be_visible()


def test_a_vote_that_is_cast_while_the_server_is_down_arrives_when_it_is_back(browser, demo, tmp_path):
    build = wiki_release(tmp_path, demo, list(demo.questions())[:2])
    with served(build.path) as (server, address), reviewer(browser, address, "one") as page:
        keys(page, "k")
        server.kill(), server.wait()
        page.keyboard.press("w")
        expect(page.get_by_role("alert")).to_contain_text("nothing is lost")
        with served(build.path, port=urlsplit(address).port):
            expect(page.get_by_text("1 of 2 complete")).to_be_visible()
    assert reasons_of(revised(build)) == ["wrong"]
