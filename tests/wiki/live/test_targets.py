import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqaforge.core.document import Document
from vqaforge.core.errors import UsageError
from vqaforge.net.wikimedia import site_id, wikimedia_api
from vqaforge.wiki.live.targets import parse_target, permalink


@pytest.mark.parametrize(
    ("text", "title", "revision", "page_id"),
    [
        (" Harbour_League#Clubs ", "Harbour League", None, None),
        (":Category:Leagues", "Category:Leagues", None, None),
        ("Re:Tarn", "Re:Tarn", None, None),
        ("AC/DC & 100% wool?", "AC/DC & 100% wool?", None, None),
        ("Cafe\u0301\u200e", "Café", None, None),
        ("Caf%C3%A9", "Café", None, None),
        ("https://de.m.wikipedia.org/wiki/K%C3%B6ln/Ost?wprov=1#Lage", "Köln/Ost", None, None),
        ("https://en.wikipedia.org/wiki/C++", "C++", None, None),
        ("https://en.wikipedia.org/wiki/Is_it%3F", "Is it?", None, None),
        ("en.wikipedia.org/wiki/Tarn", "Tarn", None, None),
        ("//en.wikipedia.org/wiki/Tarn", "Tarn", None, None),
        ("https://zh.wikipedia.org/zh-tw/港口", "港口", None, None),
        ("https://de.wikipedia.org/wiki/Kategorie:Liga", "Kategorie:Liga", None, None),
        ("http://wiki.example/a/index.php/Tarn/Ost", "Tarn/Ost", None, None),
        ("http://wiki.example/a/index.php?title=Tarn+Otters", "Tarn Otters", None, None),
        ("http://wiki.example/index.php?title=Tarn&oldid=12", "Tarn", 12, None),
        ("http://wiki.example/?oldid=12", None, 12, None),
        ("http://wiki.example/w/index.php?curid=7", None, None, 7),
        ("https://en.wikipedia.org/wiki/Special:PermanentLink/12", None, 12, None),
    ],
)
def test_forms(text, title, revision, page_id):
    target = parse_target(text)
    assert (target.title, target.revision, target.page_id) == (title, revision, page_id)


@pytest.mark.parametrize(
    "text",
    [
        *("", "#Clubs", "_", "A|B", "A%7CB", "[[Tarn]]", "A\nB", "\udcff", "ü" * 128),
        *("ftp://wiki.example/wiki/A", "file:///etc/hosts", "https://ann:secret@wiki.example/wiki/A"),
        *("https://wiki.example", "https://wiki.example/wiki/", "https://wiki.example:port/wiki/A", "https://[/A"),
        *("https://wiki.example/index.php?oldid=last", "https://wiki.example/wiki/A%7CB"),
    ],
)
def test_what_names_no_page(text):
    with pytest.raises(UsageError) as error:
        parse_target(text)
    assert "secret" not in str(error.value)


@given(st.sampled_from(["", "http://", "https://a.example/", "//a.example/index.php?"]), st.text())
def test_any_text_is_a_target_or_a_usage_error(start, text):
    with suppress(UsageError):
        target = parse_target(start + text)
        assert target.revision or target.page_id or "|" not in target.title


@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=40), st.integers(1, 10**12))
def test_a_permalink_is_read_back(title, revision):
    link = permalink(Document(title, "en", revision=revision, api="http://wiki.example/a/api.php"))
    assert link.startswith("http://wiki.example/a/index.php?")
    assert parse_target(link).revision == revision


@pytest.mark.parametrize(
    ("url", "revision", "link"),
    [
        ("https://de.m.wikipedia.org/wiki/A_B", 5, "https://de.wikipedia.org/w/index.php?title=A_B&oldid=5"),
        ("https://wiki.example/A_B#top", 5, "https://wiki.example/A_B?oldid=5"),
        ("https://wiki.example/A_B", None, None),
        (None, 5, None),
    ],
)
def test_permalink_of_a_page_from_a_dump(url, revision, link):
    assert permalink(Document("A B", "de", url, revision)) == link


@pytest.mark.parametrize(
    ("url", "api", "site"),
    [
        ("http://DE.m.wikipedia.org/wiki/A", "https://de.wikipedia.org/w/api.php", "dewiki"),
        ("https://zh-min-nan.wikipedia.org/wiki/A", "https://zh-min-nan.wikipedia.org/w/api.php", "zh_min_nanwiki"),
        ("https://simple.wikipedia.org/wiki/A", "https://simple.wikipedia.org/w/api.php", "simplewiki"),
        ("https://it.wikivoyage.org/wiki/A", "https://it.wikivoyage.org/w/api.php", "itwikivoyage"),
        ("https://en.wikipedia.org.example/wiki/A", None, "frwiki"),
    ],
)
def test_wikimedia_hosts(url, api, site):
    assert (wikimedia_api(url), site_id(url, "fr")) == (api, site)


def test_the_light_modules_load_no_client():
    light = "wiki.live.targets net.api_client net.crawl_client net.retry net.image_credit wiki.wikidata.entities"
    modules = ", ".join(f"vqaforge.{name}" for name in light.split())
    code = f"import sys, {modules}; print({{'requests', 'httpx', 'pywikibot'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
