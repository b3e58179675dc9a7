import csv
import gzip
import io
import json
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqaforge.core.errors import UsageError
from vqaforge.core.licenses import spdx
from vqaforge.infographics.collect.columns import read_list
from vqaforge.infographics.collect.origins import license_reject, read_license

A, B = "https://cdn.example/w_800,q_9/a.png", "https://cdn.example/b.jpg?size=1;2"


def rows(text, encoding="utf-8"):
    return [row for _, row in read_list(text.encode(encoding), "list")]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"# mine\r\n\r\n  {A}  \r\n{B}\r\n\x1a",
        f"{A}\r{B}\r",
        f"{A}, {B}",
        f"url\n{A}\n{B}\n",
        f'URL,\n"{A}",\n{B},\n',
        f'id,Image URL\n1,"{A}"\n,\n2,{B}\n',
        f'sep=;\nRain charts;\n;\nnr;image_url\n1;{A}\n2;"{B}"\n',
        f"1\t{A}\n2\t{B}\n",
        f'Nummer,Adresse des Bildes\n1,"{A}"\n2,{B}\n',
        json.dumps([A, B]),
        json.dumps({"data": [{"questionId": 1, "image_url": A}, {"questionId": 2, "image_url": B}]}, indent=1),
        f'{{"url": "{A}"}}\n{{"url": "{B}"}}\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_forms_of_one_list(text, encoding):
    assert rows(text, encoding) == [{"url": A}, {"url": B}]


def test_a_line_that_is_not_json_is_named():
    assert rows(f'# mine\n{{"url": "{A}"}}\n') == [{"url": A}]
    with pytest.raises(UsageError, match="line 2"):
        rows(f'{{"url": "{A}"}}\n{{"url": "{B}",}}\n')


def test_commas_in_addresses_make_no_columns():
    urls = [A, "https://maps.example/at/51,4", "https://maps.example/at/52,5"]
    assert rows("\n".join(urls)) == [{"url": url} for url in urls]


def test_columns_are_kept():
    text = f'url;Image-URL;Licence;Creator;Caption\nhttps://news.example/;{A};CC0;Café Office;"Rain;\nsnow"\n'
    assert rows(text) == [
        {"url": A, "page": "https://news.example/", "license": "CC0", "author": "Café Office", "title": "Rain;\nsnow"}
    ]


