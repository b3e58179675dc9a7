import pytest

from vqaforge.questions.written.equal_options import equal_options


@pytest.mark.parametrize(
    "pair",
    ["2|2.0", "2|+2", "2|02.00", "2|Two", "2|2nd", "2|2 goals", "1,200|1200", "1 200|1200", "−3|-3.0", "2,5|2.5",
     "２|2", "2.5 Million|2,500,000", "$5m|$5 million", "50%|0.5", "50%|50 percent", "1/2|0.5", "1½|1.5",
     "1.5 km|1,500 m", "1:30|90 s", "5 March 2020|2020-03-05", "The Hague|hague.", "Côte|Cote", "1990–91|1990-91"],
)  # fmt: skip
def test_options_of_one_value_are_found(pair):
    assert equal_options(["Other", *pair.split("|")]) == tuple(pair.split("|"))


@pytest.mark.parametrize(
    "pair",
    ["2|2.01", "2|-2", "2|20", "5 km|5 mi", "5 km|5000", "$5|£5", "5|<5", "65|65+", "2 wins|2 draws", "A+|A-",
     "2 million|2", "1990|1990s", "1–2|1–20", "5 March 2020|3 May 2020", "1,000,000,001|1,000,000,002", "50%|0.5%"],
)  # fmt: skip
def test_options_that_differ_are_not(pair):
    assert equal_options(pair.split("|")) is None


def test_options_that_a_proof_has_told_apart_stay_apart():
    assert equal_options(["Réunion", "Reunion", "Malta"], settled=["Réunion", "Reunion"]) is None
