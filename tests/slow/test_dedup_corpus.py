"""Real copies and real families, by their pixels alone: OCR of the whole corpus would take many minutes."""

import csv

import pytest
from drawn import Drawn, sort_out

from vqaforge.infographics.prepare import prepare

pytestmark = pytest.mark.slow


def test_no_real_image_is_lost_and_families_hold_together(corpus):
    folder = corpus.parent / "infographics"
    paths = [path for path in sorted(folder.glob("*/*")) if path.suffix in (".jpg", ".png")]
    paths = [path for path in paths if "pe101" not in path.name and path.parent.name != "singles"]
    images = {path.relative_to(folder).as_posix(): Drawn(prepare(path.read_bytes()).image) for path in paths}
    with (corpus.parent / "infographics-duplicates.tsv").open() as file:
        groups = {row["path"]: row["group"] for row in csv.DictReader(file, delimiter="\t")}
    outcome = sort_out(images)
    assert all(groups.get(name, name) == groups.get(copy.of) for name, copy in outcome.copies.items())
    assert len(outcome.copies) >= 8
    for name, family in outcome.families.items():
        assert name.split("/")[0] == family.split("/")[0]
    assert len({family for name, family in outcome.families.items() if "daily-tests" in name}) == 1
