"""Families made from records: a hard question with pictures and boxes, and three twins with proofs of their own."""

from functools import cache

from patterned import CHART, HIGHS, RAIN, SHIPS, _file, asked, source

from vqaforge.proof.reprove import reprove

SQL = "SELECT rain FROM b WHERE month = (SELECT month FROM a ORDER BY high DESC LIMIT 1)"
BOX = (40, 50, 120, 90)


def _pictured(name, column, values, shown, **fields):
    data, ref = source(name, column, values, shown, **fields)
    image = ref.file if shown == "chart" else _file(CHART + ref.file.encode(), "png")
    return data, ref.model_copy(update={"image": image, "form": "bar" if shown == "chart" else "table"})


def _member(wording, letter, more):
    rain = tuple(one + more for one in RAIN)
    sources = (
        _pictured("a", "High", HIGHS, "chart", cells=((4, "high"),), boxes=(BOX,)),
        _pictured("b", "Rain", rain, "composed", cells=((7, "rain"),), boxes=(BOX,)),
    )
    finished = asked(wording, SQL, "divided", "table-chart", *sources)
    values = [one for one in finished.question.proof.values if one != rain[4]]
    values.insert("ABCD".index(letter), rain[4])
    return finished.changed(
        proof=reprove(finished.question.proof, values, letter, {ref.name: data for data, ref in sources}, None),
        options=tuple(map(str, values)),
        answer=letter,
        answer_text=str(rain[4]),
        answer_type="number",
        tolerance=0.5,
        level="hard",
        extra_sources=(_pictured("x", "Ships", SHIPS, "composed", number=2)[1],),
    )


@cache
def family(wording="How much rain falls in the warmest month?"):
    """The original, whose key is A, and its twins, whose keys are B, C and D."""
    original = _member(wording, "A", 0)
    twin = {"altered": True, "family": original.question.id, "original_answer": original.question.answer_text}
    return original, *(_member(wording, letter, more).changed(**twin) for more, letter in enumerate("BCD", 1))
