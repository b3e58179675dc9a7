import subprocess
import sys

import pytest

from helpers import ROOT

pytestmark = pytest.mark.slow


def test_the_corpus_is_read_rightly_or_refused(corpus, tmp_path):
    benchmark = [sys.executable, ROOT / "benchmarks" / "vector_charts.py", tmp_path, "--charts", "0"]
    report = subprocess.run([*benchmark, "--corpus", corpus.parent], capture_output=True, text=True, check=True).stdout
    with_numbers, hard = (line for line in report.splitlines() if line.startswith("corpus"))
    assert int(with_numbers.split()[1]) >= 8 and ", 0 wrong" in with_numbers and ", 0 wrong" in hard, report
