import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter

from vqaforge.core.errors import Rejected, UsageError
from vqaforge.infographics.screen.rules import screen_image
from vqaforge.ocr.text import OcrText, Word
from vqaforge.recipe import load_recipe
from vqaforge.recipe.infographics import LANGUAGES

DEFAULT = load_recipe("default", []).screen
ENGLISH = "How the town gets to work|41% of people take the bus every day|Cycling has doubled since 2015"
SPANISH = "Cómo va la ciudad al trabajo|El 41% toma el autobús cada día|El uso de la bicicleta se ha duplicado"
GERMAN = "Wie die Stadt zur Arbeit kommt|41% nehmen jeden Tag den Bus|Der Radverkehr hat sich seit 2015 verdoppelt"
CHINESE = "全市居民如何上班|每天有四成的人乘坐公共汽车|骑自行车的人数增加了一倍"
RUSSIAN = "Как город едет на работу|41% жителей ездят на автобусе каждый день|Велосипедистов стало вдвое больше"
PLAYERS = "Marco Bellandi 21|Giulia Ferrante 19|Luca De Santoro 17|Paolo Ricciardi 12|Chiara Della Rovere Conti 9"
FOOTER = "www.example.org/transport/annual-report-for-the-city|@CityTransport|Transport Office"


def sheet(lines, unread=0, engine="rapidocr", confidence=0.99):
    """A drawn page, and its OCR: `lines` that were read, then some that were not."""
    rows = [line.split() for line in lines.split("|") if line]
    image = Image.new("RGB", (700, 300 + 30 * (len(rows) + unread)), "white")
    draw, words = ImageDraw.Draw(image), []
    for n, row in enumerate(rows):
        left = 10
        for word in row:
            box = (left, 30 * n, left + 11 * len(word), 30 * n + 26)
            draw.text(box[:2], word, "black", font_size=20)
            words.append(Word(text=word, box=box, confidence=confidence, line=n))
            left = box[2] + 8
    boxes = tuple((10, 30 * n, 300, 30 * n + 26) for n in range(len(rows), len(rows) + unread))
    for box in boxes:
        draw.text(box[:2], "Qwv zhkj mxp bdgy rtlsn fceoa", "black", font_size=20)
    return image, OcrText(engine=engine, size=image.size, words=tuple(words), unread=boxes)


def outcome(page, **changes):
    try:
        return screen_image(*page, DEFAULT.model_copy(update=changes))
    except Rejected as rejected:
        return rejected


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize(
    ("lines", "code"), [(ENGLISH, "en"), (SPANISH, "es"), (GERMAN, "de"), (CHINESE, "zh"), (RUSSIAN, "ru")]
)
def test_the_language_is_told_and_must_be_asked_for(lines, code, case):
    page = sheet(case(lines), engine="given")
    assert outcome(page, languages=()) == outcome(page, languages=("fr", code)) == code
    rejected = outcome(page, languages=("fr",))
    assert rejected.reason == "other-language"
    assert f"({code}), and screen.languages is fr" in rejected.detail


@pytest.mark.parametrize("lines", [PLAYERS, PLAYERS.upper(), "|".join(f"{2000 + n} {n}.5%" for n in range(9))])
def test_names_and_numbers_have_no_language_and_are_kept(lines):
    assert outcome(sheet(lines)) is None


def test_foreign_names_do_not_outvote_an_english_heading():
    assert outcome(sheet(f"Top scorers of the season|{PLAYERS}|{PLAYERS.replace('o ', 'a ')}")) in ("en", None)


def test_a_bilingual_image_passes_in_either_language():
    pairs = zip(ENGLISH.split("|"), SPANISH.split("|"), strict=True)
    page = sheet("|".join(line for pair in pairs for line in pair))
    assert [outcome(page, languages=(code,)) for code in ("en", "es")] == ["en", "es"]
    assert outcome(sheet(ENGLISH, unread=3)) == "en"


def test_an_english_footer_does_not_make_an_image_english():
    assert outcome(sheet(f"{SPANISH}|{FOOTER}")).reason == "other-language"
    rejected = outcome(sheet(FOOTER, unread=8))
    assert rejected.reason == "other-language"
    assert "a script that rapidocr cannot read" in rejected.detail


def test_asking_for_a_script_that_the_engine_lacks_says_how_to_give_ocr():
    page = sheet(FOOTER, unread=8)
    detail = outcome(page, languages=("ja", "ko")).detail
    assert "rapidocr cannot read Korean (ko): give another engine's OCR as a file" in detail
    assert outcome(page, languages=()) is None


def test_an_engine_without_unread_lines_shows_another_script_by_its_doubt():
    assert outcome(sheet(ENGLISH, engine="textract", confidence=0.8)) == "en"
    assert "textract cannot read" in outcome(sheet(GERMAN, engine="textract", confidence=0.3)).detail


