"""What an abbreviated header stands for. It is explained only if the page explains it, or the table bears it out."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from vqaforge.questions.field import Field

GAMES_PLAYED = frozenset({"games", "games played", "played", "pld", "gp", "matches", "p", "mp"})
_RESULTS = frozenset({"w", "d", "l", "t", "won", "drawn", "lost", "tied", "wins", "draws", "losses", "ties"})
_MOST_ROWS = 0.8  # must fit an identity: points get docked, and pages have slips
_MOST_GOALS = 4  # of a team in a game, on average
_SCORES = re.compile(r"\b(?:points|pts|sets?|goals|games|frames|legs|runs|tries|maps|rubbers|seats|bouts)\b")
_OTHER_WORDS = {
    "wins": ("won",), "losses": ("lost",), "draws": ("drawn",), "ties": ("tied", "drawn"), "games played": ("played",),
    "goals scored": ("goals for",), "goals conceded": ("goals against",), "points scored": ("points for",),
    "points conceded": ("points against",),
}  # fmt: skip


class _Group:
    """The columns of numbers under the same outer headers, by their own plain header."""

    def __init__(self, field: Field, fields: Sequence[Field]) -> None:
        above = field.column.headers[:-1]
        self.field, self.headers = field, {one.header for one in fields}
        self.columns = {one.header: one.numbers for one in reversed(fields) if one.column.headers[:-1] == above}

    def counts(self, *headers: str) -> bool:
        """Tell whether the group has all these columns, and they hold whole numbers."""
        return all(
            (numbers := self.columns.get(header)) and all(n == int(n) for n in numbers.values()) for header in headers
        )

    def beside(self, words: str) -> bool:
        """Tell whether the table has any of these headers, which are separated by spaces."""
        return not self.headers.isdisjoint(words.split())

    def holds(self, identity: Callable[..., bool], *headers: str) -> bool:
        """Whether the identity holds between these columns in most rows."""
        columns = [self.columns.get(header, {}) for header in headers]
        rows = [row for row in columns[0] if all(row in column for column in columns)]
        return bool(rows) and sum(identity(*(c[row] for c in columns)) for row in rows) >= _MOST_ROWS * len(rows)

    def has_results(self) -> bool:
        """Whether its `W` and `L` count games: they add up to those played, or give the printed percentage."""
        results = [header for header in self.columns if header in {*_RESULTS, "otl", "ot", "sol", "nr"}]
        if not (self.counts("w", "l") or self.counts("won", "lost")):
            return False
        if any(self.holds(lambda n, *each: n == sum(each), one, *results) for one in GAMES_PLAYED):
            return True
        if _counts_a_score(self.field):
            return False
        if "won" in self.columns or self.has_percentage() or self.beside("era gaa"):
            return True
        played = [sum(self.columns[one].get(row, 0) for one in results) for row in self.columns["w"]]
        return max(played) - min(played) <= 0.1 * max(played)  # in a league, all play about as many

    def has_goals(self, scored: str, conceded: str) -> bool:
        """Whether two columns beside the games played hold so little for each game that they count goals."""
        played = next((self.columns[one] for one in sorted(GAMES_PLAYED) if self.columns.get(one)), None)
        if not played or not self.counts(scored, conceded) or not self.beside("w won wins"):
            return False
        return sum(self.columns[scored].values()) <= _MOST_GOALS * sum(played.values())

    def has_percentage(self) -> bool:
        """Whether its `Pct` is the share of games won, with a tie as a half or as nothing."""

        def is_share(pct: float, won: float, lost: float, tied: float = 0) -> bool:
            shares = ((won + half / 2) / (won + lost + half or 1) for half in (0, tied))
            return any(abs(pct - share * whole) < 0.006 * whole for share in shares for whole in (1, 100))

        return self.holds(is_share, "pct", "w", "l", *({"t"} & self.columns.keys()))


def _difference(gap: float, scored: float, conceded: float) -> bool:
    return gap == scored - conceded


_GLOSSARIES: tuple[tuple[Callable[[_Group], bool], dict[str, str]], ...] = (
    (_Group.has_results, {
        "w": "wins", "l": "losses", "d": "draws", "t": "ties", "otl": "overtime losses",
        "won": "wins", "lost": "losses", "drawn": "draws", "gp": "games played", "p": "games played",
    }),
    (_Group.has_percentage, {"pct": "winning percentage"}),
    (lambda g: g.counts("gf", "ga"), {"gf": "goals scored", "ga": "goals conceded"}),
    (lambda g: g.holds(_difference, "gd", "gf", "ga"), {"gd": "goal difference"}),
    (lambda g: g.holds(_difference, "gd", "f", "a"), {"gd": "goal difference"}),
    (lambda g: g.counts("pf", "pa") and g.beside("w won"), {"pf": "points scored", "pa": "points conceded"}),
    (lambda g: g.holds(_difference, "pd", "pf", "pa"), {"pd": "points difference"}),
    (lambda g: g.has_goals("f", "a"), {"f": "goals scored", "a": "goals conceded"}),
    (lambda g: g.has_goals("for", "against"), {"for": "goals scored", "against": "goals conceded"}),
    (lambda g: g.has_goals("gs", "ga"), {"gs": "goals scored", "ga": "goals conceded"}),
    (lambda g: g.holds(lambda points, goals, assists: points == goals + assists, "pts", "g", "a"), {
        "g": "goals", "a": "assists", "gp": "games played", "pim": "penalty minutes",
    }),
    (lambda g: g.counts("gold", "silver", "bronze") and g.beside("total rank nation"), {
        "gold": "gold medals", "silver": "silver medals", "bronze": "bronze medals",
    }),
    (lambda g: {"rpg", "apg"} <= g.headers, {
        "ppg": "points per game", "rpg": "rebounds per game", "apg": "assists per game", "spg": "steals per game",
        "bpg": "blocks per game", "mpg": "minutes per game", "gs": "games started", "gp": "games played",
    }),
    (lambda g: g.counts("hr", "rbi"), {
        "h": "hits", "hr": "home runs", "rbi": "runs batted in", "ab": "at bats", "sb": "stolen bases",
    }),
    (lambda g: g.beside("player name year season"), {"gp": "games played"}),
    (lambda g: g.counts("apps", "goals"), {"apps": "appearances"}),
    (lambda g: g.counts("td") and g.beside("yds yards"), {"td": "touchdowns"}),
    (lambda g: not g.counts("era") and g.beside("ip so"), {"era": "earned run average"}),
    (lambda g: not g.counts("gaa") and g.beside("ga so sv%"), {"gaa": "goals against average"}),
    (lambda g: True, {"pts": "points", "pld": "games played", "yds": "yards"}),
)  # fmt: skip


def spelled_out(field: Field, fields: Sequence[Field]) -> str | None:
    """Return what a field's abbreviated header stands for, if the page says so or the table bears it out."""
    # In a record by opponent, "goals conceded" would be taken for the opponent's own.
    if any(one.column.role == "key" and re.match("oppo|against", one.header) for one in fields[:2]):
        return None
    printed = _printed(field)
    candidates = [(holds, meanings[field.header]) for holds, meanings in _GLOSSARIES if field.header in meanings]
    group = _Group(field, fields) if candidates and field.numbers else None
    borne_out = next((meaning for holds, meaning in candidates if group and holds(group)), None)
    if borne_out:  # where the page says otherwise, one of us is wrong
        return borne_out if _agree(printed, borne_out) else None
    shared = any(one is not field and one.header != field.header and _printed(one) == printed for one in fields)
    return printed if 3 < len(printed) <= 30 and printed != field.header and not shared else None


def _printed(field: Field) -> str:
    return (field.column.expansion or "").lower()


def _agree(printed: str, meaning: str) -> bool:
    """Whether the page's own explanation, if it has one, is ours in other words."""
    return not printed or meaning in printed or any(words in printed for words in _OTHER_WORDS.get(meaning, ()))


def _counts_a_score(field: Field) -> bool:
    """Whether the column stands under `Points`, `Sets` or the like, where `W` is not games won."""
    return bool(_SCORES.search(" ".join(field.column.headers[:-1]).lower()))
