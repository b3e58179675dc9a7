import pytest
from districts import KREIS
from patterned import release_of
from scripted import meaning, prompts_of, quantity, tagged, until_answered

from helpers import ignore
from vqaforge import verify
from vqaforge.core.document import TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.llm.prompts import load_prompts
from vqaforge.questions.draft import prove_draft
from vqaforge.questions.finish import finish
from vqaforge.questions.generate import Drafter
from vqaforge.questions.language import with_page_numbers
from vqaforge.questions.meaning.by_model import ask_meaning
from vqaforge.questions.pairs import find_pairs
from vqaforge.questions.patterns import PATTERNS
from vqaforge.questions.sources import describe_tables, sources_of
from vqaforge.questions.written.judge import QuestionJudge, filter_question
from vqaforge.questions.written.translate import Translator
from vqaforge.recipe.vocabulary import load_vocabulary
from vqaforge.review.edits import provable_options
from vqaforge.store.blobs import Blobs
from vqaforge.store.opening import open_store

GERMAN = {
    "question": "Wie viele Einwohner je km² hat Velmo ungefähr?",
    "explanation": "Es sind 91.340 ÷ 212,4 km² = 430 in Velmo.",
}


@pytest.fixture
def finished(office):
    """A pattern's question for the density of Velmo, on a German article."""
    office.parts, office.language = [KREIS], "de"
    measures = quantity("einwohner", "population"), quantity("flache_km2", "area")
    office.model.read_meaning = lambda _: meaning("gemeinde", "municipality", *measures)
    article, recipe, vocabulary = office.article, office.recipe(), load_vocabulary()
    ours = describe_tables(article, recipe.pairs, vocabulary, ignore)
    source, prompt = sources_of(article, ours, vocabulary)[0], load_prompts()["read_meaning"]
    read = until_answered(
        office.store, recipe, lambda asker: {0: ask_meaning(source, [], article.document, ours[0], asker, prompt)}
    )
    office.sources = sources_of(article, read, vocabulary)
    pairs = find_pairs(article, read, recipe, vocabulary, ignore)
    patterns = [one for one in PATTERNS if one.name == "density-of-one"]
    [draft] = Drafter(article, office.sources, recipe, patterns).write(pairs, ignore)
    keyed = prove_draft(with_page_numbers(draft, office.sources), 0).keyed()
    office.server.calls.clear()
    office.model.translate = lambda _: GERMAN
    return finish(keyed, article, TopicLabel(), "train")


def translated(office, finished, compares=False):
    def job(asker):
        return Translator(office.sources, asker, load_prompts(), compares).translate(finished)

    return until_answered(office.store, office.recipe(), job)


def test_a_translation_keeps_the_proof_and_verifies(office, finished, tmp_path):
    question = (after := translated(office, finished)).question
    assert (question.question, question.explanation, question.language) == (*GERMAN.values(), "de")
    assert (question.original, question.proof) == (finished.question.question, finished.question.proof)
    assert verify(release_of(tmp_path / "store", after)) == []
    [call] = office.server.calls
    assert "into German" in call["messages"][0]["content"] and "like 12.345,6" in call["messages"][0]["content"]
    assert [one["columns"] for one in tagged(call, "source")][1] == ["Gemeinde", "Fläche (km²)"]


def test_verify_and_review_read_its_options_by_its_language(office, finished, tmp_path):
    options = tuple(f"{option},0" for option in finished.question.options)
    finished = finished.changed(answer_text=f"{finished.question.answer_text},0")
    release = release_of(tmp_path / "german", german := finished.changed(options=options))
    assert verify(release) == []
    assert {option[-2:] for option in provable_options(german.question, release)} == {",0"}
    [fault] = verify(release_of(tmp_path / "english", finished.changed(options=options, language=None)))
    assert "do not display" in str(fault)


@pytest.mark.parametrize(
    ("part", "old", "new", "fault"),
    [
        ("question", "Velmo", "die Kreisstadt", "keep the name 'Velmo'"),
        ("question", "ungefähr", "seit 2019", "add no number"),
        ("question", "Wie viele Einwohner", "About how many Einwohner", "still has the English words"),
        ("explanation", "91.340", "91,340", "keep the number 91,340"),
        ("explanation", "212,4", "21,24", "keep the number 212.4"),
    ],
)
def test_a_translation_that_stays_wrong_is_rejected_and_not_kept_in_english(office, finished, part, old, new, fault):
    office.model.translate = lambda _: GERMAN | {part: GERMAN[part].replace(old, new)}
    with pytest.raises(Rejected, match=f"bad-translation: .*{fault}"):
        translated(office, finished)
    assert fault in office.server.calls[1]["messages"][-1]["content"]


def test_the_answer_must_not_pass_from_the_explanation_into_the_question(office, finished):
    named = finished.changed(options=("Tarn", "Orla", "Kelp", "Holm"))
    office.model.translate = lambda _: GERMAN | {"question": f"{GERMAN['question']} Mehr als Kelp?"}
    with pytest.raises(Rejected, match="do not add 'Kelp'"):
        translated(office, named)


def test_without_a_judge_the_writer_compares_it_with_the_english(office, finished):
    office.model.compare_translation = lambda _: {"meaning": "", "same": False, "difference": "It asks for the area."}
    with pytest.raises(Rejected, match=r"bad-translation: .*It asks for the area"):
        translated(office, finished, compares=True)
    assert prompts_of(office.server.calls) == {"translate": 1, "compare_translation": 1}


@pytest.mark.parametrize(("known", "reason"), [(True, None), (False, "judge-disagrees")])
def test_the_judge_answers_the_translation_and_one_that_it_misses_is_refused(office, finished, known, reason):
    english = finished.question
    office.model.answers[GERMAN["question"] if known else english.question] = english.options[
        "ABCD".index(english.answer)
    ]
    after, recipe = translated(office, finished), office.recipe("filter.keep_missed=true")

    def job(asker):
        judge = QuestionJudge(after, asker, load_prompts(), Blobs(open_store(office.store)))
        return filter_question(judge, recipe.filter)

    judged, refusal = until_answered(office.store, recipe, job)
    assert (judged.question.question, refusal and refusal.reason) == (GERMAN["question"], reason)
