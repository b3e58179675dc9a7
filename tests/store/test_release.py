import json
import shutil
from pathlib import Path

import pytest

import vqaforge
from vqaforge import VqaforgeError, open_release, verify
from vqaforge.core.markdown import escape
from vqaforge.questions.contents import WikiContents
from vqaforge.release.manifest import Manifest, Origins
from vqaforge.release.publish import Provenance, publish
from vqaforge.store.blobs import Blobs
from vqaforge.store.opening import open_store

KEPT = Path(__file__).parent


def edit_first_question(folder, change):
    first, rest = (folder / "questions.jsonl").read_text("utf-8").split("\n", 1)
    question = json.loads(first)
    change(question)
    (folder / "questions.jsonl").write_text(f"{json.dumps(question)}\n{rest}", "utf-8")


def kinds(folder):
    return {fault.kind for fault in verify(open_release(folder))}


def test_a_release_stands_alone(release_copy):
    assert kinds(release_copy) == set()


@pytest.mark.parametrize(("number", "figures"), [(1, 0), (2, 3), (3, 2), (6, 0)])
def test_a_release_of_each_format_opens_and_verifies(number, figures):
    release = open_release(KEPT / f"format-{number}")
    assert len(list(release.questions())) == release.manifest.counts["questions"] > 0
    assert (release.manifest.format, len(list(release.figures()))) == (number, figures)
    assert verify(release) == []


@pytest.mark.parametrize(
    ("check", "change", "kind"),
    [
        ("judged", lambda q: q.pop("checks"), "no-proof"),
        ("judged", lambda q: q.update(check="exact"), "no-proof"),
        ("judged", lambda q: q["checks"][1].update(passed=False), "failed-check"),
        ("read", lambda q: q.update(check="exact"), "wrong-check"),
        ("read", lambda q: q["evidence"][1].update(errors={"tonnes": 200}), "too-close-to-read"),
    ],
)
def test_a_question_cannot_claim_more_than_was_checked(tmp_path, check, change, kind):
    folder = Path(shutil.copytree(KEPT / "format-3", tmp_path / "release"))
    lines = (folder / "questions.jsonl").read_bytes().splitlines(keepends=True)
    (folder / "questions.jsonl").write_bytes(
        b"".join(sorted(lines, key=lambda line: json.loads(line)["check"] != check))
    )
    edit_first_question(folder, change)
    assert kind in kinds(folder)


def test_altered_figures_and_slices_are_faults(tmp_path):
    folder = Path(shutil.copytree(KEPT / "format-2", tmp_path / "release"))
    figures = folder / "figures.jsonl"
    figures.write_bytes(figures.read_bytes().replace(b"Fish", b"Eel"))
    assert kinds(folder) == {"checksum", "wrong-version"}
    edit_first_question(folder, lambda question: question["evidence"][0].update(slices=[99]))
    assert "bad-slices" in kinds(folder)


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda q: q["proof"].update(sql=q["proof"]["sql"].replace("SELECT", "SELECT 'x' ||", 1)), "wrong-key"),
        (lambda q: q.update(answer="ABCD"["BCDA".index(q["answer"])]), "no-witness"),
        (lambda q: q["proof"]["witnesses"].pop(), "no-witness"),
        (lambda q: q["proof"]["witnesses"][0].update(edits=q["proof"]["witnesses"][1]["edits"]), "bad-witness"),
        (lambda q: q["proof"].update(sql="DROP TABLE a"), "forbidden-sql"),
        (lambda q: q["options"].reverse(), "bad-options"),
        (lambda q: q.update(question="Something else?"), "wrong-id"),
        (lambda q: q["evidence"][0].update(data="../../outside.json"), "missing-file"),
        (lambda q: q.pop("proof"), "bad-record"),
    ],
)
def test_an_altered_question_is_a_fault_in_itself(release_copy, change, kind):
    edit_first_question(release_copy, change)
    assert kinds(release_copy) == {kind, "checksum", "wrong-version"}


def test_altered_and_missing_evidence_are_faults(release_copy):
    next(release_copy.glob("evidence/*.png")).unlink()
    next(release_copy.glob("evidence/*.json")).write_text("[]")
    assert kinds(release_copy) == {"missing-file", "checksum", "bad-data"}


@pytest.mark.parametrize(("content", "message"), [("{", "damaged"), ('{"format": 99}', "Upgrade")])
def test_a_manifest_that_cannot_be_read_says_why(release_copy, content, message):
    (release_copy / "manifest.json").write_text(content)
    with pytest.raises(VqaforgeError, match=message):
        open_release(release_copy)


def test_a_release_is_found_by_name_and_version(built, tmp_path):
    shutil.copytree(Path(built[1]["release"]).parent, tmp_path / "releases" / "wiki")
    version = built[1]["version"]
    assert open_release(f"wiki@{version[:6]}", tmp_path).manifest.version == version
    assert isinstance(open_release("wiki", tmp_path).manifest, Manifest)
    with pytest.raises(VqaforgeError, match="neither a release's folder nor a release"):
        open_release("wiki@zzz", tmp_path)


def test_a_release_that_fails_half_way_leaves_nothing(tmp_path):
    def questions():
        raise OSError("disk full")
        yield

    with pytest.raises(OSError, match="disk full"):
        publish(
            open_store(tmp_path) / "wiki",
            "abc",
            Provenance({}, Origins((), (), (), None), {}, (), {}, []),
            WikiContents(questions(), [], ()),
            Blobs(open_store(tmp_path)),
        )
    assert list((tmp_path / "wiki").iterdir()) == []


def test_page_text_stays_text_in_markdown():
    assert not set(escape("<b>[x](https://e.org)|\n*`")) & set("<>[]|\n*`")


def test_every_public_name_exists():
    assert all(callable(getattr(vqaforge, name)) for name in vqaforge.__all__)


def test_a_release_of_infographics_opens_and_verifies():
    release = open_release(KEPT / "format-4")
    [image], [copy] = release.images(), release.duplicates()
    assert (release.manifest.format, len(release.text(image).words), copy.of) == (4, image.words, image.id)
    assert [question.check for question in release.questions()] == ["grounded", "grounded", "judged"]
    assert verify(release) == []


@pytest.mark.parametrize(
    ("line", "change", "kind"),
    [
        (0, lambda q: q["answers"].pop(), "bad-answers"),
        (0, lambda q: q.update(spans=["Toilets"], answers=["toilets"]), "not-grounded"),
        (0, lambda q: q["grounds"][0].update(words=[0]), "not-grounded"),
        (0, lambda q: q["grounds"][0].update(words=[10**6]), "not-grounded"),
        (0, lambda q: q.update(question="What else?"), "wrong-id"),
        (0, lambda q: q.update(split="elsewhere"), "wrong-image"),
        (1, lambda q: q.update(spans=["63%"], answers=["63%"]), "wrong-arithmetic"),
        (1, lambda q: q.update(arithmetic="40 + 22"), "number-not-found"),
        (2, lambda q: q.update(check="grounded"), "not-grounded"),
        (2, lambda q: q.pop("checks"), "no-grounds"),
        (2, lambda q: q["checks"][1].update(passed=False), "failed-check"),
    ],
)
def test_an_answer_on_an_infographic_is_checked_again(tmp_path, line, change, kind):
    folder = Path(shutil.copytree(KEPT / "format-4", tmp_path / "release"))
    (path := folder / "questions.jsonl").write_bytes(path.read_bytes().splitlines(keepends=True)[line])
    edit_first_question(folder, change)
    assert kind in kinds(folder)
