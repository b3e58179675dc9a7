"""InfographicVQA's statistics: the wording of questions and answers, the words on the images, and their topics."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from sklearn.decomposition import LatentDirichletAllocation  # type: ignore[import-untyped]
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer  # type: ignore[import-untyped]

from vqaforge.core.html import Html, Section, card, grid, h, join, percent, tiles
from vqaforge.core.plural import counted
from vqaforge.evaluate.kinship import Kinship
from vqaforge.evaluate.metrics import normalize_answer
from vqaforge.report.context import ReportContext, shuffled
from vqaforge.report.plots import RINGS, bars, cloud, histogram, sunburst

TOPICS = 20
_WORD = re.compile(r"(?<!\w)[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])+")
_NUMBER = re.compile(r"\W*\d[\W\d]*(?:[^\W\d]+\W*)?")
_PREAMBLE = re.compile(r'in the article ".+?", ')
_STOP_WORDS = ENGLISH_STOP_WORDS | {"com", "did", "does", "http", "https", "www"}
_VOCABULARY, _TOP_WORDS = 5000, 8
_MOST_TEXTS = 2000  # that LDA is fitted to
_CLOUDS = "Without numbers and English stop words."


class LdaTopic(NamedTuple):
    words: list[str]  # the likeliest first
    share: float  # of a text, on average


def content_words(text: str) -> list[str]:
    """Return a text's words in lower case, without numbers, single letters and English stop words."""
    return [word for word in _WORD.findall(text.lower()) if word not in _STOP_WORDS]


def without_article(question: str) -> str:
    """Remove `in the article "…", ` from a lower-case question. All of ours begin so, which would fill the sunburst."""
    return question[preamble.end() :] if (preamble := _PREAMBLE.match(question)) else question


def opening(question: str, words: int) -> list[str]:
    return [word.strip("\"'“”‘’?!,.:;()") or word for word in question.lower().split(maxsplit=words)[:words]]


def is_numeric(answer: str) -> bool:
    """Tell whether an answer is a number in digits with at most one word after it: `45%`, `$1.2 million`, `3-1`."""
    return len(answer) < 80 and _NUMBER.fullmatch(answer.lower()) is not None


