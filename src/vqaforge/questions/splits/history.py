"""The splits in which a dataset's earlier releases had their articles and their sources."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from vqaforge.core.errors import VqaforgeError
from vqaforge.questions.splits.clusters import Clusters, Grid, Source, read_grids, source_of
from vqaforge.recipe.sections import SplitSettings
from vqaforge.release.question import Credit
from vqaforge.release.reading import Release
from vqaforge.release.splits import PRECEDENCE
from vqaforge.release.transfer import fetch_files
from vqaforge.store.scratch import DiskDict

NO_SPLIT = ""  # the owner of a source that repeats those of several splits


class History:
    """The splits in which a dataset's earlier releases had their articles and their sources.

    Releases with other shares do not count, since new shares ask for new splits. A source that was released in several
    splits belongs to `train` if that is among them, and else to `validation`. A new source that repeats sources of
    several splits belongs to none, so its questions are rejected as `split-leak`.
    """

    def __init__(self, shares: SplitSettings, grids: DiskDict[Grid]) -> None:
        self._shares, self._grids = shares, grids
        self._articles: dict[str, str] = {}  # by title, and by page id
        self._sources: set[Source] = set()
        self._splits: dict[str, str] = {}  # by each name of those sources

    def read(self, releases: Iterable[Release], on_error: Callable[[VqaforgeError], None]) -> None:
        """Take in some releases. Where they differ on an article, the last is right."""
        for release in releases:
            if release.manifest.recipe.get("splits") == self._shares.model_dump():
                try:
                    self._read(release)
                except VqaforgeError as error:
                    on_error(error)

    def split_of(self, article: Credit) -> str | None:
        """The split that an article had, under this title or another."""
        return self._articles.get(article.identity) or self._articles.get(article.title)

    def owners(self, sources: set[Source]) -> tuple[Clusters, dict[Source, str], dict[str, str]]:
        """Return the clusters of these and the released sources, each source's cluster, and each cluster's split.

        A new source does not join released ones of different splits. They stay apart, and it has `NO_SPLIT`.
        """
        clusters = Clusters(sources | self._sources, self._grids)
        names = {source: clusters.of(source) for source in sources | self._sources}
        released: defaultdict[str, list[Source]] = defaultdict(list)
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

    def _parts(self, released: list[Source]) -> dict[Source, str]:
        """Return the split of each released source, judged without the new sources that may link them."""
        apart, splits = Clusters(released, self._grids), defaultdict[str, set[str]](set)
        for source in released:
            splits[apart.of(source)] |= self._released_in(source)
        return {source: min(splits[apart.of(source)], key=PRECEDENCE.index) for source in released}

    def _released_in(self, source: Source) -> set[str]:
        return {self._splits[name] for name in source if name in self._splits}

    def _read(self, release: Release) -> None:
        unread = set()
        for question in (one for one in release.questions() if one.split in PRECEDENCE):
            self._articles[question.document.title] = self._articles[question.document.identity] = question.split
            for evidence in question.evidence:
                self._sources.add(source := source_of(evidence))
                for name in source:
                    splits = (self._splits.get(name, question.split), question.split)
                    self._splits[name] = min(splits, key=PRECEDENCE.index)
                if evidence.data and evidence.data not in self._grids:
                    unread.add(evidence.data)
        fetch_files(release.path, unread)
        read_grids(self._grids, unread, release.read)
