"""Words of questions, answers and images: which of them carry meaning, and the topics that they form."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sklearn.decomposition import LatentDirichletAllocation  # type: ignore[import-untyped]
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer  # type: ignore[import-untyped]

TOPICS = 20
_WORD = re.compile(r"(?<!\w)[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff])+")
_NUMBER = re.compile(r"\W*\d[\W\d]*(?:[^\W\d]+\W*)?")
_PREAMBLE = re.compile(r'in the article ".+?", ')
_STOP_WORDS = ENGLISH_STOP_WORDS | {"com", "did", "does", "http", "https", "www"}
_VOCABULARY, _TOP_WORDS = 5000, 8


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
    """Return a question's first words, without the punctuation around them."""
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
