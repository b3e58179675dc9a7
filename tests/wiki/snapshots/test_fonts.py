import shutil
from types import SimpleNamespace

import pytest

from helpers import article, needs, table
from vqaforge.core.errors import Rejected
from vqaforge.wiki.snapshots.attach import SnapshotTaker, missing_glyphs

RARE = "\U00018b00"  # Khitan small script, which hardly any font has


def test_a_question_whose_table_would_show_empty_boxes_is_refused():
    needs(shutil.which("fc-list") and missing_glyphs(RARE), "fontconfig, and no Khitan font")
    assert missing_glyphs(f"Poznań {RARE}") == RARE
    made = article(table(["Club", "Pts"], [RARE, 3], ["Tarn", 4]))
    question = SimpleNamespace(evidence=[SimpleNamespace(kind="table", table=1, tables=(1,), picture=None)])
    with pytest.raises(Rejected, match="no installed font"):
        SnapshotTaker(None, made, {}, None, None, 1).attach(SimpleNamespace(question=question))
