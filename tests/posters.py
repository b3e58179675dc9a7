"""Made-up OCR, and a model that knows the shipped infographics."""

import json

from scripted import Scripted, tagged

from vqaforge.infographics.questions.locate import OcrIndex
from vqaforge.ocr.text import OcrText, Word


def page_of(*lines):
    """Each line is its text, set under the one before, or (text, left, top). Letters are 10 by 20 pixels."""
    words = []
    for number, line in enumerate(lines):
        text, left, top = (line, 0, 24 * number) if isinstance(line, str) else line
        for word in text.split():
            words.append(Word(text=word, box=(left, top, left + 10 * len(word), top + 20), confidence=1, line=number))
            left += 10 * len(word) + 10
    return OcrIndex(OcrText(engine="given", size=(2000, 2000), words=tuple(words)))


def written(question, *answer, source="image-span", printed=(), arithmetic="", operations=()):
    """One question of a writer's reply. Each of `printed` is a text, or a text and its label."""
    quoted = [(one, "") if isinstance(one, str) else one for one in printed]
    return {
        "question": question,
        "explanation": "It is in the chart.",
        "source": source,
        "printed": [{"text": text, "label": label} for text, label in quoted],
        "arithmetic": arithmetic,
        "answer": list(answer),
        "evidence": ["figure"],
        "operations": list(operations),
    }


COMPUTED = {"source": "non-extractive", "printed": [("38%", "Showers"), ("24%", "Toilets")], "arithmetic": "38 + 24"}
# Each with the judge's answer. The writer sends them all for every image, so they are sound only for water.png.
WATER = [
    (written("Which two uses take the least?", "Kitchen", "Garden", source="multi-span"), ["garden", "kitchen"]),
    (written("What share do showers and toilets take together?", "62%", **COMPUTED), ["62"]),
    (written("What do showers and toilets add up to?", "63%", **COMPUTED), ["63%"]),
    (written("What share does the laundry take?", "17%"), ["12%"]),
    (written("What wastes water drop by drop?", "dripping tap"), ["a dripping tap"]),
    (written("How many uses are shown?", "5", source="non-extractive", operations=["counting"]), ["five"]),
]


class Poster(Scripted):
    def __init__(self, questions=WATER):
        self.questions = questions

    def write_infographic(self, body):
        return json.dumps({"questions": [one for one, _ in self.questions]})

    def judge_infographic(self, body):
        answer = next(reply for one, reply in self.questions if [one["question"]] == tagged(body, "question"))
        sound = answer != "flawed"
        return {"steps": "I looked.", "sound": sound, "flaw": "Two readings.", "answer": answer if sound else []}

    def judge_no_image(self, body):
        return {"steps": "I thought.", "answer": ["Dripping taps"] if "drop" in tagged(body, "question")[0] else []}
