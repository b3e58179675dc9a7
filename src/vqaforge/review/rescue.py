"""The splits of the filter's rejects that reviewers take into a release. Its build has given them none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from vqaforge.errors import Rejected
from vqaforge.questions.question import Credit, Question
from vqaforge.review.subject import Subject
from vqaforge.sections import SplitSettings
from vqaforge.splits.assign import Splitter
from vqaforge.store.release import released_so_far


def splits_of_rescued(questions: Sequence[Question], subject: Subject) -> dict[str, str | Rejected]:
    """Each question's split, or why it can have none, by its id."""
    if not questions:
        return {}
    base, articles = subject.base, defaultdict[Credit, list[Question]](list)
    splitter = Splitter(SplitSettings.model_validate(base.manifest.recipe["splits"]))
    for question in questions:
        articles[question.document].append(question)
    for own in articles.values():
        splitter.add(own, base.read)
    earlier = released_so_far(subject.store, base.manifest.name, lambda _: None)
    return splitter.assign([*earlier, base], lambda _: None)  # the build has warned of any that cannot be read
