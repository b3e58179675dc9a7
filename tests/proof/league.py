"""Made-up sources for a model's queries."""

from vqaforge import Data

CLUBS = ["Tarn", "Velmo", "Askerud", "Dunmere", "Orla", "Kelp", "Reed", "Ebb", "Moss", "Lyng", "Firth", "Noss"]
YEARS = list(range(2020, 2032))


def data(**columns):
    return Data(tuple(columns), tuple(zip(*columns.values(), strict=True)))


def league(**changes):
    """A league's table and its grounds. A keyword sets a column of either."""
    a = {
        "club": CLUBS,
        "pts": [61, 48, 55, 39, 70, 44, 52, 66, 35, 58, 41, 63],
        "scored": [50, 62, 41, 38, 57, 66, 45, 53, 30, 71, 47, 36],
        "conceded": [33, 51, 44, 60, 29, 58, 39, 48, 55, 42, 64, 27],
        "coast": [
            "North",
            "South",
            "East",
            "West",
            "Inner",
            "North",
            "South",
            "East",
            "North",
            "West",
            "Inner",
            "Outer",
        ],
        "best": ["4–3", "10–1", "2–0", "5–1", "3–0", "6–2", "7–1", "2–1", "1–0", "8–0", "3–1", "9–2"],
    }
    b = {
        "team": CLUBS,
        "crowd": [9100, 4200, 14200, 7700, 3100, 12000, 5600, 8800, 6400, 10500, 2500, 7100],
        "seats": [12500, 9000, 15000, 21000, 6500, 13000, 18000, 9500, 11000, 16500, 8000, 10000],
        "price": [12.5, 18.0, 9.5, 22.5, 15.0, 11.0, 20.5, 14.5, 25.0, 16.5, 8.0, 19.0],
        "staff": [34, 52, 47, 29, 61, 38, 56, 43, 65, 31, 49, 40],
        "opened": [f"{1950 + n * 29 % 47}-0{1 + n % 9}-1{n % 7}" for n in range(12)],
    }
    return {name: data(**{c: changes.get(c, cells) for c, cells in one.items()}) for name, one in (("a", a), ("b", b))}


def changed(column, **cells):
    """The league with some clubs' cells of one column changed."""
    [table] = [table for table in league().values() if column in table.columns]
    return league(**{column: [cells.get(club, old) for club, old in zip(CLUBS, table.column(column), strict=True)]})


def games():
    """The league's table, and many games for each club."""
    hosts = [CLUBS[at] for at in (0, 1, 2, 3, 4, 0, 1, 2, 0, 5, 6, 0, 7, 2, 1, 8, 0, 9, 3, 4, 10, 11)]
    gates = [1000 + n * 37 % 23 * 310 for n in range(len(hosts))]
    return {"a": league()["a"], "b": data(host=hosts, gate=gates, goals=[n * 5 % 7 for n in range(len(hosts))])}


def seasons():
    """Two sources keyed by port and year together."""
    keys = {"port": [port for port in CLUBS[:4] for _ in range(4)], "year": YEARS[:4] * 4}
    return {
        "a": data(**keys, ships=[120 + n * 7 % 17 * 13 for n in range(16)]),
        "b": data(**keys, tonnes=[900 + (n * n * 5 + n * 3) % 37 * 45 + n for n in range(16)]),
    }


def people():
    """Two sources in which the first part of a key happens to be enough."""
    keys = {"given": CLUBS, "family": [f"{club}son" for club in reversed(CLUBS)]}
    return {"a": data(**keys, caps=league()["a"].column("pts")), "b": data(**keys, fee=league()["b"].column("crowd"))}


def ports(size=400):
    """Long sources, of which a look-up needs two cells."""
    names = [f"Port {n}" for n in range(size)]
    return {
        "a": data(port=names, ships=[100 + n * 37 % 401 for n in range(size)]),
        "b": data(port=names, berths=[20 + (n * n * 7 + n) % 409 for n in range(size)]),
    }
