"""Giving each question a split: that of its article, and of every article with which it shares a source."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from vqaforge.core.digest import digest
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.table import Table
from vqaforge.questions.clusters import CellGrid, Clusters, SourceNames, read_grids, source_of
from vqaforge.questions.likeness import Likeness
from vqaforge.recipe.sections import SplitSettings
from vqaforge.release.question import Credit, Question
from vqaforge.release.reading import Release
from vqaforge.release.splits import LEAK, PRECEDENCE, draw_splits
from vqaforge.store.scratch import DiskDict

NO_SPLIT = ""  # the owner of a source that repeats those of several splits


class History:
    """The splits in which a dataset's earlier releases had their articles and their sources.

    Releases with other shares do not count, since new shares ask for new splits. A source that was released in several
    splits belongs to `train` if that is among them, and else to `validation`. A new source that repeats sources of
    several splits belongs to none, so its questions are rejected as `split-leak`.

    A twin whose original is absent also stands for the real tables that its figures resemble.
    """

    def __init__(self, shares: SplitSettings, grids: DiskDict[CellGrid]) -> None:
        self._shares, self._grids = shares, grids
        self._articles: dict[str, str] = {}  # by title, and by page id
        self._sources: set[SourceNames] = set()
        self._splits: dict[str, str] = {}  # by each name of those sources
        self._likeness = Likeness(grids)

    def read(self, releases: Iterable[Release], on_error: Callable[[VqaforgeError], None]) -> None:
        """Take in some releases. Where they differ on an article, the last is right."""
        for release in releases:
            if release.manifest.recipe.get("splits") == self._shares.model_dump():
                try:
                    self._read(release)
                except VqaforgeError as error:
                    on_error(error)

    def split_of(self, article: Credit) -> str | None:
        """Return the split that an article had before, under this title or another."""
        return self._articles.get(article.identity) or self._articles.get(article.title)

    def split_of_twins(self, source: SourceNames) -> str | None:
        """Return the split in which only twins have shown a source so far."""
        return None if self._released_in(source) else next(filter(None, map(self._likeness.split_of, source)), None)

    def owners(self, sources: set[SourceNames]) -> tuple[Clusters, dict[SourceNames, str], dict[str, str]]:
        """Return the clusters of these and the released sources, each source's cluster, and each cluster's split.

        A new source does not join released ones of different splits. They stay apart, and it has `NO_SPLIT`.
        """
        clusters = Clusters(sources | self._sources, self._grids)
        names = {source: clusters.of(source) for source in sources | self._sources}
        released: defaultdict[str, list[SourceNames]] = defaultdict(list)
        for source in (source for source in names if self._released_in(source)):
            released[names[source]].append(source)
        owners: dict[str, str] = {}
        for cluster, members in released.items():
            if len(splits := {split for source in members for split in self._released_in(source)}) > 1:
                parts = self._parts(members)
                if len(splits := set(parts.values())) > 1:
                    names |= {source: f"{cluster} in {split}" for source, split in parts.items()}
                    owners |= {f"{cluster} in {split}": split for split in splits}
            owners[cluster] = splits.pop() if len(splits) == 1 else NO_SPLIT
        return clusters, names, owners

    def _parts(self, released: list[SourceNames]) -> dict[SourceNames, str]:
        """Return the split of each released source, judged without the new sources that may link them."""
        apart, splits = Clusters(released, self._grids), defaultdict[str, set[str]](set)
        for source in released:
            splits[apart.of(source)] |= self._released_in(source)
        return {source: min(splits[apart.of(source)], key=PRECEDENCE.index) for source in released}

    def _released_in(self, source: SourceNames) -> set[str]:
        return {self._splits[name] for name in source if name in self._splits}

    def _read(self, release: Release) -> None:
        unread, originals = set[str](), set[str | None]()
        twins: list[tuple[str | None, str, str]] = []
        for question in (one for one in release.questions() if one.split in PRECEDENCE):
            self._articles[question.document.title] = self._articles[question.document.identity] = question.split
            for evidence in question.shown:
                self._sources.add(source := source_of(evidence))
                for name in source:
                    splits = (self._splits.get(name, question.split), question.split)
                    self._splits[name] = min(splits, key=PRECEDENCE.index)
                if evidence.data and evidence.data not in self._grids:
                    unread.add(evidence.data)
            if not question.altered:
                originals.add(question.family)
            else:
                twins += ((question.family, one.data, question.split) for one in question.evidence if one.data)
        release.folder.fetch(unread)
        read_grids(self._grids, unread, release.read)
        for family, data, split in twins:
            if family not in originals:
                self._likeness.add(data, split)


@dataclass(eq=False, slots=True)
class _Article:
    credit: Credit
    topic: str
    drawn_split: str  # the split that its language and title draw
    sources: dict[str, list[SourceNames]]  # of each question, by its id
    spare: list[str]  # the grids of the tables that no question shows
    shown: dict[str, set[str]] = field(default_factory=dict)  # the clusters that each question shows
    ties: set[str] = field(default_factory=set)  # those, and the clusters that its spare tables repeat


class Splitter:
    """Collects each article's questions, and then assigns splits to all. The order of the articles does not matter."""

    def __init__(self, shares: SplitSettings, *, whole_pages: bool = False) -> None:
        """With `whole_pages` a question shows every table of its article, as it does in a snapshot."""
        self._shares, self._whole_pages = shares, whole_pages
        self._grids = DiskDict[CellGrid]()
        self._articles: list[_Article] = []
        self._owners: dict[str, str] = {}  # the split that alone may show a cluster
        self._splits: dict[_Article, str] = {}
        self._assignments: dict[str, str | Rejected] = {}

    def add(self, questions: Sequence[Question], read: Callable[[str], bytes], tables: Sequence[Table] = ()) -> None:
        """Take one article's questions. Its `tables` tie a chart of one column to a chart of another."""
        read_grids(self._grids, (one.data for question in questions for one in question.shown if one.data), read)
        wholes = {}
        for table in tables:
            if (grid := CellGrid.of([[cell.value for cell in row] for row in table.data_rows])).keys and grid.facts():
                wholes[table.index + 1] = name = digest(grid)[:20]
                self._grids[name] = grid
        sources = {
            question.id: [(*source_of(one), *filter(None, map(wholes.get, one.tables))) for one in question.shown]
            for question in questions
        }
        used = {number for question in questions for one in question.shown for number in one.tables}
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

        @cache
        def of_twins(source: SourceNames) -> set[str]:
            if (split := history.split_of_twins(source)) is None:
                return set()
            self._owners[cluster := f"twins in {split}"] = split
            return {cluster}

        for article in self._articles:
            title = f"title:{article.credit.title}"
            shown = {
                id_: {title}.union(*({names[source]} | of_twins(source) for source in own))
                for id_, own in article.sources.items()
            }
            spare = (clusters.like(self._grids[name]) | of_twins((name,)) for name in article.spare)
            article.ties = set().union(*shown.values(), *spare)
            article.shown = dict.fromkeys(shown, article.ties) if self._whole_pages else shown

    def _groups(self, articles: list[_Article]) -> Iterable[list[_Article]]:
        from scipy.cluster.hierarchy import DisjointSet  # slow to import, and no worker needs it

        sets, firsts = DisjointSet(articles), dict[str, _Article]()
        for article in articles:
            for cluster in (cluster for cluster in article.ties if cluster not in self._owners):
                sets.merge(firsts.setdefault(cluster, article), article)
        groups: defaultdict[_Article, list[_Article]] = defaultdict(list)
        for article in articles:
            groups[sets[article]].append(article)
        return groups.values()

    def _best(self, article: _Article, votes: Counter[str]) -> str:
        """Choose, among the splits that its group is tied to, the one in which an article keeps most questions."""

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