@given(st.lists(st.text("ab ,;\t|\"'é\n", max_size=8).map("x{}x".format), min_size=1), st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(titles, mark):
    csv.writer(out := io.StringIO(), delimiter=mark).writerows([["url", "title"], *([A, title] for title in titles)])
    assert rows(out.getvalue()) == [{"url": A, "title": title} for title in titles]


@given(st.lists(st.sampled_from([A, "url", "file", ",", ";", "\t", "\n", '"', "{", "[", "]", ":", "#", "sep=", "1"])))
def test_any_text_gives_rows_or_a_usage_error(parts):
    with suppress(UsageError):
        assert all(isinstance(cell, str) for row in rows("".join(parts)) for cell in row.values())


def test_a_list_of_images_pages_files_and_faults(here, site, outcomes, picture):
    image, page = site.add("/a.png", picture()), site.add("/page", '<img src="b.png">')
    site.add("/b.png", picture(1))
    entries = [f"<{image}>", f"{page} # rain", "in\\c.png", "gone.png", "ftp://files.example/a.png", f"{image}#top"]
    here({"lists/urls.txt": "\n".join(entries), "lists/in/c.png": picture(2)})
    assert list(outcomes("lists/urls.txt").items()) == [
        ("/a.png", "ok"),
        ("/b.png", "ok"),
        ("lists/in/c.png", "ok"),
        ("lists/urls.txt, line 4", "missing-image"),
        ("lists/urls.txt, line 5", "no-address"),
    ]
    assert site.paths.count("/a.png") == 1


@pytest.mark.parametrize("name", ["list.parquet", "list.csv.gz"])
def test_licences_are_applied_before_downloading(name, here, site, gather, picture):
    urls = [*(site.add(f"/{n}.png", picture(n)) for n in range(3)), ""]
    licenses = ["https://creativecommons.org/licenses/by/2.0/", "cc-by-nc-4.0", "?", "CC0"]
    here(
        {
            "list.csv.gz": gzip.compress(
                "\n".join(map(",".join, [("URL", "LICENSE"), *zip(urls, licenses, strict=True)])).encode()
            )
        }
    )
    pq.write_table(
        pa.table({"ID": range(4), "URL": [url or None for url in urls], "LICENSE": licenses}), "list.parquet"
    )
    first, *others = gather(name, licenses=["CC-BY"]).values()
    assert (first.origin.license, first.origin.license_url, first.origin.domain) == (
        "CC-BY-2.0",
        licenses[0],
        "127.0.0.1",
    )
    assert [one.reason for one in others] == ["wrong-license", "no-license", "no-address"]
    assert site.paths == ["/robots.txt", "/0.png"]


def test_a_list_s_licence_for_a_page_yields_to_the_page_s_own(here, site, gather, picture):
    link = '<a href="https://creativecommons.org/licenses/by-nc/4.0/">terms</a>'
    page = site.add("/page", f'<img src="0.png"><figure><img src="1.png">{link}</figure>')
    urls = [site.add(f"/{n}.png", picture(n)) for n in range(2)]
    here({"list.csv": f"page,license\n{page},CC0\n"})
    assert {url: one.origin.license for url, one in gather("list.csv").items()} == {
        urls[0]: "CC0-1.0",
        urls[1]: "CC-BY-NC-4.0",
    }


@pytest.mark.parametrize(
    ("text", "identifier"),
    [
        ("CC BY-SA 4.0", "CC-BY-SA-4.0"),
        ("cc_by_nd_nc_2.5", "CC-BY-NC-ND-2.5"),
        ("CC BY 3.0 de", "CC-BY-3.0-DE"),
        ("by-sa", "CC-BY-SA"),
        ("CC BY 4", "CC-BY-4.0"),
        ("Creative Commons Attribution-NonCommercial-NoDerivatives 4.0 International License", "CC-BY-NC-ND-4.0"),
        ("Creative Commons Attribution 4.0 (CC BY 4.0)", "CC-BY-4.0"),
        ("//creativecommons.org/licenses/by-sa/3.0/deed.en", "CC-BY-SA-3.0"),
        ("https://creativecommons.org/licenses/by/3.0/igo/legalcode", "CC-BY-3.0-IGO"),
        ("https://creativecommons.org/publicdomain/zero/1.0/", "CC0-1.0"),
        ("https://creativecommons.org/publicdomain/mark/1.0/", "CC-PDM-1.0"),
        ("CC0", "CC0-1.0"),
        ("CC0 1.0 Universal", "CC0-1.0"),
        ("PD-USGov", "public-domain"),
        ("apache 2.0", "Apache-2.0"),
        ("CC BY 4.0 NC", None),
        ("not CC BY", None),
        ("Attribution", None),
        ("0", None),
        ("https://other.example/creativecommons.org/licenses/by/4.0/", None),
        ("All rights reserved", None),
    ],
)
def test_spdx(text, identifier):
    assert spdx(text) == identifier
    assert spdx(identifier) == identifier


@pytest.mark.parametrize(
    ("required", "admitted", "refused"),
    [
        ("CC-BY", ["CC BY", "CC BY 2.0", "CC BY 3.0 IGO"], ["CC BY-NC 4.0", "CC BY-SA", "CC-BY-4.0-NC", "CC0", None]),
        ("cc by-sa 4.0", ["CC-BY-SA-4.0"], ["CC-BY-SA-3.0", "CC-BY-SA", "CC-BY-NC-SA-4.0"]),
        ("CC0", ["CC0 1.0"], ["Public domain"]),
        ("public domain", ["CC0", "pdm", "Public domain"], ["CC BY"]),
        ("GFDL", ["gfdl", "GFDL 1.2"], ["GFDL or none"]),
    ],
)
def test_what_a_required_licence_admits(required, admitted, refused):
    assert [one for one in admitted + refused if not license_reject(read_license(one)[0], [required])] == admitted
