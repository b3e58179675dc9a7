import pytest
import tinycss2
from hypothesis import given, settings
from hypothesis import strategies as st

from vqaforge.wiki.snapshots.sanitise import clean_sheet, clean_style


def sheet(text, must_show=lambda _: False):
    return clean_sheet(text, must_show).replace(".mw-parser-output ", "")


@pytest.mark.parametrize(
    ("style", "kept"),
    [
        ("COLOR: Red; background: rgb(1,2,3) !important", "color:Red;background:rgb(1,2,3)"),
        ("background:url(a.png);color:red", "color:red"),
        ("background:\\75rl('a.png')", ""),
        ("background:linear-gradient(red, image-set('a.png' 1x))", ""),
        ("--a:url(a.png);width:expression(1);content:attr(id)", ""),
        (
            "position:FIXED;position:-webkit-sticky;position:absolute",
            "position:static;position:static;position:absolute",
        ),
        ("max-height:9em;overflow-y:Scroll;overflow:hidden", "overflow:visible;overflow:hidden"),
        ("height:50vh;width:calc(100vw - 2px)", "height:384.00px;width:calc(1024.00px - 2px)"),
        ("left:-10000px", "display:none"),
        ("clip-path:circle(5px)", "-webkit-clip-path:circle(5px);clip-path:circle(5px)"),
        ("width:" + "calc(" * 3000, ""),
    ],
    ids=lambda value: value[:30],
)
def test_a_style_keeps_only_what_is_harmless(style, kept):
    assert ";".join(clean_style(style)) == kept


@pytest.mark.parametrize(
    ("condition", "applies"),
    [
        ("@media screen", True),
        ("@media print, all and (min-width:720px)", True),
        ("@media only screen and (max-width:43.75em)", False),
        ("@media (min-width:1120px)", False),
        ("@media screen and (prefers-color-scheme:dark)", False),
        ("@supports (clip-path:circle(1px))", True),
        ("@supports not (clip-path:circle(1px))", False),
        ("@supports (display:grid)", False),
        ("@keyframes spin", False),
    ],
)
def test_conditions_are_settled_for_a_light_screen_as_wide_as_the_page(condition, applies):
    assert sheet(f"{condition}{{p{{color:red}}}}") == "p{color:red}" * applies


def test_rules_stay_inside_the_article_and_the_style_element():
    cleaned = clean_sheet('body, .mw-parser-output b{content:"</style>"!important}', lambda _: False)
    assert cleaned == '.mw-parser-output body,.mw-parser-output b{content:"\\3c /style>"!important}'


def test_a_rule_cannot_hide_what_must_show():
    rules = ".a,.b{display:none!important;color:red}"
    assert sheet(rules, lambda selector: selector.endswith(".a")) == ".a,.b{color:red}\n.b{display:none!important}"


PIECES = ["u", "rl", "url", "\\75 ", "image-set", "@import", "@media ", "rgb", "/**/", "/*", "a", "--a", "</style>"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, *"(){}[]:;,'\"\\\n !<", "p{a:", "a:", "1vh"])).map("".join))
def test_no_address_survives_a_second_parse(text):
    def walk(tokens):
        for token in tokens:
            yield token
            yield from walk(getattr(token, "arguments", None) or getattr(token, "content", None) or [])

    cleaned = sheet(text), sheet(f"p{{a:{text}}}")
    assert not any("<" in one for one in cleaned)
    for one in (*cleaned, ";".join(clean_style(text)), ";".join(clean_style(f"a:{text}"))):
        for token in walk(tinycss2.parse_component_value_list(one)):
            assert token.type not in ("url", "at-keyword")
            assert token.type != "function" or token.lower_name == "rgb"
