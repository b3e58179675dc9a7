"""For random tables and random expressions, SQLite and the algebra's own evaluation give the same answer."""

from collections import Counter
from contextlib import closing
from functools import cache
from random import Random

import pytest

from helpers import article, section, sources, table
from vqaforge.core.errors import Rejected
from vqaforge.proof.sandbox import Sandbox
from vqaforge.questions import algebra as al

NAMES = ["Tarn", "Velmo", "O'Dell", "Dunmere", "Orla", "Kelp", "Reed", "Ebb", "Sjöby", "Holm", "Wen", "Lyng"]
REGIONS = ["North", "South", "Isles", "West End"]
OPERATIONS = [al.minus, al.gap, al.times, al.per, al.share, al.growth, al.relative_gap]
COMPARISONS = [">", ">=", "<", "<=", "="]
TABLES, EXPRESSIONS = 25, 24


def numbers(rng, count):
    """A column of whole numbers or decimals, which may have ties, zeros, signs and gaps."""
    low, high = rng.choice([(0, 12), (5, 900), (100, 90_000), (-40, 60)])
    scale, gaps = rng.choice([1, 1, 10]), rng.sample(range(count), rng.choice([0, 0, 1, 2]))
    return ["—" if row in gaps else f"{rng.randint(low, high) / scale:g}" for row in range(count)]


class Tables:
    """Two random tables, as the series that an expression starts from."""

    def __init__(self, rng, header, a_keys, b_keys):
        regions = [rng.choice(REGIONS) for _ in a_keys]
        a = zip(a_keys, numbers(rng, len(a_keys)), numbers(rng, len(a_keys)), regions, strict=True)
        b = zip(b_keys, numbers(rng, len(b_keys)), numbers(rng, len(b_keys)), strict=True)
        first, second = table([header, "Cod", "Eel", "Region"], *a), table([header, "Hake", "Ling"], *b)
        found = sources(article(section("Sea", first), section("Lake", second)), "pairs.min_rows=2")
        self.data, self.columns, self.keys = {}, {}, [*a_keys, *b_keys]
        for name, source in zip("ab", found.values(), strict=True):
            side = al.Side(name, source, source.fields[0], tuple(range(source.size)))
            self.data[name] = source.plain_data
            self.columns[name] = [al.Read(side, field, field.id) for field in source.fields[1:]]
        self.region = self.columns["a"].pop()


@cache
def tables_of(kind, seed):
    rng = Random(f"{kind} {seed}")
    if kind == "years":
        return Tables(rng, "Year", *(sorted(rng.sample(range(2020, 2032), 10), reverse=seed % 2) for _ in "ab"))
    names = rng.sample(NAMES, len(NAMES))
    if kind == "other names":
        return Tables(rng, "District", names[:6], names[6:])
    return Tables(rng, "District", names[:9], rng.sample(names[1:10], 9) if kind == "names" else REGIONS[:3])


class Writer:
    """Draws expressions. Each method gives one kind of series."""

    def __init__(self, rng, tables):
        self.rng, self.tables = rng, tables

    def read(self, side=""):
        return self.rng.choice(self.tables.columns[side or self.rng.choice("ab")])

    def arithmetic(self):
        return self.rng.choice(OPERATIONS)(self.read(), self.read())

    def nested(self):
        return self.rng.choice([al.per, al.times])(self.arithmetic(), self.rng.choice([self.read, self.arithmetic])())

    def filtered(self):
        series = self.rng.choice([self.read, self.arithmetic])()
        if self.rng.random() < 0.3:
            comparison, name = self.rng.choice([("=", "West End"), ("LIKE", "n%")])
            return al.Where(series, comparison, al.Given(name), self.tables.region)
        return self.where(series, self.rng.choice([None, self.read()]))

    def through(self):
        linked = al.Through(self.tables.region, self.read("b"))
        return self.rng.choice([linked, self.rng.choice(OPERATIONS)(self.read("a"), linked)])

    def both(self):
        return al.Both(self.read("a"), self.read("b"))

    def sums(self):
        return al.Sums(self.read(), self.tables.region)

    def ratio_of_sums(self):
        return al.per(*(al.Sums(column, self.tables.region) for column in self.rng.sample(self.tables.columns["a"], 2)))

    def before(self):
        series = self.read()
        return self.rng.choice(OPERATIONS)(series, al.Before(series))

    def where(self, series, test=None):
        bound = self.rng.choice([al.Given(self.rng.choice([0, 5, 30.5, 400])), al.Extreme(self.read())])
        return al.Where(series, self.rng.choice(COMPARISONS), bound, test)

    def scalar(self, series):
        rng = self.rng

        def best():
            return al.Best(series(), lowest=rng.random() < 0.5, nth=rng.choice([1, 1, 2, 3]))

        def number():
            return rng.choice(
                [
                    lambda: al.At(series(), rng.choice([best(), al.Given(rng.choice(self.tables.keys + REGIONS))])),
                    lambda: al.Extreme(series(), lowest=rng.random() < 0.5),
                    lambda: al.Total(series()),
                    lambda: al.Mean(series()),
                ]
            )()

        def place():
            ranked = series()
            return al.Place(ranked, al.At(ranked, best()), lowest=rng.random() < 0.5)

        return rng.choice(
            [
                best,
                number,
                place,
                lambda: al.Count(self.where(series())),
                lambda: al.Earliest(self.where(series()), last=rng.random() < 0.5),
                lambda: al.Rounded(number(), rng.randint(0, 2)),
                lambda: rng.choice(OPERATIONS)(number(), number()),
            ]
        )()


@pytest.mark.parametrize(
    ("series", "keys"),
    [
        ("read", "names"),
        ("arithmetic", "names"),
        ("arithmetic", "years"),
        ("nested", "names"),
        ("filtered", "names"),
        ("through", "regions"),
        ("both", "other names"),
        ("sums", "names"),
        ("ratio_of_sums", "names"),
        ("before", "years"),
    ],
)
def test_sql_and_python_agree(series, keys):
    compared, differing = Counter(), []
    for seed in range(TABLES):
        tables = tables_of(keys, seed)
        writer = Writer(Random(f"{series} {seed}"), tables)
        with closing(Sandbox(tables.data)) as sandbox:
            for query in (writer.scalar(getattr(writer, series)) for _ in range(EXPRESSIONS)):
                try:
                    expected = query.evaluate(al.Trace()).value
                except Rejected:
                    continue
                compared[type(query)] += 1
                rows = sandbox.rows(query.query())
                if rows != [(expected if isinstance(expected, str) else pytest.approx(expected, 1e-6, 1e-6),)]:
                    differing.append(f"tables {seed}: {query.query()} gives {rows}, and Python {expected!r}")
    assert not differing, f"{len(differing)} of {compared.total()} differ, such as {min(differing, key=len)}"
    assert compared.total() >= 40 and len(compared) >= 6