def lda_topics(texts: Sequence[str]) -> list[LdaTopic]:
    """Fit 20 LDA topics, or one for every two texts if that is fewer, and return them with the largest first.

    Returns none if there would be only one. Stop words of languages other than English stay in.
    """
    bags = [words for text in texts if (words := content_words(text))]
    spread = Counter(word for words in bags for word in set(words))
    shared = (word for word, count in spread.items() if 1 < count <= len(bags) / 2)
    vocabulary = sorted(shared, key=lambda word: (-spread[word], word))[:_VOCABULARY]
    if (count := min(TOPICS, len(bags) // 2, len(vocabulary) // 2)) < 2:
        return []
    counts = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(bags)
    model = LatentDirichletAllocation(count, max_iter=15, random_state=0)
    shares = model.fit_transform(counts).mean(axis=0)
    topics = [
        LdaTopic([vocabulary[at] for at in (-weights.round(6)).argsort(kind="stable")[:_TOP_WORDS]], float(share))
        for weights, share in zip(model.components_, shares, strict=True)
    ]
    return sorted(topics, key=lambda topic: -topic.share)


class WordStatistics:
    """Statistics of a dataset's words. A question's answer is the first that it lists, or its right option's text.

    A family's wording counts once.
    """

    def __init__(self, context: ReportContext) -> None:
        self.context, entries = context, context.dataset.entries
        self.questions = [normalize_answer(one.question) for one in Kinship(entries).firsts]
        self.answers = [normalize_answer(one.right[0]) for one in entries if one.answers]
        self.ocr = context.ocr()
        texts = {"questions": self.questions, "answers": self.answers, "ocr": list(self.ocr.values())}
        self.lengths = {name: [len(text.split()) for text in own] for name, own in texts.items()}
        if entries and not self.answers:
            context.gaps.append("Statistics of answers, and shortcuts: the file has no answers.")

    def figures(self) -> dict[str, float | None]:
        """Return the figures of InfographicVQA's table, with None for those that are not known."""
        means = {name: fmean(own) if own else None for name, own in self.lengths.items()}
        return {
            "unique_questions": len(set(self.questions)) / len(self.questions) if self.questions else None,
            "unique_answers": len(set(self.answers)) / len(self.answers) if self.answers else None,
            "question_words": means["questions"],
            "answer_words": means["answers"],
            "ocr_tokens": means["ocr"],
        }

    def section(self) -> Section | None:
        if not self.questions and not self.ocr:
            return None
        shown = {
            name: None if value is None else percent(value) if name.startswith("unique") else f"{value:,.1f}"
            for name, value in self.figures().items()
        }
        some = f" (of {counted(len(self.ocr), 'image')})" * (len(self.ocr) < len(self.context.documents))
        labels = ("unique questions", "unique answers", "words a question", "words an answer")
        top = tiles(zip((*labels, f"OCR tokens an image{some}"), shown.values(), strict=True))
        answer = "the text of the right option" if self.context.dataset.is_choice else "the first that is listed"
        note = f"Case is ignored, and words are counted between spaces. A question's answer is {answer}."
        parts = (grid(self._lengths()), grid(self._commonest()), grid(self._pictures()), self._topics())
        return Section("Words", join(h("p.note", note) if self.questions else None, top, parts))

    def _lengths(self) -> Iterator[Html]:
        titles = {"questions": "Length of questions", "answers": "Length of answers", "ocr": "OCR tokens an image"}
        for name, values in self.lengths.items():
            if values:
                yield card(titles[name], histogram(values, "tokens" if name == "ocr" else "words"))

    def _commonest(self) -> Iterator[Html]:
        worded = [one for one in self.answers if not is_numeric(one)]
        for title, texts in (("answers", self.answers), ("non-numeric answers", worded)):
            if texts:
                yield card(f"Commonest {title}", bars(Counter(texts), len(self.answers)))
        if self.questions:
            repeated = Counter({text: count for text, count in Counter(self.questions).items() if count > 1})
            note = "Of those asked more than once." if repeated else "No question is asked twice."
            yield card("Commonest questions", bars(repeated, len(self.questions)), note=note, wide=True)

    def _pictures(self) -> Iterator[Html]:
        if self.questions:
            note = "From the centre outwards. Rare openings are left blank; point at a sector for its count."
            asked = list(map(without_article, self.questions))
            note += " A leading “In the article …” is passed over." * (asked != self.questions)
            yield card("The first four words", sunburst([opening(one, RINGS) for one in asked]), note=note)
        clouds = []
        for title, texts in (("Words in answers", self.answers), ("Words on the images", list(self.ocr.values()))):
            if counts := Counter(word for text in texts for word in content_words(text)):
                clouds.append(card(title, cloud(counts, title), note=_CLOUDS))
            elif texts:
                self.context.gaps.append(f"The cloud of {title.lower()}: there are only numbers and stop words.")
        if clouds:
            yield h("div.stack", clouds)

    def _topics(self) -> Html | None:
        noun = self.context.document
        by_ocr = bool(self.ocr) and 2 * len(self.ocr) >= len(self.context.documents)
        texts = self.ocr if by_ocr else self._asked()
        sample = shuffled(texts, str)[:_MOST_TEXTS]
        if not (topics := lda_topics([texts[name] for name in sample])):
            self.context.gaps.append("LDA topics: there are too few texts that share words.")
            return None
        source = f"the OCR of each {noun}" if by_ocr else f"the questions and answers on each {noun}, for want of OCR"
        note = f"Fitted to {source}: {counted(len(sample), 'text')}"
        note += f", a seeded sample of {len(texts):,}" * (len(sample) < len(texts))
        note += f", too few for {TOPICS} topics" * (len(topics) < TOPICS)
        rows = (h("li", h("b", percent(one.share)), h("span", ", ".join(one.words))) for one in topics)
        note += ". Each topic has its mean share of a text, and its likeliest words."
        return card(f"{len(topics)} LDA topics", h("ol.topics", rows), note=note)

    def _asked(self) -> Mapping[str, str]:
        texts: defaultdict[str, list[str]] = defaultdict(list)
        for one in self.context.dataset.entries:
            texts[one.document or f"#{one.id}"] += [one.question, *one.right[:1]]
        return {name: " ".join(own) for name, own in texts.items()}
