import csv
import gzip
import io
import json
from functools import partial
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vqaforge.core.errors import UsageError
from vqaforge.core.rows import RowFormat, find_header, read_rows


def read(source, is_list=False):
    form = RowFormat(partial(find_header, lambda keys: "questionid" in keys), is_list, "answer", max_bytes=10_000)
    return list(read_rows(source, "a.csv", form)[0])


def as_sheet(rng, records):
    separator, out = rng.choice(",;\t|"), io.StringIO()
    end = rng.choice(["\n", "\r\n"])
    out.write(rng.choice(["", f"sep={separator}{end}"]))
    writer = csv.writer(out, delimiter=separator, lineterminator=end, quoting=rng.choice([0, csv.QUOTE_ALL]))
    writer.writerows(rng.choice([[], [["My results"]], [["Run 7, final", ""], []]]))
    writer.writerow(rng.choice([str, str.upper, " {} ".format])(name) for name in records[0])
    for record in records:
        writer.writerows([record.values(), *rng.choice([[], [[]], [["", ""]]])])
    return out.getvalue()


def as_json(rng, records):
    dump = partial(json.dumps, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 2]))
    return rng.choice([dump(records), dump({"Data": records}), "\n".join(map(dump, records))])


@pytest.mark.parametrize("is_list", [False, True])
def test_rows_are_read_back_however_they_were_written(tmp_path, is_list):
    for seed in range(300):
        rng, path = Random(seed), tmp_path / "rows"
        answers = ["x" + "".join(rng.choices(" ,;|#\"'é人\t\n", k=6)) + "x" for _ in range(rng.randint(1, 4))]
        records = [{"Question ID": f"q{number}", "answer": answer} for number, answer in enumerate(answers)]
        if seed % 20:
            text = rng.choice([as_sheet, as_sheet, as_json])(rng, records)
            path.write_bytes(rng.choice([bytes, gzip.compress])(text.encode(rng.choice(["utf-8", "utf-8-sig"]))))
        else:
            pq.write_table(pa.Table.from_pylist(records), path)
        expected = [{"questionid": one["Question ID"], "answer": one["answer"]} for one in records]
        assert [row.cells for row in read(path, is_list)] == expected, seed


def test_rows_have_the_numbers_of_their_lines():
    text = b'sep=;\nResults\n\nquestion id;answer\n1;"a\nb"\n;\n2;c'
    assert [row.where for row in read(text)] == ["line 5", "line 8"]


def test_a_list_without_a_header_is_read_by_lines():
    assert [(row.where, row.text) for row in read(b'# mine\n"a, b\n\nc;d', is_list=True)] == [
        ("line 2", '"a, b'),
        ("line 4", "c;d"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"questionid,a;questionid\n1,2;3", "could be separated by ';' or by ','"),
        (b"Question ID,question_id\n1,2", "line 2: two columns are named questionid"),
        (b'questionid,answer\n1,"a\n2,b', "line 2: a quote is never closed"),
        (b"questionid,answer\n1,a,b", "line 2: it has 3 cells"),
        ("questionid,answer\n1,Москва".encode("cp1251"), "not UTF-8 text: line 2"),
        (b'{"a": 1}\n{"a": 2', "line 2: not valid JSON"),
        (b"x" * 10_001, "larger than"),
    ],
)
def test_an_unclear_file_is_explained(content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_of_two_keys_that_differ_only_in_punctuation_the_first_with_a_value_counts():
    form = RowFormat(lambda rows, separator: None, True, "url")
    [row] = read_rows(b'{"_url": null, "url": "a.png", "title": "Tides", "_title": "x"}', "list.json", form)[0]
    assert row.cells == {"url": "a.png", "title": "Tides"}