def test_rows_of_icons_are_not_another_script():
    image, text = sheet(ENGLISH, unread=12)
    draw = ImageDraw.Draw(image)
    for left, top, right, bottom in text.unread:
        draw.rectangle((left, top, right, bottom), "white")
        for n, x in enumerate(range(left, right - 20, 24)):
            draw.ellipse((x, top + 3, x + 18, bottom - 3), "red" if n < 5 else "silver")
    assert outcome((image, text)) == "en"


def test_blurred_text_is_illegible_not_foreign():
    image, text = sheet(ENGLISH, unread=8)
    page = image.filter(ImageFilter.GaussianBlur(3)), text
    assert outcome(page).reason == "illegible"
    assert "screen.max_illegible_share is 0.4" in outcome(page).detail
    assert outcome(page, max_illegible_share=1) == "en"


def test_few_words_are_too_little_text_unless_the_image_hides_the_rest():
    image, text = sheet("Annual report - 2024 • • • • • • • • • •")
    assert str(outcome((image, text))) == "too-little-text: 3 words could be read, and screen.min_words is 12"
    assert outcome((image, text), min_words=3) is None
    assert outcome(sheet("")).reason == "too-little-text"
    assert outcome((image.filter(ImageFilter.GaussianBlur(4)), text)).reason == "illegible"
    assert outcome((image.reduce(4), text)).reason == "illegible"


@pytest.mark.parametrize(
    "lines",
    [
        "Our process|Lorem ipsum dolor sit amet,|consectetur adipiscing elit, sed do|Research|Design|Launch",
        "Our process|Lorern ipsurn do1or sit arnet,|consectetvr adipiscng elit|Research|Design|Launch",
        "Growth|Loremipsumdolorsitamet|consecteturadipiscingelit|25%|50%",
        "Healthy eating|Fruit|Maecenas porttitor congue massa.|Grains|Fusce posuere, magna sed pulvinar ultricies",
        "TIMELINE|2019|LOREM IPSUM|2020|LOREM IPSUM|2021|LOREM IPSUM",
        "Market share|Your text here|45%|Y0UR TEXT HERE|30%|Your taxt|here|25%",
        "Insert title|Sample text|This is a sample text. Insert your desired text here.",
        "INFOGRAPHIC TEMPLATE|OPTION 01|OPTION 02|OPTION 03|OPTION 04|20%|40%|60%",
    ],
)
def test_a_template_is_dummy_text(lines):
    rejected = outcome(sheet(lines))
    assert rejected.reason == "dummy-text"
    assert "screen.max_dummy_share is 0.2" in rejected.detail


@pytest.mark.parametrize(
    "lines",
    [
        "Five mistakes in slide design|Leaving lorem ipsum on the page|Using more than three fonts",
        "A history of Lorem Ipsum|Lorem ipsum|comes from a book by Cicero|Printers have used it for centuries",
        f"{ENGLISH}|Your logo here",
        "Ways to pay|Option 01|Pay by card|Option 02|Pay with cash|Option 03|Pay by phone",
        "How to make a poster|Add a title|Add text|Add your logo|Print it and share it with your friends",
        "Writing for the web|Simple text|Simple headlines|Short sentences are easier to read",
        "Kings of the island|1901 - present|1950 - present|1981 - present|2001 - present",
    ],
)
def test_a_mention_or_a_likeness_of_filler_is_kept(lines):
    assert outcome(sheet(lines)) in ("en", None)


def test_language_codes_are_read_loosely_and_checked():
    recipe = load_recipe("default", ['screen.languages=["EN", "en-GB", "pt_BR", "zh-Hant", "nb"]'])
    assert recipe.screen.languages == ("en", "en", "pt", "zh", "no")
    with pytest.raises(UsageError, match=r"(?s)screen.languages cannot be 'english'.*ISO 639-1"):
        load_recipe("default", ['screen.languages=["english"]'])


def test_the_known_languages_are_the_models():
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    assert set(LANGUAGES) == {code for code in LanguageIdentifier.from_model_file(MODEL_FILE).labels if len(code) == 2}


BOXES = st.tuples(*[st.integers(-20, 320)] * 4)
WORDS = st.builds(Word, text=st.text(max_size=30), box=BOXES, confidence=st.floats(0, 1), line=st.integers(0, 3))


@settings(max_examples=80)
@given(st.lists(WORDS, max_size=20), st.lists(BOXES, max_size=4), st.sampled_from([(), ("en",), ("ar", "de")]))
def test_any_ocr_gives_a_language_or_a_reason(words, unread, languages):
    image = Image.effect_mandelbrot((300, 300), (-2, -1, 1, 1), 20).convert("RGB")
    text = OcrText(engine="rapidocr", size=image.size, words=tuple(words), unread=tuple(unread))
    result = outcome((image, text), languages=languages, min_words=0)
    assert result in (None, *LANGUAGES) or result.reason in ("illegible", "dummy-text", "other-language")
