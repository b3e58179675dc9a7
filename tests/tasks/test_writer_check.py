from types import SimpleNamespace

import pytest

from vqaforge.core.errors import VqaforgeError
from vqaforge.store.cache import Reject
from vqaforge.tasks.shared.writer_check import WriterCheck


def test_only_enough_faults_of_the_writers_own_and_no_success_stop_a_build():
    check = WriterCheck("tiny", unit="replies", hopeless=2, excused=["call-failed"], remedy="Choose another.")
    fault, excused = Reject("a.png", "bad-reply", "no JSON"), Reject("b.png", "call-failed")
    check(SimpleNamespace(kept=0), [excused, fault])
    check(SimpleNamespace(kept=1), [fault, fault])
    with pytest.raises(VqaforgeError, match=r"first 2 replies of tiny .* a\.png: bad-reply: no JSON"):
        check(SimpleNamespace(kept=0), [excused, fault, fault])
