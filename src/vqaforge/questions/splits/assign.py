"""Giving each question a split: that of its article, and of every article with which it shares a source."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from scipy.cluster.hierarchy import DisjointSet

from vqaforge.core.digest import digest
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.table import Table
from vqaforge.questions.splits.clusters import Grid, Source, read_grids, source_of
from vqaforge.questions.splits.history import NO_SPLIT, History
from vqaforge.recipe.sections import SplitSettings
from vqaforge.release.question import Credit, Question
from vqaforge.release.reading import Release
from vqaforge.release.splits import LEAK, PRECEDENCE, draw_splits
from vqaforge.store.scratch import DiskDict


@dataclass(eq=False, slots=True)
class _Article:
    credit: Credit
    topic: str
    drawn_split: str  # the split that its language and title draw
    sources: dict[str, list[Source]]  # of each question, by its id
    spare: list[str]  # the grids of the tables that no question rests on
    shown: dict[str, set[str]] = field(default_factory=dict)  # the clusters that each question shows
    ties: set[str] = field(default_factory=set)  # those, and the clusters that its spare tables repeat


class Splitter:
    """Collects each article's questions, and then assigns splits to all. The order of the articles does not matter."""

    def __init__(self, shares: SplitSettings, *, whole_pages: bool = False) -> None:
        """With `whole_pages` a question shows every table of its article, as it does in a snapshot."""
        self._shares, self._whole_pages = shares, whole_pages
        self._grids = DiskDict[Grid]()
        self._articles: list[_Article] = []
        self._owners: dict[str, str] = {}  # the split that alone may show a cluster
        self._splits: dict[_Article, str] = {}
        self._assignments: dict[str, str | Rejected] = {}

    def add(self, questions: Sequence[Question], read: Callable[[str], bytes], tables: Sequence[Table] = ()) -> None:
        """Take one article's questions. Its `tables` tie a chart of one column to a chart of another."""
        read_grids(self._grids, (one.data for question in questions for one in question.evidence if one.data), read)
        wholes = {}
        for table in tables:
            if (grid := Grid.of([[cell.value for cell in row] for row in table.data_rows])).keys and grid.facts():
                wholes[table.index + 1] = name = digest(grid)[:20]
                self._grids[name] = grid
        sources = {
            question.id: [(*source_of(one), *filter(None, [wholes.get(one.table)])) for one in question.evidence]
            for question in questions
        }
        used = {one.table for question in questions for one in question.evidence}
        spare = [name for number, name in wholes.items() if number not in used]
        self._articles.append(_Article(questions[0].document, questions[0].topic, questions[0].split, sources, spare))

    def assign(
        self, earlier: Iterable[Release], on_error: Callable[[VqaforgeError], None]
    ) -> dict[str, str | Rejected]:
        """Return each question's split, or why it can have none, by its id.

        No article of an `earlier` release moves.
        """
        (history := History(self._shares, self._grids)).read(earlier, on_error)
        self._articles.sort(key=lambda article: (article.credit.identity, min(article.sources)))
        self._tie(history)
        settled = {article: split for article in self._articles if (split := history.split_of(article.credit))}
        leanings: defaultdict[str, set[str]] = defaultdict(set)
        for cluster, owner in self._owners.items():
            leanings[cluster] |= {owner} - {NO_SPLIT}
        for article in sorted(settled, key=lambda article: PRECEDENCE.index(settled[article])):
            self._place(article, settled[article])
            for cluster in article.ties:
                leanings[cluster].add(self._owners.get(cluster) or settled[article])
        free = {}
        for group in self._groups([article for article in self._articles if article not in settled]):
            if votes := Counter(split for one in group for cluster in one.ties for split in leanings.get(cluster, ())):
                for article in group:
                    self._place(article, self._best(article, votes))
            else:
                free[group[0].credit.identity] = group
        self._draw(free)
        return self._assignments

    def _tie(self, history: History) -> None:
        """Find the clusters that each article is tied to.

        One title is a tie too, since a release tells articles by title.
        """
        sources = {source for article in self._articles for own in article.sources.values() for source in own}
        clusters, names, self._owners = history.owners(sources)
        for article in self._articles:
            title = f"title:{article.credit.title}"
            shown = {id_: {title, *(names[source] for source in own)} for id_, own in article.sources.items()}
            article.ties = set().union(*shown.values(), *(clusters.like(self._grids[name]) for name in article.spare))
            article.shown = dict.fromkeys(shown, article.ties) if self._whole_pages else shown

    def _groups(self, articles: list[_Article]) -> Iterable[list[_Article]]:
        sets, firsts = DisjointSet(articles), dict[str, _Article]()
        for article in articles:
            for cluster in (cluster for cluster in article.ties if cluster not in self._owners):
                sets.merge(firsts.setdefault(cluster, article), article)
        groups: defaultdict[_Article, list[_Article]] = defaultdict(list)
        for article in articles:
            groups[sets[article]].append(article)
        return groups.values()

    def _best(self, article: _Article, votes: Counter[str]) -> str:
        """Of the splits that its group is tied to, the one in which an article keeps the most questions."""

        def merit(split: str) -> tuple[int, int, int]:
            kept = sum(not self._rivals(clusters, split) for clusters in article.shown.values())
            return kept, votes[split], -PRECEDENCE.index(split)

        return max(votes, key=merit)

    def _draw(self, groups: dict[str, list[_Article]]) -> None:
        taken: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for article, split in self._splits.items():
            taken[split][article.topic] += 1
        topics = {name: Counter(article.topic for article in group) for name, group in groups.items()}
        drawn_splits = {name: group[0].drawn_split for name, group in groups.items()}
        for name, split in draw_splits(topics, drawn_splits, taken, self._shares).items():
            for article in groups[name]:
                self._place(article, split)

    def _place(self, article: _Article, split: str) -> None:
        for id_, clusters in article.shown.items():
            if rivals := self._rivals(clusters, split):
                where = "several splits" if NO_SPLIT in rivals else " and ".join(sorted(rivals))
                self._assignments[id_] = Rejected(LEAK, f"its article is in {split}, and one of its sources in {where}")
            else:
                self._owners.update(dict.fromkeys(clusters, split))
                self._assignments[id_] = self._splits[article] = split

    def _rivals(self, clusters: set[str], split: str) -> set[str]:
        return {self._owners.get(cluster, split) for cluster in clusters} - {split}
